"""The processes of a run: starting them, and keeping them in step when one of them fails or is told to stop."""

import atexit
import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import broadcast_object_list

from armilu.errors import ArmiluError, ModelError, reason
from armilu.models.hardware import choose_dtype

T = TypeVar("T")


def start_accelerator(precision: str = "auto", log_with: Sequence[str] = (), logs: Path | None = None) -> Accelerator:
    """Join the processes that `accelerate launch` started, on GPUs if there are any and on CPUs otherwise."""
    # In the launcher's config, bf16 means "where the hardware has it".
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION", "bf16")
    precision = {"bf16": "auto", "no": "fp32"}.get(launched, launched) if precision == "auto" else precision
    cpu = not torch.cuda.is_available()
    dtype = choose_dtype(PartialState(cpu=cpu).device, precision)
    try:
        accelerator = Accelerator(
            cpu=cpu,
            mixed_precision="bf16" if dtype == torch.bfloat16 else "no",
            log_with=list(log_with) or None,
            project_dir=logs,
        )
    except ValueError as error:
        raise ModelError(reason(error)) from None
    if len(accelerator.log_with) < len(set(log_with) - {"all"}):
        raise ModelError(f"--log-with {' '.join(log_with)}: the tracker's package is not installed")
    if accelerator.num_processes != int(os.environ.get("WORLD_SIZE", 1)):
        raise ModelError("the launched processes did not join, and each would train alone; check the launcher's config")
    if accelerator.num_processes > 1:
        atexit.register(leave, accelerator)
    return accelerator


def leave(accelerator: Accelerator) -> None:
    """End a run. A model that outlived its process group would keep threads alive, which abort Python as it exits."""
    atexit.unregister(leave)
    accelerator.free_memory()
    gc.collect()
    accelerator.end_training()


def on_main[T](accelerator: Accelerator, action: Callable[[], T]) -> T:
    """Do something in the main process alone. Every process gets its result or its error, so none is left waiting."""
    outcome: object = None
    if accelerator.is_main_process:
        try:
            outcome = action()
        except (ArmiluError, OSError) as error:
            outcome = error
    (shared,) = broadcast_object_list([outcome])
    if isinstance(shared, Exception):
        raise shared
    return shared


def in_any(accelerator: Accelerator, *facts: bool) -> list[bool]:
    """Whether each fact holds in some process."""
    if accelerator.num_processes == 1:
        return list(facts)
    return accelerator.reduce(torch.tensor(facts, dtype=torch.float32, device=accelerator.device)).bool().tolist()


@contextmanager
def deferred_stop() -> Iterator[threading.Event]:
    """An event that Ctrl-C or SIGTERM sets, in place of ending the process. A second Ctrl-C ends it at once."""
    asked = threading.Event()

    def ask(number: int, _: object) -> None:
        if asked.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        asked.set()

    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, ask) for number in signals}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
