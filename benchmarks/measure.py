"""Measure in fresh processes, so that no system warms or crowds another."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

ARMILU = (sys.executable, "-m", "armilu")


class Usage(NamedTuple):
    """What a whole process took."""

    seconds: float
    megabytes: float
    cpu_seconds: float


def apart[T](function: Callable[..., T], *arguments: Any) -> T:
    """Call a function in a new process. This one stays small, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run(*command: object) -> Usage:
    """Run a command to its end, discarding what it prints."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert process.stderr is not None
    messages = process.stderr.read()
    _, status, resources = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{messages}")
    return Usage(time.perf_counter() - started, resources.ru_maxrss / 1024, resources.ru_utime + resources.ru_stime)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it has been measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{0 if value >= 100 else 1 if value >= 2 else 2}f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
