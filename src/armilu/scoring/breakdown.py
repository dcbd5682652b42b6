"""Break a system's scores down: by the paper's four kinds of hard turn, by label, and by confidence."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from armilu.notation import Meaning, Turn
from armilu.notation.frame import fold
from armilu.scoring.confusions import Confusion, confusions, label_items, label_names
from armilu.scoring.metric import f1_scores, wilson_interval

PARTITIONS = {"negation": "Negation", "implicit": "Implicit", "question": "Question", "multi_label": "Multi-label"}

_NEGATION = re.compile(r"\b(?:can)?not\b|n['\u2019]t\b", re.IGNORECASE)
_IMPLICIT_VALUES = {"yes", "no", "dontcare", "none"}

_BINS = 10


def partitions_of(turns: Sequence[Turn]) -> list[set[str]]:
    """Return the names of the partitions that each turn belongs to.

    Intents that take no slot in any of the turns, such as thanks, do not make a turn implicit.
    """
    with_slots = {frame.intent for turn in turns for frame in turn.meaning.walk() if frame.slots}

    def of(turn: Turn) -> set[str]:
        acts = turn.meaning.acts()
        values = {fold(act.canonical or "none") for act in acts if act.intent in with_slots}
        distinct = {(act.intent, act.slot, fold(act.value or "")) for act in acts}
        tests = _NEGATION.search(turn.text), values and values <= _IMPLICIT_VALUES, "?" in values, len(distinct) > 1
        return {name for name, passed in zip(PARTITIONS, tests, strict=True) if passed}

    return list(map(of, turns))


def by_partition(turns: Sequence[Turn], right: Sequence[bool]) -> dict[str, dict[str, dict[str, Any]]]:
    """Compute turn accuracy `in` and `out` of each partition, with the number of turns and a 95% interval."""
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
    return {
        "turns": len(right),
        "turn_accuracy": sum(right) / len(right),
        "interval": wilson_interval(sum(right), len(right)),
    }


def by_label(predictions: Sequence[Meaning], references: Sequence[Meaning], level: str) -> dict[str, Any]:
    """Compute the `scores` of each label and the `confusions` between labels, most frequent first.

    `level` is `intent` or `slot`. A confusion has the number of times that `confusions` finds it.
    """
    right, predicted, support = Counter[str](), Counter[str](), Counter[str]()
    confused = Counter[Confusion]()
    for prediction, reference in zip(predictions, references, strict=True):
        given, wanted = (label_items(meaning)[level] for meaning in (prediction, reference))
        for counter, items in ((right, given & wanted), (predicted, given), (support, wanted)):
            counter.update(label for label, _ in items)
        confused.update(confusions(given, wanted))
    names = label_names([*predictions, *references], level)
    labels = sorted(support | predicted, key=lambda label: (-support[label], label))
    return {
        "scores": {names.get(key, key): f1_scores(right[key], predicted[key], support[key]) for key in labels},
        "confusions": [
            confusion.named(names)._asdict() | {"count": count}
            for confusion, count in sorted(confused.items(), key=lambda item: (-item[1], str(item[0])))
        ],
    }


def reliability(confidences: Sequence[float], right: Sequence[bool]) -> dict[str, Any]:
    """Compare confidence with accuracy in ten `bins` of equal width. `error` is the expected calibration error.

    >>> reliability([0.25, 0.25, 1.0, 1.0], [True, False, True, True])["error"]
    0.125
    """
    binned: dict[int, list[tuple[float, bool]]] = {}
    for confidence, correct in sorted(zip(confidences, right, strict=True)):
        binned.setdefault(min(_BINS - 1, int(confidence * _BINS)), []).append((confidence, correct))
    bins = [
        {"turns": len(turns), "confidence": fmean(c for c, _ in turns), "turn_accuracy": fmean(ok for _, ok in turns)}
        for turns in binned.values()
    ]
    gap = sum(found["turns"] * abs(found["confidence"] - found["turn_accuracy"]) for found in bins)
    return {"error": gap / len(right), "bins": bins}
