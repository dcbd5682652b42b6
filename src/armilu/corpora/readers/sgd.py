"""Read Schema-Guided Dialogue."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from armilu.corpora.corpus import Notes, Reading
from armilu.corpora.dialogues import user_turns, valueless
from armilu.corpora.records import records
from armilu.corpora.spans import spanned
from armilu.notation import Act

CREDIT = (
    "The source has the layout of Schema-Guided Dialogue (Rastogi et al., 2020). "
    "If its dialogues are from that corpus, its CC BY-SA 4.0 licence applies."
)


def recognises(path: Path, head: str) -> bool:
    """Dialogues have turns with frames."""
    return bool(re.search(r'"turns"\s*:', head) and re.search(r'"frames"\s*:', head))


def read(path: Path) -> Reading:
    """Every user turn. An intent is a service and an act: `Hotels_2-INFORM`."""
    for place, dialogue in records(path):
        yield from user_turns(place, dialogue, _acts)


def _acts(turn: dict[str, Any], notes: Notes) -> Iterator[Act]:
    text = turn["utterance"]
    for frame in turn["frames"]:
        spans = [(span["slot"], span.get("start"), span.get("exclusive_end")) for span in frame["slots"]]
        for action in frame["actions"]:
            intent, slot, values = f"{frame['service']}-{action['act']}", action["slot"], action["values"]
            if not values:
                yield valueless(intent, action["act"], slot)
            for value, canonical in zip(values, action.get("canonical_values") or values, strict=True):
                places = ((start, end) for name, start, end in spans if (name, text[start:end]) == (slot, value))
                yield spanned(Act(intent, slot, value, canonical, *next(places, (None, None))), text, notes)
