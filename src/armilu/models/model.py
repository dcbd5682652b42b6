"""The interface between a loaded model of any kind and the parser."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from armilu.models.inputs import EncodedInput
from armilu.notation import Frame, Meaning, Slot


class Prediction(NamedTuple):
    """A predicted meaning, with the model's own uncalibrated probability for it."""

    meaning: Meaning
    confidence: float


class Model(Protocol):
    """A loaded model, which maps encoded inputs to meanings."""

    def predict(self, inputs: Sequence[EncodedInput]) -> list[Prediction]:
        """Return one prediction for each input, in order."""

    def oracle(self, source: EncodedInput, meaning: Meaning) -> Meaning:
        """Return the closest that this model could get to a meaning if it made no mistake.

        The result lacks whatever the model cannot express, such as labels that it never saw.
        """


def merge_parts(parts: Sequence[Prediction]) -> Prediction:
    """Merge the predictions for the parts of a long turn into one. Frames with the same intent are joined."""
    if len(parts) == 1:
        return parts[0]
    slots: dict[str, list[Slot]] = {}
    for frame in (frame for part in parts for frame in part.meaning.frames):
        slots.setdefault(frame.intent, []).extend(frame.slots)
    frames = (Frame(intent, in_text_order(found)) for intent, found in slots.items())
    return Prediction(Meaning(tuple(frames)), math.prod((part.confidence for part in parts), start=1.0))


def in_text_order(slots: Iterable[Slot]) -> tuple[Slot, ...]:
    """Sort slots by the position of their words, with constants last, and drop the repeats."""
    unique = {(_position(slot), slot): slot for slot in slots}
    return tuple(unique[key] for key in sorted(unique, key=lambda key: key[0]))


def _position(slot: Slot) -> float:
    if isinstance(slot.value, Frame):
        return min(map(_position, slot.value.slots), default=math.inf)
    return math.inf if isinstance(slot.value, str) or slot.value.start is None else slot.value.start
