"""Turn the annotation of one MultiWOZ turn into a meaning, noting whatever is odd in it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from armilu.corpora.corpus import Notes
from armilu.notation import Act, Meaning, Slot, Words
from armilu.notation.meaning import fold


def read_meaning(text: str, annotation: Mapping[str, Any]) -> tuple[Meaning, Notes]:
    """An act with a usable span takes the span's words. Any other act keeps its value as a constant."""
    notes: Notes = []
    if annotation.get("dialog_act") is None:
        notes.append(("turn without annotation, kept with no acts", None))
    listed = [entry[:3] for entry in _entries(annotation, "dialog_act", 2, notes)]
    acts = list(_spans(text, annotation.get("span_info") or [], listed, notes))
    spanned = {(act.intent, act.slot, fold(act.canonical or "")) for act in acts}
    acts += [Act(intent, slot, value) for intent, slot, value in listed if (intent, slot, fold(value)) not in spanned]
    meaning = Meaning.from_acts(acts)
    for entry in _entries(annotation, "coreference", 3, notes):
        meaning = _link(meaning, entry, notes)
    return meaning, notes


def _entries(annotation: Mapping[str, Any], key: str, size: int, notes: Notes) -> Iterator[tuple[str, ...]]:
    """From `{intent: [[slot, value, ...], ...]}`, each (intent, slot, value, ...) up to `size` strings."""
    table = annotation.get(key) or {}
    if not isinstance(table, dict):
        notes.append((f"unreadable {key}, left out", table))
        return
    for intent, entries in table.items():
        for entry in entries if entries and isinstance(entries, list) else [entries]:
            match entry:
                case [*fields] if len(fields) >= size and all(isinstance(f, str | int) for f in fields[:size]):
                    yield intent, *map(str, fields[:size])
                case _:
                    notes.append((f"unreadable {key}, left out", {intent: entry}))


def _spans(text: str, spans: Any, listed: list[tuple[str, ...]], notes: Notes) -> Iterator[Act]:
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    known = {(intent, slot, fold(value)) for intent, slot, value in listed}
    for span in spans if isinstance(spans, list) else [spans]:
        match span:
            case [str(intent), str(slot), str() | int() as value, int(first), int(last)]:
                if (intent, slot, fold(str(value))) not in known:
                    notes.append(("span of no listed act, left out", span))
                elif not 0 <= first <= last < len(tokens):
                    notes.append(("span out of range or reversed, value kept as a constant", span))
                else:
                    start, end = tokens[first][0], tokens[last][1]
                    if fold(text[start:end]) != fold(str(value)):
                        notes.append(("span's words differ from its value, value kept as canonical", span))
                    yield Act(intent, slot, text[start:end], str(value), start, end)
            case _:
                notes.append(("unreadable span, left out", span))


def _link(meaning: Meaning, entry: tuple[str, ...], notes: Notes) -> Meaning:
    """Add `:ref` to the words of one coreference, in every slot that shares them."""
    intent, name, phrase, referred = entry
    nodes = [
        slot.value
        for frame in meaning.frames
        for slot in frame.slots
        if (frame.intent, slot.name) == (intent, name)
        and isinstance(slot.value, Words)
        and fold(phrase) in (fold(str(slot.value)), fold(slot.canonical or ""))
    ]
    if not nodes or not referred.split():
        notes.append(("coreference without words or referent, left out", entry))
        return meaning
    linked = replace(nodes[0], ref=Words(name, tuple(referred.split())))
    return meaning.map_slots(lambda _, slot: Slot(slot.name, linked, referred) if slot.value is nodes[0] else slot)
