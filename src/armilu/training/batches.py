"""The order in which a run sees its examples."""

import math
import random
from collections.abc import Sequence

#: Lengths are sorted within pools of this many batches: little padding, yet new batches in each epoch.
_POOL = 50


def steps_per_epoch(examples: int, batch_size: int, processes: int) -> int:
    """How many batches each process gets."""
    return math.ceil(math.ceil(examples / batch_size) / processes)


def epoch_batches(lengths: Sequence[int], batch_size: int, processes: int, seed: str) -> list[list[list[int]]]:
    """For each process, its batches of example numbers. Batches repeat only to give all as many steps.

    >>> [len(batches) for batches in epoch_batches([5, 3, 9, 4, 7], 2, 2, "seed")]
    [2, 2]
    """
    generator = random.Random(seed)
    order = generator.sample(range(len(lengths)), len(lengths))
    pool = _POOL * batch_size
    order = [n for at in range(0, len(order), pool) for n in sorted(order[at : at + pool], key=lengths.__getitem__)]
    batches = [order[at : at + batch_size] for at in range(0, len(order), batch_size)]
    generator.shuffle(batches)
    total = steps_per_epoch(len(lengths), batch_size, processes) * processes
    return [[batches[n % len(batches)] for n in range(rank, total, processes)] for rank in range(processes)]
