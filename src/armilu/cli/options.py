"""Options and output that several commands share."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from armilu.scoring import Scores
from armilu.scoring.tables import format_scores

if TYPE_CHECKING:
    from armilu.hub.push import Repository


def add_model(parser: ArgumentParser) -> None:
    """The options that choose a model and how it runs."""
    parser.add_argument("--model", metavar="DIR_OR_HUB_ID", help="default: the starter model")
    add_hardware(parser)


def add_hardware(parser: ArgumentParser) -> None:
    """The options that choose how a model runs."""
    parser.add_argument("--device", help="a torch device, such as cpu or cuda:1; default: a GPU if there is one")
    add_precision(parser)


def add_precision(parser: ArgumentParser) -> None:
    """The option that chooses a number format."""
    parser.add_argument("--precision", default="auto", help="bf16 or fp32; default: the fastest that the hardware has")


def add_split(parser: ArgumentParser) -> None:
    """The options that choose labelled turns."""
    parser.add_argument("--data", required=True, metavar="DIR_OR_HUB_ID", help="a dataset from `armilu build`")
    parser.add_argument("--split", default="test", help="default: test")


def add_public(parser: ArgumentParser) -> None:
    """The option without which nothing becomes public."""
    parser.add_argument("--public", action="store_true", help="push to a public repository; default: private")


def add_push(parser: ArgumentParser) -> None:
    """The options that upload a command's output."""
    parser.add_argument("--push-to-hub", metavar="REPO", help="upload the result to this repository")
    add_public(parser)


def repository(options: Namespace, repo_type: str) -> Repository | None:
    """The repository of `--push-to-hub`, created if need be and checked."""
    if not options.push_to_hub:
        return None
    from armilu.hub.push import Repository

    return Repository(options.push_to_hub, repo_type, options.public)


def add_json(parser: ArgumentParser) -> None:
    """The option that prints a result for programs."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def print_scores(scores: Scores, options: Namespace) -> None:
    """Print scores as a table or as JSON."""
    print(json.dumps(scores) if options.json else format_scores(scores))
