"""What a parser returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from armilu.notation import Act, Dialogue, Meaning


@dataclass(frozen=True)
class Parse:
    """A turn and what it means."""

    text: str
    context: list[str]
    penman: str
    confidence: float
    acts: list[Act]
    meaning: Meaning = field(repr=False)

    def findings(self) -> dict[str, Any]:
        """What parsing adds to a row, as plain data."""
        return {"penman": self.penman, "confidence": self.confidence, "acts": [act._asdict() for act in self.acts]}

    def to_dict(self) -> dict[str, Any]:
        """The parse as plain data, ready for JSON."""
        return {"text": self.text, "context": self.context} | self.findings()

    def __str__(self) -> str:
        return self.penman

    def _repr_svg_(self) -> str:
        return self.meaning._repr_svg_()


@dataclass(frozen=True)
class DialogueParse:
    """The parse of each user turn, and all their meanings as one graph."""

    turns: list[Parse]
    penman: str
    dialogue: Dialogue = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The parse as plain data, ready for JSON."""
        return {"penman": self.penman, "turns": [parse.to_dict() for parse in self.turns]}

    def __str__(self) -> str:
        return self.penman


def columns_of(parses: Sequence[Parse], typed: bool) -> dict[str, Any]:
    """The findings as columns. Arrow cannot guess their types from a batch whose acts all lack offsets or slots."""
    import pyarrow as pa

    from armilu.notation.frame import acts_arrow_type

    schema = pa.schema({"penman": pa.string(), "confidence": pa.float64(), "acts": acts_arrow_type()})
    found = pa.Table.from_pylist([parse.findings() for parse in parses], schema)
    return {name: list(found[name]) for name in schema.names} if typed else found.to_pydict()
