"""Read a user's own rows, from CSV, JSON or a workbook: `text`, perhaps `context`, and a column of labels."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from armilu.data.archives import File
from armilu.data.corpus import DataWarning, ReaderOutput, Record, Warnings, example_text, left_out
from armilu.data.entities import entity_acts, entity_record
from armilu.data.json_records import JsonObject, json_objects
from armilu.data.sheets import column_name, has_header, sheet_rows
from armilu.data.slot_assignment import unassigned_frames
from armilu.data.splits import is_only_a_split, named_split, split_in_name
from armilu.data.text_files import at_place, read_source_text, split_lines
from armilu.data.typed_acts import NO_INTENT, parse_act_list, typed_meaning
from armilu.data.workbooks import WORKBOOK_SUFFIXES, read_workbook
from armilu.errors import DataError, GraphError
from armilu.notation import Act, Meaning, Turn, loads
from armilu.notation.frame import fold
from armilu.notation.locate import restore_offsets

CREDIT = ""

JSON_SUFFIXES, SHEET_SUFFIXES = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv")
SUFFIXES = (*JSON_SUFFIXES, *SHEET_SUFFIXES, *WORKBOOK_SUFFIXES)
#: The columns in which people type acts or graphs, and those in which a classification corpus names an intent.
_TYPED, _CLASSES = ("acts", "intent", "penman"), ("label", "category")
#: Columns that ARMILU's own outputs have, and that need no warning.
_IGNORED_COLUMNS = {"id", "turn", "confidence"}
#: pandas writes NaN for an empty cell.
EMPTY = (None, "", json.loads("NaN"))
_JSON_LIST = re.compile(r"""\[\s*["'{\[\]]""")


def recognises(path: File, head: str) -> bool:
    """Tell whether a file is a table, by its suffix or by a column or key called `text`."""
    if (suffix := path.suffix.lower()) == ".json":
        return bool(re.search(r'"text"\s*:', head, re.IGNORECASE)) and "_usersays_" not in path.name
    return suffix in SUFFIXES or (suffix == ".txt" and has_text_column(head))


def has_text_column(head: str) -> bool:
    """Tell from the start of a file whether its header, or its first JSON object, has `text` among other names."""
    if (first := head.lstrip("[ \n")).startswith("{"):
        with suppress(ValueError, RecursionError):
            return "text" in map(column_name, json.JSONDecoder().raw_decode(first)[0])
        return False
    lines = list(split_lines(head[:10_000], ""))[:10]
    return bool(lines) and bool(re.search(r"[,;\t|]", lines[0].text)) and has_header(lines, "text")


def has_rows(workbook: File) -> bool:
    """Tell whether a workbook has a sheet of labelled rows. One that cannot be read raises DataError."""
    return any(sheet.rows is not None for sheet in read_workbook(workbook, "text", _TYPED + _CLASSES, optional=True))


def read(path: File) -> ReaderOutput:
    """Yield a turn for each row, and a warning for each column or sheet that is not used."""
    items = list(_rows(path))
    yield from (item for item in items if isinstance(item, DataWarning))
    rows = [
        (item[0], {column_name(k): v for k, v in item[1].items()})
        for item in items
        if not isinstance(item, DataWarning)
    ]
    columns = {key for _, row in rows for key in row}
    labels = _label_columns(columns)
    numbers: Counter[str] = Counter()
    splits: dict[str, str] = {}
    unread: dict[str, None] = {}
    for place, cells in rows:
        with at_place(place):
            row = {key: value for key, value in cells.items() if value not in EMPTY}
            name = str(row.get("dialogue_id", ""))
            yield (record := _record(row, labels, name, numbers[name] if name else 0, place))
            numbers[name] += 1
            if name and record.split and splits.setdefault(name, record.split) != record.split:
                raise DataError(
                    f"dialogue {name!r:.60} is in {splits[name]} on an earlier row, and in {record.split} here"
                )
            unread |= dict.fromkeys(key for key in row if key not in record.turn.annotation)
    known = {"text", "context", *_IGNORED_COLUMNS}
    yield from (left_out(f"column {key!r:.60} is no part of the meaning", key) for key in unread if key not in known)


def row_meaning(cells: JsonObject) -> tuple[Meaning, tuple[str, ...]]:
    """Read the labels of a recording's row, without offsets. Return them, and the columns that may hold labels."""
    row, columns = {key: value for key, value in cells.items() if value not in EMPTY}, _label_columns(set(cells))
    meaning = _record({"text": "?"} | row, columns, "", 0, "").turn.meaning
    return meaning.map_words(lambda words: replace(words, start=None, end=None)), (*columns, "entities")


def _label_columns(columns: set[str]) -> tuple[str, ...]:
    """Choose one kind of column to take labels from. A `category` beside `intent` is something else."""
    return _TYPED if columns & set(_TYPED) else tuple(key for key in _CLASSES if key in columns)[:1] or _TYPED


def _rows(path: File) -> Iterator[tuple[str, JsonObject] | DataWarning]:
    if (suffix := path.suffix.lower()) in JSON_SUFFIXES:
        yield from json_objects(path)
    elif suffix in WORKBOOK_SUFFIXES:
        for title, rows in read_workbook(path, "text", _TYPED + _CLASSES):
            if rows is None:
                yield left_out(f"sheet {title!r} is hidden or has no header", title)
            split = split_in_name(title) if is_only_a_split(title) else None
            for line, cells in rows or ():
                own = any(cell for key, cell in cells.items() if column_name(key) == "split")
                yield line.place, cells | ({"split": split} if split and not own else {})
    else:
        for line, cells in sheet_rows(split_lines(read_source_text(path), path), path, "text", _TYPED + _CLASSES):
            if line.fault:
                raise DataError(f"{line.place}: {line.fault}")
            yield line.place, cells


def _record(row: JsonObject, labels: tuple[str, ...], dialogue_id: str, number: int, place: str) -> Record:
    """Convert a row to a record. Its annotation has only the columns that were read."""
    text, warnings = example_text(row["text"]), Warnings()
    annotation = {key: value for key, value in row.items() if key in (*labels, "dialogue_id", "split")}
    # In Rasa's parses, an intent is an object with a `name`.
    annotation |= {key: cell["name"] for key, cell in annotation.items() if isinstance(cell, dict) and "name" in cell}
    frames = _frames(annotation, labels)
    if "penman" in annotation:
        meaning = _graph(annotation["penman"], frames, text)
    elif frames is None:
        asked = "`acts` or `penman`" if labels == _TYPED else f"`{labels[0]}`"
        raise DataError(f"there is no {asked}; for a turn with no intent, write - under `{labels[0]}`")
    else:
        only_intents = all(act.slot is None for acts in frames for act in acts)
        if only_intents and isinstance(entities := _unpacked(row.get("entities"), "entities"), list):
            slots = entity_acts(entities, text, warnings, need_offsets=False) if frames else []
            annotation |= {"entities": entity_record(slots)} if frames or not entities else {}
            frames = unassigned_frames([acts[0].intent for acts in frames], slots)
        meaning = typed_meaning(frames, text, warnings)
    turn = Turn(text, meaning, parse_context(row.get("context", [])), dialogue_id, number, annotation)
    split = named_split(row["split"]) if "split" in row else None
    # Nobody types offsets, so a row that has `entities`, or acts with the key `start`, came from a program.
    is_typed = labels == _TYPED and "entities" not in annotation and not _has_offsets(row.get("acts"))
    return Record(turn, warnings, split, "graph" if "penman" in annotation else "acts", place if is_typed else "")


def _has_offsets(cell: Any) -> bool:
    acts = _unpacked(cell, "acts")
    return isinstance(acts, list) and any(isinstance(act, dict) and "start" in act for act in acts)


def _frames(row: JsonObject, labels: tuple[str, ...]) -> list[list[Act]] | None:
    """Return the acts of each intent in a row's column of labels, or None if it has only a graph or nothing."""
    if "acts" in row and "intent" in row:
        raise DataError("it has both `acts` and `intent`, which are two names for one column; keep one")
    if not (column := next((key for key in labels if key in row and key != "penman"), None)):
        return None
    cell = _unpacked(row[column], column)
    items = cell if isinstance(cell, list) else [cell]
    if column in _TYPED:
        try:
            return parse_act_list(items)
        except DataError:  # Under `intent`, a name such as `c++` or `Shipping (EU)` is no mistake.
            if column == "acts" or not isinstance(cell, str) or re.search(r"=|\w\(", cell):
                raise
    if not all(isinstance(item, str | int) for item in items):
        raise DataError(f"`{column}` must be the name of an intent, not {cell!r:.60}")
    return [[Act(str(item))] for item in items if str(item).strip() not in NO_INTENT]


def _graph(penman: str, frames: list[list[Act]] | None, text: str) -> Meaning:
    try:
        meaning = loads(penman)
    except GraphError as error:
        raise DataError(f"the graph is malformed at its {error}") from None
    acts = [act for acts in frames or () for act in acts]
    if frames is not None and _triples(acts) != _triples(meaning.acts()):
        raise DataError("`penman` and `acts` disagree; correct both, or keep only one")
    return restore_offsets(meaning, acts, text)


def parse_context(cell: Any) -> tuple[str, ...]:
    """Parse the earlier turns in a cell. They are a JSON list, or texts separated by line breaks or by ` | `."""
    if isinstance(cell := _unpacked(cell, "context"), str):
        return tuple(filter(None, map(str.strip, re.split(r"\n| \| ", cell))))
    if not isinstance(cell, list):
        raise DataError("`context` must be a list of earlier turns")
    return tuple(cell)


def _unpacked(cell: Any, column: str) -> Any:
    """Decode a cell that holds a JSON list as text. Any other cell is returned as it is."""
    try:
        return json.loads(cell) if isinstance(cell, str) and _JSON_LIST.match(cell) else cell
    except json.JSONDecodeError:
        raise DataError(f"`{column}` holds a list that is not JSON; from pandas, save JSON Lines instead") from None


def _triples(acts: list[Act]) -> set[tuple[str, str | None, str]]:
    return {(act.intent, act.slot, fold(act.value or "")) for act in acts}
