"""Read the rows of a CSV file, in the many ways that spreadsheets and people save one."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product, zip_longest
from typing import NamedTuple

from armilu.data.text_files import Line
from armilu.errors import DataError

_DELIMITERS = ",;\t|"
#: The header must be within this many lines. Their rows are sampled to learn how many cells a row usually has.
FIRST_LINES = 50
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
    lines: Iterator[Line], name: object, required: str, one_of: Sequence[str] = (), look_ahead: int = FIRST_LINES
) -> Iterator[tuple[Line, dict[str, str]]]:
    """Yield each row that is not blank, as its first line and a dict from the header's names to its cells.

    The header is the first row that has the column `required`, and one of the columns `one_of` if any are given. A row
    that cannot be read has its `fault` set on the line. After the first `look_ahead` lines, no line is read early.
    """
    opening = list(islice(lines, look_ahead))
    if not (found := _header(opening, required, one_of)):
        raise no_header(name, required, one_of)
    top, delimiter = found
    rows = _rows(chain(opening[top:], lines), delimiter)
    first, names = next(rows)
    header = checked_header(first, names)
    sample = [row for row in _rows(iter(opening[top:]), delimiter) if row.cells][1:]
    named = max(n for n, column in enumerate(header, 1) if column)
    usual = max(len(header), min(len(row.cells) for row in sample) if len(sample) > 1 else 0)
    tight = not _PROSE_COMMA.search(first.text) and any(_CELL_COMMA.search(_outside_quotes(row.line)) for row in sample)
    for line, cells in rows:
        fault, bare = line.fault, _outside_quotes(line)
        if any(cells[named:]) or len(cells) > usual:
            fault = f"there are more cells than columns; put quotes round a cell with {delimiter!r}"
        elif delimiter == "," and _PROSE_COMMA.search(bare) and (tight or _CELL_COMMA.search(bare)):
            fault = fault or "a comma seems to be part of a cell; put quotes round that cell, or no space after it"
        if len(header) == 1 or list(map(column_name, cells)) != header:  # Concatenated files repeat the header.
            yield line._replace(fault=fault), by_column(names, cells)


def is_header(cells: Iterable[str], required: str, one_of: Sequence[str]) -> bool:
    """Tell whether a row names the column `required`, and one of the columns `one_of`. Either may be empty."""
    names = set(map(column_name, cells))
    return (not required or required in names) and (not one_of or not names.isdisjoint(one_of))


def no_header(name: object, required: str, one_of: Sequence[str]) -> DataError:
    """Return the error for a sheet in which no row is a header."""
    wanted = (f"called `{names}`" for names in (required, "` or `".join(one_of)) if names)
    return DataError(f"{name}: no header row has a column {' and one '.join(wanted)}")


def checked_header(line: Line, names: list[str]) -> list[str]:
    """Return the normalised names of a header's columns. Raises DataError if it is unreadable or has a name twice."""
    header = list(map(column_name, names))
    twice = [column for column, count in Counter(header).items() if column and count > 1]
    if line.fault or twice:
        raise DataError(f"{line.place}: {line.fault or f'there are two columns called {twice[0]!r:.60}'}")
    return header


def by_column(names: list[str], cells: list[str]) -> dict[str, str]:
    """Map the header's names to a row's cells. A cell under no name is called after the number of its column."""
    pairs = enumerate(zip_longest(names, cells, fillvalue=""), 1)
    return {name or f"number {n}": cell for n, (name, cell) in pairs if name or cell}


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
            if is_header(cells, required, one_of):
                return top, delimiter if len(cells) > 1 else "\t"
    return None
