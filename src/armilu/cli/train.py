"""Train a tagger or a generator."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from armilu.cli.options import add_precision, add_push, repository
from armilu.errors import ModelError
from armilu.training.recipe import NAMES, Recipe, load_recipe


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--recipe", required=True, metavar="NAME", help=f"{', '.join(NAMES)}, or a TOML file")
    parser.add_argument("--data", required=True, metavar="DIR_OR_HUB_ID", help="a dataset from `armilu build`")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to keep the best checkpoint")
    parser.add_argument("--log-with", nargs="+", default=[], metavar="TRACKER", help="such as tensorboard or wandb")
    parser.add_argument(
        "--save-every", type=int, default=0, metavar="STEPS", help="how often to save for resuming; default: 5 minutes"
    )
    add_precision(parser)
    add_push(parser)
    group = parser.add_argument_group("settings that override the recipe")
    for setting in fields(Recipe):
        kind = type(setting.default)
        how: dict[str, Any] = {"action": BooleanOptionalAction}
        if kind is not bool:
            choices = setting.metadata.get("choices")
            how = {"type": kind, "choices": choices, "metavar": None if choices else "TEXT" if kind is str else "N"}
        group.add_argument(
            f"--{setting.name.replace('_', '-')}", default=SUPPRESS, help=setting.metadata["help"], **how
        )


def run(options: Namespace) -> None:
    """Train, and print where the model is."""
    overrides = {setting.name: getattr(options, setting.name) for setting in fields(Recipe) if setting.name in options}
    recipe = load_recipe(options.recipe, **overrides)

    from armilu.data.dataset import open_dataset
    from armilu.training.folder import LOGS, RunFolder

    if options.save_every < 0:
        raise ModelError(f"--save-every must be 0 or more, not {options.save_every}")
    folder = RunFolder(options.out, recipe, open_dataset(options.data), int(os.environ.get("WORLD_SIZE", 1)))
    finished, main = folder.finished(), os.environ.get("RANK", "0") == "0"
    hub = repository(options, "model") if main else None
    if finished:
        print(f"{options.out} already holds this run, trained to its end.", file=sys.stderr)
    else:
        from torch import OutOfMemoryError

        from armilu.training.processes import leave, start_accelerator
        from armilu.training.run import Run

        accelerator = start_accelerator(options.precision, options.log_with, options.out / LOGS)
        try:
            Run(folder, options.recipe, accelerator).train(options.save_every)
        except OutOfMemoryError:
            raise ModelError(
                "the GPU ran out of memory; lower the batch size or take a smaller base, in a new --out"
            ) from None
        leave(accelerator)
    if hub:
        hub.push_folder(options.out)
    if main:
        print(hub.url if hub else options.out)
