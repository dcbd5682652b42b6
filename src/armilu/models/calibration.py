"""From a model's own probability for a graph to the chance that the graph is right."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

#: The slope and the offset of a line, from the log odds of the one to those of the other.
Line = Sequence[float]

UNCHANGED = (1.0, 0.0)
_STEPS = 100


def calibrated(probabilities: Sequence[float], line: Line) -> list[float]:
    """The chance that each graph is right. A probability of zero stays zero."""
    return np.where(np.equal(probabilities, 0), 0, _chances(_features(probabilities), np.array(line))).tolist()


def fit_line(probabilities: Sequence[float], right: Sequence[bool]) -> Line:
    """Platt's scaling: logistic regression, held near `UNCHANGED` so that a few turns cannot move it far."""
    features, line = _features(probabilities), np.array([0.0, 0.0])
    for _ in range(_STEPS):  # Newton's method, in half steps.
        chances = _chances(features, line)
        slope = features.T @ (chances - right) + line - UNCHANGED
        curve = features.T * (chances * (1 - chances)) @ features + np.eye(2)
        line -= np.linalg.solve(curve, slope) / 2
    return [max(0.0, round(float(line[0]), 4)), round(float(line[1]), 4)]


def _features(probabilities: Sequence[float]) -> NDArray[np.float64]:
    bounded = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.stack([np.log(bounded / (1 - bounded)), np.ones_like(bounded)], 1)


def _chances(features: NDArray[np.float64], line: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -features @ line))
