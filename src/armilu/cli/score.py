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
    predictions, references = list(_rows(options.predictions)), list(_rows(options.references))
    for (place, prediction), (_, reference) in zip(predictions, references, strict=False):
        if "id" in prediction and "id" in reference and str(prediction["id"]) != str(reference["id"]):
            raise DataError(f"{place}: id {prediction['id']!r} meets reference {reference['id']!r}; sort both alike")
    try:
        print_scores(score(*([row["penman"] for _, row in rows] for rows in (predictions, references))), options)
    except MalformedReferenceError as error:
        raise DataError(f"{references[error.row - 1][0]}: malformed graph at its {error.fault}") from None


def _rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, row in read_json_lines(path):
        if "penman" not in row:
            raise DataError(f"{place}: there is no `penman`")
        yield place, row
