"""Start the demo's server, on this machine or in a Space."""

import os
import socket
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from armilu.errors import DataError
from armilu.ports import port_errors

if TYPE_CHECKING:
    import gradio

_HOST = "127.0.0.1"
_USUAL_PORTS = range(7860, 7960)


def free_port(port: int | None) -> int:
    """Return a port that can be listened on: the one given, any for 0, or the first of the usual ones for None.

    Raises DataError if the port is busy, forbidden or out of range.
    """
    if port is None:
        for usual in _USUAL_PORTS:
            with suppress(DataError):
                return free_port(usual)
        port = 0
    with port_errors(_HOST, port, "--port"), socket.create_server((_HOST, port)) as listener:
        return listener.getsockname()[1]


def launch(app: gradio.Server, **options: Any) -> None:
    """Serve the app with no analytics, public link or Node proxy. Without options, Gradio's variables say where."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # A `gradio.Server` has no argument for this.
    app.launch(share=False, ssr_mode=False, **options)


def serve(app: gradio.Server, port: int) -> None:
    """Serve the app on the loopback address, print its address, and wait until Ctrl-C."""
    try:
        launch(app, server_name=_HOST, server_port=port, quiet=True, prevent_thread_lock=True)
    except OSError:
        free_port(port)  # Another program may have taken it while the model was loading.
        raise
    print(f"http://{_HOST}:{port}", flush=True)
    app.get_blocks().block_thread()
