"""A whole training run: from a recipe and a built dataset to a checkpoint with its card."""

import os
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import set_seed
from tqdm import tqdm

from armilu.dataset.folder import Built
from armilu.errors import ModelError, reason
from armilu.files import staged
from armilu.hub.model_card import Record, write_card
from armilu.models.hardware import choose_dtype
from armilu.notation import Turn
from armilu.training.generator import CompactLearner, PenmanLearner
from armilu.training.learner import Learner
from armilu.training.loop import fit
from armilu.training.recipe import Recipe
from armilu.training.tagger import TaggerLearner
from armilu.training.validation import replaces, training_and_validation


def start_accelerator(precision: str = "auto", log_with: Sequence[str] = (), logs: Path | None = None) -> Accelerator:
    """Join the processes that `accelerate launch` started, on GPUs if there are any and on CPUs otherwise."""
    # In the launcher's config, bf16 means "where the hardware has it".
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION", "bf16")
    precision = {"bf16": "auto", "no": "fp32"}.get(launched, launched) if precision == "auto" else precision
    cpu = not torch.cuda.is_available()
    dtype = choose_dtype(PartialState(cpu=cpu).device, precision)
    try:
        accelerator = Accelerator(
            cpu=cpu,
            mixed_precision="bf16" if dtype == torch.bfloat16 else "no",
            log_with=list(log_with) or None,
            project_dir=logs,
        )
    except ValueError as error:
        raise ModelError(reason(error)) from None
    if len(accelerator.log_with) < len(set(log_with) - {"all"}):
        raise ModelError(f"--log-with {' '.join(log_with)}: the tracker's package is not installed")
    if accelerator.num_processes != int(os.environ.get("WORLD_SIZE", 1)):
        raise ModelError("the launched processes did not join, and each would train alone; check the launcher's config")
    return accelerator


def make_learner(recipe: Recipe, turns: Sequence[Turn]) -> Learner:
    """The untrained model of a recipe."""
    set_seed(recipe.seed)
    if recipe.kind == "tagger":
        return TaggerLearner(recipe, turns)
    return CompactLearner(recipe, turns) if recipe.spelling == "compact" else PenmanLearner(recipe, turns)


def train(recipe: Recipe, recipe_name: str, dataset: Built, out: Path, accelerator: Accelerator) -> None:
    """Train a model. After each epoch, `out` holds the checkpoint that has done best on validation."""

    def say(line: str) -> None:
        if accelerator.is_main_process:
            tqdm.write(line, file=sys.stderr)

    training, validation, validated_on = training_and_validation(dataset, recipe)
    learner = make_learner(recipe, training)
    set_seed(recipe.seed, device_specific=True)
    say(f"Training on {len(learner.examples):,} turns; validating on {len(validation):,}: {validated_on}.")
    if left_out := len(training) - len(learner.examples):
        say(f"Left out {left_out:,} turns: each {learner.unlearnable}.")
    if recipe.compose and not learner.variation.joined_count:
        say("No turns can be joined: that takes turns without context, and with different intents.")
    settings = asdict(recipe) | {"base": _public_name(recipe.base)}
    accelerator.init_trackers("armilu", settings)
    best, started = None, time.monotonic()
    for epoch in fit(learner, validation, accelerator):
        if improved := best is None or replaces(epoch.scores, best):
            best = epoch.scores
        if improved and accelerator.is_main_process:
            record = Record(
                recipe_name=Path(recipe_name).stem,
                recipe=settings,
                base_on_hub=not Path(recipe.base).exists(),
                data=dataset.name,
                credit=dataset.credit,
                training_turns=len(learner.examples),
                steps=epoch.step,
                processes=accelerator.num_processes,
                validated_on=validated_on,
                scores=epoch.scores,
            )
            with staged(out) as draft:
                learner.save(draft, epoch.settings)
                write_card(draft, record, epoch.settings, out.resolve().name)
        say(
            f"epoch {epoch.number}, step {epoch.step}, {time.monotonic() - started:.0f} s: loss {epoch.loss:.3f}, "
            f"turn accuracy {epoch.scores['turn_accuracy']:.1%}{', saved' if improved else ''}"
        )
    accelerator.end_training()


def _public_name(base: str) -> str:
    """A Hub id as it is, and a folder without the path to it."""
    return Path(base).resolve().name if Path(base).exists() else base
