"""A stream of turns to parse: JSON Lines, CSV, or plain text with a turn on each line."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from armilu.corpora.lines import Line, numbered_lines
from armilu.corpora.readers.table import JSON_SUFFIXES, SHEET_SUFFIXES, context_of
from armilu.corpora.records import at_place
from armilu.corpora.sheets import column_name, sheet_rows
from armilu.errors import DataError
from armilu.notation.turn import checked


class Request(NamedTuple):
    """A turn, and all the fields of its row."""

    text: str
    context: list[str]
    fields: dict[str, Any]


def requests(stream: IO[bytes], name: str, layout: str | None) -> Iterator[Request | DataError]:
    """Each turn, or the fault of its line. With no layout, the name's suffix decides, and then the first line."""
    lines, suffix = numbered_lines(stream, name), Path(name).suffix.lower()
    rows: Iterator[tuple[Line, dict[str, str] | None]]
    if layout == "csv" or (not layout and suffix in SHEET_SUFFIXES):
        rows = sheet_rows(lines, name, "text")
    else:
        lines = (line for line in lines if line.text.strip())
        if not (first := next(lines, None)):
            return
        layout = layout or ("jsonl" if suffix in JSON_SUFFIXES or first.text.lstrip()[0] == "{" else "text")
        rows = (
            (line, None if layout == "jsonl" else {"text": line.text.rstrip("\n")}) for line in chain([first], lines)
        )
    for line, cells in rows:
        try:
            with at_place(line.place):
                request = _request(line, cells)
        except DataError as error:
            yield error
        else:
            yield request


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
