"""Read a folder of `seq.in`, `seq.out` and `label`, as SNIPS and ATIS come."""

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
    texts, tags, labels = ([(place, line) for place, line in lines(path.with_name(name)) if line] for name in NAMES)
    for (_, text), (place, tagged), (_, label) in zip(texts, tags, labels, strict=False):
        with at_place(place):
            yield tagged_turn(text.split(), tagged.split(), label)
    if not len(texts) == len(tags) == len(labels):
        counts = f"seq.in has {len(texts)} lines, seq.out {len(tags)} and label {len(labels)}"
        raise DataError(f"{path.parent}: {counts}; each turn needs a line in all three")
