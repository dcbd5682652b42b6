"""What the parser and the trainer ask of any kind of model."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from armilu.models.inputs import Input
from armilu.notation import Frame, Meaning, Slot


class Prediction(NamedTuple):
    """A meaning, and the product of the probabilities of the choices that made it."""

    meaning: Meaning
    confidence: float


class Model(Protocol):
    """A tagger or a generator."""

    def predict(self, inputs: Sequence[Input]) -> list[Prediction]:
        """One prediction for each input, in order."""

    def express(self, source: Input, meaning: Meaning) -> Meaning:
        """The nearest that this model could come to a meaning, if it made no mistake."""


def merge(parts: Sequence[Prediction]) -> Prediction:
    """One prediction from those for the parts of a long turn. Frames of one intent join."""
    if len(parts) == 1:
        return parts[0]
    slots: dict[str, list[Slot]] = {}
    for frame in (frame for part in parts for frame in part.meaning.frames):
        slots.setdefault(frame.intent, []).extend(frame.slots)
    frames = (Frame(intent, in_text_order(found)) for intent, found in slots.items())
    return Prediction(Meaning(tuple(frames)), math.prod((part.confidence for part in parts), start=1.0))


def in_text_order(slots: Iterable[Slot]) -> tuple[Slot, ...]:
    """Slots by where their words are, then those with none, without repeats."""
    unique = {(_position(slot), slot): slot for slot in slots}
    return tuple(unique[key] for key in sorted(unique, key=lambda key: key[0]))


def _position(slot: Slot) -> float:
    if isinstance(slot.value, Frame):
        return min(map(_position, slot.value.slots), default=math.inf)
    return math.inf if isinstance(slot.value, str) or slot.value.start is None else slot.value.start
