"""Check a model or a dataset before it is pushed, so that a damaged one never replaces a good one on the Hub."""

from pathlib import Path

from armilu.data.corpus import WARNINGS_FILE
from armilu.data.dataset import check_intact
from armilu.errors import DataError
from armilu.files import read_text
from armilu.hub.push import Repository
from armilu.models.loading import check_model

#: The end of the warning that release 0.1.0 gave for a column that it did not read, but stored.
_UNREAD_COLUMN = "kept in `raw` only"


def check_folder(folder: Path, repo_type: str, public: bool) -> None:
    """Raise an ArmiluError unless a folder holds a whole model or dataset that is fit to be pushed."""
    if repo_type == "model":
        check_model(folder)
        return
    check_intact(folder)
    if public and (warnings := folder / WARNINGS_FILE).is_file() and _UNREAD_COLUMN in read_text(warnings):
        cause = "an earlier release stored the columns that it did not read in its `raw` config"
        raise DataError(f"{folder}: {cause}; build it again before you make it public")


def publish(folder: Path, repository: Repository) -> str:
    """Check a folder, upload it, and return the repository's address."""
    check_folder(folder, repository.repo_type, repository.public)
    repository.push_folder(folder)
    return repository.url
