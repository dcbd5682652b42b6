"""The paper's four kinds of hard turn, and turn accuracy inside and outside each."""

import re
from collections.abc import Sequence
from typing import Any

from armilu.notation import Turn
from armilu.notation.meaning import fold
from armilu.scoring.intervals import wilson

PARTITIONS = {"negation": "Negation", "implicit": "Implicit", "question": "Question", "multi_label": "Multi-label"}

_NEGATION = re.compile(r"\b(?:can)?not\b|n['\u2019]t\b", re.IGNORECASE)
_UNSPOKEN = {"yes", "no", "dontcare", "none"}


def partitions_of(turns: Sequence[Turn]) -> list[set[str]]:
    """The partitions that each turn is in. Intents that take no slot in any of the turns make none implicit."""
    with_slots = {frame.intent for turn in turns for frame in turn.meaning.walk() if frame.slots}

    def of(turn: Turn) -> set[str]:
        acts = turn.meaning.acts()
        values = {fold(act.canonical or "none") for act in acts if act.intent in with_slots}
        distinct = {(act.intent, act.slot, fold(act.value or "")) for act in acts}
        tests = _NEGATION.search(turn.text), values and values <= _UNSPOKEN, "?" in values, len(distinct) > 1
        return {name for name, passed in zip(PARTITIONS, tests, strict=True) if passed}

    return list(map(of, turns))


def by_partition(turns: Sequence[Turn], right: Sequence[bool]) -> dict[str, dict[str, dict[str, Any]]]:
    """For each partition, the turns `in` it and `out` of it: their number, their accuracy and its interval."""
    pairs = list(zip(partitions_of(turns), right, strict=True))
    return {
        name: {
            side: _accuracy([ok for found, ok in pairs if (name in found) == (side == "in")]) for side in ("in", "out")
        }
        for name in PARTITIONS
    }


def _accuracy(right: list[bool]) -> dict[str, Any]:
    if not right:
        return {"turns": 0, "turn_accuracy": None, "interval": None}
    return {"turns": len(right), "turn_accuracy": sum(right) / len(right), "interval": wilson(sum(right), len(right))}
