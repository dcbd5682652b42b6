"""What a parser returns."""

from collections.abc import Mapping, Sequence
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


def with_findings(batch: Mapping[str, Any], parses: Sequence[Parse]) -> Any:
    """A batch with the findings as columns. They are typed, since a batch's acts may all lack offsets or slots."""
    import pyarrow as pa

    from armilu.notation.columns import ACTS

    schema = pa.schema({"penman": pa.string(), "confidence": pa.float64(), "acts": ACTS})
    found = pa.Table.from_pylist([parse.findings() for parse in parses], schema)
    given = getattr(batch, "pa_table", None) or pa.table(dict(batch))
    kept = {name: given[name] for name in given.column_names if name not in schema.names}
    return pa.table(kept | {name: found[name] for name in schema.names})
