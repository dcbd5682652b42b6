"""Read files with a token and its tag on each line, then a line of intents, as MixSNIPS and MixATIS come."""

import re
from itertools import groupby
from pathlib import Path

from armilu.corpora.corpus import Reading
from armilu.corpora.records import at_place, lines
from armilu.corpora.tags import TAG, tagged_turn
from armilu.errors import DataError

CREDIT = (
    "The source has the layout of MixSNIPS and MixATIS (Qin et al., 2020). "
    "If its turns are from one of them, that corpus's terms apply."
)
_LINE = re.compile(rf"\S+[ \t]+(?:{TAG.pattern})\s*$", re.MULTILINE)


def recognises(path: Path, head: str) -> bool:
    """The first line is a token and a tag."""
    return bool(_LINE.match(head))


def read(path: Path) -> Reading:
    """A turn for each run of lines up to a blank one."""
    for filled, run in groupby(lines(path), key=lambda line: bool(line[1])):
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
            yield tagged_turn(list(tokens), list(tags), label)
