"""Run an exported tagger with ONNX Runtime, without torch."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from armilu.models.inputs import EncodedInput
from armilu.models.tagger.labels import Logits


class OnnxEngine:
    """Runs each input by itself on one core, and several inputs at once on a pool of threads.

    Inputs are not batched, because int8 activations share one scale across a batch, which would make a turn's result
    depend on its neighbours. It also saves the padding. `OMP_NUM_THREADS` limits the number of threads.
    """

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        limit = os.environ.get("OMP_NUM_THREADS", "")
        self.threads = int(limit) if limit.isdecimal() and int(limit) else os.process_cpu_count()
        # Threads start on first use, and end when the engine is discarded.
        self._pool, self._pool_process = ThreadPoolExecutor(self.threads), os.getpid()

    def __call__(self, inputs: Sequence[EncodedInput]) -> Iterator[Logits]:
        """Yield the logits of each input, in order."""
        if len(inputs) == 1 or self.threads == 1:
            return map(self._run, inputs)
        if self._pool_process != os.getpid():  # A forked process inherits the pool, but none of its threads.
            self._pool, self._pool_process = ThreadPoolExecutor(self.threads), os.getpid()
        return self._pool.map(self._run, inputs)

    def _run(self, source: EncodedInput) -> Logits:
        ids = np.array([source.ids], np.int64)
        segments = (np.arange(ids.size) >= source.turn_start).astype(np.int64)[None]
        return self.session.run(None, {"ids": ids, "segments": segments})[0][0]
