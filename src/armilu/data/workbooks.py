"""Read the rows of an Excel workbook, within limits on its unpacked size and on the area of its sheets."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from armilu.data.archives import File, check_unpacked_size, read_member, unpacking
from armilu.data.sheets import FIRST_LINES, by_column, checked_header, is_header, no_header
from armilu.data.text_files import Line, read_source_bytes
from armilu.errors import DataError, reason

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_WORKBOOK_BYTES = 2**28
#: The library takes memory for every cell up to the last row and the last column that hold anything.
MAX_CELLS = 20_000_000

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*+(?<!/)>""")


class Sheet(NamedTuple):
    """A sheet's title, and its rows as `sheet_rows` gives them. `rows` is None if it is hidden or has no header."""

    title: str
    rows: list[tuple[Line, dict[str, str]]] | None


def read_workbook(path: File, required: str, one_of: Sequence[str] = (), optional: bool = False) -> list[Sheet]:
    """Read each sheet that is not empty. Unless a header is `optional`, raises DataError if no sheet has one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    _check_limits(content := read_source_bytes(path), path)
    sheets = []
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for about in (about for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet):
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if cells := sheet.to_python(skip_empty_area=False, preserve_errors=True):
                place, shown = f"{path}, sheet {about.name!r}", about.visible == SheetVisibleEnum.Visible
                sheets.append(Sheet(about.name, _rows(cells, place, required, one_of) if shown else None))
    except CalamineError as error:
        raise DataError(f"{path}: not an Excel workbook, or a damaged one ({reason(error)})") from None
    if not optional and all(sheet.rows is None for sheet in sheets):
        raise no_header(path, required, one_of)
    return sheets


def _check_limits(content: bytes, path: File) -> None:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise DataError(f"{path}: it has a password, or is in the old .xls format; save it as a plain .xlsx")
    with unpacking(path):
        archive = zipfile.ZipFile(io.BytesIO(content))
    archive.filename = str(path)
    check_unpacked_size(archive, path, MAX_WORKBOOK_BYTES)
    cells = 0
    for name in archive.namelist():
        found = [] if name.endswith("/") else _FILLED_CELL.findall(read_member(zipfile.Path(archive, name)))
        letters = max((column for column, _ in found), key=lambda column: (len(column), column), default=b"")
        columns = reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
        cells += columns * max((int(row) for _, row in found), default=0)
    if cells > MAX_CELLS:
        raise DataError(f"{path}: its sheets span {cells:,} cells; the limit is {MAX_CELLS:,}, so clear any stray cell")


def _rows(
    cells: Sequence[Sequence[object]], place: str, required: str, one_of: Sequence[str]
) -> list[tuple[Line, dict[str, str]]] | None:
    rows = [(Line(f"{place}, row {n}", ""), list(map(_text, row))) for n, row in enumerate(cells, 1)]
    top = next((n for n, (_, row) in enumerate(rows[:FIRST_LINES]) if is_header(row, required, one_of)), None)
    if top is None:
        return None
    checked_header(*rows[top])
    names = rows[top][1]
    return [
        (line, by_column(names, row))
        for line, row in rows[top + 1 :]
        if any(row) and (row != names or sum(map(bool, names)) == 1)
    ]


def _text(cell: object) -> str:
    """Write a cell as its user typed it: `2` and not `2.0`, and `17:30` and not `17:30:00`."""
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"
        case datetime.datetime() | datetime.time():
            return re.sub(r"(\d\d:\d\d):00$", r"\1", str(cell))
    return str(getattr(cell, "value", cell)).replace("\r\n", "\n").strip()  # An error, such as #N/A, has a `value`.
