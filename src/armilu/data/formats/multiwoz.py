"""Read MultiWOZ 2.3, and any other corpus in its format."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from armilu.data.archives import File, archive_members
from armilu.data.corpus import Corpus, DataWarning, ReaderOutput, Record, Warnings
from armilu.data.formats.multiwoz_release import is_official, split_lists
from armilu.data.text_files import at_place, read_head, read_source_text
from armilu.errors import DataError, reason
from armilu.notation import Act, Meaning, Slot, Turn, Words
from armilu.notation.frame import fold
from armilu.values.schema import Schema

CREDIT = (
    "The source has MultiWOZ's layout but is not the 2.3 release. If its dialogues are from MultiWOZ, they were "
    "collected and labelled by Budzianowski et al. (2018) and later correctors, whose terms apply."
)
_OFFICIAL_CREDIT = (
    "MultiWOZ was collected and labelled by Budzianowski et al. (2018), corrected by Eric et al. (2020) and "
    "Zhu et al. (2020), and given its 2.3 acts and coreferences by Han et al. (2020). Their terms apply."
)
_PAPER_SIZES = {"train": 56_775, "test": 7_372}
_MEMBER = "data.json"
#: The official validation list has this dialogue. The pinned one lacks it, because it has no acts in MultiWOZ 2.1.
_UNLISTED = "PMUL4707"
_TYPED_SLOTS = {
    "Day": {"type": "date", "direction": "future"},
    **{slot: {"type": "time"} for slot in ("Time", "Leave", "Arrive")},
    **{slot: {"type": "number"} for slot in ("People", "Stay", "Stars")},
}
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def recognises(path: File, head: str) -> bool:
    """Tell whether a file is an archive with `data.json`, or an object that maps names to dialogues with a `log`."""
    if path.suffix.lower() == ".zip":
        return any(recognises(member, read_head(member)) for member in archive_members(path, _MEMBER))
    return bool(re.match(r'\{\s*"[^"]*"\s*:\s*\{', head) and re.search(r'"log"\s*:', head))


def official_corpus(path: File) -> Corpus | None:
    """Return an empty corpus with the name, credit and sizes of MultiWOZ 2.3, or None if this is not its archive."""
    if not (isinstance(path, Path) and is_official(path)):
        return None
    return Corpus("MultiWOZ 2.3", _OFFICIAL_CREDIT, [path.resolve()], schema=Schema("en"), published_sizes=_PAPER_SIZES)


def companions(path: File) -> list[File]:
    """List the files that name the dialogues of each split."""
    return list(split_lists(path).values())


def read(path: File) -> ReaderOutput:
    """Yield every user turn. If there are split lists, a dialogue that neither of them names is in train."""
    dialogues, lists = _dialogues(path), split_lists(path)
    yield Schema.from_dict({"slots": _TYPED_SLOTS})
    split_of = {name: split for split, listing in lists.items() for name in _listed(listing, dialogues)}
    has_acts = _has_acts(dialogues.get(_UNLISTED))
    if has_acts and "validation" in lists:
        split_of.setdefault(_UNLISTED, "validation")
    for name, dialogue in dialogues.items():
        if name == _UNLISTED and name not in split_of and not has_acts:
            yield DataWarning("unlabelled dialogue, left out", name, None, "")
        else:
            with at_place(f"{path}, dialogue {name!r:.60}"):
                yield from _turns(name, dialogue, split_of.pop(name, "train" if lists else None))
    yield from (DataWarning("listed dialogue is missing", name, None, split) for name, split in split_of.items())


def _has_acts(dialogue: Any) -> bool:
    match dialogue:
        case {"log": list(log)}:
            return any(isinstance(turn, dict) and turn.get("dialog_act") for turn in log[::2])
    return False


def _listed(path: File, dialogues: dict[str, Any]) -> list[str]:
    names = [name.removesuffix(".json") for name in read_source_text(path).split()]
    if names and dialogues.keys().isdisjoint(names):
        raise DataError(f"{path}: it names no dialogue of the source; write one name a line, or move the file away")
    return names


def _turns(name: str, dialogue: Any, split: str | None) -> ReaderOutput:
    log = dialogue.get("log") if isinstance(dialogue, dict) else None
    if not isinstance(log, list) or not all(isinstance(t, dict) and isinstance(t.get("text"), str) for t in log):
        yield DataWarning("dialogue without text, left out", name, None, "")
        return
    # Half of a cut emoji is valid JSON, but Parquet cannot hold it.
    if _SURROGATE.search(written := json.dumps(log, ensure_ascii=False)):
        yield DataWarning("broken character, replaced by U+FFFD", name, None, "")
        log = json.loads(_SURROGATE.sub("\ufffd", written))
    texts = tuple(turn["text"] for turn in log)
    for number in range(0, len(log), 2):
        annotation = {key: value for key, value in log[number].items() if key != "text"}
        meaning, warnings = read_meaning(texts[number], annotation)
        yield Record(Turn(texts[number], meaning, texts[:number], name, number, annotation), warnings, split)


def _dialogues(path: File) -> dict[str, Any]:
    try:
        dialogues = json.loads(read_source_text(path, _MEMBER))
    except (json.JSONDecodeError, RecursionError) as error:
        raise DataError(f"{path}: not MultiWOZ's JSON ({reason(error)})") from None
    if not isinstance(dialogues, dict):
        raise DataError(f"{path}: expected an object that maps dialogue names to dialogues")
    return {name.removesuffix(".json"): dialogue for name, dialogue in dialogues.items()}


def read_meaning(text: str, annotation: Mapping[str, Any]) -> tuple[Meaning, Warnings]:
    """Convert one turn's annotation to a meaning, and return it with warnings about anything irregular.

    An act with a usable span takes the span's words as its value. Any other act keeps its value as a constant.
    """
    warnings: Warnings = []
    if annotation.get("dialog_act") is None:
        warnings.append(("turn without annotation, kept with no acts", None))
    listed = [entry[:3] for entry in _entries(annotation, "dialog_act", 2, warnings)]
    acts = list(_spans(text, annotation.get("span_info") or [], listed, warnings))
    acts_with_spans = {(act.intent, act.slot, fold(act.canonical or "")) for act in acts}
    acts += [
        Act(intent, slot, value) for intent, slot, value in listed if (intent, slot, fold(value)) not in acts_with_spans
    ]
    meaning = Meaning.from_acts(acts)
    for entry in _entries(annotation, "coreference", 3, warnings):
        meaning = _link(meaning, entry, warnings)
    return meaning, warnings


def _entries(annotation: Mapping[str, Any], key: str, size: int, warnings: Warnings) -> Iterator[tuple[str, ...]]:
    """Yield (intent, slot, value, ...) from a table `{intent: [[slot, value, ...], ...]}`, with `size` fields each."""
    table = annotation.get(key) or {}
    if not isinstance(table, dict):
        warnings.append((f"unreadable {key}, left out", table))
        return
    for intent, entries in table.items():
        for entry in entries if entries and isinstance(entries, list) else [entries]:
            match entry:
                case [*fields] if len(fields) >= size and all(isinstance(f, str | int) for f in fields[:size]):
                    yield intent, *map(str, fields[:size])
                case _:
                    warnings.append((f"unreadable {key}, left out", {intent: entry}))


def _spans(text: str, spans: Any, listed: list[tuple[str, ...]], warnings: Warnings) -> Iterator[Act]:
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    known = {(intent, slot, fold(value)) for intent, slot, value in listed}
    for span in spans if isinstance(spans, list) else [spans]:
        match span:
            case [str(intent), str(slot), str() | int() as value, int(first), int(last)]:
                if (intent, slot, fold(str(value))) not in known:
                    warnings.append(("span of no listed act, left out", span))
                elif not 0 <= first <= last < len(tokens):
                    warnings.append(("span out of range or reversed, value kept as a constant", span))
                else:
                    start, end = tokens[first][0], tokens[last][1]
                    if fold(text[start:end]) != fold(str(value)):
                        warnings.append(("span's words differ from its value, value kept as canonical", span))
                    yield Act(intent, slot, text[start:end], str(value), start, end)
            case _:
                warnings.append(("unreadable span, left out", span))


def _link(meaning: Meaning, entry: tuple[str, ...], warnings: Warnings) -> Meaning:
    """Add the `:ref` of one coreference entry to its words, in every slot that shares them."""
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
        warnings.append(("coreference without words or referent, left out", entry))
        return meaning
    linked = replace(nodes[0], ref=Words(name, tuple(referred.split())))
    return meaning.map_slots(lambda _, slot: Slot(slot.name, linked, referred) if slot.value is nodes[0] else slot)
