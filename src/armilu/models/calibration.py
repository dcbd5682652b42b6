"""Calibrate confidence: turn a model's own probability for a graph into the probability that the graph is right."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from armilu.models.config import UNCALIBRATED, Calibration

_NEWTON_STEPS = 100


def calibrate(probabilities: Sequence[float], calibration: Calibration) -> list[float]:
    """Apply Platt scaling to a model's probabilities. A probability of zero stays zero."""
    return np.where(np.equal(probabilities, 0), 0, _logistic(_features(probabilities), np.array(calibration))).tolist()


def fit_calibration(
    probabilities: Sequence[float], right: Sequence[bool], prior: Calibration = UNCALIBRATED
) -> Calibration:
    """Fit Platt scaling to the probabilities of some held-out turns, given whether each turn was right.

    This is logistic regression with an L2 penalty that pulls towards `prior`, so that a few turns cannot move it far.
    """
    features, calibration = _features(probabilities), np.array([0.0, 0.0])
    for _ in range(_NEWTON_STEPS):  # Newton's method, in half steps.
        predicted = _logistic(features, calibration)
        gradient = features.T @ (predicted - right) + calibration - prior
        hessian = features.T * (predicted * (1 - predicted)) @ features + np.eye(2)
        calibration -= np.linalg.solve(hessian, gradient) / 2
    return [max(0.0, round(float(calibration[0]), 4)), round(float(calibration[1]), 4)]


def _features(probabilities: Sequence[float]) -> NDArray[np.float64]:
    """Return a row for each probability, with its log odds and a 1 for the intercept."""
    bounded = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.stack([np.log(bounded / (1 - bounded)), np.ones_like(bounded)], 1)


def _logistic(features: NDArray[np.float64], calibration: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -features @ calibration))
