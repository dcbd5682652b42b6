"""Build a dataset with the configs armilu, bio and raw."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from armilu.cli.options import add_push, repository
from armilu.data.formats import FORMATS


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        "--source", type=Path, metavar="PATH", help="a file or a folder; default: download MultiWOZ 2.3"
    )
    parser.add_argument("--format", choices=FORMATS, help="the source's layout; default: recognise it")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write the dataset")
    parser.add_argument("--name", help="what cards call this data; default: the source's name")
    parser.add_argument("--credit", metavar="TEXT", help="who made this data and on what terms, for cards")
    add_push(parser)


def run(options: Namespace) -> None:
    """Write the dataset, and print its sizes and what was odd in the source."""
    from armilu.data.dataset import WARNINGS_FILE, write_dataset
    from armilu.data.reading import read_corpus
    from armilu.data.source import find_source

    corpus = read_corpus(find_source(options.source, options.format))
    corpus.name, corpus.credit = options.name or corpus.name, options.credit or corpus.credit
    write_dataset(corpus, options.out)
    for split, turns in corpus.splits.items():
        published = corpus.published_sizes.get(split)
        print(f"{split}: {len(turns):,} turns" + (f" (the paper has {published:,})" if published else ""))
    for note in corpus.notes:
        print(note, file=sys.stderr)
    if nested := corpus.nested:
        print(
            f"BIO cannot hold the nested intents of {nested:,} turns; their `bio` rows have no tags.", file=sys.stderr
        )
    for kind, count in Counter(warning.kind for warning in corpus.warnings).most_common():
        print(f"{count:,} warning{'s' * (count > 1)}: {kind}", file=sys.stderr)
    if corpus.warnings:
        print(f"{options.out / WARNINGS_FILE} gives the place of each.", file=sys.stderr)
    if hub := repository(options, "dataset"):
        hub.push_folder(options.out)
        print(hub.url)
