"""The meaning of a turn, and of a whole dialogue. These immutable types are what every layer passes to the next."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, Self

import penman

from armilu.notation.drawing import draw
from armilu.notation.frame import NO_SLOT, Act, Frame, Slot, Words, fold
from armilu.notation.tree import turn_tree


@dataclass(frozen=True, slots=True)
class Meaning:
    """What one turn means: any number of intents, each with its slots.

    Attributes:
        frames: The intents at the top of the graph. A turn with no intent has none.

    Example:
        >>> Meaning((Frame("Find", (Slot("Parking", "yes"),)),)).acts()
        [Act(intent='Find', slot='Parking', value='yes', canonical='yes', start=None, end=None)]
    """

    frames: tuple[Frame, ...] = ()

    @classmethod
    def from_acts(cls, acts: Iterable[Act]) -> Meaning:
        """Build a meaning from acts, with one frame for each intent.

        Acts with words come first, in text order, and then the others by name. Acts that cover the same characters
        share one node, and repeated acts are dropped.

        Args:
            acts: The acts, in any order.

        Example:
            >>> [frame.intent for frame in Meaning.from_acts([Act("thank"), Act("bye")]).frames]
            ['bye', 'thank']
        """
        return from_numbered_acts((0, act) for act in acts)

    @property
    def nested(self) -> bool:
        """Whether any slot holds an intent as its value."""
        return any(isinstance(slot.value, Frame) for frame in self.frames for slot in frame.slots)

    def walk(self) -> Iterator[Frame]:
        """Yield every frame, nested ones included. A frame comes before the frames inside it."""
        waiting = list(reversed(self.frames))
        while waiting:
            frame = waiting.pop()
            yield frame
            waiting += [slot.value for slot in reversed(frame.slots) if isinstance(slot.value, Frame)]

    def map_slots(self, change: Callable[[str, Slot], Slot]) -> Meaning:
        """Return a copy in which each slot that holds words or a constant has been replaced.

        Args:
            change: Takes the name of the slot's intent and the slot, and returns the new slot.
        """

        def changed(frame: Frame) -> Frame:
            slots = (
                Slot(s.name, changed(s.value)) if isinstance(s.value, Frame) else change(frame.intent, s)
                for s in frame.slots
            )
            return Frame(frame.intent, tuple(slots))

        return Meaning(tuple(map(changed, self.frames)))

    def map_words(self, change: Callable[[Words], Words]) -> Meaning:
        """Return a copy in which each `Words` has been replaced. Slots that shared their words still do.

        A slot loses its canonical value if its tokens change.

        Args:
            change: Takes the old words and returns the new ones.
        """
        changed: dict[int, Words] = {}

        def apply(_: str, slot: Slot) -> Slot:
            if not isinstance(words := slot.value, Words):
                return slot
            new = changed.setdefault(id(words), change(words))
            return Slot(slot.name, new, slot.canonical if new.tokens == words.tokens else None)

        return self.map_slots(apply)

    def acts(self, text: str | None = None) -> list[Act]:
        """Flatten the meaning to a list of acts, those of nested frames included.

        Args:
            text: The turn's text. If it is given, values are cut from it, and so keep its case and spacing.
        """
        return [_act(frame.intent, slot, text) for frame in self.walk() for slot in frame.slots or (NO_SLOT,)]

    def to_dict(self) -> dict[str, Any]:
        """Convert the meaning to plain data that `json.dumps` accepts. Nesting is kept.

        Example:
            >>> Meaning((Frame("Find", (Slot("Parking", "yes"),)),)).to_dict()
            {'frames': ({'intent': 'Find', 'slots': ({'name': 'Parking', 'value': 'yes', 'canonical': None},)},)}
        """
        return asdict(self)

    def to_graph(self) -> penman.Graph:
        """Convert the meaning to a `penman.Graph`, with the variables that `dumps` would write."""
        return penman.interpret(turn_tree(self.frames))

    def _repr_svg_(self) -> str:
        return draw(self.frames)


def from_numbered_acts(acts: Iterable[tuple[int, Act]]) -> Meaning:
    """Build a meaning as `Meaning.from_acts` does, but with a frame for each number that an intent's acts have.

    This lets a turn have the same intent twice, each time with its own slots.
    """
    nodes: dict[tuple[int, int | None], Words] = {}
    frames: dict[tuple[str, int], dict[tuple[object, ...], Slot]] = {}
    for number, act in sorted(acts, key=lambda pair: _standard_order(pair[1])):
        intent, name, value, canonical, start, end = act[:6]  # A parsed act has more fields.
        if name is None or value is None:
            slot = NO_SLOT
        elif start is None:
            slot = Slot(name, value, canonical)
        else:
            words = nodes.setdefault((start, end), Words(name, tuple(value.split()), None, start, end))
            slot = Slot(name, words, canonical)
        frames.setdefault((intent, number), {}).setdefault((slot.name, slot.value, start), slot)
    return Meaning(tuple(Frame(intent, tuple(slots.values())) for (intent, _), slots in frames.items()))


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
    words = str(value) if text is None or value.start is None else text[value.start : value.end]
    canonical = slot.canonical or (words if value.ref is None else str(value.ref))
    return Act(intent, slot.name, words, canonical, value.start, value.end)


@dataclass(frozen=True, slots=True)
class Dialogue:
    """The meanings of a dialogue's user turns, which `dumps` writes as one graph.

    Attributes:
        turns: The meaning of each user turn, oldest first.

    Example:
        >>> from armilu import dumps
        >>> dumps(Dialogue.linked([Meaning((Frame("greet"),)), Meaning((Frame("bye"),))]))
        '(d / dialogue :op1 (g / greet) :op2 (b / bye))'
    """

    turns: tuple[Meaning, ...]

    @classmethod
    def linked(cls, meanings: Iterable[Meaning]) -> Self:
        """Build a dialogue in which each `:ref` shares its variable with the words that it refers to.

        A link goes to the latest earlier mention of its value, and prefers a mention in a slot of the same name. A
        value that no earlier user turn has, such as a name that the system gave, keeps a node of its own.

        Args:
            meanings: The meaning of each user turn, oldest first.
        """
        # The latest words for each (slot, value). A slot of None stands for any slot.
        mentions: dict[tuple[str | None, str], Words] = {}
        # Maps id(old words) to (old words, new words). Keeping the old ones alive stops their id being reused.
        relinked: dict[int, tuple[Words, Words]] = {}

        def link(_: str, slot: Slot) -> Slot:
            words = slot.value
            if not isinstance(words, Words) or words.ref is None:
                return slot
            value = fold(str(words.ref))
            if not (earlier := mentions.get((slot.name, value)) or mentions.get((None, value))):
                return slot
            return replace(slot, value=relinked.setdefault(id(words), (words, replace(words, ref=earlier)))[1])

        turns = []
        for meaning in meanings:
            turns.append(meaning.map_slots(link))
            for slot in (slot for frame in meaning.walk() for slot in frame.slots):
                if isinstance(slot.value, Words) and slot.value.ref is None:
                    spellings = map(fold, filter(None, (str(slot.value), slot.canonical)))
                    mentions |= dict.fromkeys(product((slot.name, None), spellings), slot.value)
        return cls(tuple(turns))
