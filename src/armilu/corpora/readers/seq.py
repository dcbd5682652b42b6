"""Read a folder of `seq.in`, `seq.out` and `label`, as SNIPS and ATIS come."""

from itertools import zip_longest
from pathlib import Path

from armilu.corpora.corpus import Reading
from armilu.corpora.records import at_place, lines
from armilu.corpora.tags import tagged_turn
from armilu.errors import DataError

CREDIT = (
    "The source has the layout of SNIPS (Coucke et al., 2018) and ATIS (Hemphill et al., 1990). "
    "If its turns are from one of them, that corpus's terms apply."
)
NAMES = ("seq.in", "seq.out", "label")


def recognises(path: Path, head: str) -> bool:
    """The file of texts stands for all three."""
    return path.name == NAMES[0]


def read(path: Path) -> Reading:
    """A turn for each line of the three files."""
    for row in zip_longest(*(lines(path.with_name(name)) for name in NAMES), fillvalue=("", "")):
        (_, text), (tags_place, tags), (label_place, label) = row
        if not (places := [place for place, line in row if line]):
            continue
        if blank := [name for name, (_, line) in zip(NAMES, row, strict=True) if not line]:
            raise DataError(f"{places[0]}: {blank[0]} has nothing on this line; each turn needs a line in all three")
        with at_place(tags_place if all(label.split("#")) else label_place):
            yield tagged_turn(text.split(), tags.split(), label)
