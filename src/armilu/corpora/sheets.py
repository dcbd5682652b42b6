"""The rows of a CSV file, as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from armilu.corpora.records import text_of
from armilu.errors import DataError

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 50


def column_name(cell: str) -> str:
    """A column's name, however it was spelt.

    >>> column_name(" Dialogue ID")
    'dialogue_id'
    """
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def sheet_rows(path: Path, required: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not blank, with its place. The header is the first row that has the `required` column."""
    lines = io.StringIO(text_of(path)).readlines()
    skipped, delimiter, header = _header(lines, required, path)
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise DataError(f"{path}, line {skipped}: there are two columns called {twice[0]!r:.60}")
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        place = f"{path}, line {skipped + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise DataError(f"{place}: not CSV ({error}); look for a stray or missing quote") from None
        if any(cells[max(n for n, name in enumerate(header, 1) if name) :]):
            raise DataError(f"{place}: there are more cells than columns; put quotes round a cell with {delimiter!r}")
        if any(cells) and list(map(column_name, cells)) != header:
            yield place, {name or f"number {n}": cell for n, (name, cell) in enumerate(zip_longest(header, cells), 1)}


def _header(lines: list[str], required: str, path: Path) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_MAX_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            cells = [column_name(cell.strip().strip('"')) for cell in line.split(delimiter)]
            if required in cells and len(cells) > 1:
                return number, delimiter, cells
    raise DataError(f"{path}: no header row has a column called `{required}` beside another, such as `acts`")
