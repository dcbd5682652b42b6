"""Run the app with uvicorn, in one process or in several."""

import gc
import ipaddress
import os
import signal
import socket
import sys
import tempfile
from asyncio import CancelledError
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from armilu.errors import DataError
from armilu.extras import needs_extra
from armilu.models.loading import public_name
from armilu.models.parser import Parser
from armilu.ports import port_errors
from armilu.signals import handling_signals

with needs_extra("serve", "the server"):
    import uvicorn
    from uvicorn.supervisors import Multiprocess

    from armilu.serving.app import build_app
    from armilu.serving.batcher import logger

TOKEN_VARIABLE = "ARMILU_TOKEN"
#: The most open connections of a worker. A request on any further one gets a 503.
_MAX_CONNECTIONS = 1000
#: How long the requests in flight may take once the server has been told to stop.
_SECONDS_TO_FINISH = 25


def serve(
    load: Callable[[], Parser], host: str, port: int, token: str | None, origins: Sequence[str], workers: int, name: str
) -> None:
    """Serve the parser that `load` gives, print the server's address, and return when it has been told to stop.

    Raises DataError if the address cannot be used, or is not a loopback address and there is no token.
    """
    if workers < 1:
        raise DataError(f"--workers must be 1 or more, not {workers}")
    token = (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
    app = partial(_make_app, load, public_name(name), token, origins)
    with _listening(host, port, has_token=bool(token)) as listener:
        ready = app() if workers == 1 else load()  # With several workers, this only shows that the model loads.
        config = partial(
            uvicorn.Config,
            access_log=False,  # An address may hold the token.
            log_level="warning",
            server_header=False,
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            ws="none",
            lifespan="off",
        )
        address, port = listener.getsockname()[:2]
        print(f"http://{f'[{address}]' if ':' in address else address}:{port}", flush=True)
        if workers == 1:
            # uvicorn raises the signal again when it has finished, which would end the process with an error.
            with handling_signals([signal.SIGTERM, signal.SIGINT], lambda *_: None):
                uvicorn.Server(config(ready)).run([listener])
            return
        del ready
        with tempfile.TemporaryDirectory(prefix="armilu-metrics-") as shared:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
            os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.process_cpu_count() or 1) // workers)))
            _Workers(config(app, factory=True, workers=workers, timeout_worker_healthcheck=120), [listener]).run()


class _Workers(Multiprocess):
    def terminate_all(self) -> None:
        """Close this process's socket too. Otherwise clients could connect, and would get no answer."""
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _make_app(load: Callable[[], Parser], name: str, token: str, origins: Sequence[str]) -> Any:
    (parser := load()).model.favour_latency()
    parser.parse("Hello")  # The first request is then as fast as the others.
    # A thread that has run the network waits up to this long for Python's lock. The default, 5 ms, idles its core.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # A full collection would otherwise walk through all that has been loaded, and stall a request.
    # A request that a second Ctrl-C cuts short is no fault to report.
    logger.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], CancelledError)))
    return build_app(parser, name, token, origins)


def _listening(host: str, port: int, has_token: bool) -> socket.socket:
    """Open the server's socket, which is done first so that a busy port is reported before the model loads."""
    with port_errors(host, port, "--host or --port"):
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, *_, address = found[0]
        if not has_token and not ipaddress.ip_address(address[0]).is_loopback:
            raise DataError(f"other machines can reach --host {host}, so set {TOKEN_VARIABLE} or give --token")
        listener = socket.create_server(address, family=family, backlog=2048)
    # Without this, an answer's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
