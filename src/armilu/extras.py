"""The package's extras: what each one requires, and what to tell a user who has not installed it."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from armilu.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str, subject: str) -> Iterator[None]:
    """Turn a missing library inside the block into one line that says what needs which extra, and how to install it.

    It can also decorate a function.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] == "armilu":
            raise
        message = f"{subject} needs the `{extra}` extra ({error.name} is missing); {_install_advice(extra)}"
        raise MissingExtraError(message, name=error.name) from None


def is_installed(extra: str) -> bool:
    """Tell whether every library of an extra is there, without importing any."""
    from importlib import metadata

    names = (re.split(r"[^\w.-]", library)[0] for library in requirements(extra))
    return all(any(metadata.distributions(name=name)) for name in names)


def requirements(extra: str | None = None) -> list[str]:
    """Return the libraries that an extra adds, or with None those of the core, as pip's requirement strings."""
    from importlib import metadata

    declared = (line.partition(";") for line in metadata.requires("armilu") or ())
    extras = ((library.strip(), re.search(r"extra == .(\w+)", marker)) for library, _, marker in declared)
    return [library for library, match in extras if (match and match[1]) == extra]


def _install_advice(extra: str) -> str:
    """Give a command for the running interpreter. It never names the package, because that name is not ours on PyPI.

    If the clone or the wheel that ARMILU was installed from is still there, the command names it. Otherwise it lists
    the extra's libraries.
    """
    from importlib import metadata
    from urllib.request import url2pathname

    try:
        origin = json.loads(metadata.distribution("armilu").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return f'in a clone of ARMILU, run: pip install ".[{extra}]"'
    targets = requirements(extra)
    if origin.get("url", "").startswith("file:") and "vcs_info" not in origin:
        path = Path(url2pathname(origin["url"], require_scheme=True))
        if path.is_file() or (path / "pyproject.toml").is_file():
            editable = origin.get("dir_info", {}).get("editable")
            targets = [*(["-e"] if editable else []), f"{path}[{extra}]"]
    # The shells of Windows agree on double quotes round an argument, but not round the name of a program.
    quote, python = ('"{}"'.format, "python") if os.name == "nt" else (shlex.quote, shlex.quote(sys.executable))
    return f"run: {python} -m pip install {' '.join(map(quote, targets))}"
