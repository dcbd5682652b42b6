"""Read the turns to parse: rows of JSON, CSV or a workbook, plain text with a turn on each line, or any source."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, dropwhile, islice, starmap
from pathlib import Path
from typing import Any, NamedTuple, Self

from armilu.data.archives import File
from armilu.data.formats import STREAM_FORMATS, seq
from armilu.data.formats.table import EMPTY, JSON_SUFFIXES, SHEET_SUFFIXES, has_text_column, parse_context
from armilu.data.json_records import JsonObject, is_json_document, json_lines, json_objects
from armilu.data.reading import read_corpus
from armilu.data.recognition import format_of
from armilu.data.sheets import FIRST_LINES, column_name, has_header, sheet_rows
from armilu.data.source import find_source
from armilu.data.text_files import Line, at_place, numbered_lines, read_head, read_source_bytes
from armilu.data.workbooks import WORKBOOK_SUFFIXES, read_workbook
from armilu.errors import DataError
from armilu.notation.turn import check_turn, is_spoken
from armilu.values.resolution.locales import check_locale
from armilu.values.resolution.reference import check_now

_OBJECT = re.compile(r'\s*\{\s*"')
_PIPE_BYTES = 2**20
#: A row has its turn in one of these columns. The second is the path of a recording.
_TURN_COLUMNS = ("text", "audio")

type _Found = Iterable[tuple[str, JsonObject] | DataError]


class InputRow(NamedTuple):
    """A turn to parse, with any `now` and `locale` of its own, and all its row's fields, which the output row keeps.

    A spoken turn has no text, and its `audio` is the path that the row gives, or the bytes of an upload.
    """

    text: str
    context: list[str]
    now: datetime | None
    locale: str
    fields: dict[str, Any]
    audio: str | bytes | None = None

    def found_beside(self, source: Path) -> Self:
        """Return this row with its recording's path taken from the folder of its source, if such a file is there."""
        folder = source if source.is_dir() else source.parent
        names = (self.audio, self.audio.replace("\\", "/")) if isinstance(self.audio, str) else ()  # As from Windows.
        return next((self._replace(audio=str(folder / name)) for name in names if (folder / name).is_file()), self)


def read_file(path: Path, notes: list[str]) -> list[InputRow | DataError]:
    """Read all the turns of a file or a source, whose format is recognised."""
    if (rows := read_whole(path, None, notes)) is not None:
        return rows
    with path.open("rb") as stream:
        return list(read_stream(stream, str(path), None, lambda: None))


def read_whole(path: Path, format: str | None, notes: list[str]) -> list[InputRow | DataError] | None:
    """Read the turns of a source, a workbook or a JSON list. Returns None for a file that is read line by line.

    A source's labels become the fields `penman` and `acts`. What was not read is added to `notes`.
    """
    if not (path.is_file() or path.is_dir()) or format in ("csv", "text"):
        return None
    many_files = path.is_dir() or path.suffix.lower() == ".zip" or path.name == seq.NAMES[0]
    if not many_files and (format or format_of(path)) in (None, "table", "jsonl"):
        return _whole_table(path, notes)
    source = find_source(path, format)
    notes += source.unread_notes()
    if source.format != "table":
        return list(_checked((str(path), turn.row() | turn.labels()) for turn in read_corpus(source).turns))
    rows: list[InputRow | DataError] = []
    for file in source.files:
        whole = _whole_table(file, notes)
        rows += (
            read_stream(io.BytesIO(read_source_bytes(file)), str(file), None, lambda: None) if whole is None else whole
        )
    return rows


def _whole_table(path: File, notes: list[str]) -> list[InputRow | DataError] | None:
    if (suffix := path.suffix.lower()) in WORKBOOK_SUFFIXES:
        sheets = read_workbook(path, "", _TURN_COLUMNS)
        skipped = (sheet.title for sheet in sheets if sheet.rows is None)
        notes += [f"Not read: the sheet {title!r}, which is hidden or has no header." for title in skipped]
        return list(_checked(starmap(_fields, (row for _, rows in sheets for row in rows or ()))))
    if suffix not in SHEET_SUFFIXES and is_json_document(read_head(path)):
        return list(_checked(json_objects(path)))
    return None


def read_stream(
    stream: io.BufferedIOBase, name: str, format: str | None, before_waiting: Callable[[], None]
) -> Iterator[InputRow | DataError]:
    """Yield each turn of a stream. A bad line yields its error, and reading goes on.

    If `format` is None, the suffix of `name` and the first lines decide. From a pipe or a terminal, a turn is yielded
    as soon as it arrives, and `before_waiting` is called whenever all that has arrived has been yielded.
    """
    if format not in (None, "table", *STREAM_FORMATS):
        raise DataError(f"{name}: the format {format} is read from a file or a folder, and not from a pipe")
    look_ahead = FIRST_LINES
    if not stream.seekable():
        stream = pipe = _Pipe(stream, before_waiting)
        look_ahead = max(1, min(look_ahead, pipe.lines_waiting()))
    lines: Iterator[Line] = dropwhile(lambda line: not line.text.strip(), numbered_lines(stream, name))
    if opening := list(islice(lines, look_ahead)):
        format = format if format in STREAM_FORMATS else _recognise_format(Path(name).suffix.lower(), opening)
        yield from _checked(_rows_of_fields(opening, lines, name, format))


class _Pipe(io.BufferedIOBase):
    """A stream that says when its next read may have to wait for the program that writes to it."""

    def __init__(self, stream: io.BufferedIOBase, before_waiting: Callable[[], None]) -> None:
        self.stream, self.before_waiting = stream, before_waiting
        with suppress(ImportError, AttributeError, OSError):  # On Linux, a larger pipe lets larger batches arrive.
            import fcntl

            fcntl.fcntl(stream.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self.arrived = io.BytesIO(stream.read1(_PIPE_BYTES))

    def lines_waiting(self) -> int:
        """Count the whole lines, other than blank ones, of what arrived last."""
        return sum(bool(line.strip()) for line in self.arrived.getvalue().split(b"\n")[:-1])

    def readable(self) -> bool:
        return True

    def read1(self, size: int | None = -1, /) -> bytes:
        if (content := self.arrived.read(size)) or not self.arrived.tell():  # Nothing at all is the end of the stream.
            return content
        self.before_waiting()
        self.arrived = io.BytesIO(self.stream.read1(_PIPE_BYTES))
        return self.arrived.read(size)


def _rows_of_fields(opening: list[Line], rest: Iterator[Line], name: str, format: str | None) -> _Found:
    lines = chain(opening, rest)
    if format == "csv":
        return starmap(_fields, sheet_rows(lines, name, "", _TURN_COLUMNS, len(opening)))
    if format == "text":
        return (_fields(line, {"text": line.text.rstrip("\n")}) for line in lines if line.text.strip())
    if is_json_document("".join(line.text for line in opening)):
        raise DataError(f"{name}: this is one JSON document; give it as a file, or write a whole object on each line")
    return json_lines(lines)


def _recognise_format(suffix: str, opening: list[Line]) -> str:
    """Tell the format from the first ten lines. It takes several, since some may be damaged."""
    head = "".join(line.text for line in opening[:10])
    if suffix in SHEET_SUFFIXES:
        return "csv"
    if suffix in JSON_SUFFIXES or is_json_document(head) or any(_OBJECT.match(line.text) for line in opening[:10]):
        return "jsonl"
    return "csv" if (has_text_column(head) if suffix == ".txt" else has_header(opening[:10], "text")) else "text"


def _fields(line: Line, cells: dict[str, str]) -> tuple[str, JsonObject] | DataError:
    """Convert a row of cells to the fields that the same row would have in JSON Lines."""
    fields: JsonObject = {
        own if (own := column_name(key)) in (*_TURN_COLUMNS, "context") else key: cell for key, cell in cells.items()
    }
    try:
        with at_place(line.place):
            line.check()
            if "context" in fields:
                fields["context"] = list(parse_context(fields["context"]))
    except DataError as error:
        return error
    return line.place, fields


def input_row(place: str, fields: JsonObject) -> InputRow:
    """Find and check a row's text or recording, context, `now` and `locale`, whatever the case of their keys."""
    with at_place(place):
        named = {column_name(key): value for key, value in fields.items()} | fields
        context = () if named.get("context") in EMPTY else parse_context(named["context"])
        now, locale = check_now(named.get("now")), check_locale(named.get("locale"))
        if is_spoken(named.get("text"), named.get("audio")):
            if not isinstance(named["audio"], str):
                raise DataError(f"`audio` must be the path of a recording, not {type(named['audio']).__name__}")
            return InputRow(*check_turn("", context), now, locale, fields, named["audio"])
        if "audio" in named and "text" not in named:
            raise DataError("its `audio` is empty")
        return InputRow(*check_turn(named["text"], context), now, locale, fields)


def _checked(rows: _Found) -> Iterator[InputRow | DataError]:
    for found in rows:
        try:
            yield found if isinstance(found, DataError) else input_row(*found)
        except DataError as error:
            yield error
