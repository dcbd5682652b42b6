"""Count each turn's matches once. Every score is a sum over this table."""

from collections.abc import Iterable

from armilu.errors import DataError, GraphError, MalformedReferenceError
from armilu.scoring.flatten import Graph, Sets, flatten

#: The sets over which F1 is taken, in the order in which `flatten` gives them.
LEVELS = ("intent", "slot", "intent_slot", "coreference")
#: A row says how many items were in both graphs, in the prediction and in the reference, then two yes-or-no facts.
COLUMNS = (*(f"{level}_{side}" for side in ("right", "predicted", "support") for level in LEVELS), "exact", "malformed")

Row = tuple[int, ...]


def count_turns(predictions: Iterable[Graph | None], references: Iterable[Graph]) -> list[Row]:
    """A row for each turn. A malformed prediction is a wrong turn with no acts."""
    if isinstance(predictions, Graph) or isinstance(references, Graph):
        raise DataError("predictions and references are lists of graphs, one for each turn")
    predictions, references = list(predictions), list(references)
    if len(predictions) != len(references):
        raise DataError(f"there are {len(predictions)} predictions but {len(references)} references")
    table: list[Row] = []
    for prediction, reference in zip(predictions, references, strict=True):
        try:
            gold = flatten(reference)
        except GraphError as error:
            raise MalformedReferenceError(len(table) + 1, error) from None
        support = len(gold[0]), len(gold[1]), len(gold[2]), len(gold[3])
        table.append((*support * 3, 1, 0) if prediction == reference else _compare(prediction, gold, support))
    return table


def right_turns(predictions: Iterable[Graph | None], references: Iterable[Graph]) -> list[bool]:
    """Whether each turn's whole structure is right."""
    return [bool(row[COLUMNS.index("exact")]) for row in count_turns(predictions, references)]


def _compare(prediction: Graph | None, gold: Sets, support: Row) -> Row:
    try:
        guess = flatten(prediction)
    except GraphError:
        return (*[0] * 2 * len(LEVELS), *support, 0, 1)
    right = [len(ours & theirs) for ours, theirs in zip(guess[:-1], gold, strict=False)]
    return (*right, *map(len, guess[:-1]), *support, guess[-1] == gold[-1], 0)
