"""Whether two systems differ by more than chance. A dialogue's turns are alike, so whole dialogues are resampled."""

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from armilu.notation import Turn
from armilu.scoring.counts import COLUMNS, LEVELS, Row
from armilu.scoring.partitions import PARTITIONS, partitions_of

DRAWS = 10_000

#: Draws are made in this many parts, which bounds memory on a large test set.
_PARTS = 50
_SCORES = [*(f"{level}_f1" for level in LEVELS), "turn_accuracy"]


def paired(first: Sequence[Row], second: Sequence[Row], dialogues: Sequence[Hashable]) -> dict[str, dict[str, Any]]:
    """For each score, both systems' values and the second's lead, with its 95% interval and a two-sided p-value.

    The interval is a bootstrap's. The p-value is the share of random swaps of the two systems' dialogues that give as
    large a difference, so it holds for few dialogues too.
    """
    numbers = {name: n for n, name in enumerate(dict.fromkeys(dialogues))}
    size, chance = len(numbers), np.random.default_rng(0)
    ours, theirs = tables = np.zeros((2, size, len(COLUMNS) + 1))
    for table, rows in zip(tables, (first, second), strict=True):
        np.add.at(table, [numbers[name] for name in dialogues], [(*row, 1) for row in rows])
    leads, swapped = [], []
    for _ in range(_PARTS):
        drawn = chance.multinomial(size, np.full(size, 1 / size), DRAWS // _PARTS)
        leads.append(_scores(drawn @ theirs) - _scores(drawn @ ours))
        moved = chance.integers(2, size=drawn.shape) @ (theirs - ours)
        swapped.append(_scores(theirs.sum(0) - moved) - _scores(ours.sum(0) + moved))
    before, after = _scores(tables.sum(1))
    intervals = np.quantile(np.concatenate(leads), [0.025, 0.975], axis=0).T
    p_values = ((abs(np.concatenate(swapped)) >= abs(after - before) - 1e-12).sum(0) + 1) / (DRAWS + 1)
    columns = {"first": before, "second": after, "difference": after - before, "interval": intervals, "p": p_values}
    return {name: {key: column[n].tolist() for key, column in columns.items()} for n, name in enumerate(_SCORES)}


def compare(first: Sequence[Row], second: Sequence[Row], turns: Sequence[Turn]) -> dict[str, dict[str, Any]]:
    """`paired` on all turns, and under `partitions` its test of turn accuracy in each one: None in an empty one."""
    dialogues, found = [turn.dialogue_id for turn in turns], partitions_of(turns)

    def inside(name: str) -> dict[str, Any] | None:
        chosen = [name in names for names in found]
        sides = [list(compress(side, chosen)) for side in (first, second)]
        return paired(sides[0], sides[1], list(compress(dialogues, chosen)))["turn_accuracy"] if any(chosen) else None

    return paired(first, second, dialogues) | {"partitions": {name: inside(name) for name in PARTITIONS}}


def _scores(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """From rows of `COLUMNS` and a number of turns, rows of `_SCORES`."""
    right, predicted, support = np.split(totals[:, : 3 * len(LEVELS)], 3, axis=1)
    return np.c_[2 * right / np.maximum(predicted + support, 1), totals[:, COLUMNS.index("exact")] / totals[:, -1]]
