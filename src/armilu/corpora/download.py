"""Fetch a pinned file into the Hugging Face cache, and check it."""

import hashlib
import http.client
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from armilu.errors import DataError, reason
from armilu.files import staged

_TIMEOUT_SECONDS = 60


def sha256(content: bytes) -> str:
    """The SHA-256 of some bytes, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def git_blob_id(content: bytes) -> str:
    """The id that git gives a file with these bytes."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


class Pinned(NamedTuple):
    """A file at a fixed address, with its checksum."""

    url: str
    digest: Callable[[bytes], str]
    expected: str

    def matches(self, path: Path) -> bool:
        """Whether `path` is this very file."""
        return path.is_file() and self.digest(path.read_bytes()) == self.expected


def fetch(file: Pinned, advice: str) -> Path:
    """The cached copy of a file. Only a checked download is cached, so a failed one can just be retried."""
    from huggingface_hub import cached_assets_path, is_offline_mode

    path = cached_assets_path("armilu", file.expected[:16]) / file.url.rpartition("/")[2]
    if file.matches(path):
        return path
    if is_offline_mode():
        raise DataError(f"could not download {file.url} (HF_HUB_OFFLINE is set); {advice}")
    try:
        with urllib.request.urlopen(file.url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read()
    except (OSError, http.client.HTTPException) as error:
        raise DataError(f"could not download {file.url} ({reason(error)}); {advice}") from None
    if file.digest(content) != file.expected:
        raise DataError(f"{file.url} arrived cut or changed (wrong checksum); {advice}")
    with staged(path) as draft:
        draft.write_bytes(content)
    return path
