"""T5's layer norm and the linear layers after it, in int8. With VNNI, these products take half the time of bf16's."""

from typing import NamedTuple

import torch
from torch import Tensor

from armilu.models.linear import ACTIVATIONS

#: oneDNN is quick only on unsigned bytes, so zero is written as this.
_ZERO = 128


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
    step = rows.abs().amax(-1, keepdim=True).clamp_(min=1e-20).div_(127)
    return Quantised(rows.mul_(step.reciprocal()).add_(_ZERO + 0.5).int().to(torch.uint8), step.mul_(factor))


class Int8Linear:
    """A linear layer without bias and its activation, from bytes to `dtype`."""

    def __init__(self, weight: Tensor, dtype: torch.dtype, activation: str) -> None:
        self.scales = weight.abs().amax(1).clamp_(min=1e-20) / 127
        self.matrix = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round_().to(torch.int8), None)
        self.zeros, self.dtype = torch.zeros(len(weight), dtype=torch.long), dtype
        # ReLU does not mind that the rows are scaled after it.
        self.fused, self.activation = ("relu", "none") if activation == "relu" else ("none", activation)

    def __call__(self, rows: Quantised) -> Tensor:
        """The layer's output."""
        product = torch.ops.onednn.qlinear_pointwise(
            rows.steps, 1.0, _ZERO, self.matrix, self.scales, self.zeros, None, 1.0, 0, self.dtype, self.fused, [], ""
        )
        return ACTIVATIONS[self.activation][0](product.mul_(rows.scale.to(self.dtype)))
