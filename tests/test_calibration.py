import numpy as np
import pytest

from armilu.models.calibration import calibrate, fit_calibration
from armilu.models.config import UNCALIBRATED


@pytest.mark.parametrize("line", [(0.3, -0.5), (1.0, 0.0), (2.0, 1.0)])
def test_a_calibration_is_found_again(line):
    rng = np.random.default_rng(0)
    probabilities = (1 / (1 + np.exp(-rng.normal(3, 4, 20_000)))).tolist()
    right = rng.random(len(probabilities)) < calibrate(probabilities, line)
    assert fit_calibration(probabilities, right) == pytest.approx(line, abs=0.1)


def test_turns_that_are_all_right_do_not_make_a_model_certain():
    assert calibrate([0.5], fit_calibration([0.99] * 60, [True] * 60))[0] < 0.7


def test_no_calibration_changes_nothing_and_zero_stays_zero():
    assert calibrate([0.0, 0.25, 0.9], UNCALIBRATED) == pytest.approx([0.0, 0.25, 0.9])
    assert calibrate([0.0], (0.0, 3.0)) == [0.0]
