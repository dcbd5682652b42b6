"""Score a file of predicted graphs against a file of references."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from armilu.cli.options import add_json, print_scores
from armilu.errors import DataError, MalformedReferenceError
from armilu.files import read_json_lines
from armilu.scoring import score


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    for name in ("--predictions", "--references"):
        parser.add_argument(name, type=Path, required=True, metavar="FILE", help="JSON Lines with `penman`")
    add_json(parser)


def run(options: Namespace) -> None:
    """Print the scores."""
    predictions, references = dict(_graphs(options.predictions)), dict(_graphs(options.references))
    try:
        print_scores(score(predictions.values(), references.values()), options)
    except MalformedReferenceError as error:
        raise DataError(f"{list(references)[error.row - 1]}: malformed graph at its {error.fault}") from None


def _graphs(path: Path) -> Iterator[tuple[str, Any]]:
    for place, row in read_json_lines(path):
        if "penman" not in row:
            raise DataError(f"{place}: there is no `penman`")
        yield place, row["penman"]
