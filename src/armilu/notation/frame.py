"""The parts of a meaning: a frame is an intent with its slots, and an act is one (intent, slot, value)."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any, NamedTuple

#: How many intents may be nested. TOP, the deepest public corpus, needs fewer than ten.
MAX_DEPTH = 50

#: The start and the end of some characters of a text, as in `text[start:end]`.
type Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Words:
    """A slot value that words of the turn spell out, as opposed to a constant.

    Slots that hold the same `Words` object share one variable in the graph.

    Attributes:
        type: The concept of the graph's node, which is normally the slot's name.
        tokens: The words, each of which becomes an `:op#` of the node.
        ref: The value in an earlier turn that these words refer to, if any.
        start: The offset in the turn's text at which the words begin, if known. Equality ignores it.
        end: The offset just after the words, if known. Equality ignores it.

    Raises:
        ValueError: There are no tokens.

    Example:
        >>> str(Words("Name", ("Acorn", "House")))
        'Acorn House'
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
    """A named argument of an intent.

    Attributes:
        name: The slot's name.
        value: Words of the turn, a constant (a plain string), or a nested intent.
        canonical: The value as a database would have it, if known. Graph text does not hold it, and equality ignores
            it.

    Example:
        >>> Slot("Price", Words("Price", ("moderately",)), canonical="moderate").canonical
        'moderate'
    """

    name: str
    value: Words | str | Frame
    canonical: str | None = field(default=None, compare=False)


#: Marks an act with no slot, in an intent that has other slots too. It is written `:none "none"`.
NO_SLOT = Slot("none", "none")


@dataclass(frozen=True, slots=True)
class Frame:
    """An intent with its slots.

    Attributes:
        intent: The intent's name.
        slots: Its slots, in the order in which a graph lists them.

    Example:
        >>> Frame("Hotel-Inform", (Slot("Parking", "yes"),)).slots[0].value
        'yes'
    """

    intent: str
    slots: tuple[Slot, ...] = ()

    def __post_init__(self) -> None:
        if len(self.slots) == 1 and self.slots[0].value == "none" == self.slots[0].name:
            object.__setattr__(self, "slots", ())


class Act(NamedTuple):
    """A dialogue act: one (intent, slot, value) of a turn, as a named tuple.

    Attributes:
        intent: The intent's name.
        slot: The slot's name, or None for an intent without slots.
        value: The value's words or its constant, or None for an intent without slots.
        canonical: The value as a database would have it: `moderate` for `moderately`.
        start: The offset at which the value begins in the turn's text, or None for a constant.
        end: The offset just after the value, or None for a constant.

    Example:
        >>> act = Act("Hotel-Inform", "Area", "north", "north", 7, 12)
        >>> "in the north"[act.start : act.end]
        'north'
    """

    intent: str
    slot: str | None = None
    value: str | None = None
    canonical: str | None = None
    start: int | None = None
    end: int | None = None


class ParsedAct(NamedTuple):
    """An act of a parse: the six fields of an `Act`, and then its confidence and what its value resolves to.

    Attributes:
        intent: The intent's name.
        slot: The slot's name, or None for an intent without slots.
        value: The value's words or its constant, or None for an intent without slots.
        canonical: The value as a database would have it.
        start: The offset at which the value begins in the turn's text, or None for a constant.
        end: The offset just after the value, or None for a constant.
        confidence: The probability that this act is right, from 0 to 1. It is never below that of the whole graph.
        resolved: For a slot that has a type, what `resolve` gives for the value. Otherwise it is None.

    Example:
        >>> armilu.load().parse("Thank you!").acts[0].confidence > 0.5
        True
    """

    intent: str
    slot: str | None
    value: str | None
    canonical: str | None
    start: int | None
    end: int | None
    confidence: float
    resolved: dict[str, Any] | None = None

    def __hash__(self) -> int:
        return hash(self[:-1])  # A dict has no hash.


def gap(one: Span, other: Span) -> int:
    """Return the number of characters between two spans. It is negative if they overlap."""
    return max(one[0] - other[1], other[0] - one[1])


def fold(value: str) -> str:
    """Normalise a string for comparison, by removing differences of letter case, Unicode form and white space.

    >>> fold("King 's  College") == fold("king's college")
    True
    """
    return "".join(unicodedata.normalize("NFKC", value).casefold().split())


def acts_arrow_type(parsed: bool = False) -> Any:
    """Return the Arrow type of a column in which each cell is a list of acts, or of parsed acts.

    The `resolved` of a parsed act is JSON text there, because its value has no one type.
    """
    import pyarrow as pa

    texts = dict.fromkeys(("intent", "slot", "value", "canonical"), pa.string())
    offsets = {"start": pa.int32(), "end": pa.int32()}
    return pa.list_(
        pa.struct(texts | offsets | ({"confidence": pa.float64(), "resolved": pa.string()} if parsed else {}))
    )
