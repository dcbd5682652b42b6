"""How well confidence foretells a right graph."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

_BINS = 10


def reliability(confidences: Sequence[float], right: Sequence[bool]) -> dict[str, Any]:
    """Confidence and accuracy in ten bins of equal width, and as `error` their gap, averaged over the turns.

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
