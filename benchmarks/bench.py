"""The data and models that the suites share. Each is made once, in the work folder."""

import contextlib
import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from armilu.files import staged
from armilu.notation import Turn
from armilu.training.recipe import Recipe, load_recipe
from benchmarks.measure import ARMILU, apart, run

SMALL_T5 = "google-t5/t5-small"


def short_generator(base: str = SMALL_T5, **settings: object) -> Recipe:
    """The `generator` recipe for a run that is too short to overfit, be it ours or a peer's."""
    return load_recipe("generator", **{"base": base, "epochs": 5, "dropout": 0.0, "off_topic": 0.0} | settings)


@dataclass(frozen=True)
class Bench:
    """The options of a run."""

    source: Path
    work: Path
    device: str
    #: Every number of turns and steps is multiplied by this.
    scale: float

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """A path in the work folder, which `make` fills the first time. An interrupted `make` leaves nothing there."""
        if not (path := self.work / name).exists():
            with staged(path) as draft:
                make(draft)
        return path

    def scaled(self, count: int) -> int:
        """A number of turns or steps at this run's scale."""
        return max(2, round(count * self.scale))

    @property
    def data(self) -> Path:
        """The built dataset."""
        return self.made("data", lambda out: run(*ARMILU, "build", "--source", self.source, "--out", out))

    def turns(self, split: str, count: int | None = None) -> list[Turn]:
        """A split, or the turns of some of its dialogues, in file order. Smaller samples lie within larger ones."""
        from armilu.data.dataset import open_dataset

        turns = open_dataset(self.data).turns(split)
        dialogues = list(dict.fromkeys(turn.dialogue_id for turn in turns))
        rank = {name: n for n, name in enumerate(random.Random(0).sample(dialogues, len(dialogues)))}
        return turns if count is None else sorted(turns, key=lambda turn: rank[turn.dialogue_id])[: self.scaled(count)]

    def lines(self, count: int | None = None) -> Path:
        """The test turns as a file for `armilu parse --input`, repeated up to `count`."""
        return self.made(
            f"turns-{count or 'test'}-{self.scale}.jsonl", lambda out: apart(_write_lines, self, out, count)
        )

    def trained(self, name: str, recipe: str, *options: object) -> Path:
        """One of our models."""
        command = (*ARMILU, "train", "--recipe", recipe, "--data", self.data, *options, "--out")
        return self.made(name, lambda out: run(*command, out))

    @property
    def generator(self) -> Path:
        """The `generator` recipe on t5-small."""
        return self.trained("generator", "generator", "--base", SMALL_T5)

    @property
    def penman(self) -> Path:
        """The peers' model: t5-small after one epoch of `Seq2SeqTrainer` on Penman text."""
        return self.made("penman", lambda out: apart(_train_penman, self, out))

    @property
    def tagger(self) -> Path:
        """The `tagger` recipe on mBERT, for one epoch."""
        return self.trained("tagger", "tagger", "--epochs", 1)

    def converted(self, folder: Path) -> Path:
        """A T5 checkpoint as a CTranslate2 model."""
        return self.made(f"{folder.name}-ct2", lambda out: apart(_convert, folder, out))


def _write_lines(bench: Bench, out: Path, count: int | None) -> None:
    turns = bench.turns("test")
    rows = (turns[n % len(turns)] for n in range(bench.scaled(count or len(turns))))
    out.write_text("".join(json.dumps({"text": turn.text, "context": turn.context}) + "\n" for turn in rows))


def _train_penman(bench: Bench, out: Path) -> None:
    from benchmarks.peers.seq2seq_trainer import train

    recipe = short_generator(epochs=1, learning_rate=1e-3)
    with contextlib.redirect_stdout(sys.stderr):
        train(recipe, bench.turns("train"), out, bench.device, lambda _: None).save_model(str(out))


def _convert(folder: Path, out: Path) -> None:
    from benchmarks.peers.generators import convert

    convert(folder, out)
