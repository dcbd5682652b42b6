"""What the commands share: the form of a command, common options, and the way to pass options on to a function."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any, NamedTuple

from armilu.data.formats import FORMATS
from armilu.scoring import Scores
from armilu.speech import DEFAULT_RECOGNISER

MODEL_HELP = "a model's folder or Hub id, or the word starter"
DATA_HELP = "a built dataset's folder or Hub id, or any source that `armilu build` reads; sources can be repeated"


class Command(NamedTuple):
    """A subcommand. It is named after the function `run`, whose docstring is its help."""

    run: Callable[[Namespace], None]
    add_options: Callable[[ArgumentParser], None]


def arguments(options: Namespace) -> dict[str, Any]:
    """Return a command's options as the keyword arguments of its function in `armilu.api`."""
    return {name: value for name, value in vars(options).items() if name not in ("run", "json")}


def add_model(parser: ArgumentParser) -> None:
    """Add the options that choose a model and how it runs."""
    parser.add_argument("--model", help=f"{MODEL_HELP}; default: starter")
    add_hardware(parser)


def add_hardware(parser: ArgumentParser) -> None:
    """Add the options that choose a device and a number format."""
    parser.add_argument("--device", help="a torch device, such as cpu or cuda:1; default: a GPU if there is one")
    add_precision(parser)


def add_precision(parser: ArgumentParser) -> None:
    """Add the option that chooses a number format."""
    parser.add_argument("--precision", default="auto", help="bf16 or fp32; default: the fastest that the hardware has")


def add_locale(parser: ArgumentParser) -> None:
    """Add the option that gives a locale to the turns that have none."""
    parser.add_argument("--locale", help="the language and region of values, such as en-GB; default: the schema's")


def add_recogniser(parser: ArgumentParser) -> None:
    """Add the option that chooses the model which transcribes recordings."""
    about = f"the Whisper model for recordings, as a Hub id or a folder; default: {DEFAULT_RECOGNISER}"
    parser.add_argument("--recogniser", metavar="MODEL", help=about)


def add_format(parser: ArgumentParser) -> None:
    """Add the option that names the format of a source."""
    about = f"the source's format, if it is not recognised: {', '.join(FORMATS)}"
    parser.add_argument("--format", choices=FORMATS, metavar="FORMAT", help=about)


def add_public(parser: ArgumentParser) -> None:
    """Add the option without which nothing is pushed to a public repository."""
    parser.add_argument("--public", action="store_true", help="push to a public repository; default: private")


def add_push(parser: ArgumentParser) -> None:
    """Add the options that upload a command's result."""
    parser.add_argument("--push-to-hub", metavar="REPO", help="upload the result to this repository")
    add_public(parser)


def add_json(parser: ArgumentParser) -> None:
    """Add the option that prints a result for programs to read."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def print_scores(scores: Scores, text: object, options: Namespace) -> None:
    """Print scores as JSON if `--json` was given, and otherwise print `text`."""
    print(json.dumps(scores) if options.json else text)
