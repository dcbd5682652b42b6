"""A labelled user turn: what corpora yield and what models learn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from armilu.notation.meaning import Meaning


@dataclass(frozen=True, slots=True)
class Turn:
    """A user turn, the turns before it (oldest first) and its meaning."""

    text: str
    meaning: Meaning
    context: tuple[str, ...] = ()
    dialogue_id: str = ""
    number: int = 0
    annotation: Mapping[str, Any] = field(default_factory=dict)
