"""Score a model, or a file of predictions, on a split of a built dataset."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from armilu.cli.options import add_json, add_model, add_split, print_scores
from armilu.errors import DataError


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    add_split(parser)
    add_model(parser)
    parser.add_argument(
        "--predictions",
        type=Path,
        metavar="FILE",
        help="in place of a model: JSON Lines with `penman`, or ConvLab's output",
    )
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write a page with plots and the wrong turns")
    add_json(parser)


def run(options: Namespace) -> None:
    """Write the page and print the scores, in that order: the reader of the output may leave early."""
    from armilu.data.dataset import open_dataset
    from armilu.evaluation.outputs import parsed
    from armilu.evaluation.page import require_replaceable, write_page
    from armilu.evaluation.predictions import read_predictions
    from armilu.evaluation.summary import inexpressible, summarise
    from armilu.models.loading import load

    if options.model and options.predictions:
        raise DataError("give --model or --predictions, not both")
    if options.report:
        require_replaceable(options.report)
    dataset = open_dataset(options.data)
    turns = dataset.turns(options.split)
    if options.predictions:
        scores = summarise(turns, outputs := read_predictions(options.predictions, turns))
    else:
        parser = load(options.model, options.device, options.precision)
        scores = summarise(turns, outputs := parsed(parser, turns)) | {"inexpressible": inexpressible(parser, turns)}
    if options.report:
        system = Path(given).resolve().name if (given := options.model or options.predictions) else "The starter model"
        write_page(options.report, f"{system} on {dataset.name} ({options.split})", turns, outputs, scores)
    print_scores(scores, options)
