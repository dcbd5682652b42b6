"""The steps of a study. Each leaves its result in the study's folder, and is not done twice."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from armilu.corpora.gather import read_corpus
from armilu.corpora.source import find_source
from armilu.dataset.folder import MANIFEST, Built, open_dataset, write_dataset
from armilu.errors import ModelError
from armilu.evaluation.outputs import Output, parsed, stored
from armilu.evaluation.page import write_page
from armilu.evaluation.summary import summarise
from armilu.files import bundled, require_vacant, staged
from armilu.models.loading import load
from armilu.notation import Meaning, Turn, dumps
from armilu.scoring import Scores
from armilu.study.systems import System
from armilu.training.folder import RunFolder


class Study:
    """A folder with `data/`, a folder for each model, `predictions/` and `reports/`."""

    def __init__(self, out: Path, source: Path | None) -> None:
        if not (out / "data" / MANIFEST).is_file():
            require_vacant(out)
        self.out, self.corpus = out, read_corpus(find_source(source))

    def build(self) -> Built:
        """Build the data, unless it is there."""
        if not (folder := self.out / "data").exists():
            write_dataset(self.corpus, folder)
        dataset = open_dataset(folder)
        if any(_plain(dataset.turns(split)) != _plain(self.corpus.splits.get(split, [])) for split in dataset.sizes):
            raise ModelError(f"{self.out} holds a study of other data; choose another --out")
        return dataset

    def train(self, system: System, dataset: Built, processes: int) -> None:
        """Train a model in processes of its own, which give back all their memory."""
        folder = RunFolder(self.out / system.name, system.recipe, dataset, processes)
        if folder.finished():
            return
        print(f"Training {system.name}.", file=sys.stderr)
        (self.out / "predictions" / f"{system.name}.jsonl").unlink(missing_ok=True)
        launch = ["accelerate.commands.launch", "--config_file", bundled("accelerate_config.yaml")]
        launch += ["--num_processes", str(processes), "--main_process_port", "0", "--module"]
        command = [sys.executable, "-m", *(launch if processes > 1 else []), "armilu", "train"]
        command += [f"--recipe={system.recipe_name}", f"--data={dataset.folder}", f"--out={folder.path}"]
        with subprocess.Popen(
            [*command, *map(_option, asdict(system.recipe).items())], stdout=subprocess.DEVNULL
        ) as child:
            try:
                child.wait()
            finally:
                child.wait()  # Ctrl-C has reached it too, and it is saving.
        if not folder.finished():
            raise ModelError(f"the training of {system.name} stopped; the same command goes on from its last save")

    def predict(self, name: str, turns: Sequence[Turn]) -> list[Output]:
        """A trained model's outputs."""
        if not (path := self.out / "predictions" / f"{name}.jsonl").exists():
            outputs = zip(turns, parsed(load(self.out / name), turns), strict=True)
            rows = (
                {"id": turn.id, "penman": dumps(found.meaning(turn.text)), "confidence": found.confidence}
                for turn, found in outputs
            )
            with staged(path) as draft:
                draft.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return stored(path, turns)

    def judge(self, name: str, turns: Sequence[Turn], outputs: Sequence[Output]) -> Scores:
        """Score a system, and write its page."""
        scores = summarise(turns, outputs)
        write_page(
            self.out / "reports" / f"{name}.html", f"{name} on {self.corpus.name} (test)", turns, outputs, scores
        )
        return scores


def _plain(turns: Sequence[Turn]) -> list[tuple[str, Meaning]]:
    return [(turn.text, turn.meaning) for turn in turns]


def _option(setting: tuple[str, Any]) -> str:
    name, value = setting[0].replace("_", "-"), setting[1]
    return f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name}={value}"
