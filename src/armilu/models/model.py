"""The interface between a loaded model of any kind and the parser."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from armilu.models.inputs import EncodedInput
from armilu.notation import Act, Frame, Meaning, Slot

#: What tells the acts of a prediction apart: the intent, the slot, and the value's offset or else its constant.
type ActKey = tuple[str, str | None, int | str | None]


class Prediction(NamedTuple):
    """A predicted meaning, with the model's own uncalibrated probability for it, and for those acts that it can say."""

    meaning: Meaning
    confidence: float
    act_confidences: Mapping[ActKey, float] = {}
    #: The probability of each intent of the ontology, in its order, if the model scores them all.
    intent_probabilities: Sequence[float] = ()

    def act_confidence(self, act: Act) -> float:
        """Return the probability of one act. It is at least the graph's, as an act is right whenever its graph is."""
        return max(self.confidence, self.act_confidences.get(act_key(act), 0))


def act_key(act: Act) -> ActKey:
    """Return an act's key in a prediction's `act_confidences`."""
    return act.intent, act.slot, act.value if act.start is None else act.start


class Model(Protocol):
    """A loaded model, which maps encoded inputs to meanings."""

    def predict(self, inputs: Sequence[EncodedInput]) -> list[Prediction]:
        """Return one prediction for each input, in order."""

    def favour_latency(self) -> None:
        """Prepare to answer lone inputs sooner, at some cost in memory, as a server wants. It may do nothing."""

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
    acts = {key: confidence for part in parts for key, confidence in part.act_confidences.items()}
    return Prediction(Meaning(tuple(frames)), math.prod((part.confidence for part in parts), start=1.0), acts)


def in_text_order(slots: Iterable[Slot]) -> tuple[Slot, ...]:
    """Sort slots by the position of their words, with constants last, and drop the repeats."""
    unique = {(_position(slot), slot): slot for slot in slots}
    return tuple(unique[key] for key in sorted(unique, key=lambda key: key[0]))


def _position(slot: Slot) -> float:
    if isinstance(slot.value, Frame):
        return min(map(_position, slot.value.slots), default=math.inf)
    return math.inf if isinstance(slot.value, str) or slot.value.start is None else slot.value.start
