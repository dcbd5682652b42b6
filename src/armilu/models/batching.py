"""Group inputs into batches of similar length, and pad them into tensors."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch

from armilu.models.inputs import EncodedInput


def in_batches[T](
    run: Callable[[list[EncodedInput]], Iterable[T]], inputs: Sequence[EncodedInput], tokens: int
) -> list[T]:
    """Call `run` on batches of at most `tokens` tokens, padding included, and return its results in input order."""
    waiting = sorted(range(len(inputs)), key=lambda n: len(inputs[n].ids))
    results: dict[int, T] = {}
    while waiting:
        size = max(1, tokens // len(inputs[waiting[-1]].ids))
        batch = waiting[-size:]
        del waiting[-size:]
        results.update(zip(batch, run([inputs[n] for n in batch]), strict=True))
    return [results[n] for n in range(len(inputs))]


def padded(rows: Sequence[Sequence[int]], device: torch.device, filler: int = 0) -> torch.Tensor:
    """Stack rows of different lengths into one tensor, padding them on the right with `filler`."""
    table = np.full((len(rows), max(map(len, rows))), filler, np.int64)
    for n, row in enumerate(rows):
        table[n, : len(row)] = row
    return torch.from_numpy(table).to(device)


def attention_mask(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """Return a boolean tensor with the shape of `padded(rows)` that is false at the padding."""
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return torch.arange(max(map(len, rows)), device=device) < lengths[:, None]
