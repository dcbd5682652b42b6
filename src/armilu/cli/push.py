"""Upload a trained model, a built dataset or the metric to the Hugging Face Hub."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from armilu.cli.options import add_public
from armilu.errors import DataError


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("what", metavar="DIR|metric", help="a model's or dataset's folder, or the word metric")
    parser.add_argument("repo", metavar="REPO", help="the repository, as owner/name")
    add_public(parser)


def run(options: Namespace) -> None:
    """Upload, and print the address."""
    from armilu.data.dataset import MANIFEST
    from armilu.hub.push import Repository
    from armilu.models.settings import SETTINGS

    folder = Path(options.what)
    kinds = [kind for kind, mark in (("model", SETTINGS), ("dataset", MANIFEST)) if (folder / mark).is_file()]
    if kinds:
        hub = Repository(options.repo, kinds[0], options.public)
        hub.push_folder(folder)
    elif options.what == "metric":
        hub = Repository(options.repo, "space", options.public)
        hub.push_metric()
    else:
        raise DataError(f"{folder} is not a folder from `armilu train`, `armilu export` or `armilu build`")
    print(hub.url)
