"""Read a user's own rows, from CSV or JSON Lines: `text`, perhaps `context`, and `penman` or `acts`."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from armilu.data.corpus import DataWarning, ReaderOutput, Record, Warnings
from armilu.data.json_records import json_objects
from armilu.data.sheets import column_name, sheet_rows
from armilu.data.spans import locate_or_keep_as_constant
from armilu.data.splits import named_split
from armilu.data.text_files import at_place, read_source_text, split_lines
from armilu.data.typed_acts import locate_acts, parse_act_list
from armilu.errors import DataError, GraphError
from armilu.notation import Act, Meaning, Turn, loads
from armilu.notation.frame import fold
from armilu.notation.locate import restore_offsets

CREDIT = ""

JSON_SUFFIXES, SHEET_SUFFIXES = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv")
_LABELS = ("acts", "intent", "penman")
_COLUMNS = {"text", "context", *_LABELS, "dialogue_id", "split"}
#: Columns that ARMILU's own outputs have, and that need no warning.
_IGNORED_COLUMNS = {"id", "turn", "confidence"}
#: pandas writes NaN for an empty cell.
_EMPTY = (None, "", json.loads("NaN"))
_JSON_LIST = re.compile(r"""\[\s*["'{\]]""")


def recognises(path: Path, head: str) -> bool:
    """Tell whether a file is a table, by its suffix or by a column or key called `text`."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        return bool(re.search(r'"text"\s*:', head, re.IGNORECASE))
    return suffix in JSON_SUFFIXES + SHEET_SUFFIXES or (
        suffix == ".txt" and bool(re.match(r'"?text"?[,;\t]', head, re.IGNORECASE))
    )


def read(path: Path) -> ReaderOutput:
    """Yield a turn for each row, and a warning for each column that is not used."""
    numbers: Counter[str] = Counter()
    splits: dict[str, str] = {}
    unread: dict[str, None] = {}
    for place, record in json_objects(path) if path.suffix.lower() in JSON_SUFFIXES else _sheet(path):
        with at_place(place):
            row = {column_name(key): value for key, value in record.items() if value not in _EMPTY}
            unread |= dict.fromkeys(key for key in row if key not in _COLUMNS | _IGNORED_COLUMNS)
            name, text, warnings = str(row.get("dialogue_id", "")), row["text"], Warnings()
            if not isinstance(text, str) or not text.strip():
                raise DataError(f"`text` must be some text, not {text!r:.60}")
            number = numbers[name] if name else 0
            numbers[name] += 1
            annotation = {key: value for key, value in row.items() if key not in ("text", "context")}
            turn = Turn(text, _meaning(row, warnings), parse_context(row.get("context", [])), name, number, annotation)
            split = named_split(row["split"]) if "split" in row else None
            if name and split and splits.setdefault(name, split) != split:
                raise DataError(f"dialogue {name!r:.60} is in {splits[name]} on an earlier row, and in {split} here")
            yield Record(turn, warnings, split)
    yield from (
        DataWarning(f"column {key!r:.60} is no part of the meaning, kept in `raw` only", "", None, key)
        for key in unread
    )


def _sheet(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    lines = split_lines(read_source_text(path), path)
    for line, cells in sheet_rows(lines, path, "text", _LABELS):
        if line.fault:
            raise DataError(f"{line.place}: {line.fault}")
        yield line.place, cells


def parse_context(cell: Any) -> tuple[str, ...]:
    """Parse the earlier turns in a cell. They are a JSON list, or texts separated by line breaks or by ` | `."""
    if isinstance(cell := _unpacked(cell, "context"), str):
        return tuple(filter(None, map(str.strip, re.split(r"\n| \| ", cell))))
    if not isinstance(cell, list):
        raise DataError("`context` must be a list of earlier turns")
    return tuple(cell)


def _meaning(row: dict[str, Any], warnings: Warnings) -> Meaning:
    text, acts = row["text"], None
    if "acts" in row and "intent" in row:
        raise DataError("it has both `acts` and `intent`, which are two names for one column; keep one")
    if (cell := _unpacked(row.get("acts", row.get("intent")), "acts")) is not None:
        acts = parse_act_list(cell if isinstance(cell, list) else [cell])
    if "penman" not in row:
        if acts is None:
            raise DataError("there is no `acts` or `penman`; for a turn with no intent, write - under `acts`")
        return locate_acts(acts, text, warnings)
    try:
        meaning = loads(row["penman"])
    except GraphError as error:
        raise DataError(f"the graph is malformed at its {error}") from None
    if acts is not None and _triples(acts) != _triples(meaning.acts()):
        raise DataError("`penman` and `acts` disagree; correct both, or keep only one")
    return locate_or_keep_as_constant(restore_offsets(meaning, acts or [], text), text, warnings)


def _unpacked(cell: Any, column: str) -> Any:
    """Decode a cell that holds a JSON list as text. Any other cell is returned as it is."""
    try:
        return json.loads(cell) if isinstance(cell, str) and _JSON_LIST.match(cell) else cell
    except json.JSONDecodeError:
        raise DataError(f"`{column}` holds a list that is not JSON; from pandas, save JSON Lines instead") from None


def _triples(acts: list[Act]) -> set[tuple[str, str | None, str]]:
    return {(act.intent, act.slot, fold(act.value or "")) for act in acts}
