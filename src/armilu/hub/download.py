"""Find a model or dataset by folder or by Hub id."""

from pathlib import Path
from typing import Any

from armilu.errors import HubError, reason


def folder_of(name: str | Path, repo_type: str, patterns: list[str], **hub: Any) -> Path:
    """`name` itself if it is a folder, otherwise the cached copy of the matching files of that repository.

    `hub` goes to `snapshot_download`.
    """
    if Path(name).is_dir():
        return Path(name)
    if Path(name).exists():
        raise HubError(f"{name}: it is a file, and a {repo_type} is a folder or a Hub id")
    if isinstance(name, Path) or name.count("/") != 1 or name.startswith((".", "/")):
        raise HubError(f"{name}: no such folder, and not a Hub id of the form owner/name")

    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import RepositoryNotFoundError

    try:
        return Path(snapshot_download(name, repo_type=repo_type, allow_patterns=patterns, **hub))
    except RepositoryNotFoundError:
        cause = f"the Hub shows no such {repo_type}; for a private one, run `hf auth login`"
    except Exception as error:  # The client's errors have no common base.
        cause = f"the Hub did not serve it ({reason(error)})"
    raise HubError(f"{name}: no such folder, and {cause}")
