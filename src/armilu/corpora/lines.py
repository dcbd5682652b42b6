"""Text that is read a line at a time, so that a bad line spoils only itself."""

import io
import re
from collections.abc import Iterator
from itertools import count
from typing import IO, NamedTuple

from armilu.errors import DataError

#: Room for a turn of the greatest length after some hundred such turns of context.
MAX_LINE_CHARACTERS = 4_000_000

_UNDECODED = re.compile("[\udc80-\udcff]")
#: Its byte-order mark, or else Latin letters with a zero byte each.
_UTF16 = re.compile("\udcff\udcfe|\udcfe\udcff|.?\0[^\0]\0")
_NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"


class Line(NamedTuple):
    """A line with its end, and its place for messages. If it has a fault, its text means nothing."""

    place: str
    text: str
    fault: str | None = None


def numbered_lines(stream: IO[bytes], name: object) -> Iterator[Line]:
    """The lines of UTF-8 text, without byte-order marks, and with any kind of line end as `\\n`."""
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
