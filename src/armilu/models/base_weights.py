"""The weights of a base that ARMILU pretrained. Its matrices are stored in int8, to keep the package small."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

ENCODER_FILE, OUTPUT_MAKER_FILE = "encoder.int8.safetensors", "output_maker.safetensors"

_SCALES = ".scales"
#: This many weights of a row share one scale. In groups, a single large weight costs its row little precision.
_GROUP = 64


def write_weights(folder: Path, weights: Mapping[str, Tensor]) -> None:
    """Write an encoder's weights into a folder."""
    stored = {}
    for name, tensor in weights.items():
        stored[name] = tensor = tensor.detach().cpu().contiguous()
        if tensor.ndim == 2 and tensor.shape[1] % _GROUP == 0:
            groups = tensor.unflatten(1, (-1, _GROUP))
            stored[name + _SCALES] = scales = (groups.abs().amax(2, keepdim=True) / 127).clamp(min=1e-6).half()
            stored[name] = (groups / scales).round().clamp(-127, 127).to(torch.int8)
    save_file(stored, folder / ENCODER_FILE)


def read_weights(folder: Path) -> dict[str, Tensor] | None:
    """Read the weights that `write_weights` wrote, in fp32. Return None if the folder has no such file."""
    if not (folder / ENCODER_FILE).is_file():
        return None
    stored = load_file(folder / ENCODER_FILE)
    return {
        name: (tensor * stored[name + _SCALES].float()).flatten(1) if name + _SCALES in stored else tensor
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
