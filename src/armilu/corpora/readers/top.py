"""Read the bracketed trees of TOP and MTOP, from tab-separated lines or from JSON."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from armilu.corpora.corpus import Found, Notes, Reading
from armilu.corpora.records import at_place, lines, records
from armilu.corpora.spans import located, moved
from armilu.corpora.trees import read_tree
from armilu.errors import DataError
from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.meaning import fold

CREDIT = (
    "The source has the layout of TOP (Gupta et al., 2018) and MTOP (Li et al., 2021). "
    "If its turns are from one of them, that corpus's CC BY-SA licence applies."
)
_TOP_V2_HEADER = ["domain", "utterance", "semantic_parse"]
_TREE = re.compile(r"\s*\[IN:")


def recognises(path: Path, head: str) -> bool:
    """A column or a JSON string is a tree."""
    return bool(re.search(r"\t\[IN:" if path.suffix.lower() == ".txt" else r'(^|[\t,;"])\[IN:\w', head))


def read(path: Path) -> Reading:
    """A turn for each tree."""
    if path.suffix.lower() in (".json", ".jsonl"):
        for place, record in records(path):
            with at_place(place):
                yield from _from_record(record)
        return
    for place, line in lines(path):
        cells = [cell.strip() for cell in line.split("\t")]
        if line and [cell.lower() for cell in cells] != _TOP_V2_HEADER:
            with at_place(place):
                yield _turn(*_text_and_tree(cells), {"columns": cells})


def _text_and_tree(cells: list[str]) -> tuple[str, str]:
    match cells:
        case [raw, text, tree] if _TREE.match(tree):  # In TOP v2, the first column is a domain.
            return raw if fold(raw) == fold(text) else text, tree
        case [_, _, _, text, _, _, tree, _] | [text, tree] if _TREE.match(tree):
            return text, tree
    raise DataError("expected TOP's 3 or MTOP's 8 columns, split by tabs, one of them an [IN: tree")


def _from_record(record: dict[str, Any]) -> Iterator[Found]:
    if "mr" in record:  # XSemPLR's form, with a text and a tree for each language.
        for language, text in record["question"].items():
            tree = record["mr"]["slot_intent"][language]
            yield _turn(text, tree, {"id": record.get("id"), "language": language, "tree": tree})
    else:
        yield _turn(record["original_sentence"], record["mtop_parsing"], record)


def _turn(text: str, tree: str, annotation: dict[str, Any]) -> Found:
    notes: Notes = []
    meaning = moved(*read_tree(tree, notes), text)
    if len(columns := annotation.get("columns", ())) == 8:
        meaning = _at_spans(meaning, columns[2], text)
    return Found(Turn(text, located(meaning, text, notes), annotation=annotation), notes)


def _at_spans(meaning: Meaning, column: str, text: str) -> Meaning:
    """MTOP's trees leave words out, so its column of spans tells which of two equal words is the value."""
    spans = [(int(start), int(end), name) for start, end, name in re.findall(r"(\d+):(\d+):SL:([^,]+)", column)]

    def place(_: str, slot: Slot) -> Slot:
        for start, end, name in spans:
            if isinstance(slot.value, Words) and (name, fold(text[start:end])) == (slot.name, fold(str(slot.value))):
                spans.remove((start, end, name))
                return replace(slot, value=replace(slot.value, start=start, end=end))
        return slot

    return meaning.map_slots(place)
