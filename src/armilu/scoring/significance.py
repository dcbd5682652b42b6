"""Test whether two systems differ by more than chance.

The turns of one dialogue are correlated, so the tests resample whole dialogues.
"""

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from armilu.notation import Turn
from armilu.scoring.breakdown import PARTITIONS, partitions_of
from armilu.scoring.metric import COLUMNS, LEVELS, Counts

#: How many times the dialogues are resampled.
DRAWS = 10_000

#: The draws are made in this many chunks, which bounds memory on a large test set.
_CHUNKS = 50
_SCORES = [*(f"{level}_f1" for level in LEVELS), "turn_accuracy"]


def paired_test(
    first: Sequence[Counts], second: Sequence[Counts], dialogues: Sequence[Hashable]
) -> dict[str, dict[str, Any]]:
    """For each score, return both systems' values, their difference, its 95% interval and a two-sided p-value.

    The interval comes from a paired bootstrap. The p-value comes from approximate randomisation, which swaps the two
    systems' dialogues at random, and so stays valid when there are few dialogues. `dialogues` names each turn's
    dialogue.
    """
    numbers = {name: n for n, name in enumerate(dict.fromkeys(dialogues))}
    size, rng = len(numbers), np.random.default_rng(0)
    first_totals, second_totals = tables = np.zeros((2, size, len(COLUMNS) + 1))
    for table, rows in zip(tables, (first, second), strict=True):
        np.add.at(table, [numbers[name] for name in dialogues], [(*row, 1) for row in rows])
    differences, swapped = [], []
    for _ in range(_CHUNKS):
        drawn = rng.multinomial(size, np.full(size, 1 / size), DRAWS // _CHUNKS)
        differences.append(_scores(drawn @ second_totals) - _scores(drawn @ first_totals))
        moved = rng.integers(2, size=drawn.shape) @ (second_totals - first_totals)
        swapped.append(_scores(second_totals.sum(0) - moved) - _scores(first_totals.sum(0) + moved))
    before, after = _scores(tables.sum(1))
    intervals = np.quantile(np.concatenate(differences), [0.025, 0.975], axis=0).T
    p_values = ((abs(np.concatenate(swapped)) >= abs(after - before) - 1e-12).sum(0) + 1) / (DRAWS + 1)
    columns = {"first": before, "second": after, "difference": after - before, "interval": intervals, "p": p_values}
    return {name: {key: column[n].tolist() for key, column in columns.items()} for n, name in enumerate(_SCORES)}


def compare_systems(
    first: Sequence[Counts], second: Sequence[Counts], turns: Sequence[Turn]
) -> dict[str, dict[str, Any]]:
    """Run `paired_test` on all the turns, and add under `partitions` its test of turn accuracy in each partition.

    A partition that has no turns gets None.
    """
    dialogues, found = [turn.dialogue_id for turn in turns], partitions_of(turns)

    def inside(name: str) -> dict[str, Any] | None:
        chosen = [name in names for names in found]
        sides = [list(compress(side, chosen)) for side in (first, second)]
        return (
            paired_test(sides[0], sides[1], list(compress(dialogues, chosen)))["turn_accuracy"] if any(chosen) else None
        )

    return paired_test(first, second, dialogues) | {"partitions": {name: inside(name) for name in PARTITIONS}}


def _scores(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """Compute a row of `_SCORES` from each row of totals, which holds `COLUMNS` and then the number of turns."""
    right, predicted, support = np.split(totals[:, : 3 * len(LEVELS)], 3, axis=1)
    return np.c_[2 * right / np.maximum(predicted + support, 1), totals[:, COLUMNS.index("exact")] / totals[:, -1]]
