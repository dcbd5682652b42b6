"""Start the demo's server, on this machine or in a Space."""

import os
import socket
from typing import TYPE_CHECKING, Any

from armilu.errors import DataError

if TYPE_CHECKING:
    import gradio

_HOST = "127.0.0.1"
_USUAL_PORTS = range(7860, 7960)


def free_port(port: int | None) -> int:
    """Return a port that can be listened on: the one given, any for 0, or the first of the usual ones for None.

    Raises DataError if the port is busy, forbidden or out of range.
    """
    if port is not None and not 0 <= port < 2**16:
        raise DataError(f"--port must be from 0 to 65535, not {port}")
    for candidate in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            with socket.create_server((_HOST, candidate)) as listener:
                return listener.getsockname()[1]
        except OSError as error:
            cause = os.strerror(error.errno or 0)
    raise DataError(f"cannot listen on port {candidate} ({cause}); choose another --port")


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
