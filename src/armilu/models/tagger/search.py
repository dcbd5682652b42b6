"""The best tags for the words of a turn."""

from collections.abc import Sequence
from typing import NamedTuple

#: What it costs, in log odds, to read an I that continues nothing as a B.
_REPAIR = 4.0


class Path(NamedTuple):
    """Some (word, output) that are on, and the sum of their log odds."""

    gain: float
    tags: tuple[tuple[int, int], ...]


NO_TAGS = Path(0.0, ())


def best_path(odds: Sequence[Sequence[float]], tags: Sequence[int]) -> Path:
    """At most one of `tags` for each word, by Viterbi's search. Tag t's B is output 2t, and its I the next.

    >>> best_path([[-1, -9], [-9, 5], [-9, -2]], [0])
    Path(gain=4.0, tags=((0, 0), (1, 1)))
    """
    best = NO_TAGS
    inside: dict[int, Path] = {}
    for word, row in enumerate(odds):
        for tag in tags:
            begin, more = row[2 * tag], row[2 * tag + 1]
            path = Path(best.gain + max(begin, more - _REPAIR), (*best.tags, (word, 2 * tag)))
            if tag in inside and inside[tag].gain + more > path.gain:
                path = Path(inside[tag].gain + more, (*inside[tag].tags, (word, 2 * tag + 1)))
            inside[tag] = path
        best = max([best, *inside.values()], key=lambda path: path.gain)
    return best
