"""Choose a device, a precision, and the kernels that are fastest on that device."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from armilu.errors import ModelError, reason


def choose_device(name: str | None = None) -> torch.device:
    """Return the named device, or with no name a GPU if there is one. Raises ModelError if it cannot be used."""
    _limit_kernel_caches()
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"device {name} cannot be used ({reason(error)})") from None


def _limit_kernel_caches() -> None:
    """Stop oneDNN from keeping a compiled kernel for each of 1,024 shapes, which makes memory climb in a long job.

    This change to the process lasts. oneDNN reads these variables when it first runs,
    and torch has no function that sets them. Padding every batch to a few shapes is slower, and saves less memory.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")  # torch's own cache, which holds the same kernels again.


def choose_dtype(device: torch.device, precision: str) -> torch.dtype:
    """Return the dtype for a precision. `auto` is bf16 if the device has instructions for it, and fp32 otherwise."""
    if precision not in ("auto", "bf16", "fp32"):
        raise ModelError(f"precision {precision} is not supported (mT5 overflows in fp16); use bf16 or fp32")
    return torch.bfloat16 if precision == "bf16" or (precision == "auto" and _supports_bf16(device)) else torch.float32


def _supports_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def attention_for(device: torch.device) -> str | None:
    """Return Transformers' name for the attention that trains fastest on a device, or None for its default.

    On a CPU, the backward pass of the fused kernel is slower than that of plain attention.
    """
    return "eager" if device.type == "cpu" else None


def fast_dropout(device: torch.device) -> AbstractContextManager[object]:
    """Return a context in which dropout is fastest on a device.

    On a CPU, torch's own dropout spends a seventh of a training step on drawing random numbers.
    """
    return FastDropout() if device.type == "cpu" else nullcontext()


class FastDropout(TorchFunctionMode):
    """A context in which dropout draws one 64-bit random number for every four elements, instead of one for each."""

    def __torch_function__(self, func: Callable[..., Any], _: Any, args: Any = (), kwargs: Any = None) -> Any:
        """Intercept the dropout function. Transformers calls it directly, so replacing the layers would not do."""
        if func is torch.nn.functional.dropout and kwargs["training"] and 0 < kwargs["p"] < 1:
            return _dropout(args[0], kwargs["p"])
        return func(*args, **kwargs or {})


def _dropout(hidden: Tensor, rate: float) -> Tensor:
    size = hidden.numel()
    draws = torch.empty(-(-size // 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)[:size]
    kept = draws.view(hidden.shape) >= round((rate - 0.5) * 2**16)
    return hidden * kept.to(hidden.dtype).div_(1 - rate)
