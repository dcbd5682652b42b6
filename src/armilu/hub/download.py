"""Download what is not on this machine: a model or dataset from the Hub, or a corpus file from a pinned address."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from armilu.errors import DataError, HubError, reason
from armilu.files import StrPath, staged
from armilu.hub.failures import hub_cause

_TIMEOUT_SECONDS = 60
#: HF_HUB_ETAG_TIMEOUT may be set to many years, to mean no limit, but a socket refuses such a timeout.
_LONGEST_TIMEOUT_SECONDS = 86_400


def limit_hub_timeout() -> None:
    """Shorten the Hub client's timeout, if it is so long that every download would fail."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_TIMEOUT_SECONDS)


def find_folder(name: StrPath, repo_type: str, patterns: list[str], **hub: Any) -> Path:
    """Return the folder called `name` if there is one, and otherwise download the Hub repository of that name.

    Only the files that match `patterns` are downloaded. `hub` holds further arguments for `snapshot_download`. Raises
    HubError if `name` is neither a folder nor a repository that the user may read.
    """
    if Path(name).is_dir():
        return Path(name)
    if Path(name).exists():
        raise HubError(f"{os.fspath(name)}: it is a file, and a {repo_type} is a folder or a Hub id")
    if not isinstance(name, str) or name.count("/") != 1 or name.startswith((".", "/")):
        raise HubError(f"{os.fspath(name)}: no such folder, and not a Hub id of the form owner/name")

    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

    limit_hub_timeout()
    try:
        return Path(snapshot_download(name, repo_type=repo_type, allow_patterns=patterns, **hub))
    except GatedRepoError as error:
        raise HubError(f"{name}: {hub_cause(error)}") from None
    except RepositoryNotFoundError:
        cause = f"the Hub shows no such {repo_type}; for a private one, run `hf auth login`"
    except Exception as error:  # The client's errors have no common base.
        cause = f"the Hub did not serve it ({hub_cause(error)})"
    raise HubError(f"{name}: no such folder, and {cause}")


def sha256(content: bytes) -> str:
    """Return the SHA-256 digest of some bytes, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def git_blob_id(content: bytes) -> str:
    """Return the id that git would give to a file with this content."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


class PinnedFile(NamedTuple):
    """A file at a fixed address, with the function that computes its checksum and the checksum that it must have."""

    url: str
    digest: Callable[[bytes], str]
    expected: str
    #: Other addresses of the same file, to try if `url` fails.
    mirrors: tuple[str, ...] = ()

    def matches(self, path: Path) -> bool:
        """Tell whether the file at `path` has this file's checksum."""
        return path.is_file() and self.digest(path.read_bytes()) == self.expected


def fetch(file: PinnedFile, advice: str) -> Path:
    """Return the path of a file in the Hugging Face cache, downloading it first if necessary.

    Only a download with the right checksum is cached, so a failed one can simply be retried. Raises DataError, with
    `advice` at the end of its message.
    """
    from huggingface_hub import cached_assets_path, get_session, is_offline_mode

    path = cached_assets_path("armilu", file.expected[:16]) / file.url.rpartition("/")[2]
    if file.matches(path):
        return path
    if is_offline_mode():
        raise DataError(f"could not download {file.url} (HF_HUB_OFFLINE is set); {advice}")
    failures = []
    for url in (file.url, *file.mirrors):
        try:
            content = get_session().get(url, timeout=_TIMEOUT_SECONDS).raise_for_status().content
        except Exception as error:  # The errors are those of whichever HTTP library the Hub's client uses.
            failures.append(f"could not download {url} ({reason(error)})")
            continue
        if file.digest(content) == file.expected:
            with staged(path) as draft:
                draft.write_bytes(content)
            return path
        failures.append(f"{url} arrived cut or changed (wrong checksum)")
    raise DataError("; ".join([*failures, advice]))
