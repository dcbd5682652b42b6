"""The records that a reader yields, and the corpus that is assembled from them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from armilu.errors import DataError
from armilu.notation import Turn
from armilu.notation.turn import MAX_TURN_CHARACTERS

SPLITS = ("train", "validation", "test")
#: The file of a built dataset that lists its warnings.
WARNINGS_FILE = "oddities.json"


class DataWarning(NamedTuple):
    """An irregular annotation that did not stop the build, with its place. `oddities.json` lists them."""

    kind: str
    dialogue_id: str
    turn: int | None
    detail: str


#: The irregularities of one turn: for each, its kind and the piece of annotation that has it.
Warnings = list[tuple[str, object]]


@dataclass(frozen=True)
class Record:
    """A turn as a reader yields it, with its warnings and the split that the source names for it, if any.

    Raises DataError if one of the turn's texts or labels is not a string, or is too long.
    """

    turn: Turn
    warnings: Warnings = field(default_factory=list)
    split: str | None = None

    def __post_init__(self) -> None:
        turn = self.turn
        labels = (part for act in turn.meaning.acts() for part in act[:4] if part is not None)
        for text in (turn.text, *turn.context, turn.dialogue_id, *labels):
            if not isinstance(text, str):
                raise DataError(f"expected text, found {text!r:.60}")
            if len(text) > MAX_TURN_CHARACTERS:
                raise DataError(f"a text has {len(text):,} characters; the limit is {MAX_TURN_CHARACTERS:,}")

    def placed_warnings(self, dialogue_id: str) -> list[DataWarning]:
        """Return the turn's warnings, each with the id of the dialogue and the number of the turn."""
        number = self.turn.number
        return [
            DataWarning(kind, dialogue_id, number, json.dumps(item, ensure_ascii=False)) for kind, item in self.warnings
        ]


class Synonym(NamedTuple):
    """A declaration that `words` have the canonical value `value`, in every slot and every file of the source."""

    words: str
    value: str


#: What a reader yields: turns, and the warnings and synonyms that belong to no single turn.
type ReaderOutput = Iterator[Record | DataWarning | Synonym]


@dataclass
class Corpus:
    """The turns of a source by split, with its warnings, and with the name and credit for its card."""

    name: str
    credit: str
    source: Path
    splits: dict[str, list[Turn]] = field(default_factory=dict)
    warnings: list[DataWarning] = field(default_factory=list)
    published_sizes: dict[str, int] = field(default_factory=dict)
    #: A sentence for each choice that was made for the user, such as how the splits were drawn.
    notes: list[str] = field(default_factory=list)

    @property
    def sizes(self) -> dict[str, int]:
        """The number of turns in each split."""
        return {split: len(turns) for split, turns in self.splits.items()}

    @property
    def nested(self) -> int:
        """The number of turns that have a nested intent, which BIO cannot hold."""
        return sum(turn.meaning.nested for turns in self.splits.values() for turn in turns)


def describe_warnings(warnings: Iterable[DataWarning]) -> list[str]:
    """Return a line for each kind of warning, with its count, most frequent first."""
    counts = Counter(warning.kind for warning in warnings).most_common()
    return [f"{count:,} warning{'s' if count > 1 else ''}: {kind}" for kind, count in counts]
