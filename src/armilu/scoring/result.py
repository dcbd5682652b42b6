"""Sum the table of counts into scores."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from armilu.errors import DataError
from armilu.scoring.counts import COLUMNS, LEVELS, count_turns
from armilu.scoring.flatten import Graph
from armilu.scoring.intervals import wilson
from armilu.version import __version__

Scores = dict[str, Any]

SIGNATURE = f"case:folded|unicode:nfkc|space:ignored|repeats:ignored|interval:wilson95|version:{__version__}"


def score(predictions: Iterable[Graph | None], references: Iterable[Graph]) -> Scores:
    """Score graphs, given as text or as meanings, turn by turn. Every score is a fraction from 0 to 1.

    >>> scores = score(['(h / Find :Area "north")'], ['(f / Find :Area "North" :Parking "yes")'])
    >>> scores["intent_f1"], scores["slot_precision"], scores["slot_recall"], scores["turn_accuracy"]
    (1.0, 1.0, 0.5, 0.0)
    """
    table = count_turns(predictions, references)
    if not table:
        raise DataError("there are no turns to score")
    rows = Counter(table)
    total = {name: sum(row[n] * count for row, count in rows.items()) for n, name in enumerate(COLUMNS)}
    scores: Scores = {}
    for level in LEVELS:
        parts = f1_parts(*(total[f"{level}_{side}"] for side in ("right", "predicted", "support")))
        scores |= {f"{level}_{key}": value for key, value in parts.items()}
    return scores | {
        "turn_accuracy": total["exact"] / len(table),
        "turn_accuracy_interval": wilson(total["exact"], len(table)),
        "turns": len(table),
        "malformed": total["malformed"],
        "signature": SIGNATURE,
    }


def f1_parts(right: int, predicted: int, support: int) -> dict[str, float]:
    """F1, precision, recall and support."""
    shares = {"f1": (2 * right, predicted + support), "precision": (right, predicted), "recall": (right, support)}
    return {key: _share(*pair) for key, pair in shares.items()} | {"support": support}


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
