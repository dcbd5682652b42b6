"""T5's layer norm and the linear layers after it, in int8. With VNNI, these products take half the time of bf16's."""

from typing import NamedTuple

import torch
from torch import Tensor

from armilu.models.linear import ACTIVATIONS

#: oneDNN is quick only on unsigned bytes, so zero is written as this.
_ZERO = 128
#: A row's root mean square is at most this many steps. That bounds what a layer can make of the row.
_MAX_RMS = 26.5
_TINY = 1e-20


class Quantised(NamedTuple):
    """Rows of bytes, and what one step of each row is worth."""

    steps: Tensor
    scale: Tensor


def has_int8(device: torch.device) -> bool:
    """Whether the device sums byte products in 32 bits. Older instructions overflow at 16."""
    return (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and bool(torch.cpu.get_capabilities().get("avx512_vnni"))
    )


def quantised(rows: Tensor, factor: Tensor) -> Quantised:
    """`rows * factor` as bytes. Each row has its own scale, so no turn depends on its batch. `rows` is overwritten."""
    finest = torch.linalg.vector_norm(rows, dim=-1, keepdim=True).div_(_MAX_RMS * rows.shape[-1] ** 0.5).add_(_TINY)
    step = rows.abs().amax(-1, keepdim=True).div_(127).clamp_(min=finest)
    return Quantised(rows.mul_(step.reciprocal()).add_(_ZERO + 0.5).int().to(torch.uint8), step.mul_(factor))


class Int8Linear:
    """A linear layer without bias, and its activation, from bytes to `dtype`."""

    def __init__(self, weight: Tensor, dtype: torch.dtype, activation: str) -> None:
        self.matrix, self.dtype, self.activation = _Matrix(weight), dtype, ACTIVATIONS[activation][0]

    def __call__(self, rows: Quantised) -> Tensor:
        """The layer's output."""
        return self.activation(self.matrix.times(rows.steps, _ZERO, self.dtype).mul_(rows.scale.to(self.dtype)))


class Int8Relu:
    """Two linear layers with a ReLU between them. The wide inner state is written as bytes, and never converted."""

    def __init__(self, up: Tensor, down: Tensor, dtype: torch.dtype) -> None:
        # No inner value can exceed the length of its weights times that of the input.
        step = up.norm(dim=1) * (_MAX_RMS * up.shape[1] ** 0.5 / 255) + _TINY
        self.up, self.down, self.dtype = _Matrix(up / step[:, None]), _Matrix(down * step), dtype

    def __call__(self, rows: Quantised) -> Tensor:
        """The second layer's output. A ReLU does not mind that the rows are scaled after it."""
        inner = self.up.times(rows.steps, _ZERO, None, "relu")
        return self.down.times(inner, 0, self.dtype).mul_(rows.scale.to(self.dtype))


class _Matrix:
    def __init__(self, weight: Tensor) -> None:
        self.scales, self.zeros = weight.abs().amax(1) / 127 + _TINY, torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round_().to(torch.int8), None)

    def times(self, steps: Tensor, zero: int, dtype: torch.dtype | None, activation: str = "none") -> Tensor:
        """With no `dtype`, the product is bytes too."""
        return torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, zero, self.packed, self.scales, self.zeros, None, 1.0, 0, dtype, activation, [], ""
        )
