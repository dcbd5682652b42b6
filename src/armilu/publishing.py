"""Decide what a push sends: nothing that is damaged, and to a public repository nothing that is private."""

import json
from pathlib import Path
from typing import Any

from armilu.data.corpus import WARNINGS_FILE
from armilu.data.dataset import MANIFEST_FILE, check_intact
from armilu.errors import DataError
from armilu.files import STARTER, read_json, read_text
from armilu.hub.push import Repository
from armilu.models.config import CONFIG_FILE
from armilu.models.integrity import check_model
from armilu.models.trained_turns import TRAINED_TURNS_FILE
from armilu.notation.frame import fold
from armilu.training.card import TrainingRecord

#: The end of the warning that release 0.1.0 gave for a column that it did not read, but stored.
_UNREAD_COLUMN = "kept in `raw` only"

#: For some files of a folder, the content to send in their place, or None to leave them out.
type Changes = dict[str, bytes | None]


def prepare(folder: Path, repo_type: str, public: bool) -> Changes:
    """Check a model's or a dataset's folder, and return how its pushed copy must differ from it.

    Raises an ArmiluError if the folder is damaged, or cannot be made fit for a public repository.
    """
    return _prepare_model(folder, public) if repo_type == "model" else _prepare_dataset(folder, public)


def publish(folder: Path, repository: Repository) -> str:
    """Check a folder, upload it, and return the repository's address."""
    repository.push_folder(folder, prepare(folder, repository.repo_type, repository.public))
    return repository.url


def _prepare_model(folder: Path, public: bool) -> Changes:
    check_model(folder)
    record = TrainingRecord.load(folder)
    changes: Changes = {TRAINED_TURNS_FILE: None} if public else {}
    if public and record.armilu_version == "0.1.0" and folder != STARTER:
        # That release kept the words of every value, even if it saw them once. Those entries only restore letter case.
        config = read_json(folder / CONFIG_FILE)
        config["canonical"] = {
            slot: {words: value for words, value in table.items() if fold(value) != words}
            for slot, table in config["canonical"].items()
        }
        changes[CONFIG_FILE] = _as_json(config)
    return changes


def _prepare_dataset(folder: Path, public: bool) -> Changes:
    check_intact(folder)
    if public and (warnings := folder / WARNINGS_FILE).is_file() and _UNREAD_COLUMN in read_text(warnings):
        cause = "an earlier release stored the columns that it did not read in its `raw` config"
        raise DataError(f"{folder}: {cause}; build it again before you make it public")
    manifest = read_json(folder / MANIFEST_FILE)
    manifest.pop("source", None)  # This is a hash of the source's path, which only a local rebuild needs.
    return {MANIFEST_FILE: _as_json(manifest)}


def _as_json(content: Any) -> bytes:
    return json.dumps(content, ensure_ascii=False, indent=1).encode()
