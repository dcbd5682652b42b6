"""A source file as lines or JSON records, each with its place for messages."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from armilu.errors import DataError, reason
from armilu.files import decoded

MAX_FILE_BYTES = 2**30

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_HALF_PAIR = re.compile(r"\\u[dD][89a-fA-F]")


def text_of(path: Path, member: str = "") -> str:
    """A file's text, or if it is a .zip archive, the text of its one `member`."""
    check_size(path)
    if path.suffix.lower() != ".zip":
        return decoded(path.read_bytes(), path)
    if len(found := members(path, member)) != 1:
        raise DataError(f"{path}: expected one {member or 'data file'} in the archive, found {len(found)}")
    check_size(path, found[0].file_size)
    with _opened(path) as archive, archive.open(found[0]) as file:
        content = file.read(found[0].file_size + 1)  # With no size, a member that lies about its own is unpacked whole.
    return decoded(content, path)


def members(path: Path, name: str) -> list[zipfile.ZipInfo]:
    """The files in an archive that have this name."""
    with _opened(path) as archive:
        return [item for item in archive.infolist() if PurePosixPath(item.filename).name == name]


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line with its place, without the white space at its ends."""
    for number, line in enumerate(text_of(path).split("\n"), 1):
        yield f"{path}, line {number}", line.strip()


def records(path: Path, member: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON list or of JSON Lines, with its place."""
    text, decoder = text_of(path, member).rstrip(), json.JSONDecoder()
    listed = text.lstrip().startswith("[")
    at, line, counted, number = text.index("[") + 1 if listed else 0, 1, 0, 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        if listed and at == len(text) - 1 and text[at] == "]":
            return
        line, counted, number = line + text.count("\n", counted, at), at, number + 1
        place = f"{path}, line {line}" + (f", item {number}" if listed else "")
        with at_place(place):
            record, at = decoder.raw_decode(text, at)
            if not isinstance(record, dict):
                raise DataError(f"expected a JSON object, found {type(record).__name__}")
            if _HALF_PAIR.search(text, counted, at):
                json.dumps(record, ensure_ascii=False).encode()
        yield place, record
    if listed:
        raise DataError(f"{path}: the JSON list is never closed, so the file may be cut short")


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Name the place in any error that comes from a record of the wrong shape."""
    try:
        yield
    except KeyError as error:
        raise DataError(f"{place}: there is no `{error.args[0]}`") from None
    except json.JSONDecodeError as error:
        raise DataError(f"{place}: not JSON ({error.msg})") from None
    except UnicodeEncodeError:
        raise DataError(f"{place}: it holds half of a character, such as a cut emoji") from None
    except DataError as error:
        raise DataError(f"{place}: {error}") from None
    except RecursionError:
        raise DataError(f"{place}: it is nested too deeply") from None
    except (ValueError, TypeError, AttributeError, IndexError) as error:
        raise DataError(f"{place}: a field has the wrong form ({reason(error)})") from None


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise DataError(f"{path}: cannot be read whole ({reason(error)}); get a fresh copy") from None


def check_size(path: Path, unpacked: int = 0) -> None:
    """Refuse a file that is too large, as it lies or once it is unpacked."""
    if (size := max(path.stat().st_size, unpacked)) > MAX_FILE_BYTES:
        raise DataError(f"{path}: it takes {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")
