"""What a reader yields, and the corpus that is gathered from it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from armilu.errors import DataError
from armilu.notation import Turn
from armilu.notation.turn import MAX_TURN_CHARACTERS

SPLITS = ("train", "validation", "test")


class Oddity(NamedTuple):
    """An annotation that is not as its corpus promises, and where it is."""

    kind: str
    dialogue_id: str
    turn: int | None
    detail: str


#: What was odd in one turn, and the piece of annotation.
Notes = list[tuple[str, object]]


@dataclass(frozen=True)
class Found:
    """A turn that can be stored, with what was odd in it and the split that its own record names."""

    turn: Turn
    notes: Notes = field(default_factory=list)
    split: str | None = None

    def __post_init__(self) -> None:
        turn = self.turn
        labels = (part for act in turn.meaning.acts() for part in act[:4] if part is not None)
        for text in (turn.text, *turn.context, turn.dialogue_id, *labels):
            if not isinstance(text, str):
                raise DataError(f"expected text, found {text!r:.60}")
            if len(text) > MAX_TURN_CHARACTERS:
                raise DataError(f"a text has {len(text):,} characters; the limit is {MAX_TURN_CHARACTERS:,}")

    def oddities(self, dialogue_id: str) -> list[Oddity]:
        """The notes, with their place."""
        number = self.turn.number
        return [Oddity(kind, dialogue_id, number, json.dumps(item, ensure_ascii=False)) for kind, item in self.notes]


class Synonym(NamedTuple):
    """Words whose canonical value is `value`, in any slot and any file."""

    words: str
    value: str


#: What a reader yields: turns, and what belongs to no one turn.
Reading = Iterator[Found | Oddity | Synonym]


@dataclass
class Corpus:
    """A corpus's turns by split, with what was odd in it and what its card should say."""

    name: str
    credit: str
    source: Path
    splits: dict[str, list[Turn]] = field(default_factory=dict)
    oddities: list[Oddity] = field(default_factory=list)
    published_sizes: dict[str, int] = field(default_factory=dict)
    #: Choices that were made for the user, a sentence each.
    remarks: list[str] = field(default_factory=list)

    @property
    def nested(self) -> int:
        """How many turns have an intent inside a slot, which BIO cannot hold."""
        return sum(turn.meaning.nested for turns in self.splits.values() for turn in turns)
