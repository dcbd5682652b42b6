"""Train some rows of an embedding matrix, and spend nothing on the others."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


class TrainedRows(nn.Module):
    """Looks up rows of a frozen matrix, plus a learnt change for the chosen ones.

    mT5 has 250,112 rows and a corpus uses a few thousand, so gradients and optimiser state stay small. Changes are
    learnt in units of `scale`.
    """

    def __init__(self, matrix: nn.Parameter, ids: Iterable[int], scale: float = 1.0) -> None:
        super().__init__()
        self.matrix, self.scale = matrix.requires_grad_(False), scale
        # Not buffers, which distributed training would send round at every step.
        self.ids = nn.Parameter(torch.tensor(sorted(set(ids))), requires_grad=False)
        self.initial = nn.Parameter(matrix[self.ids], requires_grad=False)
        self.change = nn.Parameter(torch.zeros_like(self.initial))

    def forward(self, ids: Tensor, rows: Tensor) -> Tensor:
        """`rows`, which belong to `ids`, with the chosen ones replaced by their present values."""
        places = torch.bucketize(ids, self.ids).clamp(max=len(self.ids) - 1)
        learnt = self.initial[places] + nn.functional.embedding(places, self.change) * self.scale
        return torch.where((self.ids[places] == ids)[..., None], learnt, rows)

    @torch.no_grad()
    def commit(self) -> None:
        """Write the present values into the matrix."""
        self.matrix[self.ids] = self.initial + self.change * self.scale


class Vocabulary(nn.Module):
    """An embedding matrix of which new tokens, and perhaps those that the corpus uses, are trained."""

    def __init__(self, matrix: nn.Parameter, new: set[int], used: set[int]) -> None:
        super().__init__()
        self.matrix = matrix
        # Embeddings are some hundred times larger in T5 than in BERT, and new rows must travel as far as their size.
        self.new = TrainedRows(matrix, new, scale=float(matrix.detach()[:4096].std()))
        self.parts = nn.ModuleList([self.new, *([TrainedRows(matrix, used - new)] if used - new else [])])

    def forward(self, ids: Tensor) -> Tensor:
        """The rows of some tokens."""
        rows = self.matrix[ids]
        for part in self.parts:
            rows = part(ids, rows)
        return rows
