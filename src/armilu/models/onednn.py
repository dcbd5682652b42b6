"""Linear layers for inference, and the only use of torch's private oneDNN operators.

Those operators keep their weights packed between calls, which no public one does. They are also torch's only way to
multiply in int8 with a fused activation. Where a build of torch lacks them, as on macOS and ARM, `FrozenLinear` falls
back to the public `linear`, and `supports_int8` is false.
"""

import torch
from torch import Tensor, nn

#: For each activation, by its name in Transformers: its module, and its name and its variant in oneDNN.
ACTIVATIONS: dict[str, tuple[nn.Module, str, str]] = {
    "none": (nn.Identity(), "none", ""),
    "relu": (nn.ReLU(), "relu", ""),
    "gelu": (nn.GELU(), "gelu", "none"),
    "gelu_new": (nn.GELU("tanh"), "gelu", "tanh"),
    "silu": (nn.SiLU(), "swish", ""),
}
#: Added to a scale, so that a row of zeros causes no division by zero.
EPSILON = 1e-20


def supports_packing(device: torch.device, dtype: torch.dtype) -> bool:
    """Tell whether this processor and this build of torch can multiply by packed weights in `dtype`."""
    operators = "_reorder_linear_weight", "_linear_pointwise", "_is_mkldnn_bf16_supported"
    if not _available(device, "avx2", "mkldnn", *operators):
        return False
    return dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()


def supports_int8(device: torch.device) -> bool:
    """Tell whether `Int8Matrix` can be used. It needs VNNI, because older int8 instructions overflow at 16 bits."""
    return _available(device, "avx512_vnni", "onednn", "qlinear_prepack", "qlinear_pointwise")


def _available(device: torch.device, instructions: str, namespace: str, *operators: str) -> bool:
    return (
        device.type == "cpu"
        and torch.backends.mkldnn.is_available()
        and bool(torch.cpu.get_capabilities().get(instructions))
        and all(hasattr(getattr(torch.ops, namespace), operator) for operator in operators)
    )


class FrozenLinear(nn.Module):
    """A linear layer and its activation, for inference in `dtype`.

    Where oneDNN allows, the weights are packed once here. The public `linear` would pack them again in every call.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype, activation: str = "none") -> None:
        super().__init__()
        self.dtype, self.matrix = dtype, weight.detach().to(dtype)
        self.activation, self.fused, self.variant = ACTIVATIONS[activation]
        self.bias = None if bias is None else bias.detach().to(dtype)
        # Some Transformers models ask a layer's weight for its dtype.
        self.weight = self.matrix.new_empty(0)
        self.packed = supports_packing(weight.device, dtype)
        if self.packed:
            self.matrix = torch.ops.mkldnn._reorder_linear_weight(self.matrix, 64)

    def forward(self, hidden: Tensor) -> Tensor:
        """Apply the layer and its activation. The result is in `dtype`."""
        hidden = hidden.to(self.dtype)
        if self.packed:
            return torch.ops.mkldnn._linear_pointwise.default(
                hidden, self.matrix, self.bias, self.fused, [], self.variant
            )
        return self.activation(nn.functional.linear(hidden, self.matrix, self.bias))


class Int8Matrix:
    """A weight matrix in int8, with a scale for each output, packed for oneDNN."""

    def __init__(self, weight: Tensor) -> None:
        self.scales, self.zeros = weight.abs().amax(1) / 127 + EPSILON, torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round_().to(torch.int8), None)

    def times(self, values: Tensor, zero_point: int, dtype: torch.dtype | None, activation: str = "none") -> Tensor:
        """Multiply rows of unsigned bytes by the matrix. The result is in `dtype`, or in bytes if that is None."""
        return torch.ops.onednn.qlinear_pointwise(
            values, 1.0, zero_point, self.packed, self.scales, self.zeros, None, 1.0, 0, dtype, activation, [], ""
        )
