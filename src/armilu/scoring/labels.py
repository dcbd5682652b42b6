"""Scores for each intent and slot, and which labels a system takes for which."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from armilu.notation import Meaning
from armilu.notation.meaning import fold
from armilu.scoring.flatten import flatten
from armilu.scoring.result import f1_parts

#: A label, and the value that it must have to match.
_Item = tuple[str, str]


def by_label(predictions: Sequence[Meaning], references: Sequence[Meaning], level: str) -> dict[str, Any]:
    """At the level `intent` or `slot`: each label's scores, and the confusions, both with the most frequent first.

    A missed label is confused with one that the same turn got in its place: any intent, or a slot with the same value.
    With no such label, `reference` or `prediction` is None.
    """
    right, predicted, support = Counter[str](), Counter[str](), Counter[str]()
    confused: Counter[tuple[str | None, str | None]] = Counter()
    for prediction, reference in zip(predictions, references, strict=True):
        guess, gold = _items(prediction, level), _items(reference, level)
        for counter, items in ((right, guess & gold), (predicted, guess), (support, gold)):
            counter.update(label for label, _ in items)
        missed, extra = gold - guess, guess - gold
        for value in {value for _, value in missed | extra}:
            wanted, given = (sorted(label for label, its in items if its == value) for items in (missed, extra))
            confused.update(zip_longest(wanted, given))
    acts = (act for meaning in (*predictions, *references) for act in meaning.acts())
    names: dict[str | None, str] = {fold(name): name for act in acts if (name := getattr(act, level)) is not None}
    labels = sorted(support | predicted, key=lambda label: (-support[label], label))
    return {
        "scores": {names.get(key, key): f1_parts(right[key], predicted[key], support[key]) for key in labels},
        "confusions": [
            {"reference": names.get(gold, gold), "prediction": names.get(guess, guess), "count": count}
            for (gold, guess), count in sorted(confused.items(), key=lambda item: (-item[1], str(item[0])))
        ],
    }


def _items(meaning: Meaning, level: str) -> set[_Item]:
    intents, pairs, *_ = flatten(meaning)
    return {(intent, "") for intent in intents} if level == "intent" else set(pairs)
