"""Start the processes of a run, and keep them together when one of them fails or is told to stop."""

import atexit
import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from accelerate import Accelerator, PartialState
from accelerate.state import AcceleratorState, GradientState
from accelerate.utils import broadcast_object_list

from armilu.errors import ArmiluError, ModelError, reason
from armilu.models.hardware import choose_dtype
from armilu.training.run_folder import launched_processes


def start_accelerator(precision: str = "auto", log_with: Sequence[str] = (), logs: Path | None = None) -> Accelerator:
    """Create the accelerator, joining any processes that `accelerate launch` started. It uses GPUs if there are any."""
    # In the launcher's config, bf16 means "where the hardware has it".
    launched = os.environ.get("ACCELERATE_MIXED_PRECISION", "bf16")
    precision = {"bf16": "auto", "no": "fp32"}.get(launched, launched) if precision == "auto" else precision
    cpu = not torch.cuda.is_available()
    if launched_processes() > 1:
        if not (torch.distributed.is_available() and (cpu or torch.distributed.is_nccl_available())):
            cause = "this build of torch has no NCCL, as on Windows, so it cannot train on several GPUs"
            raise ModelError(f"{cause}; train in one process, or under Linux or WSL")
        if not torch.distributed.is_initialized():
            atexit.register(_leave_process_group)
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
    if accelerator.num_processes != launched_processes():
        raise ModelError("the launched processes did not join, and each would train alone; check the launcher's config")
    return accelerator


@contextmanager
def accelerator_session(precision: str, log_with: Sequence[str], logs: Path) -> Iterator[Accelerator]:
    """Start an accelerator for one run, and afterwards restore the state that Accelerate keeps for the whole process.

    Accelerate allows one precision in a process, so without this a second run, or the caller's own, could be refused.
    It has no public way to restore that state.
    """
    shared = [state._shared_state for state in (PartialState, AcceleratorState, GradientState)]
    before = [dict(state) for state in shared]
    for state in shared:
        state.clear()
    try:
        accelerator = start_accelerator(precision, log_with, logs)
        try:
            yield accelerator
        finally:
            for tracker in accelerator.trackers:
                tracker.finish()
            accelerator.free_memory()
    finally:
        for state, content in zip(shared, before, strict=True):
            state.clear()
            state.update(content)


def _leave_process_group() -> None:
    """End the process group as Python exits. It lasts until then, so that a script can train several models.

    Models are collected first, because one that outlived its group would keep threads alive, and those abort Python.
    """
    gc.collect()
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()


def on_main_process[T](accelerator: Accelerator, action: Callable[[], T]) -> T:
    """Run `action` in the main process only. Every process gets its result or its error, so none is left waiting."""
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


def in_any_process(accelerator: Accelerator, *conditions: bool) -> list[bool]:
    """Tell for each condition whether it is true in at least one of the processes."""
    if accelerator.num_processes == 1:
        return list(conditions)
    return accelerator.reduce(torch.tensor(conditions, dtype=torch.float32, device=accelerator.device)).bool().tolist()
