"""The folder of a training run: which run it belongs to, and how far that has come."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from armilu.dataset.folder import Built
from armilu.errors import DataError
from armilu.files import check_version, clear_scratch, read_json, require_vacant, staged, write_json
from armilu.models.settings import SETTINGS
from armilu.training.recipe import Recipe

FORMAT_VERSION = 1
LOGS = "logs"

_LOCK = ".armilu-lock"
_RUN = "run.json"
_STATE = "resume.safetensors"


def public_settings(recipe: Recipe) -> dict[str, Any]:
    """A recipe's settings, with a base that is a folder named without the path to it."""
    return asdict(recipe) | ({"base": Path(recipe.base).resolve().name} if Path(recipe.base).exists() else {})


@dataclass(frozen=True)
class RunFolder:
    """`--out`, for a run with this recipe and data, in this many processes."""

    path: Path
    recipe: Recipe
    dataset: Built
    processes: int

    @property
    def state(self) -> Path:
        """The file from which an unfinished run goes on."""
        return self.path / _STATE

    def finished(self) -> bool:
        """Whether this run has been made here to its end. A folder that holds anything else is refused."""
        stored = self._stored()
        if stored and not (differences := self._differences(stored)):
            return stored.get("finished") is True and (self.path / SETTINGS).is_file()
        if stored and (self.state.exists() or (self.path / SETTINGS).exists()):
            raise DataError(f"{self.path} holds another run ({'; '.join(differences)}); choose another --out")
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

    def _identity(self) -> dict[str, Any]:
        return public_settings(self.recipe) | {"data": self.dataset.digest, "processes": self.processes}

    def _stored(self) -> dict[str, Any] | None:
        if not (path := self.path / _RUN).is_file():
            return None
        check_version(stored := read_json(path), FORMAT_VERSION, path)
        return stored

    def _differences(self, stored: dict[str, Any]) -> list[str]:
        before = asdict(Recipe(base=self.recipe.base)) | stored  # A setting that it lacks is newer than the run.
        return [
            "its training or validation turns differ"
            if key == "data"
            else f"{key} was {before.get(key)!r}, not {now!r}"
            for key, now in self._identity().items()
            if before.get(key) != now
        ]

    def _mark(self, finished: bool) -> None:
        with staged(self.path / _RUN) as draft:
            write_json(draft, {"format_version": FORMAT_VERSION, "finished": finished} | self._identity())
