"""How soon the generator, and `Seq2SeqTrainer` on Penman text, reach 70% turn accuracy on validation."""

import contextlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from armilu import score
from benchmarks.bench import Bench, short_generator
from benchmarks.measure import apart, table

GOAL, CHECK_EVERY = 70, 100


class _ReachedError(Exception):
    """Ends a run."""


class _Stopwatch:
    """Times a run from its start, less the time that checking its accuracy takes."""

    def __init__(self) -> None:
        self.started, self.steps = time.perf_counter(), 0
        self.last: list[float] = [0, 0, 0]

    def step(self, accuracy: Callable[[], float]) -> None:
        self.steps += 1
        if self.steps % CHECK_EVERY == 0:
            paused = time.perf_counter()
            self.last = [self.steps, paused - self.started, 100 * accuracy()]
            print("step {}, {:.0f} s: {:.1f}%".format(*self.last), file=sys.stderr, flush=True)
            if self.last[-1] >= GOAL:
                raise _ReachedError
            self.started += time.perf_counter() - paused


def _ours(bench: Bench) -> list[float]:
    import torch

    from armilu.training.loop import TrainingLoop
    from armilu.training.processes import start_accelerator
    from armilu.training.run import make_learner
    from armilu.training.validation import ValidationSet, validate

    training, accelerator = bench.turns("train"), start_accelerator()
    validation, watch = ValidationSet(bench.turns("validation"), "the validation split"), _Stopwatch()
    learner = make_learner(recipe := short_generator(), training)

    def accuracy() -> float:
        result = validate(learner, validation, accelerator, torch.bfloat16, lambda: False)
        assert result is not None
        return result[1]["turn_accuracy"]

    with contextlib.suppress(_ReachedError):
        for _ in TrainingLoop(learner, recipe, ValidationSet(validation.turns[:1], "one turn"), accelerator).steps():
            watch.step(accuracy)
    return watch.last


def _penman_accuracy(bench: Bench, folder: Path) -> float:
    from benchmarks.peers.generators import convert, ctranslate2_penman

    convert(folder, converted := folder.with_name(f"{folder.name}-ct2"))
    validation = bench.turns("validation")
    graphs = ctranslate2_penman(converted, bench.device)(validation)
    return score(graphs, [turn.meaning for turn in validation])["turn_accuracy"]


def _theirs(bench: Bench) -> list[float]:
    from benchmarks.peers.seq2seq_trainer import train

    training, draft = bench.turns("train"), bench.work / "penman-draft"

    def accuracy(trainer: Any) -> float:
        trainer.save_model(str(draft))
        # In this process, CTranslate2 would leave torch with one thread.
        return apart(_penman_accuracy, bench, draft)

    watch = _Stopwatch()
    recipe = short_generator()
    with contextlib.redirect_stdout(sys.stderr), contextlib.suppress(_ReachedError):
        train(recipe, training, draft, bench.device, lambda trainer: watch.step(lambda: accuracy(trainer)))
    return watch.last


def race(bench: Bench) -> None:
    """Training time to 70% validation turn accuracy, beside Seq2SeqTrainer."""
    ours, theirs = apart(_ours, bench), apart(_theirs, bench)
    lead = theirs[1] / ours[1] if min(ours[2], theirs[2]) >= GOAL else "70% not reached"
    rows = [("ARMILU `generator`, as a short run", *ours, None), ("`Seq2SeqTrainer`, Penman", *theirs, lead)]
    table("Training t5-small to 70%", ["System", "Steps", "Seconds", "Turn accuracy", "Lead"], rows)
