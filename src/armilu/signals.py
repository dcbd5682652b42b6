"""Let a long job end in good order when it is told to stop."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any


def exit_on_sigterm() -> AbstractContextManager[None]:
    """Return a context in which SIGTERM raises SystemExit, so that scratch files are removed as they are on Ctrl-C."""

    def leave(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    return handling_signals([signal.SIGTERM], leave)


@contextmanager
def deferred_stop() -> Iterator[threading.Event]:
    """Give an event that Ctrl-C or SIGTERM sets, instead of ending the process. A second Ctrl-C ends it at once."""
    stop_requested = threading.Event()

    def request_stop(number: int, _: object) -> None:
        if stop_requested.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        stop_requested.set()

    with handling_signals([signal.SIGINT, signal.SIGTERM], request_stop):
        yield stop_requested


@contextmanager
def handling_signals(numbers: Sequence[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Handle some signals inside the block, and then restore their handlers. Only the main thread can do so."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in numbers if on_main_thread}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)
