"""Measure how far back the `:ref` links of some training data reach, so that a recipe can see their referents."""

import math

from armilu.data.dataset import Dataset
from armilu.data.rows import turn_from_row
from armilu.notation import Words
from armilu.notation.locate import find_occurrences

#: The share of the links that must be within reach. The rest may be far-off mistakes in the labels.
_COVERED = 0.98


def link_reach(dataset: Dataset) -> int:
    """Return how many earlier turns hold the referents of nearly all the training split's links, or 0 with no links."""
    rows, distances = dataset.read_rows("train") if "train" in dataset.sizes else (), []
    for turn in (turn_from_row(row) for row in rows if ":ref" in row["penman"]):
        for slot in (slot for frame in turn.meaning.walk() for slot in frame.slots):
            if isinstance(slot.value, Words) and (referent := slot.value.ref) is not None:
                said = (bool(find_occurrences(str(referent), text, whole=True)) for text in reversed(turn.context))
                distances += [back for back, is_there in enumerate(said, 1) if is_there][:1]
    return sorted(distances)[math.ceil(_COVERED * len(distances)) - 1] if distances else 0
