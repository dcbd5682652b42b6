"""A stream of turns to parse: JSON Lines, CSV, or plain text with a turn on each line."""

import json
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from armilu.corpora.lines import Line, numbered_lines
from armilu.corpora.readers.table import JSON_SUFFIXES, SHEET_SUFFIXES, context_of
from armilu.corpora.records import at_place
from armilu.corpora.sheets import column_name, has_header, sheet_rows
from armilu.errors import DataError
from armilu.notation.turn import checked

#: Enough to tell the layout, even if some of them are damaged.
_FIRST_LINES = 10
_OBJECT = re.compile(r'\s*\{\s*"')
#: A list, or an object whose fields are on lines of their own.
_ONE_DOCUMENT = re.compile(r'\s*(\[\s*[{"]|\{\s*\n\s*")')


class Request(NamedTuple):
    """A turn, and all the fields of its row."""

    text: str
    context: list[str]
    fields: dict[str, Any]


def requests(stream: IO[bytes], name: str, layout: str | None) -> Iterator[Request | DataError]:
    """Each turn, or the fault of its line. With no layout, the name's suffix and the first lines decide."""
    lines: Iterator[Line] = dropwhile(lambda line: not line.text.strip(), numbered_lines(stream, name))
    if not (opening := list(islice(lines, 1 if stream.isatty() else _FIRST_LINES))):
        return
    one_document = _ONE_DOCUMENT.match("".join(line.text for line in opening)) is not None
    layout, lines = layout or _layout(Path(name).suffix.lower(), opening, one_document), chain(opening, lines)
    filled = (line for line in lines if line.text.strip())
    rows: Iterator[tuple[Line, dict[str, str] | None]]
    if layout == "csv":
        rows = sheet_rows(lines, name, "text")
    elif layout == "text":
        rows = ((line, {"text": line.text.rstrip("\n")}) for line in filled)
    elif one_document:
        raise DataError(f"{name}: this is one JSON document; write JSON Lines, with a whole object on each line")
    else:
        rows = ((line, None) for line in filled)
    for line, cells in rows:
        try:
            with at_place(line.place):
                request = _request(line, cells)
        except DataError as error:
            yield error
        else:
            yield request


def _layout(suffix: str, opening: list[Line], one_document: bool) -> str:
    if suffix in SHEET_SUFFIXES:
        return "csv"
    if suffix in JSON_SUFFIXES or one_document or any(_OBJECT.match(line.text) for line in opening):
        return "jsonl"
    return "csv" if suffix != ".txt" and has_header(opening, "text") else "text"


def _request(line: Line, cells: dict[str, str] | None) -> Request:
    if line.fault:
        raise DataError(line.fault)
    if cells is None:
        if not isinstance(fields := json.loads(line.text), dict):
            raise DataError(f"expected a JSON object, found {type(fields).__name__}")
    else:
        fields = {own if (own := column_name(key)) in ("text", "context") else key: cell for key, cell in cells.items()}
        if "context" in fields:
            fields["context"] = list(context_of(fields["context"]))
    return Request(*checked(fields["text"], fields.get("context")), fields)
