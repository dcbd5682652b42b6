"""Confidence intervals."""

from math import sqrt

_Z_95 = 1.959963984540054


def wilson(successes: int, trials: int) -> list[float]:
    """The 95% Wilson interval of a share.

    >>> [round(bound, 4) for bound in wilson(81, 263)]
    [0.2553, 0.3662]
    """
    centre = successes + _Z_95**2 / 2
    half_width = _Z_95 * sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    return [min(1.0, max(0.0, (centre + side) / (trials + _Z_95**2))) for side in (-half_width, half_width)]
