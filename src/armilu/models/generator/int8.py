"""The linear layers that follow T5's layer norm, in int8. With VNNI they take half the time that they take in bf16."""

from typing import NamedTuple

import torch
from torch import Tensor

from armilu.models.onednn import ACTIVATIONS, EPSILON, Int8Matrix

#: The byte that stands for zero. oneDNN is fast only on unsigned bytes.
_ZERO_POINT = 128
#: The largest root mean square of a quantised row. It bounds the next layer's output, so that this fits in a byte.
_MAX_RMS = 26.5


class Quantised(NamedTuple):
    """Rows of activations as unsigned bytes, with the scale that converts each row back."""

    values: Tensor
    scale: Tensor


def quantise(rows: Tensor, factor: Tensor) -> Quantised:
    """Quantise `rows * factor` to bytes, overwriting `rows`.

    Each row gets its own scale, so that a turn's result does not depend on the others in its batch.
    """
    finest = torch.linalg.vector_norm(rows, dim=-1, keepdim=True).div_(_MAX_RMS * rows.shape[-1] ** 0.5).add_(EPSILON)
    step = rows.abs().amax(-1, keepdim=True).div_(127).clamp_(min=finest)
    return Quantised(rows.mul_(step.reciprocal()).add_(_ZERO_POINT + 0.5).int().to(torch.uint8), step.mul_(factor))


class Int8Linear:
    """A linear layer without a bias, and its activation. It takes quantised rows and returns `dtype`."""

    def __init__(self, weight: Tensor, dtype: torch.dtype, activation: str) -> None:
        self.matrix, self.dtype, self.activation = Int8Matrix(weight), dtype, ACTIVATIONS[activation][0]

    def __call__(self, rows: Quantised) -> Tensor:
        """Apply the layer and its activation."""
        return self.activation(self.matrix.times(rows.values, _ZERO_POINT, self.dtype).mul_(rows.scale.to(self.dtype)))


class Int8Relu:
    """Two linear layers with a ReLU between them. The wide hidden layer stays in bytes, and is never converted."""

    def __init__(self, up: Tensor, down: Tensor, dtype: torch.dtype) -> None:
        # By Cauchy-Schwarz, no inner value exceeds the norm of its weights times the norm of the input.
        step = up.norm(dim=1) * (_MAX_RMS * up.shape[1] ** 0.5 / 255) + EPSILON
        self.up, self.down, self.dtype = Int8Matrix(up / step[:, None]), Int8Matrix(down * step), dtype

    def __call__(self, rows: Quantised) -> Tensor:
        """Apply both layers. The rows' scales are applied last, which is valid because ReLU commutes with scaling."""
        inner = self.up.times(rows.values, _ZERO_POINT, None, "relu")
        return self.down.times(inner, 0, self.dtype).mul_(rows.scale.to(self.dtype))
