"""The metric: count the matches in each turn once, and compute every score from the sums of those counts."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt
from typing import Any

from armilu.errors import DataError, GraphError, MalformedReferenceError
from armilu.scoring.flatten import Graph, Sets, flatten
from armilu.version import __version__

#: The sets over which F1 is taken, in the order in which `flatten` gives them.
LEVELS = ("intent", "slot", "intent_slot", "coreference")
#: The names of a turn's counts. At each level: the items in both graphs, in the prediction and in the reference.
#: Then whether the whole turn is right, and whether the prediction is malformed.
COLUMNS = (*(f"{level}_{side}" for side in ("right", "predicted", "support") for level in LEVELS), "exact", "malformed")

#: One turn's counts, in the order of `COLUMNS`.
type Counts = tuple[int, ...]

_Z_95 = 1.959963984540054

#: Scores by name, as plain data.
type Scores = dict[str, Any]

SIGNATURE = f"case:folded|unicode:nfkc|space:ignored|repeats:ignored|interval:wilson95|version:{__version__}"


def count_turns(predictions: Iterable[Graph | None], references: Iterable[Graph]) -> list[Counts]:
    """Count the matches in each turn. A malformed prediction counts as a wrong turn with no acts.

    Raises DataError if the lists differ in length, and MalformedReferenceError for a malformed reference.
    """
    if isinstance(predictions, Graph) or isinstance(references, Graph):
        raise DataError("predictions and references are lists of graphs, one for each turn")
    predictions, references = list(predictions), list(references)
    if len(predictions) != len(references):
        raise DataError(f"there are {len(predictions)} predictions but {len(references)} references")
    table: list[Counts] = []
    for prediction, reference in zip(predictions, references, strict=True):
        try:
            gold = flatten(reference)
        except GraphError as error:
            raise MalformedReferenceError(len(table) + 1, error) from None
        support = len(gold[0]), len(gold[1]), len(gold[2]), len(gold[3])
        table.append((*support * 3, 1, 0) if prediction == reference else _compare(prediction, gold, support))
    return table


def exact_matches(predictions: Iterable[Graph | None], references: Iterable[Graph]) -> list[bool]:
    """Tell for each turn whether its whole prediction is right, nesting included."""
    return [bool(row[COLUMNS.index("exact")]) for row in count_turns(predictions, references)]


def _compare(prediction: Graph | None, gold: Sets, support: Counts) -> Counts:
    try:
        predicted = flatten(prediction)
    except GraphError:
        return (*[0] * 2 * len(LEVELS), *support, 0, 1)
    right = [len(ours & theirs) for ours, theirs in zip(predicted[:-1], gold, strict=False)]
    return (*right, *map(len, predicted[:-1]), *support, predicted[-1] == gold[-1], 0)


def wilson_interval(successes: int, trials: int) -> list[float]:
    """Return the bounds of the 95% Wilson score interval of a proportion.

    >>> [round(bound, 4) for bound in wilson_interval(81, 263)]
    [0.2553, 0.3662]
    """
    centre = successes + _Z_95**2 / 2
    half_width = _Z_95 * sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    return [min(1.0, max(0.0, (centre + side) / (trials + _Z_95**2))) for side in (-half_width, half_width)]


def score(predictions: Iterable[Graph | None], references: Iterable[Graph]) -> Scores:
    """Score predicted graphs against references.

    Args:
        predictions: One graph for each turn, as Penman text or as a `Meaning`. A malformed one, or None, counts as a
            wrong turn with no acts.
        references: The right graph for each turn, in the same order.

    Returns:
        A dict with `intent_f1`, `slot_f1`, `intent_slot_f1` and `coreference_f1`, each with its precision, recall and
            support, and with `turn_accuracy`, `turn_accuracy_interval`, `turns`, `malformed` and `signature`. Scores
            are fractions from 0 to 1.

    Raises:
        DataError: A reference is malformed, or the lists are empty or differ in length.

    Example:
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
        parts = f1_scores(*(total[f"{level}_{side}"] for side in ("right", "predicted", "support")))
        scores |= {f"{level}_{key}": value for key, value in parts.items()}
    return scores | {
        "turn_accuracy": total["exact"] / len(table),
        "turn_accuracy_interval": wilson_interval(total["exact"], len(table)),
        "turns": len(table),
        "malformed": total["malformed"],
        "signature": SIGNATURE,
    }


def f1_scores(right: int, predicted: int, support: int) -> dict[str, float]:
    """Compute F1, precision, recall and support from the numbers of right, predicted and reference items."""
    shares = {"f1": (2 * right, predicted + support), "precision": (right, predicted), "recall": (right, support)}
    return {key: _share(*pair) for key, pair in shares.items()} | {"support": support}


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
