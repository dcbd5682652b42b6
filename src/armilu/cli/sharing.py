"""The commands that make something for others to load: `armilu build`, `armilu export` and `armilu push`."""

import sys
from argparse import ArgumentParser, Namespace

import armilu
from armilu.cli.options import MODEL_HELP, Command, add_format, add_public, add_push, arguments
from armilu.signals import exit_on_sigterm


def build(options: Namespace) -> None:
    """Build a Parquet dataset, with the configs armilu, bio and raw, from a corpus's own files."""
    from armilu.data.corpus import WARNINGS_FILE, describe_warnings

    with exit_on_sigterm():
        dataset = armilu.build(**arguments(options))
    for split, size in dataset.sizes.items():
        published = dataset.published_sizes.get(split)
        print(f"{split}: {size:,} turns" + (f" (the paper has {published:,})" if published else ""))
    for line in (*dataset.notes, *describe_warnings(dataset.warnings)):
        print(line, file=sys.stderr)
    if dataset.warnings:
        print(f"{dataset.path / WARNINGS_FILE} gives the place of each.", file=sys.stderr)
    if dataset.url:
        print(dataset.url)


def _build_options(parser: ArgumentParser) -> None:
    about = "a file, a folder or a zip archive; can be repeated; default: download MultiWOZ 2.3"
    parser.add_argument("--source", action="append", metavar="PATH", help=about)
    add_format(parser)
    parser.add_argument("--out", metavar="DIR", required=True, help="where to write the dataset")
    parser.add_argument("--name", help="what cards call this data; default: the source's name")
    parser.add_argument("--credit", metavar="TEXT", help="who made this data and on what terms, for cards")
    parser.add_argument("--license", metavar="ID", help="the Hub's id of the data's licence, such as cc-by-4.0")
    add_push(parser)


def export(options: Namespace) -> None:
    """Export a tagger to int8 ONNX, which is a quarter of the size and parses without torch."""
    with exit_on_sigterm():
        export = armilu.export(**arguments(options))
    print(export.path)
    if not export.scores:
        print(
            "The export's card has no scores, since rounding to int8 changes them; --data measures them.",
            file=sys.stderr,
        )


def _export_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help=MODEL_HELP)
    parser.add_argument("--out", required=True, metavar="DIR", help="where to write the exported model")
    about = "a dataset or a source whose validation split scores the export; without it, the card has no scores"
    parser.add_argument("--data", action="append", help=about)
    add_format(parser)


def push(options: Namespace) -> None:
    """Upload a model, a built dataset or the metric to the Hugging Face Hub."""
    print(armilu.push(**arguments(options)).url)


def _push_options(parser: ArgumentParser) -> None:
    parser.add_argument("what", metavar="WHAT", help="a model's or dataset's folder, or the word starter or metric")
    parser.add_argument("repo", metavar="REPO", help="the repository, as owner/name")
    add_public(parser)


BUILD, EXPORT, PUSH = Command(build, _build_options), Command(export, _export_options), Command(push, _push_options)
