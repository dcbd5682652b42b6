"""Read the bracketed trees of TOP and MTOP, such as `[IN:GET_EVENT any [SL:DATE_TIME today ] ]`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput, Record, Warnings
from armilu.data.json_records import json_objects
from armilu.data.spans import locate_or_keep_as_constant, transfer_offsets
from armilu.data.text_files import at_place, stripped_lines
from armilu.errors import DataError
from armilu.notation import Frame, Meaning, Slot, Turn, Words
from armilu.notation.frame import MAX_DEPTH, fold

CREDIT = (
    "The source has the layout of TOP (Gupta et al., 2018) and MTOP (Li et al., 2021). "
    "If its turns are from one of them, that corpus's CC BY-SA licence applies."
)
_TOP_V2_HEADER = ["domain", "utterance", "semantic_parse"]
_TREE = re.compile(r"\s*\[IN:")

_TOKEN = re.compile(r"\[(?:IN|SL):[^\s\[\]]+|\]|[^\s\]]+")


def recognises(path: File, head: str) -> bool:
    """Tell whether a column or a JSON string in a file starts with `[IN:`."""
    return bool(re.search(r"\t\[IN:" if path.suffix.lower() == ".txt" else r'(^|[\t,;"])\[IN:\w', head))


def read(path: File) -> ReaderOutput:
    """Yield a turn for each tree, from tab-separated lines or from JSON."""
    if path.suffix.lower() in (".json", ".jsonl"):
        for place, record in json_objects(path):
            with at_place(place):
                yield from _from_record(record)
        return
    for place, line in stripped_lines(path):
        cells = [cell.strip() for cell in line.split("\t")]
        if line and [cell.lower() for cell in cells] != _TOP_V2_HEADER:
            with at_place(place):
                yield _record(*_text_and_tree(cells), {"columns": cells})


def _text_and_tree(cells: list[str]) -> tuple[str, str]:
    match cells:
        case [raw, text, tree] if _TREE.match(tree):  # In TOP v2, the first column is a domain.
            return raw if fold(raw) == fold(text) else text, tree
        case [_, _, _, text, _, _, tree, _] | [text, tree] if _TREE.match(tree):
            return text, tree
    raise DataError("expected TOP's 3 or MTOP's 8 columns, split by tabs, one of them an [IN: tree")


def _from_record(record: dict[str, Any]) -> Iterator[Record]:
    if "mr" in record:  # XSemPLR's form, with a text and a tree for each language.
        for language, text in record["question"].items():
            tree = record["mr"]["slot_intent"][language]
            yield _record(text, tree, {"id": record.get("id"), "language": language, "tree": tree})
    else:
        annotation = {key: record[key] for key in ("original_sentence", "mtop_parsing")}
        yield _record(record["original_sentence"], record["mtop_parsing"], annotation)


def _record(text: str, tree: str, annotation: dict[str, Any]) -> Record:
    warnings: Warnings = []
    meaning = transfer_offsets(*read_tree(tree, warnings), text)
    if len(columns := annotation.get("columns", ())) == 8:
        meaning = _at_spans(meaning, columns[2], text)
    return Record(Turn(text, locate_or_keep_as_constant(meaning, text, warnings), annotation=annotation), warnings)


def _at_spans(meaning: Meaning, column: str, text: str) -> Meaning:
    """Take offsets from MTOP's column of spans. Its trees leave words out, so they cannot place a repeated word."""
    spans = [(int(start), int(end), name) for start, end, name in re.findall(r"(\d+):(\d+):SL:([^,]+)", column)]

    def place(_: str, slot: Slot) -> Slot:
        for start, end, name in spans:
            if isinstance(slot.value, Words) and (name, fold(text[start:end])) == (slot.name, fold(str(slot.value))):
                spans.remove((start, end, name))
                return replace(slot, value=replace(slot.value, start=start, end=end))
        return slot

    return meaning.map_slots(place)


def read_tree(tree: str, warnings: Warnings) -> tuple[Meaning, str]:
    """Parse a tree. Return its meaning, and its words as the text in which that meaning's offsets are counted.

    >>> meaning, text = read_tree("[IN:GET_EVENT any [SL:DATE_TIME today ] ]", [])
    >>> meaning.acts(text)
    [Act(intent='GET_EVENT', slot='DATE_TIME', value='today', canonical='today', start=4, end=9)]
    """
    reader = _TreeParser(tree, warnings)
    frames = []
    for token in reader.tokens:
        if not token.startswith("[IN:"):
            raise DataError(f"{token!r:.60} stands outside every intent of the tree")
        frames.append(reader.frame(token[4:], 1))
    return Meaning(tuple(frames)), reader.text


class _TreeParser:
    def __init__(self, tree: str, warnings: Warnings) -> None:
        self.tokens, self.warnings, self.text = iter(_TOKEN.findall(tree)), warnings, ""

    def frame(self, intent: str, depth: int) -> Frame:
        """frame := [IN:name (word | slot)* ]"""
        if depth > MAX_DEPTH:
            raise DataError(f"intents are nested more than {MAX_DEPTH} deep")
        slots = []
        while (token := self.next(intent, "[IN:")) != "]":
            if token.startswith("[SL:"):
                slots += self.slot(token[4:], depth)
            else:
                self.text += f"{token} "
        return Frame(intent, tuple(slots))

    def slot(self, name: str, depth: int) -> list[Slot]:
        """slot := [SL:name (word | frame)* ], where each frame and each run of words is a value"""
        values: list[Words | Frame] = []
        token = self.next(name, "[SL:")
        while token != "]":
            start = len(self.text)
            while token != "]" and not token.startswith("[IN:"):
                self.text += f"{token} "
                token = self.next(name, "[SL:")
            if words := self.text[start:].split():
                values.append(Words(name, tuple(words), None, start, len(self.text) - 1))
            if token != "]":
                values.append(self.frame(token[4:], depth + 1))
                token = self.next(name, "[SL:")
        if len(values) != 1:
            self.warnings.append(("slot with several values or none, each kept as a slot", name))
        return [Slot(name, value) for value in values] or [Slot(name, "")]

    def next(self, inside: str, wrong: str) -> str:
        if (token := next(self.tokens, None)) is None:
            raise DataError(f"the bracket of {inside:.60} is never closed")
        if token.startswith(wrong):
            raise DataError(f"{token:.60} cannot stand directly inside {inside:.60}")
        return token
