"""The steps of a study. Each leaves its result in the study's folder. Nothing is built or trained twice."""

import math
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from armilu.data.dataset import MANIFEST, Dataset, open_dataset, write_dataset
from armilu.data.reading import read_corpus
from armilu.data.source import find_source
from armilu.errors import ModelError
from armilu.evaluation.outputs import Output
from armilu.evaluation.page import write_page
from armilu.evaluation.predictions import write_predictions
from armilu.evaluation.summary import summarise
from armilu.files import bundled, require_vacant
from armilu.notation import Meaning, Turn
from armilu.scoring import Scores
from armilu.study.systems import System
from armilu.training.folder import RunFolder, finished_in


class Study:
    """A folder with `data/`, a folder for each model, `predictions/` and `reports/`."""

    def __init__(self, out: Path, source: Path | None) -> None:
        if not (out / "data" / MANIFEST).is_file():
            require_vacant(out)
        self.out, self.corpus = out, read_corpus(find_source(source))

    def build(self) -> Dataset:
        """Build the data, unless it is there."""
        if not (folder := self.out / "data").exists():
            write_dataset(self.corpus, folder)
        dataset = open_dataset(folder)
        if any(_plain(dataset.turns(split)) != _plain(self.corpus.splits.get(split, [])) for split in dataset.sizes):
            raise ModelError(f"{self.out} holds a study of other data; choose another --out")
        return dataset

    def train(self, system: System, dataset: Dataset, processes: int) -> None:
        """Train a model in processes of its own, which give back all their memory.

        They share each batch out, so that a step sees as many turns as the recipe says, or a few more.
        """
        processes = finished_in(self.out / system.name) or processes
        recipe = replace(system.recipe, batch_size=math.ceil(system.recipe.batch_size / processes))
        folder = RunFolder(self.out / system.name, recipe, dataset, processes)
        if folder.finished():
            return
        print(f"Training {system.name}.", file=sys.stderr)
        launch = ["accelerate.commands.launch", "--config_file", str(bundled("accelerate_config.yaml"))]
        launch += ["--num_processes", str(processes), "--main_process_port", "0", "--module"]
        command = [sys.executable, "-m", *(launch if processes > 1 else []), "armilu", "train"]
        command += [f"--recipe={system.recipe_name}", f"--data={dataset.folder}", f"--out={folder.path}"]
        _run([*command, *map(_option, asdict(recipe).items())])
        if not folder.finished():
            remedy = "the same command goes on from its last save" if folder.state.exists() else "it had saved nothing"
            raise ModelError(f"the training of {system.name} stopped; {remedy}")

    def judge(self, name: str, turns: Sequence[Turn], outputs: Sequence[Output]) -> Scores:
        """Score a system, and write its predictions and its page."""
        write_predictions(self.out / "predictions" / f"{name}.jsonl", turns, outputs)
        scores = summarise(turns, outputs)
        write_page(
            self.out / "reports" / f"{name}.html", f"{name} on {self.corpus.name} (test)", turns, outputs, scores
        )
        return scores


def _run(command: list[str]) -> None:
    """Wait for a training command. It gets Ctrl-C from the terminal and SIGTERM from here, and has time to save."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        before = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        try:
            child.wait()
        finally:
            child.wait()
            signal.signal(signal.SIGTERM, before)


def _plain(turns: Sequence[Turn]) -> list[tuple[str, Meaning]]:
    return [(turn.text, turn.meaning) for turn in turns]


def _option(setting: tuple[str, Any]) -> str:
    name, value = setting[0].replace("_", "-"), setting[1]
    return f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name}={value}"
