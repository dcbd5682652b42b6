"""Add parses to rows or to a batch of columns, without overwriting what they held."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from armilu.errors import DataError
from armilu.notation.frame import acts_arrow_type


def kept_names(fields: Collection[str]) -> dict[str, str]:
    """Return a new name for each field of a row that its parse would overwrite.

    Labels become `gold_penman` and `gold_acts`. If the row has gold labels already, they get `input_` before their
    names instead, as `confidence` always does.

    >>> kept_names(["text", "acts"]), kept_names(["text", "gold_acts", "acts"])
    ({'acts': 'gold_acts'}, {'acts': 'input_acts'})
    """
    has_gold = "gold_penman" in fields or "gold_acts" in fields
    names: dict[str, str] = {}
    for old in fields:
        if (name := old.lower()) in ("penman", "confidence", "acts"):
            name = f"input_{name}" if has_gold or name == "confidence" else f"gold_{name}"
            while name in fields or name in names.values():
                name = f"input_{name}"
            names[old] = name
    return names


def batch_turns(batch: Any) -> tuple[list[Any], list[Any]]:
    """Return a batch's columns `text` and `audio`, with nulls for one that it lacks. A lone row is refused."""
    table, columns = getattr(batch, "pa_table", None), {}
    if isinstance(batch, Mapping) and type(batch).__name__ != "LazyRow":
        columns = {"text": batch["text"]} if "text" in batch else {}
        if "audio" in batch:  # It is taken undecoded if it can be, since `datasets` needs another library to decode it.
            columns["audio"] = batch["audio"] if table is None else table["audio"].to_pylist()
    if not columns or any(isinstance(c, str | Mapping) or not isinstance(c, Iterable) for c in columns.values()):
        how = "call parser.parse(text), or Dataset.map(parser, batched=True) on a column called `text` or `audio`"
        raise DataError(how)
    found = {name: list(column) for name, column in columns.items()}
    nulls = [None] * max(map(len, found.values()))
    return found.get("text", nulls), found.get("audio", nulls)


def output_columns(batch: Mapping[str, Any], outputs: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the columns that `Dataset.map` adds to a batch: its parses, and its own labels under their new names.

    If the batch has an Arrow table, the cells are Arrow scalars. `datasets` needs their types, because it cannot infer
    them from a batch whose acts all lack offsets or slots.
    """
    found, names = _as_table(outputs), kept_names(batch).items()
    if (table := getattr(batch, "pa_table", None)) is None:
        return {new: _as_python(batch[old]) for old, new in names} | found.to_pydict()
    return {new: list(table[old]) for old, new in names} | {name: list(found[name]) for name in found.column_names}


def output_table(table: Any, outputs: list[dict[str, Any]]) -> Any:
    """Return an Arrow table with the columns of its parses added, and its own labels under their new names."""
    table, found = table.rename_columns(kept_names(table.column_names)), _as_table(outputs)
    for name in found.column_names:
        table = table.drop_columns([name] if name in table.column_names else []).append_column(name, found[name])
    return table


def _as_table(outputs: list[dict[str, Any]]) -> Any:
    import pyarrow as pa

    for act in (act for output in outputs for act in output["acts"] if act["resolved"]):
        act["resolved"] = json.dumps(act["resolved"])
    transcripts = {"text": pa.string()} if outputs and "text" in outputs[0] else {}
    parses = {"penman": pa.string(), "confidence": pa.float64(), "acts": acts_arrow_type(parsed=True)}
    return pa.Table.from_pylist(outputs, pa.schema(transcripts | parses))


def _as_python(cell: Any, key: str = "") -> Any:
    """Undo what a dataset's NumPy or torch format did to some labels, so that they can be stored again."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, list):
        return list(map(_as_python, cell))
    if isinstance(cell, dict):
        return {name: _as_python(value, name) for name, value in cell.items()}
    if key in ("start", "end") and isinstance(cell, float):
        return int(cell) if cell.is_integer() else None
    return cell
