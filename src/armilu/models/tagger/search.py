"""The ways to tag the words of a turn: the best one, and the weight of them all.

A way's weight is the exponential of the sum of its logits, with zero for O. An I follows a B or an I of its own tag.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

#: What it costs, in log odds, to read an I that continues nothing as a B.
_REPAIR = 4.0


class Path(NamedTuple):
    """Some (word, output) that are on, and the sum of their logits."""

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


def log_total(words: Iterable[Any], overlaps: bool, add: Callable[..., Any], total: Callable[..., Any]) -> Any:
    """The log of the weight of all ways, by the forward algorithm. With `overlaps`, each tag has ways of its own.

    Each word's logits end in a dimension of outputs. They are NumPy's or torch's, and so are `add` and `total`, which
    are `logaddexp` and `logsumexp`.
    """
    every = inside = None
    for logits in words:
        begin, more = logits[..., ::2], logits[..., 1::2]
        opened = add(begin, more - _REPAIR)
        if every is None:
            every, inside = 0 * (opened if overlaps else opened[..., :1]), opened
        else:
            inside = add(every + opened, inside + more)
        every = add(every, inside if overlaps else total(inside, -1)[..., None])
    return 0.0 if every is None else every.sum(-1)
