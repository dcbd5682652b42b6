"""Run an exported tagger with ONNX Runtime, without torch."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from armilu.models.inputs import Input
from armilu.models.tagger.outputs import Logits


class OnnxEngine:
    """Runs each input alone, on one core, and several inputs side by side.

    Int8 activations are scaled over all that is run together, so in a batch a turn's result would depend on its
    neighbours. Alone it does not, and there is no padding.
    """

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        limit = os.environ.get("OMP_NUM_THREADS", "")
        self.threads = int(limit) if limit.isdecimal() and int(limit) else cores

    def __call__(self, inputs: Sequence[Input]) -> Iterator[Logits]:
        """Each input's logits."""
        if len(inputs) == 1:
            yield self._run(inputs[0])
            return
        with ThreadPoolExecutor(self.threads) as pool:
            yield from pool.map(self._run, inputs)

    def _run(self, source: Input) -> Logits:
        ids = np.array([source.ids], np.int64)
        segments = (np.arange(ids.size) >= source.turn_start).astype(np.int64)[None]
        return self.session.run(None, {"ids": ids, "segments": segments})[0][0]
