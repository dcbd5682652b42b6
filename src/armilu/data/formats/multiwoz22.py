"""Read MultiWOZ 2.2. Its dialogues have the layout of Schema-Guided Dialogue, but their acts are in another file."""

import re
from collections.abc import Iterator
from typing import Any

from armilu.data.archives import File, entries, folder_of
from armilu.data.corpus import ReaderOutput, Warnings
from armilu.data.formats import sgd
from armilu.data.json_records import json_document, json_objects
from armilu.data.spans import with_span
from armilu.data.splits import split_in_name
from armilu.data.text_files import at_place
from armilu.errors import DataError
from armilu.notation import Act
from armilu.notation.frame import fold

CREDIT = (
    "The source has the layout of MultiWOZ 2.2 (Zang et al., 2020). If its dialogues are from MultiWOZ, they were "
    "collected and labelled by Budzianowski et al. (2018) and later correctors, whose terms apply."
)
_ACTS_FILE = "dialog_acts.json"


def recognises(path: File, head: str) -> bool:
    """Tell whether a file is `dialog_acts.json` above some dialogues, or holds dialogues with MultiWOZ's kind of id."""
    if path.name == _ACTS_FILE:
        return bool(companions(path))
    numbered = re.search(r'"turn_id"\s*:', head) and re.search(r'"dialogue_id"\s*:\s*"[^"]*\.json"', head)
    return bool(numbered) and sgd.recognises(path, head)


def companions(path: File) -> list[File]:
    """List the files of dialogues that go with `dialog_acts.json`, or the other way round."""
    if path.name != _ACTS_FILE:
        folder = folder_of(path)
        return [file for file in (folder / _ACTS_FILE, folder_of(folder) / _ACTS_FILE) if file.is_file()][:1]
    folders = [folder_of(path), *(entry for entry in entries(folder_of(path)) if entry.is_dir())]
    return sorted(
        (f for folder in folders for f in entries(folder) if re.fullmatch(r"dialogues.*\.json", f.name)), key=str
    )


def read(path: File) -> ReaderOutput:
    """Yield every user turn. A dialogue is in the split that its folder is named after."""
    if not (others := companions(path)):
        raise DataError(f"{path}: MultiWOZ 2.2 keeps its acts in {_ACTS_FILE}; put that file beside this one's folder")
    acts_file, files = (path, others) if path.name == _ACTS_FILE else (others[0], [path])
    acts = json_document(acts_file)
    for file in files:
        split = split_in_name(folder_of(file).name) if folder_of(file) != folder_of(acts_file) else None
        for place, dialogue in json_objects(file):
            with at_place(place):
                if (name := dialogue["dialogue_id"]) not in acts:
                    raise DataError(f"{_ACTS_FILE} has no dialogue {name!r:.60}")
                turns = [turn | acts[name].get(str(turn["turn_id"]), {}) for turn in dialogue["turns"]]
                joined = {"dialogue_id": name.removesuffix(".json"), "turns": turns}
            yield from sgd.user_turns(place, joined | ({"data_split": split} if split else {}), _acts)


def _acts(turn: dict[str, Any], warnings: Warnings) -> Iterator[Act]:
    """Yield the acts of a turn. A span is `[intent, slot, value, start, end]`, in characters."""
    for intent, pairs in turn.get("dialog_act", {}).items():
        for slot, value in pairs or [("none", "none")]:
            spans = [s[3:] for s in turn.get("span_info", ()) if (*s[:2], fold(s[2])) == (intent, slot, fold(value))]
            for start, end in spans or [(None, None)]:
                yield with_span(Act(intent, slot, value, None, start, end), turn["utterance"], warnings)
