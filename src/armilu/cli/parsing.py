"""The commands that run a model on unlabelled text: `armilu parse` and `armilu demo`."""

import json
import os
import stat
import sys
from argparse import ArgumentParser, Namespace
from itertools import batched
from pathlib import Path
from typing import IO, TYPE_CHECKING

from armilu.cli.options import Command, add_json, add_model, add_public
from armilu.errors import DataError

if TYPE_CHECKING:
    from armilu.models.parser import Parser


def parse(options: Namespace) -> None:
    """Parse one turn, a dialogue, or a file of turns."""
    from armilu.models.loading import load

    if options.input is None:
        parser = load(options.model, options.device, options.precision)
        context = options.context or []
        if options.dialogue:
            dialogue = parser.parse_dialogue([*context, options.text], "system" if len(context) % 2 else "user")
            print(json.dumps(dialogue.to_dict()) if options.json else dialogue)
        else:
            turn = parser.parse(options.text, context)
            print(json.dumps(turn.to_dict()) if options.json else turn)
        return
    if options.context or options.dialogue:
        raise DataError("--context and --dialogue go with one turn; with --input, give each line its own `context`")
    piped = options.input == "-"
    with sys.stdin.buffer if piped else Path(options.input).open("rb") as stream:
        if _is_output(stream):
            raise DataError("the output is being written to the input file; send it to another file")
        parser = load(options.model, options.device, options.precision)
        _parse_all(parser, stream, "standard input" if piped else options.input, options.format)


def _parse_options(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("text", nargs="?", help="the user's turn")
    what.add_argument("--input", metavar="FILE", help="JSON Lines, CSV or a turn on each line; - is standard input")
    parser.add_argument("--format", choices=("jsonl", "csv", "text"), help="the input's format; default: recognise it")
    parser.add_argument(
        "--context", action="append", metavar="TEXT", help="an earlier turn; repeat it, ending with the system's"
    )
    parser.add_argument("--dialogue", action="store_true", help="parse the context's user turns too, into one graph")
    add_model(parser)
    add_json(parser)


def _parse_all(parser: Parser, stream: IO[bytes], name: str, format: str | None) -> None:
    """Print a JSON line for each turn of a stream. Bad lines are reported as they come, and make the exit status 1."""
    from tqdm import tqdm

    from armilu.data.unlabelled import InputRow, read_rows
    from armilu.models.parser import CHUNK_SIZE

    interactive = stream.isatty()
    read = bad = 0
    with tqdm(unit=" turns", file=sys.stderr, disable=interactive or None) as bar:
        if not bar.disable and stream.seekable():
            bar.reset(total=_count_lines(stream))
        items = read_rows(stream, name, format)
        for chunk in batched(items, 1 if interactive else CHUNK_SIZE, strict=False):
            good = [item for item in chunk if isinstance(item, InputRow)]
            for fault in (item for item in chunk if isinstance(item, DataError)):
                bar.write(f"armilu: {fault}", file=sys.stderr)
            parses = parser.parse([item.text for item in good], [item.context for item in good])
            for item, parse in zip(good, parses, strict=True):
                print(json.dumps(item.fields | parse.output_fields()))
            sys.stdout.flush()
            read, bad = read + len(chunk), bad + len(chunk) - len(good)
            bar.update(len(chunk))
    if not read:
        print(f"There are no turns in {name}.", file=sys.stderr)
    if bad:
        print(f"{read - bad:,} of {read:,} turns were parsed.", file=sys.stderr)
        raise SystemExit(1)


def _is_output(stream: IO[bytes]) -> bool:
    """Tell whether standard output is being written to the file that `stream` reads."""
    status = os.fstat(stream.fileno())
    return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.fstat(1))


def _count_lines(stream: IO[bytes]) -> int:
    start = stream.tell()
    count = sum(block.count(b"\n") for block in iter(lambda: stream.read(2**20), b""))
    stream.seek(start)
    return count


def demo(options: Namespace) -> None:
    """Try a model in the browser, or put that page on the Hub as a Space."""
    from armilu.demo.app import build_app, serve
    from armilu.demo.space import push_space
    from armilu.models.loading import is_starter, load

    if options.push_to_hub:
        print(push_space(options.model, options.push_to_hub, options.public))
    else:
        parser = load(options.model, options.device, options.precision)
        serve(build_app(parser, examples=is_starter(options.model)), options.port)


def _demo_options(parser: ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--port", type=int, help="the port on 127.0.0.1; default: the first free one from 7860")
    parser.add_argument("--push-to-hub", metavar="REPO", help="upload the page as a Space, instead of serving it")
    add_public(parser)


PARSE, DEMO = Command(parse, _parse_options), Command(demo, _demo_options)
