"""The ontology: the intents, slots and constants of a model's training data, which are all that it can predict."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from armilu.notation import Frame, Meaning, Slot, Turn, Words

#: A typical bare answer has at most this many words besides its value.
_MAX_ANSWER_WORDS = 2
#: An intent with no example that is only a value must have this many slots of other intents to count as answering.
_MIN_ANSWERED_SLOTS = 3
#: In any case, it must have this share of all the slots.
_MIN_ANSWERED_SHARE = 1 / 3


@dataclass
class SlotValues:
    """The kinds of value that one slot of one intent took in training."""

    #: Whether the value can be words of the turn.
    words: bool = False
    #: Whether those words can have a `:ref` to an earlier turn.
    refers: bool = False
    #: Whether the value can be a rare constant that is copied from the dialogue.
    copies: bool = False
    #: The constants, and the nested intents, that the value can be.
    constants: list[str] = field(default_factory=list)
    intents: list[str] = field(default_factory=list)

    def covers(self, other: Self) -> bool:
        """Tell whether this slot can take every kind of value that another took."""
        has_labels = {*other.constants} <= {*self.constants} and {*other.intents} <= {*self.intents}
        return has_labels and other.words <= self.words and other.refers <= self.refers


@dataclass
class Ontology:
    """The intents that can be at the `top` of a graph, and the `slots` of every intent with their kinds of value."""

    top: list[str]
    slots: dict[str, dict[str, SlotValues]]

    @classmethod
    def from_meanings(cls, meanings: Iterable[Meaning], copied: Collection[str] = ()) -> Self:
        """Collect the labels of some meanings. Constants in `copied` are marked as copyable instead of being listed."""
        ontology = cls([], {})
        for meaning in meanings:
            for frame in meaning.frames:
                _add(ontology.top, frame.intent)
            for frame in meaning.walk():
                slots = ontology.slots.setdefault(frame.intent, {})
                for slot in frame.slots:
                    _record_value(slots.setdefault(slot.name, SlotValues()), slot, copied)
        return ontology

    @property
    def label_count(self) -> int:
        """The number of intents and slots. A slot that several intents have counts once."""
        return len(self.slots) + len({slot for slots in self.slots.values() for slot in slots})

    def has_slots_of(self, meaning: Meaning) -> bool:
        """Tell whether each intent of a meaning can have the slots that it has there."""
        return all(act.slot in self.slots.get(act.intent, ()) for act in meaning.acts() if act.start is not None)

    def covers(self, meaning: Meaning) -> bool:
        """Tell whether every intent, slot and kind of value of a meaning is among these."""
        other = Ontology.from_meanings([meaning])
        return {*other.top} <= {*self.top} and all(
            name in self.slots.get(intent, ()) and self.slots[intent][name].covers(values)
            for intent, slots in other.slots.items()
            for name, values in slots.items()
        )

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Create an ontology from the plain data that `dataclasses.asdict` makes of one."""
        slots = {
            intent: {name: SlotValues(**values) for name, values in found.items()}
            for intent, found in stored["slots"].items()
        }
        return cls(stored["top"], slots)


def answering_intent(turns: Iterable[Turn]) -> str | None:
    """Find the intent whose examples are bare answers, such as "the savings one" or "Friday", if there is one.

    Nearly all its examples have a value and little else, and its slots are those of other intents.
    """
    other_words: dict[str, list[float]] = defaultdict(list)
    slots: dict[str, set[str]] = defaultdict(set)
    for turn in turns:
        acts = [act for act in turn.meaning.acts(turn.text) if act.start is not None]
        for act in acts:
            slots[act.intent].add(act.slot or "")
        if len(turn.meaning.frames) == 1:
            in_values = sum(len((act.value or "").split()) for act in acts)
            other_words[turn.meaning.frames[0].intent].append(len(turn.text.split()) - in_values if acts else math.inf)
    owners = Counter(slot for found in slots.values() for slot in found)
    shared = {intent: sum(owners[slot] > 1 for slot in found) for intent, found in slots.items()}
    candidates = [
        (-shared[intent], statistics.median(counts), intent)
        for intent, counts in other_words.items()
        if statistics.median(counts) <= _MAX_ANSWER_WORDS
        and len(slots[intent]) >= _MIN_ANSWERED_SHARE * len(owners)
        and (shared[intent] >= _MIN_ANSWERED_SLOTS or (shared[intent] and min(counts) <= 0))
    ]
    return min(candidates)[-1] if candidates else None


def intent_combinations(turns: Iterable[Turn]) -> list[list[str]]:
    """List each set of several intents that some turn has, in the order of the first such turn."""
    found: dict[frozenset[str], list[str]] = {}
    for turn in turns:
        if len(intents := list(dict.fromkeys(frame.intent for frame in turn.meaning.frames))) > 1:
            found.setdefault(frozenset(intents), intents)
    return list(found.values())


def as_constant(value: Words | str) -> str | None:
    """Return the constant that a model must predict for a value, or None if the value is words of the turn.

    Words that have no offsets were not found in the turn, so they count as a constant.
    """
    return None if isinstance(value, Words) and value.start is not None else str(value)


def _record_value(values: SlotValues, slot: Slot, copied: Collection[str]) -> None:
    if isinstance(slot.value, Frame):
        _add(values.intents, slot.value.intent)
    elif (constant := as_constant(slot.value)) is None:
        values.words = True
        values.refers |= isinstance(slot.value, Words) and slot.value.ref is not None
    elif constant in copied:
        values.copies = True
    else:
        _add(values.constants, constant)


def _add(labels: list[str], label: str) -> None:
    if label not in labels:
        labels.append(label)
