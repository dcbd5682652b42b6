"""Run a network's forward and backward passes as CUDA graphs.

A step on a few short turns is thousands of small kernels, and a GPU mostly waits for Python to launch them.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


class Replay:
    """Records a module in bf16 for inputs of the samples' shapes, which begin with rows and length.

    Shorter inputs are padded with zeros. The output's rows and length are those of the last input.
    """

    def __init__(self, module: nn.Module, samples: Sequence[Tensor]) -> None:
        self.shapes, self.unrecorded = [sample.shape for sample in samples], module.forward
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            self.recorded: Any = torch.cuda.make_graphed_callables(module, tuple(samples), allow_unused_input=True)

    def __call__(self, *inputs: Tensor) -> Tensor:
        """The module's output. Inputs that do not fit the recording run as usual."""
        pairs = list(zip(inputs, self.shapes, strict=True))
        if any(len(given) != shape[0] or given.shape[1] > shape[1] for given, shape in pairs):
            return self.unrecorded(*inputs)
        filled = (nn.functional.pad(x, (0, 0) * (x.ndim - 2) + (0, shape[1] - x.shape[1])) for x, shape in pairs)
        return self.recorded(*filled)[:, : inputs[-1].shape[1]]
