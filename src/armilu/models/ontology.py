"""What a model may say: the labels of its training data, and how they combine."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from armilu.notation import Frame, Meaning, Slot, Words


@dataclass
class SlotValues:
    """The kinds of value that one slot of one intent takes."""

    #: Words of the turn.
    words: bool = False
    #: Words with a `:ref`.
    refers: bool = False
    #: Rare constants, which a generator copies from the dialogue.
    copies: bool = False
    constants: list[str] = field(default_factory=list)
    intents: list[str] = field(default_factory=list)


@dataclass
class Ontology:
    """The intents that can stand at the top of a graph, and the slots of every intent."""

    top: list[str]
    slots: dict[str, dict[str, SlotValues]]

    @classmethod
    def of(cls, meanings: Iterable[Meaning], copied: Collection[str] = ()) -> Self:
        """Collect the labels of some meanings. Constants in `copied` are not listed."""
        ontology = cls([], {})
        for meaning in meanings:
            for frame in meaning.frames:
                _add(ontology.top, frame.intent)
            for frame in meaning.walk():
                slots = ontology.slots.setdefault(frame.intent, {})
                for slot in frame.slots:
                    _note(slots.setdefault(slot.name, SlotValues()), slot, copied)
        return ontology

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        slots = {
            intent: {name: SlotValues(**values) for name, values in found.items()}
            for intent, found in stored["slots"].items()
        }
        return cls(stored["top"], slots)


def constant_of(value: Words | str) -> str | None:
    """The constant that a model writes for this value. Words that are not in the turn count as one."""
    return None if isinstance(value, Words) and value.start is not None else str(value)


def _note(values: SlotValues, slot: Slot, copied: Collection[str]) -> None:
    if isinstance(slot.value, Frame):
        _add(values.intents, slot.value.intent)
    elif (constant := constant_of(slot.value)) is None:
        values.words = True
        values.refers |= isinstance(slot.value, Words) and slot.value.ref is not None
    elif constant in copied:
        values.copies = True
    else:
        _add(values.constants, constant)


def _add(labels: list[str], label: str) -> None:
    if label not in labels:
        labels.append(label)
