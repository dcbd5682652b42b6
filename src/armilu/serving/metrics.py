"""Count requests and time them, for Prometheus."""

import os
import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics:
    """The metrics of a server. If it has several workers, each adds to files that any of them can report."""

    def __init__(self) -> None:
        self._registry = own = CollectorRegistry()
        self.requests = Counter("armilu_requests", "Requests that were answered", ["route", "status"], registry=own)
        self.seconds = Histogram("armilu_request_seconds", "Time to answer", ["route"], buckets=_SECONDS, registry=own)
        sizes = [2**n for n in range(7)]
        self.batches = Histogram("armilu_batch_turns", "Turns in each batch", buckets=sizes, registry=own)
        about = "Turns that are waiting or being parsed"
        self.waiting = Gauge("armilu_waiting_turns", about, registry=own, multiprocess_mode="livesum")
        if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
            MultiProcessCollector(registry := CollectorRegistry())
            self._registry = registry

    def report(self) -> bytes:
        """Return every metric in Prometheus's text format."""
        return generate_latest(self._registry)

    def middleware(self, app: ASGIApp) -> ASGIApp:
        """Wrap an app, so that each of its answers is counted and timed."""

        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            started = time.perf_counter()

            async def counting(message: Message) -> None:
                if message["type"] == "http.response.start":
                    route = getattr(scope.get("route"), "path", "other")  # A path that a client made up is no label.
                    self.requests.labels(route, message["status"]).inc()
                    self.seconds.labels(route).observe(time.perf_counter() - started)
                await send(message)

            await app(scope, receive, counting)

        return measured
