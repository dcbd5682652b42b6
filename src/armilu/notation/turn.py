"""A labelled user turn: what corpora yield and what models learn from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from armilu.errors import DataError
from armilu.notation.meaning import Meaning

MAX_TURN_CHARACTERS = 20_000


@dataclass(frozen=True, slots=True)
class Turn:
    """A user turn, the turns before it (oldest first) and its meaning."""

    text: str
    meaning: Meaning
    context: tuple[str, ...] = ()
    dialogue_id: str = ""
    number: int = 0
    annotation: Mapping[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """What a dataset's rows call this turn."""
        return f"{self.dialogue_id}-{self.number}"


def checked(text: object, context: object, place: str = "") -> tuple[str, list[str]]:
    """A turn's text and context if they can be parsed. One string is a context of one turn."""
    if not isinstance(text, str):
        raise DataError(f"{place}text must be a string, not {type(text).__name__}")
    if context is None or isinstance(context, str):
        context = [context] if context else []
    earlier: list[Any] = (
        list(context) if isinstance(context, Iterable) and not isinstance(context, Mapping) else [context]
    )
    if not all(isinstance(said, str) for said in earlier):
        raise DataError(f"{place}context must be a list of strings")
    if (longest := max(map(len, [text, *earlier]))) > MAX_TURN_CHARACTERS:
        raise DataError(f"{place}a turn has {longest:,} characters; the limit is {MAX_TURN_CHARACTERS:,}")
    return text, earlier
