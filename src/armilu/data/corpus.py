"""The records that a reader yields, and the corpus that is assembled from them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from armilu.errors import DataError
from armilu.notation import Meaning, Turn
from armilu.notation.turn import MAX_TURN_CHARACTERS
from armilu.values.schema import Schema

SPLITS = ("train", "validation", "test")
#: The file of a built dataset that lists its warnings.
WARNINGS_FILE = "oddities.json"


class DataWarning(NamedTuple):
    """An irregular annotation that did not stop the build, with its place. `oddities.json` lists them."""

    kind: str
    dialogue_id: str
    turn: int | None
    detail: str


def example_text(text: object) -> str:
    """Return the text of a labelled example. Raises DataError if it is blank or is not a string."""
    if not isinstance(text, str) or not text.strip():
        raise DataError(f"`text` must be some text, not {text!r:.60}")
    return text


def left_out(what: str, name: object) -> DataWarning:
    """Return the warning for something in a source that its reader has no use for. `name` says which one it is."""
    return DataWarning(f"{what}, left out", "", None, str(name))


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
    #: The form of a row's labels. Their words get any offsets that they lack once the whole source has been read.
    given_as: Literal["acts", "graph"] | None = None
    #: The file and line of a row that a person typed, which is therefore checked for typing mistakes.
    typed_at: str = ""

    def __post_init__(self) -> None:
        turn = self.turn
        labels = (part for act in turn.meaning.acts() for part in act[:4] if part is not None)
        for text in (turn.text, *turn.context, turn.dialogue_id, *labels):
            if not isinstance(text, str):
                raise DataError(f"expected text, found {text!r:.60}")
            if len(text) > MAX_TURN_CHARACTERS:
                raise DataError(f"a text has {len(text):,} characters; the limit is {MAX_TURN_CHARACTERS:,}")

    def with_meaning(self, meaning: Meaning, *warnings: tuple[str, object]) -> Record:
        """Return a copy of the record with another meaning, and with some more warnings."""
        return replace(self, turn=replace(self.turn, meaning=meaning), warnings=[*self.warnings, *warnings])

    def placed_warnings(self, dialogue_id: str) -> list[DataWarning]:
        """Return the turn's warnings, each with the id of the dialogue and the number of the turn."""
        number = self.turn.number
        return [
            DataWarning(kind, dialogue_id, number, json.dumps(item, ensure_ascii=False)) for kind, item in self.warnings
        ]


#: What a reader yields: turns, the warnings that belong to no single turn, and parts of the schema.
type ReaderOutput = Iterator[Record | DataWarning | Schema]


@dataclass
class Corpus:
    """The turns of some sources, with their schema and their warnings, and with what a card says about them."""

    name: str
    credit: str
    sources: list[Path]
    #: The Hub's id of the data's licence, if it is known.
    license: str = ""
    #: Every turn in the order of the sources, and the same turns by split.
    turns: list[Turn] = field(default_factory=list)
    splits: dict[str, list[Turn]] = field(default_factory=dict)
    #: Whether ARMILU drew the splits, because the sources name none.
    drawn: bool = False
    schema: Schema = field(default_factory=Schema)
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
        return sum(turn.meaning.nested for turn in self.turns)


def describe_warnings(warnings: Iterable[DataWarning]) -> list[str]:
    """Return a line for each kind of warning, with its count, most frequent first."""
    counts = Counter(warning.kind for warning in warnings).most_common()
    return [f"{count:,} warning{'s' if count > 1 else ''}: {kind}" for kind, count in counts]


def listing(items: Iterable[str], most: int = 5) -> str:
    """Join the first few items for a message, and count the others."""
    items = list(items)
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
