"""Read a user's own rows, from CSV or JSON Lines: `text`, perhaps `context`, and `penman` or `acts`."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from armilu.corpora.corpus import Found, Notes, Oddity, Reading
from armilu.corpora.lines import numbered_lines
from armilu.corpora.records import at_place, records, text_of
from armilu.corpora.sheets import column_name, sheet_rows
from armilu.corpora.spans import located
from armilu.corpora.splits import named_split
from armilu.corpora.typed_acts import listed_acts, placed_acts
from armilu.errors import DataError, GraphError
from armilu.notation import Act, Meaning, Turn, loads
from armilu.notation.locate import with_acts
from armilu.notation.meaning import fold

CREDIT = ""

JSON_SUFFIXES, SHEET_SUFFIXES = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv")
_LABELS = ("acts", "intent", "penman")
_COLUMNS = {"text", "context", *_LABELS, "dialogue_id", "split"}
#: Our own outputs have these too.
_PASSED_OVER = {"id", "turn", "confidence"}
#: pandas writes NaN for an empty cell.
_EMPTY = (None, "", json.loads("NaN"))
_JSON_LIST = re.compile(r"""\[\s*["'{\]]""")


def recognises(path: Path, head: str) -> bool:
    """The file is a table by its name, or has a column or a key called `text`."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        return bool(re.search(r'"text"\s*:', head, re.IGNORECASE))
    return suffix in JSON_SUFFIXES + SHEET_SUFFIXES or (
        suffix == ".txt" and bool(re.match(r'"?text"?[,;\t]', head, re.IGNORECASE))
    )


def read(path: Path) -> Reading:
    """A turn for each row."""
    numbers: Counter[str] = Counter()
    splits: dict[str, str] = {}
    unread: dict[str, None] = {}
    for place, record in records(path) if path.suffix.lower() in JSON_SUFFIXES else _sheet(path):
        with at_place(place):
            row = {column_name(key): value for key, value in record.items() if value not in _EMPTY}
            unread |= dict.fromkeys(key for key in row if key not in _COLUMNS | _PASSED_OVER)
            name, text, notes = str(row.get("dialogue_id", "")), row["text"], Notes()
            if not isinstance(text, str) or not text.strip():
                raise DataError(f"`text` must be some text, not {text!r:.60}")
            number = numbers[name] if name else 0
            numbers[name] += 1
            annotation = {key: value for key, value in row.items() if key not in ("text", "context")}
            turn = Turn(text, _meaning(row, notes), context_of(row.get("context", [])), name, number, annotation)
            split = named_split(row["split"]) if "split" in row else None
            if name and split and splits.setdefault(name, split) != split:
                raise DataError(f"dialogue {name!r:.60} is in {splits[name]} on an earlier row, and in {split} here")
            yield Found(turn, notes, split)
    yield from (
        Oddity(f"column {key!r:.60} is no part of the meaning, kept in `raw` only", "", None, key) for key in unread
    )


def _sheet(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    lines = numbered_lines(io.BytesIO(text_of(path).encode()), path)
    for line, cells in sheet_rows(lines, path, "text", _LABELS):
        if line.fault:
            raise DataError(f"{line.place}: {line.fault}")
        yield line.place, cells


def context_of(cell: Any) -> tuple[str, ...]:
    """The earlier turns in a cell: a JSON list, or texts on lines of their own or split by ` | `."""
    if isinstance(cell := _unpacked(cell, "context"), str):
        return tuple(filter(None, map(str.strip, re.split(r"\n| \| ", cell))))
    if not isinstance(cell, list):
        raise DataError("`context` must be a list of earlier turns")
    return tuple(cell)


def _meaning(row: dict[str, Any], notes: Notes) -> Meaning:
    text, acts = row["text"], None
    if "acts" in row and "intent" in row:
        raise DataError("it has both `acts` and `intent`, which are two names for one column; keep one")
    if (cell := _unpacked(row.get("acts", row.get("intent")), "acts")) is not None:
        acts = listed_acts(cell if isinstance(cell, list) else [cell])
    if "penman" not in row:
        if acts is None:
            raise DataError("there is no `acts` or `penman`; for a turn with no intent, write - under `acts`")
        return placed_acts(acts, text, notes)
    try:
        meaning = loads(row["penman"])
    except GraphError as error:
        raise DataError(f"the graph is malformed at its {error}") from None
    if acts is not None and _triples(acts) != _triples(meaning.acts()):
        raise DataError("`penman` and `acts` disagree; correct both, or keep only one")
    return located(with_acts(meaning, acts or [], text), text, notes)


def _unpacked(cell: Any, column: str) -> Any:
    try:
        return json.loads(cell) if isinstance(cell, str) and _JSON_LIST.match(cell) else cell
    except json.JSONDecodeError:
        raise DataError(f"`{column}` holds a list that is not JSON; from pandas, save JSON Lines instead") from None


def _triples(acts: list[Act]) -> set[tuple[str, str | None, str]]:
    return {(act.intent, act.slot, fold(act.value or "")) for act in acts}
