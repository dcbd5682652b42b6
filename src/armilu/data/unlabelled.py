"""Read a stream of turns to parse: JSON Lines, CSV, or plain text with a turn on each line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, starmap
from pathlib import Path
from typing import IO, Any, NamedTuple

from armilu.data.formats.table import JSON_SUFFIXES, SHEET_SUFFIXES, parse_context
from armilu.data.json_records import JsonObject, is_json_document, json_lines
from armilu.data.sheets import column_name, has_header, sheet_rows
from armilu.data.text_files import Line, at_place, numbered_lines
from armilu.errors import DataError
from armilu.notation.turn import check_turn

#: How many lines are read to recognise the format. It takes several, since some may be damaged.
_FIRST_LINES = 10
_OBJECT = re.compile(r'\s*\{\s*"')


class InputRow(NamedTuple):
    """A turn to parse, with all the fields of its row, which the output row keeps."""

    text: str
    context: list[str]
    fields: dict[str, Any]


def read_rows(stream: IO[bytes], name: str, format: str | None) -> Iterator[InputRow | DataError]:
    """Yield each turn of a stream. A bad line yields its error, and reading goes on.

    `format` is `jsonl`, `csv` or `text`. If it is None, the suffix of `name` and the first lines decide.
    """
    for found in _rows_of_fields(stream, name, format):
        if isinstance(found, DataError):
            yield found
            continue
        place, fields = found
        try:
            with at_place(place):
                row = InputRow(*check_turn(fields["text"], fields.get("context")), fields)
        except DataError as error:
            yield error
        else:
            yield row


def _rows_of_fields(stream: IO[bytes], name: str, format: str | None) -> Iterable[tuple[str, JsonObject] | DataError]:
    lines: Iterator[Line] = dropwhile(lambda line: not line.text.strip(), numbered_lines(stream, name))
    if not (opening := list(islice(lines, 1 if stream.isatty() else _FIRST_LINES))):
        return ()
    one_document = is_json_document("".join(line.text for line in opening))
    format, lines = format or _recognise_format(Path(name).suffix.lower(), opening, one_document), chain(opening, lines)
    if format == "csv":
        return starmap(_fields, sheet_rows(lines, name, "text"))
    if format == "text":
        return (_fields(line, {"text": line.text.rstrip("\n")}) for line in lines if line.text.strip())
    if one_document:
        raise DataError(f"{name}: this is one JSON document; write JSON Lines, with a whole object on each line")
    return json_lines(lines)


def _recognise_format(suffix: str, opening: list[Line], one_document: bool) -> str:
    if suffix in SHEET_SUFFIXES:
        return "csv"
    if suffix in JSON_SUFFIXES or one_document or any(_OBJECT.match(line.text) for line in opening):
        return "jsonl"
    return "csv" if suffix != ".txt" and has_header(opening, "text") else "text"


def _fields(line: Line, cells: dict[str, str]) -> tuple[str, JsonObject] | DataError:
    """Convert a row of cells to the fields that the same row would have in JSON Lines."""
    fields: JsonObject = {
        own if (own := column_name(key)) in ("text", "context") else key: cell for key, cell in cells.items()
    }
    try:
        with at_place(line.place):
            line.check()
            if "context" in fields:
                fields["context"] = list(parse_context(fields["context"]))
    except DataError as error:
        return error
    return line.place, fields
