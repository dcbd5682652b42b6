"""A user turn: the labelled record that corpora yield and models learn from, and the checks on a turn to parse."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from armilu.errors import DataError
from armilu.notation.codec import dumps
from armilu.notation.frame import fold
from armilu.notation.meaning import Meaning

MAX_TURN_CHARACTERS = 20_000


@dataclass(frozen=True, slots=True)
class Turn:
    """A labelled user turn.

    Attributes:
        text: What the user said.
        meaning: Its reference meaning.
        context: The earlier turns, oldest first. The last one is the system's.
        dialogue_id: The name of the turn's dialogue, or "" if the source gives none.
        number: The turn's position in its dialogue.
        annotation: The source's own record of the turn, which the `raw` config keeps.
        clause_starts: For each frame, the offset at which its clause begins. Only turns made in training have them.
    """

    text: str
    meaning: Meaning
    context: tuple[str, ...] = ()
    dialogue_id: str = ""
    number: int = 0
    annotation: Mapping[str, Any] = field(default_factory=dict)
    clause_starts: tuple[int, ...] = ()

    @property
    def id(self) -> str:
        """The value of the `id` column in this turn's rows."""
        return f"{self.dialogue_id}-{self.number}"

    @property
    def dialogue_key(self) -> str:
        """What tells this turn's dialogue from others: its id or, without one, its context and its text.

        An id such as `#7` is only a position in the source, and does not count.
        """
        if self.dialogue_id and not re.fullmatch(r"#\d+", self.dialogue_id):
            return f"id {self.dialogue_id}"
        return f"text {' '.join(map(fold, (*self.context, self.text)))}"

    def row(self) -> dict[str, Any]:
        """Return the columns that every row of a dataset has."""
        place = {"id": self.id, "dialogue_id": self.dialogue_id, "turn": self.number}
        return place | {"text": self.text, "context": list(self.context)}

    def labels(self) -> dict[str, Any]:
        """Return the turn's meaning as the columns `penman` and `acts`."""
        return {"penman": dumps(self.meaning), "acts": [act._asdict() for act in self.meaning.acts(self.text)]}


def is_spoken(text: object, audio: object) -> bool:
    """Tell from a row's `text` and `audio` whether its turn is a recording. If it has both, the text counts."""
    return is_empty(text) and not is_empty(audio)


def is_empty(cell: object) -> bool:
    """Tell whether a cell holds nothing. pandas writes NaN for that."""
    return cell is None or (isinstance(cell, str) and not cell) or (isinstance(cell, float) and math.isnan(cell))


def check_turn(text: object, context: object, place: str = "") -> tuple[str, list[str]]:
    """Check the types and lengths of a turn to parse, and return its text and its context as a list.

    A single string counts as a context of one turn. Raises DataError, with `place` at the start of its message.
    """
    if not isinstance(text, str):
        raise DataError(f"{place}text must be a string, not {type(text).__name__}")
    if context is None or isinstance(context, str):
        context = [context] if context else []
    earlier: list[Any] = (
        list(context) if isinstance(context, Iterable) and not isinstance(context, Mapping) else [context]
    )
    if not all(isinstance(turn, str) for turn in earlier):
        raise DataError(f"{place}context must be a list of strings")
    if (longest := max(map(len, [text, *earlier]))) > MAX_TURN_CHARACTERS:
        raise DataError(f"{place}a turn has {longest:,} characters; the limit is {MAX_TURN_CHARACTERS:,}")
    return text, earlier
