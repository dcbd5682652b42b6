"""Build a dataset with the configs armilu, bio and raw."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from armilu.cli.options import add_push, repository
from armilu.corpora.readers import LAYOUTS


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        "--source", type=Path, metavar="PATH", help="a file or a folder; default: download MultiWOZ 2.3"
    )
    parser.add_argument("--format", choices=LAYOUTS, help="the source's layout; default: recognise it")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write the dataset")
    parser.add_argument("--name", help="what cards call this data; default: the source's name")
    parser.add_argument("--credit", metavar="TEXT", help="who made this data and on what terms, for cards")
    add_push(parser)


def run(options: Namespace) -> None:
    """Write the dataset, and print its sizes and what was odd in the source."""
    from armilu.corpora.gather import read_corpus
    from armilu.corpora.source import find_source
    from armilu.dataset.folder import ODDITIES, write_dataset

    corpus = read_corpus(find_source(options.source, options.format))
    corpus.name, corpus.credit = options.name or corpus.name, options.credit or corpus.credit
    write_dataset(corpus, options.out)
    for split, turns in corpus.splits.items():
        published = corpus.published_sizes.get(split)
        print(f"{split}: {len(turns):,} turns" + (f" (the paper has {published:,})" if published else ""))
    for remark in corpus.remarks:
        print(remark, file=sys.stderr)
    if nested := corpus.nested:
        print(
            f"BIO cannot hold the nested intents of {nested:,} turns; their `bio` rows have no tags.", file=sys.stderr
        )
    for kind, count in Counter(oddity.kind for oddity in corpus.oddities).most_common():
        print(f"{count:,} odd: {kind}", file=sys.stderr)
    if corpus.oddities:
        print(f"{options.out / ODDITIES} gives the place of each.", file=sys.stderr)
    if hub := repository(options, "dataset"):
        hub.push_folder(options.out)
        print(hub.url)
