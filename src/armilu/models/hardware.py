"""Choose a device and a precision."""

import torch

from armilu.errors import ModelError, reason


def choose_device(name: str | None = None) -> torch.device:
    """The named device if it works, or with no name a GPU if there is one."""
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"device {name} cannot be used ({reason(error)})") from None


def choose_dtype(device: torch.device, precision: str) -> torch.dtype:
    """`auto` is bf16 where the hardware computes in it, and fp32 elsewhere."""
    if precision not in ("auto", "bf16", "fp32"):
        raise ModelError(f"precision {precision} is not supported (mT5 overflows in fp16); use bf16 or fp32")
    return torch.bfloat16 if precision == "bf16" or (precision == "auto" and _has_bf16(device)) else torch.float32


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
