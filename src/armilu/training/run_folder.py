"""The output folder of a training run, and its `run.json`, which says which run it belongs to and if that has ended."""

import os
import random
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from armilu.data.dataset import Dataset
from armilu.data.splits import draw_splits
from armilu.errors import ArmiluError, DataError, ModelError
from armilu.files import check_version, file_sha256, read_json, require_vacant, staged, write_json
from armilu.hub.download import sha256
from armilu.models.config import CONFIG_FILE
from armilu.models.integrity import check_model
from armilu.training.context import link_reach
from armilu.training.recipe import Recipe, applicable_settings, load_recipe, stored_recipe
from armilu.training.unlabelled import Unlabelled

FORMAT_VERSION = 4
LOGS_FOLDER = "logs"

_RUN_FILE = "run.json"
_STATE_FILE = "resume.safetensors"
_SCRATCH_FOLDER = ".self-training"
#: With fewer dialogues than this, validating on a tenth of them is not worth the loss of training data.
_MIN_DIALOGUES_TO_HOLD_OUT = 200
#: The settings that the oldest files of version 1 lack, with the values that those runs had in effect.
_ADDED_DURING_VERSION_1 = {"off_topic": 0.0, "coreference": True, "whole_meaning": True}
#: What older files lack, with the values that those runs had in effect.
_ADDED_SINCE_VERSION_2: dict[str, Any] = {"began_before_base": True, "keeps_its_context": True, "unlabelled": None}
#: What a message says if one of the digests has changed.
_DIGESTS = {
    "data": "its training or validation turns differ, or its schema",
    "base_files": "its base model's weights differ",
    "unlabelled": "its unlabelled turns or its teachers differ",
}
_KEYS = (
    "finished",
    "recipe",
    *_DIGESTS,
    "processes",
    "precision",
    "held_out_dialogues",
    "keeps_quoted_constants",
    "began_before_base",
    "keeps_its_context",
)
#: What the recipe `starter` was before version 3.
_FORMER_STARTER = "minilm"


def launched_processes() -> int:
    """Return the number of processes that `accelerate launch` started, or 1 without it."""
    return int(os.environ.get("WORLD_SIZE", 1))


def is_main_process() -> bool:
    """Tell whether this is the first of the processes that `accelerate launch` started, or the only process."""
    return os.environ.get("RANK", "0") == "0"


def public_settings(recipe: Recipe) -> dict[str, Any]:
    """Return a recipe's settings as they may be published: a base that is a local folder loses the path above it."""
    base = Path(recipe.model.base)
    return recipe.to_dict() | ({"base": base.resolve().name} if base.exists() else {})


def finished_processes(folder: Path, dataset: Dataset) -> int | None:
    """Return the number of processes that the run in a folder used, or None if there is no finished run."""
    stored = read_run(folder, dataset)
    return stored["processes"] if stored and stored["finished"] else None


def recipe_for(name: str, folder: Path, dataset: Dataset, settings: Mapping[str, Any]) -> tuple[str, Recipe]:
    """Load a recipe as it suits some data, and return it with its name.

    If the folder holds a run from an earlier release, the recipe is what the name stood for then.
    """
    has_run = (folder / _STATE_FILE).exists() or (folder / CONFIG_FILE).exists()
    stored = (read_run(folder, dataset) if has_run else None) or {}
    name = _FORMER_STARTER if name == "starter" and stored.get("began_before_base") else name
    reach = None if stored.get("keeps_its_context") else partial(link_reach, dataset)
    return name, load_recipe(name, dataset.sizes.get("train", 0), reach, **settings)


@dataclass(frozen=True)
class RunFolder:
    """The folder at `path`, as the output of a run with this recipe, dataset, number of processes and precision."""

    path: Path
    recipe: Recipe
    dataset: Dataset
    processes: int
    #: With `auto`, a run that is resumed keeps the precision that it began in.
    precision: str = "auto"
    unlabelled: Unlabelled | None = None

    @property
    def scratch(self) -> Path:
        """The folder in which an unfinished run keeps its teachers and their parses."""
        return self.path / _SCRATCH_FOLDER

    @property
    def state_file(self) -> Path:
        """The file from which an unfinished run is resumed."""
        return self.path / _STATE_FILE

    @cached_property
    def held_out_dialogues(self) -> list[str]:
        """The ids of the training dialogues to validate on, if the dataset has no validation split.

        They are drawn once and then stored, so that a resumed run never trains on turns that it has validated on.
        """
        if (stored := read_run(self.path, self.dataset)) and not self._differences(stored):
            return stored["held_out_dialogues"]
        if not _needs_hold_out(self.dataset):
            return []
        turns = self.dataset.turns("train")
        splits = draw_splits(turns, ["validation"], self.recipe.training.seed)
        return sorted({turn.dialogue_id for turn, split in zip(turns, splits, strict=True) if split != "train"})

    @cached_property
    def keeps_quoted_constants(self) -> bool:
        """Whether the run began in a release that made a label of every constant. Its saved weights need them all."""
        return self._stopped_run().get("keeps_quoted_constants", False)

    def finished(self) -> bool:
        """Tell whether this run has been finished here. Raises DataError if the folder holds anything else."""
        stored = read_run(self.path, self.dataset)
        if stored and not (differences := self._differences(stored)):
            return stored["finished"] is True and (self.path / CONFIG_FILE).is_file()
        if stored and (self.state_file.exists() or (self.path / CONFIG_FILE).exists()):
            base = Path(self.recipe.model.base_location)
            if stored["base_files"] and base.name == stored["recipe"]["base"] and not base.exists():
                raise DataError(f"{self.path} holds a run whose base was a folder, and --base {base} does not exist")
            how = "; ".join(differences)
            raise DataError(f"{self.path} holds another run ({how}); repeat its options, or choose another --out")
        # A run that saved nothing may be replaced. Its teachers are runs too, which say what they are themselves.
        require_vacant(self.path, but=[LOGS_FOLDER, _RUN_FILE, *[_SCRATCH_FOLDER] * bool(self.unlabelled)])
        return False

    def check_finished_model(self) -> None:
        """Raise ModelError if the model that a finished run left cannot be used."""
        try:
            check_model(self.path)
        except ArmiluError as error:
            raise ModelError(f"{error}; its run had finished, so remove the folder or choose another --out") from None

    def precision_to_use(self) -> str:
        """Return the precision that was asked for or, for `auto`, the one that a stopped run began in."""
        return self.precision if self.precision != "auto" else self._stopped_run().get("precision") or "auto"

    def begin(self, precision: str) -> None:
        """Mark the folder as that of this run, which computes in `precision`."""
        self._write(precision, finished=False)

    def finish(self, precision: str) -> None:
        """Mark the run as finished, and remove the state that was kept for resuming it."""
        if self.unlabelled:  # This comes first, so that no finished run keeps the parses of a user's turns.
            shutil.rmtree(self.scratch)
        self._write(precision, finished=True)
        self.state_file.unlink(missing_ok=True)

    @cached_property
    def _identity(self) -> dict[str, Any]:
        """Everything that must be the same for a run to count as this one."""
        return {
            "recipe": public_settings(self.recipe),
            "data": self.dataset.digest,
            "base_files": _weight_digests(Path(self.recipe.model.base_location)),
            "unlabelled": self.unlabelled and self.unlabelled.digest,
            "processes": self.processes,
        }

    def _stopped_run(self) -> dict[str, Any]:
        """Return the `run.json` of a run that can be resumed here. It is empty if there is none."""
        return (read_run(self.path, self.dataset) or {}) if self.state_file.exists() else {}

    def _differences(self, stored: dict[str, Any]) -> list[str]:
        before, now = (run["recipe"] | {"processes": run["processes"]} for run in (stored, self._identity))
        if stored["precision"] and self.precision != "auto":
            before, now = before | {"precision": stored["precision"]}, now | {"precision": self.precision}
        changed = ["kind"] if before.get("kind") != now["kind"] else [key for key in now if before.get(key) != now[key]]
        return [
            *(f"{key} was {before.get(key)!r}, not {now[key]!r}" for key in changed),
            *(message for key, message in _DIGESTS.items() if stored[key] != self._identity[key]),
        ]

    def _write(self, precision: str, finished: bool) -> None:
        header = {"format_version": FORMAT_VERSION, "finished": finished, "precision": precision}
        choices = {"held_out_dialogues": self.held_out_dialogues, "keeps_quoted_constants": self.keeps_quoted_constants}
        stored = read_run(self.path, self.dataset)
        earlier = stored if stored and not self._differences(stored) else {}
        choices |= {key: earlier.get(key, False) for key in ("began_before_base", "keeps_its_context")}
        with staged(self.path / _RUN_FILE) as draft:
            write_json(draft, header | self._identity | choices)


def read_run(folder: Path, dataset: Dataset) -> dict[str, Any] | None:
    """Return the content of a folder's `run.json` in the current format, or None if there is no such file."""
    if not (path := folder / _RUN_FILE).is_file():
        return None
    check_version(stored := read_json(path), FORMAT_VERSION, path)
    try:
        stored = _from_version_1(stored, dataset) if stored["format_version"] == 1 else stored
        stored = _ADDED_SINCE_VERSION_2 | stored
        run = {key: stored[key] for key in _KEYS}
        return run | {
            "recipe": _with_newer_settings(run["recipe"]),
            "held_out_dialogues": list(run["held_out_dialogues"]),
        }
    except (KeyError, TypeError, ValueError, DataError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "it is damaged"
        raise DataError(f"{path}: {cause}, so the run cannot be resumed; choose another --out") from None


def _with_newer_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Complete a stored recipe. The default of a setting is what runs had in effect before the setting existed."""
    return stored_recipe(settings).to_dict() | settings


def _from_version_1(stored: dict[str, Any], dataset: Dataset) -> dict[str, Any]:
    """Migrate a version 1 file, which listed the settings of every kind of model at its top level.

    Its checksum was that of the Parquet files, not of their rows. It did not store its held-out dialogues, so they are
    drawn again here in the way that its release drew them. Nor did it store its precision, so it resumes in any.
    """
    files = (dataset.path / f"armilu-{split}.parquet" for split in ("train", "validation"))
    same_data = stored["data"] == sha256(b"".join(map(Path.read_bytes, filter(Path.is_file, files))))[:16]
    held_out = []
    if same_data and _needs_hold_out(dataset):
        dialogues = sorted({turn.dialogue_id for turn in dataset.turns("train")})
        held_out = sorted(random.Random(stored["seed"]).sample(dialogues, len(dialogues) // 10))
    recipe, data = applicable_settings(_ADDED_DURING_VERSION_1 | stored), dataset.digest if same_data else None
    added = {"precision": None, "held_out_dialogues": held_out, "keeps_quoted_constants": True}
    return stored | {"recipe": recipe, "data": data} | added


def _needs_hold_out(dataset: Dataset) -> bool:
    if "validation" in dataset.sizes:
        return False
    return len({turn.dialogue_id for turn in dataset.turns("train")}) >= _MIN_DIALOGUES_TO_HOLD_OUT


def _weight_digests(base: Path) -> list[str]:
    """Return the checksums that tell a local base model from another with the same name. A Hub id has none."""
    return list(map(file_sha256, sorted([*base.glob("*.safetensors"), *base.glob("pytorch_model*.bin")])))
