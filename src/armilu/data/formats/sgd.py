"""Read Schema-Guided Dialogue."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput, Record, Warnings
from armilu.data.json_records import json_objects
from armilu.data.spans import with_span
from armilu.data.splits import named_split
from armilu.data.text_files import at_place
from armilu.notation import Act, Meaning, Turn

CREDIT = (
    "The source has the layout of Schema-Guided Dialogue (Rastogi et al., 2020). "
    "If its dialogues are from that corpus, its CC BY-SA 4.0 licence applies."
)


def recognises(path: File, head: str) -> bool:
    """Tell whether a file's dialogues have `turns` with `frames`."""
    return bool(re.search(r'"turns"\s*:', head) and re.search(r'"frames"\s*:', head))


def read(path: File) -> ReaderOutput:
    """Yield every user turn. An intent is named after its service and its act, as in `Hotels_2-INFORM`."""
    for place, dialogue in json_objects(path):
        yield from user_turns(place, dialogue, _acts)


def _acts(turn: dict[str, Any], warnings: Warnings) -> Iterator[Act]:
    text = turn["utterance"]
    for frame in turn["frames"]:
        spans = [(span["slot"], span.get("start"), span.get("exclusive_end")) for span in frame["slots"]]
        for action in frame["actions"]:
            intent, slot, values = f"{frame['service']}-{action['act']}", action["slot"], action["values"]
            if not values:
                yield act_without_value(intent, action["act"], slot)
            for value, canonical in zip(values, action.get("canonical_values") or values, strict=True):
                places = ((start, end) for name, start, end in spans if (name, text[start:end]) == (slot, value))
                yield with_span(Act(intent, slot, value, canonical, *next(places, (None, None))), text, warnings)


def user_turns(
    place: str, dialogue: dict[str, Any], acts: Callable[[dict[str, Any], Warnings], Iterable[Act]]
) -> Iterator[Record]:
    """Yield the user turns of a dialogue whose `turns` have a `speaker` and an `utterance`, as ConvLab's do too.

    `acts` reads the acts of one turn. The turns before it become its context.
    """
    with at_place(place):
        name, turns = str(dialogue["dialogue_id"]), list(dialogue["turns"])
        split = named_split(dialogue["data_split"]) if "data_split" in dialogue else None
    context: tuple[str, ...] = ()
    for number, turn in enumerate(turns):
        with at_place(f"{place}, dialogue {name!r:.60}, turn {number}"):
            if turn["speaker"].lower() == "user":
                warnings: Warnings = []
                if not (meaning := Meaning.from_acts(acts(turn, warnings))).frames:
                    warnings.append(("turn without acts, kept with the empty graph", None))
                annotation = {key: value for key, value in turn.items() if key != "utterance"}
                yield Record(Turn(turn["utterance"], meaning, context, name, number, annotation), warnings, split)
            context += (turn["utterance"],)


def act_without_value(intent: str, kind: str, slot: str) -> Act:
    """Build the act for a slot with no value. A request gets `?`, as in MultiWOZ, and any other the empty constant."""
    return Act(intent, slot, "?" if kind.lower() == "request" else "") if slot else Act(intent)
