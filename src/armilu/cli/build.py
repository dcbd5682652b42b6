"""Build a dataset with the configs armilu, bio and raw."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from armilu.cli.options import add_push, repository


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        "--source",
        type=Path,
        metavar="PATH",
        help="an archive, data.json or their folder; default: download MultiWOZ 2.3",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write the dataset")
    parser.add_argument("--name", help="what cards call this data; default: the source's name")
    parser.add_argument("--credit", metavar="TEXT", help="who made this data and on what terms, for cards")
    add_push(parser)


def run(options: Namespace) -> None:
    """Write the dataset, and print its sizes and what was odd in the source."""
    from armilu.corpora import multiwoz
    from armilu.corpora.multiwoz_files import find_files
    from armilu.dataset.folder import ODDITIES, write_dataset

    files = find_files(options.source)
    corpus = multiwoz.read(files)
    corpus.name, corpus.credit = options.name or corpus.name, options.credit or corpus.credit
    write_dataset(corpus, options.out)
    for split, turns in corpus.splits.items():
        published = corpus.published_sizes.get(split)
        print(f"{split}: {len(turns):,} turns" + (f" (the paper has {published:,})" if published else ""))
    if not files.lists:
        print("No valListFile or testListFile lies beside the source, so every turn is in train.", file=sys.stderr)
    for kind, count in Counter(oddity.kind for oddity in corpus.oddities).most_common():
        print(f"{count:,} odd: {kind}", file=sys.stderr)
    if corpus.oddities:
        print(f"{options.out / ODDITIES} gives the place of each.", file=sys.stderr)
    if hub := repository(options, "dataset"):
        hub.push_folder(options.out)
        print(hub.url)
