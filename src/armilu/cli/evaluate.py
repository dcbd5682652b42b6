"""Score a model on a split of a built dataset."""

from argparse import ArgumentParser, Namespace

from armilu.cli.options import add_json, add_model, print_scores


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--data", required=True, metavar="DIR_OR_HUB_ID", help="a dataset from `armilu build`")
    parser.add_argument("--split", default="test", help="default: test")
    add_model(parser)
    add_json(parser)


def run(options: Namespace) -> None:
    """Print the scores."""
    from armilu.dataset.folder import open_dataset
    from armilu.evaluation import evaluate
    from armilu.models.loading import load

    turns = open_dataset(options.data).turns(options.split)
    print_scores(evaluate(load(options.model, options.device, options.precision), turns), options)
