"""The rows of a CSV file, as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product, zip_longest
from pathlib import Path

from armilu.corpora.records import text_of
from armilu.errors import DataError

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 50
#: A comma with a space after it, as in prose, and then one without, as between cells.
_TWO_KINDS_OF_COMMA = re.compile(r', +[^\s",][^,]*,[^\s,]')


def column_name(cell: str) -> str:
    """A column's name, however it was spelt.

    >>> column_name(" Dialogue ID")
    'dialogue_id'
    """
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def sheet_rows(path: Path, required: str, one_of: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not blank, with its place. The header is the first row that has the columns asked for."""
    lines = io.StringIO(text_of(path)).readlines()
    top, delimiter = _header(lines, required, one_of, path)
    (place, _, first), *rows = _rows(lines, top, delimiter, path)
    header = list(map(column_name, first))
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise DataError(f"{place}: there are two columns called {twice[0]!r:.60}")
    named = max(n for n, name in enumerate(header, 1) if name)
    usual = max(len(header), min((len(cells) for _, _, cells in rows), default=0) if len(rows) > 1 else 0)
    for place, written, cells in rows:
        if any(cells[named:]) or len(cells) > usual:
            raise DataError(f"{place}: there are more cells than columns; put quotes round a cell with {delimiter!r}")
        if delimiter == "," and _TWO_KINDS_OF_COMMA.search(re.sub('"[^"]*"', '""', written)):
            raise DataError(f"{place}: a comma seems to be part of a cell; put quotes round that cell")
        if list(map(column_name, cells)) != header:
            yield place, {name or f"number {n}": cell for n, (name, cell) in enumerate(zip_longest(header, cells), 1)}


def _rows(lines: list[str], top: int, delimiter: str, path: Path) -> Iterator[tuple[str, str, list[str]]]:
    """Each row from line `top` on that is not blank: its place, its text and its cells."""
    reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True, strict=True)
    while (start := top + reader.line_num) < len(lines):
        place = f"{path}, line {start + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise DataError(f"{place}: not CSV ({error}); look for a stray or missing quote") from None
        if any(cells):
            yield place, "".join(lines[start : top + reader.line_num]), cells


def _header(lines: list[str], required: str, one_of: Sequence[str], path: Path) -> tuple[int, str]:
    """The header's line, counting from 0, and its delimiter."""
    for top, delimiter in product(range(min(len(lines), _MAX_TITLE_LINES)), _DELIMITERS):
        with suppress(csv.Error):
            cells = next(csv.reader(lines[top : top + _MAX_TITLE_LINES], delimiter=delimiter, skipinitialspace=True))
            if required in (names := set(map(column_name, cells))) and not names.isdisjoint(one_of):
                return top, delimiter
    raise DataError(f"{path}: no header row has a column called `{required}` and one called `{'` or `'.join(one_of)}`")
