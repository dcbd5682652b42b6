"""The folder of a training run: which run it belongs to, and how far that has come."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from armilu.data.dataset import Dataset
from armilu.errors import DataError
from armilu.files import check_version, clear_scratch, read_json, require_vacant, staged, write_json
from armilu.models.settings import SETTINGS
from armilu.training.recipe import Recipe

FORMAT_VERSION = 1
LOGS = "logs"

_LOCK = ".armilu-lock"
_RUN = "run.json"
_STATE = "resume.safetensors"
_DIGESTS = {"data": "its training or validation turns differ", "base_files": "its base model's weights differ"}


def public_settings(recipe: Recipe) -> dict[str, Any]:
    """A recipe's settings, with a base that is a folder named without the path to it."""
    return asdict(recipe) | ({"base": Path(recipe.base).resolve().name} if Path(recipe.base).exists() else {})


def finished_in(path: Path) -> int | None:
    """The number of processes in which a folder's run came to its end, if it has."""
    return stored.get("processes") if (stored := _stored(path)) and stored.get("finished") else None


@dataclass(frozen=True)
class RunFolder:
    """`--out`, for a run with this recipe and data, in this many processes."""

    path: Path
    recipe: Recipe
    dataset: Dataset
    processes: int

    @property
    def state(self) -> Path:
        """The file from which an unfinished run goes on."""
        return self.path / _STATE

    def finished(self) -> bool:
        """Whether this run has been made here to its end. A folder that holds anything else is refused."""
        stored = _stored(self.path)
        if stored and not (differences := self._differences(stored)):
            return stored.get("finished") is True and (self.path / SETTINGS).is_file()
        if stored and (self.state.exists() or (self.path / SETTINGS).exists()):
            how = "; ".join(differences)
            raise DataError(f"{self.path} holds another run ({how}); repeat its options, or choose another --out")
        require_vacant(self.path, but=[LOGS, _RUN])  # A run that saved nothing may be replaced.
        return False

    def begin(self) -> None:
        """Mark the folder as this run's, and clear away what a killed save left."""
        self._mark(finished=False)
        clear_scratch(self.path)

    def finish(self) -> None:
        """Mark the run as over, and remove the state that it no longer needs."""
        self._mark(finished=True)
        self.state.unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The lock goes with the process, however that ends."""
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / _LOCK).acquire(blocking=False)
        except Timeout:
            raise DataError(f"{self.path}: another process is training there") from None
        with lock:
            yield
            with suppress(OSError):  # Windows removes the file itself, once it is closed.
                (self.path / _LOCK).unlink()

    @cached_property
    def _identity(self) -> dict[str, Any]:
        digests = {"data": self.dataset.digest, "base_files": _digest(Path(self.recipe.base))}
        return public_settings(self.recipe) | digests | {"processes": self.processes}

    def _differences(self, stored: dict[str, Any]) -> list[str]:
        before = asdict(Recipe(base=self.recipe.base)) | stored  # A setting that it lacks is newer than the run.
        return [
            _DIGESTS.get(key, f"{key} was {before.get(key)!r}, not {now!r}")
            for key, now in self._identity.items()
            if before.get(key) != now
        ]

    def _mark(self, finished: bool) -> None:
        with staged(self.path / _RUN) as draft:
            write_json(draft, {"format_version": FORMAT_VERSION, "finished": finished} | self._identity)


def _stored(folder: Path) -> dict[str, Any] | None:
    if not (path := folder / _RUN).is_file():
        return None
    check_version(stored := read_json(path), FORMAT_VERSION, path)
    return stored


def _digest(base: Path) -> list[str]:
    """What tells a base model's folder from another of the same name. A Hub id has no files here."""
    digests = []
    for path in sorted([*base.glob("*.safetensors"), *base.glob("pytorch_model*.bin")]):
        with path.open("rb") as weights:
            digests.append(hashlib.file_digest(weights, "sha256").hexdigest())
    return digests
