"""Rows of numbers as tensors."""

from collections.abc import Sequence

import numpy as np
import torch


def padded(rows: Sequence[Sequence[int]], device: torch.device, filler: int = 0) -> torch.Tensor:
    """Rows of numbers as one tensor, filled on the right."""
    table = np.full((len(rows), max(map(len, rows))), filler, np.int64)
    for n, row in enumerate(rows):
        table[n, : len(row)] = row
    return torch.from_numpy(table).to(device)


def mask_of(rows: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    """Which cells of `padded(rows)` are not filler."""
    lengths = torch.tensor([len(row) for row in rows], device=device)
    return torch.arange(max(map(len, rows)), device=device) < lengths[:, None]
