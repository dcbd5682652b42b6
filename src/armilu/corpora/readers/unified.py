"""Read ConvLab-3's unified format, from a JSON file or its `data.zip`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from armilu.corpora.corpus import Notes, Reading
from armilu.corpora.dialogues import user_turns, valueless
from armilu.corpora.records import members, records
from armilu.corpora.spans import spanned
from armilu.notation import Act

CREDIT = (
    "The source is in the unified format of ConvLab-3 (Zhu et al., 2022). "
    "If it holds a public corpus, the terms of that corpus's authors apply."
)
_MEMBER = "dialogues.json"


def recognises(path: Path, head: str) -> bool:
    """Dialogues name their split."""
    if path.suffix.lower() == ".zip":
        return bool(members(path, _MEMBER))
    return bool(re.search(r'"data_split"\s*:', head) and re.search(r'"turns"\s*:', head))


def read(path: Path) -> Reading:
    """Every user turn. An intent is a domain and an act: `hotel-inform`."""
    for place, dialogue in records(path, _MEMBER):
        yield from user_turns(place, dialogue, _acts)


def act_of(act: dict[str, Any]) -> Act:
    """One of ConvLab's acts as one of ours."""
    intent = "-".join(filter(None, (act["domain"], act["intent"])))
    if "value" not in act:
        return valueless(intent, act["intent"], act["slot"])
    return Act(intent, act["slot"], act["value"], None, act.get("start"), act.get("end"))


def _acts(turn: dict[str, Any], notes: Notes) -> Iterator[Act]:
    return (spanned(act_of(act), turn["utterance"], notes) for kind in turn["dialogue_acts"].values() for act in kind)
