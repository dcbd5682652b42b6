"""Read the format of MixSNIPS and MixATIS: a token and its tag on each line, and then a line of intents."""

import re
from itertools import groupby

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput
from armilu.data.formats.seq import TAG, tagged_record
from armilu.data.text_files import at_place, stripped_lines
from armilu.errors import DataError

CREDIT = (
    "The source has the layout of MixSNIPS and MixATIS (Qin et al., 2020). "
    "If its turns are from one of them, that corpus's terms apply."
)
_LINE = re.compile(rf"\S+[ \t]+(?:{TAG.pattern})\s*$", re.MULTILINE)


def recognises(path: File, head: str) -> bool:
    """Tell whether a file's first line is a token and a BIO tag."""
    return bool(_LINE.match(head))


def read(path: File) -> ReaderOutput:
    """Yield a turn for each block of lines. Blank lines separate the blocks."""
    for filled, run in groupby(stripped_lines(path), key=lambda line: bool(line[1])):
        if not filled:
            continue
        *tagged, (end, label) = run
        for place, line in tagged:
            if not _LINE.match(line):
                raise DataError(f"{place}: expected a token and O, B-slot or I-slot, or intents and then a blank line")
        with at_place(end):
            if not tagged or len(label.split()) > 1:
                raise DataError("a turn needs its tokens and then a line of intents, with no blank line between")
            tokens, tags = zip(*(line.split() for _, line in tagged), strict=True)
            yield tagged_record(list(tokens), list(tags), label)
