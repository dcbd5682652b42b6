"""What Schema-Guided Dialogue and ConvLab's format share: dialogues of `turns`, with `speaker` and `utterance`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from armilu.corpora.corpus import Found, Notes
from armilu.corpora.records import at_place
from armilu.corpora.splits import named_split
from armilu.notation import Act, Meaning, Turn

Record = dict[str, Any]


def user_turns(place: str, dialogue: Record, acts: Callable[[Record, Notes], Iterable[Act]]) -> Iterator[Found]:
    """Each user turn, with the turns before it as its context."""
    with at_place(place):
        name, turns = str(dialogue["dialogue_id"]), list(dialogue["turns"])
        split = named_split(dialogue["data_split"]) if "data_split" in dialogue else None
    context: tuple[str, ...] = ()
    for number, turn in enumerate(turns):
        with at_place(f"{place}, dialogue {name!r:.60}, turn {number}"):
            if turn["speaker"].lower() == "user":
                notes: Notes = []
                if not (meaning := Meaning.from_acts(acts(turn, notes))).frames:
                    notes.append(("turn without acts, kept with the empty graph", None))
                annotation = {key: value for key, value in turn.items() if key != "utterance"}
                yield Found(Turn(turn["utterance"], meaning, context, name, number, annotation), notes, split)
            context += (turn["utterance"],)


def valueless(intent: str, kind: str, slot: str) -> Act:
    """An act that gives no value. A requested slot takes `?`, as in MultiWOZ, and any other the empty constant."""
    return Act(intent, slot, "?" if kind.lower() == "request" else "") if slot else Act(intent)
