"""The attention and the dropout that train fastest on each device."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


def attention_for(device: torch.device) -> str | None:
    """Transformers' name for it, or None for its default. On a CPU, the fused kernel's backward pass is the slower."""
    return "eager" if device.type == "cpu" else None


def quick_dropout(device: torch.device) -> AbstractContextManager[object]:
    """On a CPU, torch's own dropout spends a seventh of a training step on drawing random numbers."""
    return QuickDropout() if device.type == "cpu" else nullcontext()


class QuickDropout(TorchFunctionMode):
    """Within this context, each 64-bit random number decides on four elements."""

    def __torch_function__(self, func: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
        """Transformers calls the function as well as the module, so there is no layer to replace."""
        if func is torch.nn.functional.dropout and kwargs["training"] and 0 < kwargs["p"] < 1:
            return _dropped(args[0], kwargs["p"])
        return func(*args, **kwargs or {})


def _dropped(hidden: Tensor, rate: float) -> Tensor:
    size = hidden.numel()
    draws = torch.empty(-(-size // 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)[:size]
    kept = draws.view(hidden.shape) >= round((rate - 0.5) * 2**16)
    return hidden * kept.to(hidden.dtype).div_(1 - rate)
