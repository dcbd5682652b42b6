"""The commands that train models: `armilu train` and `armilu reproduce`."""

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import Field
from typing import Any

import armilu
from armilu.cli.options import DATA_HELP, Command, add_format, add_precision, add_public, add_push, arguments
from armilu.errors import DataError


def train(options: Namespace) -> None:
    """Train a model, or resume a run that was stopped."""
    model = armilu.train(**arguments(options))
    from armilu.training.run_folder import is_main_process  # It needs the extra, whose absence `train` reports.

    if is_main_process():
        print(model.url or model.path)


def _train_options(parser: ArgumentParser) -> None:
    from armilu.models.kinds import model_kinds
    from armilu.models.options import ModelOptions, OptionGroup
    from armilu.training.recipe import RECIPE_NAMES, AugmentationOptions, TrainingOptions

    parser.add_argument("--data", action="append", required=True, help=DATA_HELP)
    add_format(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="where to keep the best checkpoint")
    about = "turns to learn from by self-training, in any file that `armilu parse --input` reads; can be repeated"
    parser.add_argument("--unlabelled", action="append", metavar="FILE", help=about)
    about = "a model that labels those turns; repeat it for a vote; default: train some with this recipe"
    parser.add_argument("--teacher", action="append", metavar="MODEL", help=about)
    about = f"{', '.join(RECIPE_NAMES)}, or a TOML file; default: starter"
    parser.add_argument("--recipe", default=SUPPRESS, metavar="NAME", help=about)
    about = "log to these trackers, such as tensorboard or wandb"
    parser.add_argument("--log-with", nargs="+", default=[], metavar="TRACKER", help=about)
    about = "how often to save for resuming; default: every 5 minutes"
    parser.add_argument("--save-every", type=int, default=0, metavar="STEPS", help=about)
    add_precision(parser)
    add_push(parser)

    about = "the kind of model; this and all the options below override the recipe's settings"
    parser.add_argument("--kind", choices=model_kinds(), default=SUPPRESS, help=about)
    groups: dict[str, type[OptionGroup]] = {"any kind of model": ModelOptions}
    groups |= {f"a {name} only": kind.options_class for name, kind in model_kinds().items()}
    groups |= {"training": TrainingOptions, "augmentation": AugmentationOptions}
    added = set()
    for title, group in groups.items():
        section = parser.add_argument_group(title)
        for key, setting in group.fields_by_key().items():
            if key not in added:  # Each kind inherits the settings that all kinds have.
                added.add(key)
                section.add_argument(f"--{key.replace('_', '-')}", default=SUPPRESS, **_how_to_parse(setting))


def _how_to_parse(setting: Field[Any]) -> dict[str, Any]:
    """Return the arguments of `add_argument` for one of a recipe's settings."""
    value_type, about, choices = type(setting.default), setting.metadata["help"], setting.metadata["choices"]
    if value_type is bool:
        return {"help": about, "action": BooleanOptionalAction}
    if choices:
        return {"help": about, "choices": choices}
    return {"help": about, "type": value_type, "metavar": "TEXT" if value_type is str else "N"}


def reproduce(options: Namespace) -> None:
    """Run the paper's study: build the data, train and score each system, and write the tables."""
    if len(also := dict(options.also)) < len(options.also):
        raise DataError("each --also needs a name of its own")
    options.base, options.also = dict(options.base), also
    study = armilu.reproduce(**arguments(options))
    print(study.tables, end="")
    for url in study.urls:
        print(url, file=sys.stderr)


def _reproduce_options(parser: ArgumentParser) -> None:
    from armilu.study.preset import PRESETS

    parser.add_argument("--out", required=True, metavar="DIR", help="the study's folder; a study there is resumed")
    parser.add_argument("--source", action="append", metavar="PATH", help="a corpus; default: download MultiWOZ 2.3")
    parser.add_argument("--preset", default="paper", help=f"{', '.join(PRESETS)}, or a TOML file; default: paper")
    for name, metavar, about in (
        ("--base", "OLD=NEW", "replace one of the preset's base models"),
        ("--also", "NAME=SYSTEM", "add a trained model, the word starter, or a file of test predictions"),
    ):
        parser.add_argument(name, type=_pair, action="append", default=[], metavar=metavar, help=about)
    parser.add_argument("--processes", type=int, metavar="N", help="how many to train in; default: one for each GPU")
    about = "upload to PREFIX-data, PREFIX-metric and PREFIX-SYSTEM"
    parser.add_argument("--push-to-hub", metavar="PREFIX", help=about)
    add_public(parser)


def _pair(text: str) -> tuple[str, str]:
    left, _, right = text.partition("=")
    if not (left and right):
        raise ArgumentTypeError(f"expected two parts with = between them, not {text!r}")
    return left, right


TRAIN, REPRODUCE = Command(train, _train_options), Command(reproduce, _reproduce_options)
