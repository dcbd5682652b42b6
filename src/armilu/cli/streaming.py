"""`armilu parse --input`: print a line of JSON for each turn of a file or a pipe, as soon as it can be parsed."""

import json
import os
import stat
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from armilu.data.unlabelled import InputRow, read_stream, read_whole
from armilu.errors import DataError
from armilu.input_rows import output_row, parse_recording, parse_rows
from armilu.models.parser import CHUNK_SIZE, Parser


def check_input(name: str) -> None:
    """Raise an error if an input is missing, or is the file that standard output is being written to."""
    status = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
    if stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.fstat(1)):
        raise DataError("the output is being written to the input file; send it to another file")


def parse_input(parser: Parser, name: str, format: str | None) -> int:
    """Parse the turns of one input, and return the number of bad lines. Each of those is reported as it comes."""
    notes: list[str] = []
    rows = None if name == "-" else read_whole(Path(name), format, notes)
    label = "standard input" if name == "-" else name
    with tqdm(unit=" turns", file=sys.stderr, disable=(name == "-" and sys.stdin.isatty()) or None) as bar:
        printer = _Printer(parser, bar, Path(name))
        if rows is not None:
            bar.reset(total=len(rows))
            printer.print_all(rows)
        else:
            stream: Any = sys.stdin.buffer if name == "-" else Path(name).open("rb")  # noqa: SIM115
            with stream:
                if not bar.disable and stream.seekable():
                    bar.reset(total=_count_lines(stream))
                printer.print_all(read_stream(stream, label, format, printer.flush))
    if not printer.read:
        notes.append(f"There are no turns in {label}.")
    if printer.bad:
        notes.append(f"{printer.read - printer.bad:,} of {printer.read:,} turns were parsed.")
    for note in notes:
        print(note, file=sys.stderr)
    return printer.bad


def parse_recordings(parser: Parser, names: Sequence[str], context: list[str]) -> int:
    """Parse some recordings that share a context, and return the number of bad ones. The name `-` is standard input."""
    fields = {"context": context} if context else {}
    recordings = ((name, sys.stdin.buffer.read() if name == "-" else name) for name in names)
    with tqdm(total=len(names), unit=" turns", file=sys.stderr, disable=len(names) == 1 or None) as bar:
        printer = _Printer(parser, bar, Path())
        printer.print_all(
            InputRow("", context, None, "", {"audio": name} | fields, audio) for name, audio in recordings
        )
    return printer.bad


class _Printer:
    """Gathers rows, since many parse faster than one, and prints their parses when it has enough or is flushed.

    A recording is parsed as soon as it comes. Its path is taken from the folder of `source`.
    """

    def __init__(self, parser: Parser, bar: tqdm, source: Path) -> None:
        self.parser, self.bar, self.source = parser, bar, source
        self.waiting: list[InputRow] = []
        self.read = self.bad = 0

    def print_all(self, rows: Iterable[InputRow | DataError]) -> None:
        for row in rows:
            if isinstance(row, InputRow) and row.audio is not None:
                self.flush()
            self.read += 1
            if isinstance(row, DataError):
                self._report(row)
            elif row.audio is None:
                self.waiting.append(row)
            else:
                self._print_recording(row.found_beside(self.source))
            if len(self.waiting) == CHUNK_SIZE:
                self.flush()
        self.flush()

    def flush(self) -> None:
        rows, self.waiting = self.waiting, []
        for row, parse in zip(rows, parse_rows(self.parser, rows), strict=True):
            print(json.dumps(output_row(row, parse)))
        sys.stdout.flush()
        self.bar.update(self.read - self.bar.n)

    def _print_recording(self, row: InputRow) -> None:
        try:
            print(json.dumps(output_row(row, parse_recording(self.parser, row))))
        except DataError as error:
            self._report(error)
        self.flush()

    def _report(self, error: DataError) -> None:
        self.bad += 1
        self.bar.write(f"armilu: {error}", file=sys.stderr)


def _count_lines(stream: Any) -> int:
    start = stream.tell()
    count = sum(block.count(b"\n") for block in iter(lambda: stream.read(2**20), b""))
    stream.seek(start)
    return count
