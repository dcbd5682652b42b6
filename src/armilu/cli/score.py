"""Score a file of predicted graphs against a file of references."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from armilu.cli.options import add_json, print_scores
from armilu.errors import DataError, MalformedReferenceError
from armilu.scoring import score


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    for name, part in (("--predictions", "predicted"), ("--references", "golden")):
        about = f"JSON Lines with `penman`, or ConvLab's output for its {part} acts"
        parser.add_argument(name, type=Path, required=True, metavar="FILE", help=about)
    add_json(parser)


def run(options: Namespace) -> None:
    """Print the scores."""
    from armilu.evaluation.predictions import check_order, read_entries, read_references

    predictions, references = read_entries(options.predictions), read_references(options.references)
    check_order(predictions, references)
    graphs: list[Any] = [[entry.output.graph for entry in entries] for entries in (predictions, references)]
    try:
        print_scores(score(*graphs), options)
    except MalformedReferenceError as error:
        raise DataError(f"{references[error.row - 1].place}: malformed graph at its {error.fault}") from None
