"""Read the rows of a CSV file, in the many ways that spreadsheets and people save one."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product, zip_longest
from typing import NamedTuple

from armilu.data.text_files import Line
from armilu.errors import DataError

_DELIMITERS = ",;\t|"
#: The header must be within this many lines. As many rows are sampled to learn how many cells a row usually has.
_FIRST_LINES = 50
#: A comma with a space after it, as in prose, and one without, as between cells.
_PROSE_COMMA, _CELL_COMMA = re.compile(r', +[^\s",]'), re.compile(r",[^\s,]")


class _Row(NamedTuple):
    line: Line
    cells: list[str]


def column_name(cell: str) -> str:
    """Normalise a column's name to lower case, with underscores between its words.

    >>> column_name(" Dialogue ID")
    'dialogue_id'
    """
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def sheet_rows(
    lines: Iterator[Line], name: object, required: str, one_of: Sequence[str] = ()
) -> Iterator[tuple[Line, dict[str, str]]]:
    """Yield each row that is not blank, as its first line and a dict from the header's names to its cells.

    The header is the first row that has the column `required`, and one of the columns `one_of` if any are given. A row
    that cannot be read has its `fault` set on the line.
    """
    opening = list(islice(lines, _FIRST_LINES))
    if not (found := _header(opening, required, one_of)):
        others = f" and one called `{'` or `'.join(one_of)}`" if one_of else ""
        raise DataError(f"{name}: no header row has a column called `{required}`{others}")
    top, delimiter = found
    rows = _rows(chain(opening[top:], lines), delimiter)
    (first, names), *sample = islice(rows, _FIRST_LINES)
    header = list(map(column_name, names))
    if first.fault or (twice := [column for column in header if column and header.count(column) > 1]):
        raise DataError(f"{first.place}: {first.fault or f'there are two columns called {twice[0]!r:.60}'}")
    named = max(n for n, column in enumerate(header, 1) if column)
    usual = max(len(header), min(len(row.cells) for row in sample) if len(sample) > 1 else 0)
    tight = not _PROSE_COMMA.search(first.text) and any(_CELL_COMMA.search(_outside_quotes(row.line)) for row in sample)
    for line, cells in chain(sample, rows):
        fault, bare = line.fault, _outside_quotes(line)
        if any(cells[named:]) or len(cells) > usual:
            fault = f"there are more cells than columns; put quotes round a cell with {delimiter!r}"
        elif delimiter == "," and _PROSE_COMMA.search(bare) and (tight or _CELL_COMMA.search(bare)):
            fault = fault or "a comma seems to be part of a cell; put quotes round that cell, or no space after it"
        if len(header) == 1 or list(map(column_name, cells)) != header:  # Concatenated files repeat the header.
            pairs = enumerate(zip_longest(names, cells, fillvalue=""), 1)
            yield line._replace(fault=fault), {key or f"number {n}": cell for n, (key, cell) in pairs if key or cell}


def has_header(lines: list[Line], required: str) -> bool:
    """Tell whether the first line is a header that has the column `required`.

    A line that reads like prose, such as `call, text, or mail`, counts only if the lines after it have commas too.
    """
    first, *rows = (line for line in lines if line.text.strip())
    prose = _PROSE_COMMA.search(first.text) and not (rows and all("," in row.text for row in rows))
    return not prose and _header([first], required) is not None


def _outside_quotes(line: Line) -> str:
    return re.sub('"[^"]*"', '""', line.text)


def _rows(lines: Iterator[Line], delimiter: str) -> Iterator[_Row]:
    """Parse lines as CSV. A quote that is never closed is a fault of its own line only: the next lines are re-read."""
    again: deque[Line] = deque()
    taken: list[Line] = []

    def texts() -> Iterable[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line.text

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(texts(), delimiter=delimiter, skipinitialspace=True, strict=True), None)
        except csv.Error as error:
            again.extendleft(reversed(taken[1:]))
            yield _Row(taken[0]._replace(fault=f"not CSV ({error}); look for a stray or missing quote"), [])
            continue
        if cells is None:
            return
        if any(cells := [cell.strip() for cell in cells]):
            fault = next(filter(None, (line.fault for line in taken)), None)
            yield _Row(Line(taken[0].place, "".join(line.text for line in taken), fault), cells)


def _header(lines: list[Line], required: str, one_of: Sequence[str] = ()) -> tuple[int, str] | None:
    """Find the header, and return the index of its line and its delimiter.

    A file with only one column is read as tab-separated, so that its cells may have commas.
    """
    texts = [line.text for line in lines]
    for top, delimiter in product(range(len(texts)), _DELIMITERS):
        with suppress(csv.Error):
            cells = next(csv.reader(texts[top:], delimiter=delimiter, skipinitialspace=True))
            if required in (names := set(map(column_name, cells))) and (not one_of or not names.isdisjoint(one_of)):
                return top, delimiter if len(cells) > 1 else "\t"
    return None
