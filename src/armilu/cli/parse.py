"""Parse one turn, or a file of turns."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from armilu.cli.options import add_json, add_model
from armilu.errors import DataError
from armilu.files import read_json_lines


def add_options(parser: ArgumentParser) -> None:
    """Declare the options."""
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("text", nargs="?", help="the user's turn")
    what.add_argument("--input", type=Path, metavar="FILE", help="JSON Lines with `text` and, if any, `context`")
    parser.add_argument(
        "--context", action="append", metavar="TEXT", help="an earlier turn; repeat it, ending with the system's"
    )
    add_model(parser)
    add_json(parser)


def run(options: Namespace) -> None:
    """Print the graph, or a JSON line for each line of the file."""
    from armilu.models.loading import load
    from armilu.models.parser import CHUNK

    if options.input and options.context:
        raise DataError("--context goes with one turn; with --input, give each line its own `context`")
    if options.input:
        # oneDNN keeps kernels for 1,024 shapes, so memory would climb through a long file. A batch reuses only a few.
        for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
            os.environ.setdefault(variable, "64")
    parser = load(options.model, options.device, options.precision)
    if options.input is None:
        parse = parser.parse(options.text, options.context)
        print(json.dumps(parse.to_dict()) if options.json else parse.penman)
        return

    from tqdm import tqdm

    lines = _checked_lines(options.input)
    with tqdm(unit=" turns", file=sys.stderr, disable=None) as bar:
        if not bar.disable and options.input.is_file():
            with options.input.open("rb") as file:
                bar.reset(total=sum(not line.isspace() for line in file))
        while chunk := list(islice(lines, CHUNK)):
            parses = parser.parse([text for _, text, _ in chunk], [context for _, _, context in chunk])
            for (row, _, _), parse in zip(chunk, parses, strict=True):
                found = parse.to_dict()
                print(json.dumps(row | {key: found[key] for key in ("penman", "confidence", "acts")}))
            bar.update(len(chunk))


def _checked_lines(path: Path) -> Iterator[tuple[dict[str, Any], str, list[str]]]:
    from armilu.models.parser import checked

    for place, row in read_json_lines(path):
        if "text" not in row:
            raise DataError(f"{place}: there is no `text`")
        yield row, *checked(row["text"], row.get("context"), f"{place}: ")
