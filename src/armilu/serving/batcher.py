"""Gather the turns of requests that arrive together into batches, which a thread parses while the server listens."""

import asyncio
import logging
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

from armilu.data.unlabelled import InputRow
from armilu.input_rows import parse_rows
from armilu.models.parser import Parse, Parser
from armilu.serving.metrics import Metrics

#: The most turns in one batch. A longer request takes its turn with the others, this many at a time.
BATCH_SIZE = 64
#: The most turns that may be waiting or being parsed. It is several seconds of work for one core.
MAX_WAITING = 2000
#: How many batches run at once, so that one is being prepared or answered while the network runs on another.
_THREADS = 2

#: A turn's parse, or None if the model failed on it.
type Outcome = Parse | None

logger = logging.getLogger("uvicorn.error")


class OverloadedError(Exception):
    """So many turns are waiting that another request must be refused."""


class Batcher:
    """Parses turns for many requests at once. A turn never waits for others: a batch is whatever has arrived."""

    def __init__(self, parser: Parser, metrics: Metrics) -> None:
        self._parser, self._metrics = parser, metrics
        self._queue: deque[tuple[InputRow, asyncio.Future[Outcome]]] = deque()
        self._pool, self._workers = ThreadPoolExecutor(_THREADS), set[asyncio.Task[None]]()
        self._waiting = 0

    async def parse(self, rows: Sequence[InputRow], before_more: Callable[[], Awaitable[None]]) -> list[Outcome]:
        """Return the outcome of each row, in order. Raises OverloadedError at once if there is no room for them.

        `before_more` is awaited between the parts of a long list. It may raise, if the rest is no longer wanted.
        """
        if self._waiting + len(rows) > MAX_WAITING:
            raise OverloadedError
        self._count(len(rows))
        try:
            outcomes: list[Outcome] = []
            for chunk in batched(rows, BATCH_SIZE, strict=False):
                if outcomes:
                    await before_more()
                outcomes += await self._submit(chunk)
            return outcomes
        finally:
            self._count(-len(rows))

    def _count(self, more: int) -> None:
        self._waiting += more
        self._metrics.waiting.set(self._waiting)

    async def _submit(self, rows: Sequence[InputRow]) -> list[Outcome]:
        futures = [asyncio.get_running_loop().create_future() for _ in rows]
        self._queue.extend(zip(rows, futures, strict=True))
        self._workers = {worker for worker in self._workers if not worker.done()}
        if len(self._workers) < _THREADS:
            self._workers.add(asyncio.create_task(self._work()))
        return [await future for future in futures]

    async def _work(self) -> None:
        """Parse batches until the queue is empty."""
        while self._queue:
            rows, futures = zip(*(self._queue.popleft() for _ in range(min(BATCH_SIZE, len(self._queue)))), strict=True)
            self._metrics.batches.observe(len(rows))
            outcomes = await asyncio.get_running_loop().run_in_executor(self._pool, self._outcomes, rows)
            for future, outcome in zip(futures, outcomes, strict=True):
                if not future.cancelled():
                    future.set_result(outcome)

    def _outcomes(self, rows: Sequence[InputRow]) -> Sequence[Outcome]:
        """Parse a batch. If that fails, parse each turn by itself, so that only the one at fault fails."""
        try:
            return parse_rows(self._parser, rows)
        except Exception as error:
            if len(rows) > 1:
                return [self._outcomes([row])[0] for row in rows]
            # The error's message is left out, because it may quote the turn.
            places = "".join(traceback.format_tb(error.__traceback__))
            logger.error("The model failed on a turn, with %s at:\n%s", type(error).__name__, places)
            return [None]
