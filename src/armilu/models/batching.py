"""Group inputs of like length, so that little of a batch is padding."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from armilu.models.inputs import Input

T = TypeVar("T")


def in_batches[T](run: Callable[[list[Input]], Iterable[T]], inputs: Sequence[Input], tokens: int) -> list[T]:
    """Call `run` on batches of at most `tokens` padded tokens, and return its results in input order."""
    waiting = sorted(range(len(inputs)), key=lambda n: len(inputs[n].ids))
    results: dict[int, T] = {}
    while waiting:
        size = max(1, tokens // len(inputs[waiting[-1]].ids))
        batch = waiting[-size:]
        del waiting[-size:]
        results.update(zip(batch, run([inputs[n] for n in batch]), strict=True))
    return [results[n] for n in range(len(inputs))]
