"""Read a source's files as text or as lines, within size limits, and name the file and line in every error."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from armilu.data.archives import File, archive_members, read_member
from armilu.errors import DataError, reason
from armilu.files import decoded

MAX_FILE_BYTES = 2**30

#: Enough for the longest turn that is allowed, after some two hundred such turns of context.
MAX_LINE_CHARACTERS = 4_000_000

_HEAD_BYTES = 2**16
_UNDECODED = re.compile("[\udc80-\udcff]")
#: The start of a UTF-16 file: its byte-order mark, or else Latin letters that each have a zero byte.
_UTF16 = re.compile("\udcff\udcfe|\udcfe\udcff|.?\0[^\0]\0")
_NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"


def read_source_text(path: File, member: str = "") -> str:
    """Return the text of a file. For a zip archive, return the text of its one file called `member`."""
    if path.suffix.lower() == ".zip":
        if len(found := archive_members(path, member)) != 1:
            raise DataError(f"{path}: expected one {member or 'data file'} in the archive, found {len(found)}")
        path = found[0]
    return decoded(read_source_bytes(path), path)


def read_source_bytes(path: File) -> bytes:
    """Return the content of a file. Raises DataError if it is missing or over the size limit."""
    check_size(path)
    return path.read_bytes() if isinstance(path, Path) else read_member(path)


def read_head(path: File) -> str:
    """Return the start of a file, by which its format is recognised. Bytes that are not UTF-8 do no harm."""
    if isinstance(path, Path):
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    else:
        head = read_member(path, _HEAD_BYTES)
    return io.TextIOWrapper(io.BytesIO(head), "utf-8-sig", "replace").read().lstrip()


def split_lines(text: str, name: object) -> Iterator[Line]:
    """Yield the lines of a text that has been decoded already."""
    for number, line in enumerate(io.StringIO(text), 1):
        yield Line(f"{name}, line {number}", line.removeprefix("\ufeff"))


def stripped_lines(path: File) -> Iterator[tuple[str, str]]:
    """Yield the place and the text of each line of a file, without the white space at its ends."""
    return ((line.place, line.text.strip()) for line in split_lines(read_source_text(path), path))


@contextmanager
def at_place(place: str) -> Iterator[None]:
    """Turn any error that a malformed record causes inside the block into a DataError that starts with `place`."""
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
    except RecursionError as error:
        raise DataError(f"{place}: {reason(error)}") from None
    except (ValueError, TypeError, AttributeError, IndexError) as error:
        raise DataError(f"{place}: a field has the wrong form ({reason(error)})") from None


def check_size(path: File) -> None:
    """Raise DataError if a file is missing or is over the size limit. An archive has a limit of its own."""
    if not path.exists():
        raise DataError(f"{path}: no such file")
    if isinstance(path, Path) and (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise DataError(f"{path}: it takes {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


class Line(NamedTuple):
    """A line of text with its line end, and its place for messages. If `fault` is set, the line could not be read."""

    place: str
    text: str
    fault: str | None = None

    def check(self) -> None:
        """Raise the line's fault as a DataError, if it has one."""
        if self.fault:
            raise DataError(self.fault)


def numbered_lines(stream: Any, name: object) -> Iterator[Line]:
    """Yield the lines of a UTF-8 stream as they arrive, without byte-order marks and with `\\n` as the line end.

    A line that is too long or is not UTF-8 has a `fault`, and does not affect the lines after it.
    """
    text = io.TextIOWrapper(stream, "utf-8", "surrogateescape")
    for number in count(1):
        place = f"{name}, line {number}"
        if not (line := text.readline(MAX_LINE_CHARACTERS + 1)):
            return
        if number == 1 and _UTF16.match(line):
            raise DataError(f"{place}: {_NOT_UTF8}")
        if len(line) > MAX_LINE_CHARACTERS:
            yield Line(place, "?\n", f"it has more than {MAX_LINE_CHARACTERS:,} characters, which is the limit")
            while line and not line.endswith("\n"):
                line = text.readline(MAX_LINE_CHARACTERS)
        else:
            yield Line(place, line.removeprefix("\ufeff"), _NOT_UTF8 if _UNDECODED.search(line) else None)
