"""A linear layer for inference only."""

import torch
from torch import Tensor, nn


class FrozenLinear(nn.Module):
    """Computes in `dtype`. On x86 the weights are packed once for oneDNN, which would repack them at every call."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype, relu: bool = False) -> None:
        super().__init__()
        self.dtype, self.relu, self.matrix = dtype, relu, weight.detach().to(dtype)
        self.bias = None if bias is None else bias.detach().to(dtype)
        # Some Transformers models ask a layer's weight for its dtype.
        self.weight = self.matrix.new_empty(0)
        self.packed = weight.is_cpu and _can_pack(dtype)
        if self.packed:
            self.matrix = torch.ops.mkldnn._reorder_linear_weight(self.matrix, 64)

    def forward(self, hidden: Tensor) -> Tensor:
        """The layer's output, in `dtype`."""
        hidden = hidden.to(self.dtype)
        if self.packed:
            then = "relu" if self.relu else "none"
            return torch.ops.mkldnn._linear_pointwise.default(hidden, self.matrix, self.bias, then, [], "")
        output = nn.functional.linear(hidden, self.matrix, self.bias)
        return output.relu_() if self.relu else output


def _can_pack(dtype: torch.dtype) -> bool:
    if not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")):
        return False
    return dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
