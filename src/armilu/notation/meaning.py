"""The immutable types that hold what a turn means."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import penman

#: How many intents may lie one inside another. TOP, the deepest public corpus, needs fewer than ten.
MAX_DEPTH = 50


@dataclass(frozen=True, slots=True)
class Words:
    """A value that words spell out. Slots that hold the same object share one variable in the graph.

    `ref` is what the words refer to in an earlier turn. Offsets play no part in equality.
    """

    type: str
    tokens: tuple[str, ...]
    ref: Words | str | None = None
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not self.tokens:
            raise ValueError("Words needs at least one token; a value with no words is a plain string")

    def __str__(self) -> str:
        return " ".join(self.tokens)


@dataclass(frozen=True, slots=True)
class Slot:
    """A name and its value: words, a constant or an inner intent.

    `canonical` is the value as a database has it. Graph text does not hold it, and equality ignores it.
    """

    name: str
    value: Words | str | Frame
    canonical: str | None = field(default=None, compare=False)


#: Stands for "this intent, with no slot" where the intent has other slots too.
NO_SLOT = Slot("none", "none")


@dataclass(frozen=True, slots=True)
class Frame:
    """An intent with its slots."""

    intent: str
    slots: tuple[Slot, ...] = ()

    def __post_init__(self) -> None:
        if len(self.slots) == 1 and self.slots[0].value == "none" == self.slots[0].name:
            object.__setattr__(self, "slots", ())


class Act(NamedTuple):
    """One (intent, slot, value). Offsets are None for a constant; slot and value for a slotless intent."""

    intent: str
    slot: str | None = None
    value: str | None = None
    canonical: str | None = None
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, slots=True)
class Meaning:
    """The intents of one turn."""

    frames: tuple[Frame, ...] = ()

    @classmethod
    def from_acts(cls, acts: Iterable[Act]) -> Meaning:
        """Build a flat meaning in standard order: acts with words by position, then the rest by name.

        Acts on the same characters share one node, and repeats are dropped.

        >>> [frame.intent for frame in Meaning.from_acts([Act("thank"), Act("bye")]).frames]
        ['bye', 'thank']
        """
        nodes: dict[tuple[int, int | None], Words] = {}
        slots: dict[str, dict[tuple[object, ...], Slot]] = {}
        for intent, name, value, canonical, start, end in sorted(acts, key=_standard_order):
            if name is None or value is None:
                slot = NO_SLOT
            elif start is None:
                slot = Slot(name, value, canonical)
            else:
                words = nodes.setdefault((start, end), Words(name, tuple(value.split()), None, start, end))
                slot = Slot(name, words, canonical)
            slots.setdefault(intent, {}).setdefault((slot.name, slot.value, start), slot)
        return cls(tuple(Frame(intent, tuple(found.values())) for intent, found in slots.items()))

    @property
    def nested(self) -> bool:
        """Whether a slot holds an intent."""
        return any(isinstance(slot.value, Frame) for frame in self.frames for slot in frame.slots)

    def walk(self) -> Iterator[Frame]:
        """Every frame, each before the frames inside it."""
        waiting = list(reversed(self.frames))
        while waiting:
            frame = waiting.pop()
            yield frame
            waiting += [slot.value for slot in reversed(frame.slots) if isinstance(slot.value, Frame)]

    def map_slots(self, change: Callable[[str, Slot], Slot]) -> Meaning:
        """A copy in which `change(intent, slot)` replaces each slot that holds words or a constant."""

        def changed(frame: Frame) -> Frame:
            slots = (
                Slot(s.name, changed(s.value)) if isinstance(s.value, Frame) else change(frame.intent, s)
                for s in frame.slots
            )
            return Frame(frame.intent, tuple(slots))

        return Meaning(tuple(map(changed, self.frames)))

    def acts(self, text: str | None = None) -> list[Act]:
        """Flatten to acts, inner frames included. Given the turn's text, values are cut from it."""
        return [_act(frame.intent, slot, text) for frame in self.walk() for slot in frame.slots or (NO_SLOT,)]

    def to_dict(self) -> dict[str, Any]:
        """The meaning as plain data, nesting included.

        >>> Meaning((Frame("Find", (Slot("Parking", "yes"),)),)).to_dict()
        {'frames': ({'intent': 'Find', 'slots': ({'name': 'Parking', 'value': 'yes', 'canonical': None},)},)}
        """
        return asdict(self)

    def to_graph(self) -> penman.Graph:
        """The meaning as the `penman` library's graph."""
        from armilu.notation.writer import to_graph

        return to_graph(self)

    def _repr_svg_(self) -> str:
        from armilu.notation.drawing import draw

        return draw(self)


def fold(value: str) -> str:
    """A value without what comparisons ignore: letter case, Unicode form and white space.

    >>> fold("King 's  College") == fold("king's college")
    True
    """
    return "".join(unicodedata.normalize("NFKC", value).casefold().split())


def _standard_order(act: Act) -> tuple[float, int, str, str, str]:
    start = math.inf if act.start is None else act.start
    slot, value = ("none", "none") if act.slot is None or act.value is None else (act.slot, act.value)
    return start, act.end or 0, act.intent, slot, value


def _act(intent: str, slot: Slot, text: str | None) -> Act:
    value = slot.value
    if isinstance(value, Frame):
        return Act(intent, slot.name, value.intent, value.intent)
    if isinstance(value, str):
        return Act(intent) if slot == NO_SLOT else Act(intent, slot.name, value, slot.canonical or value)
    said = str(value) if text is None or value.start is None else text[value.start : value.end]
    canonical = slot.canonical or (said if value.ref is None else str(value.ref))
    return Act(intent, slot.name, said, canonical, value.start, value.end)
