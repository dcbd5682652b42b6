"""Run an exported tagger with ONNX Runtime, without torch."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

from armilu.models.inputs import EncodedInput
from armilu.models.tagger.labels import Logits


class OnnxEngine:
    """Runs each input by itself on one core, and several inputs at once on a pool of threads.

    Inputs are not batched, because int8 activations share one scale across a batch, which would make a turn's result
    depend on its neighbours. It also saves the padding. `OMP_NUM_THREADS` limits the number of threads.

    With `share_lone_inputs`, an input that comes alone is run on two cores, which gives the same logits sooner.
    """

    def __init__(self, path: Path) -> None:
        self._path, self.session = path, _session(path, 1)
        self._lone_session = self.session
        limit = os.environ.get("OMP_NUM_THREADS", "")
        self.threads = int(limit) if limit.isdecimal() and int(limit) else os.process_cpu_count()
        # Threads start on first use, and end when the engine is discarded.
        self._pool, self._pool_process = ThreadPoolExecutor(self.threads), os.getpid()

    def share_lone_inputs(self) -> None:
        """Load the network again, with two threads. That takes time and memory, and the process must not fork after."""
        if self.threads != 1:
            self._lone_session = _session(self._path, 2)

    def __call__(self, inputs: Sequence[EncodedInput]) -> Iterator[Logits]:
        """Yield the logits of each input, in order."""
        if len(inputs) == 1 or self.threads == 1:
            return map(partial(_run, self._lone_session), inputs)
        if self._pool_process != os.getpid():  # A forked process inherits the pool, but none of its threads.
            self._pool, self._pool_process = ThreadPoolExecutor(self.threads), os.getpid()
        return self._pool.map(partial(_run, self.session), inputs)


def _session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # An idle thread must leave its core free.
    # The kernel that fuses an addition with a layer norm is several times slower than the two that it replaces.
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def _run(session: onnxruntime.InferenceSession, source: EncodedInput) -> Logits:
    ids = np.array([source.ids], np.int64)
    segments = (np.arange(ids.size) >= source.turn_start).astype(np.int64)[None]
    return session.run(None, {"ids": ids, "segments": segments})[0][0]
