"""Read ConvLab-3's unified format, from a JSON file or its `data.zip`."""

import re
from collections.abc import Iterator
from typing import Any

from armilu.data.archives import File, archive_members
from armilu.data.corpus import ReaderOutput, Warnings
from armilu.data.formats.sgd import act_without_value, user_turns
from armilu.data.json_records import json_objects
from armilu.data.spans import with_span
from armilu.notation import Act

CREDIT = (
    "The source is in the unified format of ConvLab-3 (Zhu et al., 2022). "
    "If it holds a public corpus, the terms of that corpus's authors apply."
)
_MEMBER = "dialogues.json"


def recognises(path: File, head: str) -> bool:
    """Tell whether a file's dialogues have `data_split` and `turns`, or an archive has `dialogues.json`."""
    if path.suffix.lower() == ".zip":
        return bool(archive_members(path, _MEMBER))
    return bool(re.search(r'"data_split"\s*:', head) and re.search(r'"turns"\s*:', head))


def read(path: File) -> ReaderOutput:
    """Yield every user turn. An intent is named after its domain and its act, as in `hotel-inform`."""
    for place, dialogue in json_objects(path, _MEMBER):
        yield from user_turns(place, dialogue, _acts)


def convert_act(act: dict[str, Any]) -> Act:
    """Convert an act from ConvLab's dict to an `Act`."""
    intent = "-".join(filter(None, (act["domain"], act["intent"])))
    if "value" not in act:
        return act_without_value(intent, act["intent"], act["slot"])
    return Act(intent, act["slot"], act["value"], None, act.get("start"), act.get("end"))


def _acts(turn: dict[str, Any], warnings: Warnings) -> Iterator[Act]:
    return (
        with_span(convert_act(act), turn["utterance"], warnings)
        for kind in turn["dialogue_acts"].values()
        for act in kind
    )
