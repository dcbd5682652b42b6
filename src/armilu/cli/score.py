"""Score a file of predicted graphs against a file of references."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from armilu.cli.options import add_json, print_scores
from armilu.errors import DataError, MalformedReferenceError
from armilu.scoring import score


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    for name, more in (("--predictions", ", or ConvLab's output"), ("--references", "")):
        parser.add_argument(name, type=Path, required=True, metavar="FILE", help=f"JSON Lines with `penman`{more}")
    add_json(parser)


def run(options: Namespace) -> None:
    """Print the scores."""
    from armilu.evaluation.outputs import read_lines

    predictions, references = read_lines(options.predictions), read_lines(options.references)
    for prediction, reference in zip(predictions, references, strict=False):
        prediction.check(reference.id, None)
    graphs: list[Any] = [[line.output.graph for line in lines] for lines in (predictions, references)]
    try:
        print_scores(score(*graphs), options)
    except MalformedReferenceError as error:
        raise DataError(f"{references[error.row - 1].place}: malformed graph at its {error.fault}") from None
