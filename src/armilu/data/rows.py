"""The rows of the `armilu`, `bio` and `raw` configs: convert turns to rows and back, and load them with `datasets`."""

import importlib.util
import json
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from armilu.data.source import Paths
from armilu.errors import DataError
from armilu.files import bundled
from armilu.notation import Act, Bio, Turn, loads, locate, to_bio
from armilu.notation.frame import acts_arrow_type
from armilu.notation.locate import restore_offsets

type Row = dict[str, Any]

_TEXT, _NUMBER, _TEXTS = pa.string(), pa.int32(), pa.list_(pa.string())


class Config(NamedTuple):
    """A config of the dataset: its description, the columns that it adds, and the function that fills them."""

    description: str
    columns: dict[str, pa.DataType]
    cells: Callable[[Turn], Row]

    @property
    def schema(self) -> pa.Schema:
        """The Arrow schema of a whole row, with the columns that every config has."""
        common = {"id": _TEXT, "dialogue_id": _TEXT, "turn": _NUMBER, "text": _TEXT, "context": _TEXTS}
        return pa.schema(common | self.columns)

    def row(self, turn: Turn) -> Row:
        """Convert a turn to a row of this config."""
        return turn.row() | self.cells(turn)


CONFIGS = {
    "armilu": Config(
        "Each turn's meaning as a Penman graph and as a list of acts",
        {"penman": _TEXT, "acts": acts_arrow_type()},
        Turn.labels,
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


def turn_from_row(row: Mapping[str, Any]) -> Turn:
    """Convert a row of the `armilu` config back to a turn, taking offsets and canonical values from its `acts`."""
    text = row["text"]
    meaning = locate(restore_offsets(loads(row["penman"]), [Act(**act) for act in row.get("acts") or []], text), text)
    context = tuple(row.get("context") or ())
    return Turn(text, meaning, context, row.get("dialogue_id") or "", row.get("turn") or 0)


def run_loading_script(config: str, source: Paths | None, split: str | None) -> Any:
    """Run the builder in `dataset_script/` on a source, since `datasets` 4 and later no longer run scripts."""
    if config not in CONFIGS:
        raise DataError(f"there is no config {config!r}; choose from {', '.join(CONFIGS)}")
    spec = importlib.util.spec_from_file_location("armilu_multiwoz23", bundled("dataset_script/multiwoz23.py"))
    assert spec is not None and spec.loader is not None
    script = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    builder = script.Multiwoz23(config_name=config, source=source)
    builder.download_and_prepare()
    return builder.as_dataset(split)
