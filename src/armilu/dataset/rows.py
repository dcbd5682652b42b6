"""A turn as a row of each config, and a row of the `armilu` config as a turn."""

import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from armilu.notation import Act, Bio, Turn, dumps, loads, locate, to_bio
from armilu.notation.columns import ACTS
from armilu.notation.locate import with_acts

Row = dict[str, Any]

_TEXT, _NUMBER, _TEXTS = pa.string(), pa.int32(), pa.list_(pa.string())


class Config(NamedTuple):
    """One view of a corpus: the columns that it adds to those that every config has."""

    description: str
    columns: dict[str, pa.DataType]
    cells: Callable[[Turn], Row]

    @property
    def schema(self) -> pa.Schema:
        """All the columns of a row."""
        common = {"id": _TEXT, "dialogue_id": _TEXT, "turn": _NUMBER, "text": _TEXT, "context": _TEXTS}
        return pa.schema(common | self.columns)

    def row(self, turn: Turn) -> Row:
        """The row of one turn."""
        return {
            "id": turn.id,
            "dialogue_id": turn.dialogue_id,
            "turn": turn.number,
            "text": turn.text,
            "context": list(turn.context),
        } | self.cells(turn)


CONFIGS = {
    "armilu": Config(
        "Each turn's meaning as a Penman graph and as a list of acts",
        {"penman": _TEXT, "acts": ACTS},
        lambda turn: {"penman": dumps(turn.meaning), "acts": [act._asdict() for act in turn.meaning.acts(turn.text)]},
    ),
    "bio": Config(
        "Each turn's tokens with multi-label BIO tags, and the labels of the whole turn",
        {"tokens": _TEXTS, "tags": pa.list_(_TEXTS), "labels": _TEXTS},
        lambda turn: dict.fromkeys(Bio._fields) if turn.meaning.nested else to_bio(turn.meaning, turn.text)._asdict(),
    ),
    "raw": Config(
        "Each turn's annotation as the source has it, as JSON text",
        {"annotation": _TEXT},
        lambda turn: {"annotation": json.dumps(turn.annotation, ensure_ascii=False)},
    ),
}


def turn_of(row: Mapping[str, Any]) -> Turn:
    """The turn of an `armilu` row: the graph in `penman`, with offsets and canonical values from `acts`."""
    text = row["text"]
    meaning = locate(with_acts(loads(row["penman"]), [Act(**act) for act in row.get("acts") or []], text), text)
    context = tuple(row.get("context") or ())
    return Turn(text, meaning, context, row.get("dialogue_id") or "", row.get("turn") or 0)
