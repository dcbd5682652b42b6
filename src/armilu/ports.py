"""Explain in one line why a server cannot listen on a port."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from armilu.errors import DataError


@contextmanager
def port_errors(host: str, port: int, options: str) -> Iterator[None]:
    """Raise DataError if the port is out of range, or if the block cannot open a socket on this host and port.

    `options` names the command's options with which the user can choose another address.
    """
    if not 0 <= port < 2**16:
        raise DataError(f"--port must be from 0 to 65535, not {port}")
    try:
        yield
    except (OSError, UnicodeError) as error:
        cause = os.strerror(code) if (code := getattr(error, "errno", None) or 0) > 0 else "there is no such host"
        raise DataError(f"cannot listen on {host}, port {port} ({cause}); choose another {options}") from None
