"""A linear layer and its activation, for inference only."""

import torch
from torch import Tensor, nn

#: By its name in Transformers: the activation, and its name and variant in oneDNN.
ACTIVATIONS: dict[str, tuple[nn.Module, str, str]] = {
    "none": (nn.Identity(), "none", ""),
    "relu": (nn.ReLU(), "relu", ""),
    "gelu": (nn.GELU(), "gelu", "none"),
    "gelu_new": (nn.GELU("tanh"), "gelu", "tanh"),
    "silu": (nn.SiLU(), "swish", ""),
}


class FrozenLinear(nn.Module):
    """Computes in `dtype`. On x86 the weights are packed once for oneDNN, which would repack them at every call."""

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype, activation: str = "none") -> None:
        super().__init__()
        self.dtype, self.matrix = dtype, weight.detach().to(dtype)
        self.activation, self.fused, self.variant = ACTIVATIONS[activation]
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
            return torch.ops.mkldnn._linear_pointwise.default(
                hidden, self.matrix, self.bias, self.fused, [], self.variant
            )
        return self.activation(nn.functional.linear(hidden, self.matrix, self.bias))


def _can_pack(dtype: torch.dtype) -> bool:
    if not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")):
        return False
    return dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
