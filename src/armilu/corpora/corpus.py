"""What a reader returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from armilu.notation import Turn

SPLITS = ("train", "validation", "test")


class Oddity(NamedTuple):
    """An annotation that is not as its corpus promises, and where it is."""

    kind: str
    dialogue_id: str
    turn: int | None
    detail: str


@dataclass
class Corpus:
    """A corpus's turns by split, with what was odd in it and what its card should say."""

    name: str
    credit: str
    source: Path
    splits: dict[str, list[Turn]] = field(default_factory=dict)
    oddities: list[Oddity] = field(default_factory=list)
    published_sizes: dict[str, int] = field(default_factory=dict)
