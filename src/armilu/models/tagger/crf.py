"""The conditional random field over a turn's BIO tags: Viterbi decoding, and the partition function.

A tagging's score is the sum of the logits of its tags, and O has the logit zero. There are no learnt transitions. The
only rule is that an I tag should follow a B or an I of the same slot.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

#: The penalty, in log odds, for an I tag that continues nothing and is therefore read as a B.
_REPAIR_PENALTY = 4.0


class TagPath(NamedTuple):
    """A tagging, as (word, output) pairs for the words that are not O, with its score."""

    score: float
    tags: tuple[tuple[int, int], ...]


_NO_TAGS = TagPath(0.0, ())


def viterbi(odds: Sequence[Sequence[float]], tags: Sequence[int]) -> TagPath:
    """Find the best tagging that gives each word at most one of `tags`.

    `odds` has a row of logits for each word. Tag t has its B at output 2t, and its I at output 2t + 1.

    >>> viterbi([[-1, -9], [-9, 5], [-9, -2]], [0])
    TagPath(score=4.0, tags=((0, 0), (1, 1)))
    """
    best = _NO_TAGS
    inside: dict[int, TagPath] = {}
    for word, row in enumerate(odds):
        for tag in tags:
            begin, continuation = row[2 * tag], row[2 * tag + 1]
            path = TagPath(best.score + max(begin, continuation - _REPAIR_PENALTY), (*best.tags, (word, 2 * tag)))
            if tag in inside and inside[tag].score + continuation > path.score:
                path = TagPath(inside[tag].score + continuation, (*inside[tag].tags, (word, 2 * tag + 1)))
            inside[tag] = path
        best = max([best, *inside.values()], key=lambda path: path.score)
    return best


def log_partition(words: Iterable[Any], overlaps: bool, add: Callable[..., Any], total: Callable[..., Any]) -> Any:
    """Compute the log of the summed exponentiated scores of all taggings, by the forward algorithm.

    With `overlaps`, each tag is a chain of its own. Otherwise the tags compete for each word. `words` yields the logits
    of one word at a time, with the outputs in the last dimension. They may be NumPy arrays or torch tensors; `add` and
    `total` are that library's `logaddexp` and `logsumexp`.
    """
    all_paths = inside = None
    for logits in words:
        begin, continuation = logits[..., ::2], logits[..., 1::2]
        opened = add(begin, continuation - _REPAIR_PENALTY)
        if all_paths is None:
            all_paths, inside = 0 * (opened if overlaps else opened[..., :1]), opened
        else:
            inside = add(all_paths + opened, inside + continuation)
        all_paths = add(all_paths, inside if overlaps else total(inside, -1)[..., None])
    return 0.0 if all_paths is None else all_paths.sum(-1)
