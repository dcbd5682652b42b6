import numpy as np
import pytest

from armilu.models.calibration import UNCHANGED, calibrated, fit_line


@pytest.mark.parametrize("line", [(0.3, -0.5), (1.0, 0.0), (2.0, 1.0)])
def test_a_line_is_found_again(line):
    chance = np.random.default_rng(0)
    probabilities = (1 / (1 + np.exp(-chance.normal(3, 4, 20_000)))).tolist()
    right = chance.random(len(probabilities)) < calibrated(probabilities, line)
    assert fit_line(probabilities, right) == pytest.approx(line, abs=0.1)


def test_turns_that_are_all_right_do_not_make_a_model_certain():
    assert calibrated([0.5], fit_line([0.99] * 60, [True] * 60))[0] < 0.7


def test_no_line_changes_nothing_and_zero_stays_zero():
    assert calibrated([0.0, 0.25, 0.9], UNCHANGED) == pytest.approx([0.0, 0.25, 0.9])
    assert calibrated([0.0], (0.0, 3.0)) == [0.0]
