"""Check that a checkpoint is whole, before it is pushed or taken for the result of a run."""

from pathlib import Path

import numpy as np

from armilu.errors import ModelError, reason
from armilu.files import read_json
from armilu.models.config import CONFIG_FILE, weight_checksums
from armilu.models.loading import load
from armilu.models.trained_turns import TRAINED_TURNS_FILE


def check_model(folder: Path) -> None:
    """Raise ModelError or DataError unless the model in a folder has the weights that were saved, loads, and parses."""
    parser = load(folder, "cpu")
    if saved := read_json(folder / CONFIG_FILE).get("checksums"):
        if saved != weight_checksums(folder):
            raise ModelError(f"{folder}: its weights are damaged, or are not those that {CONFIG_FILE} was saved with")
    else:
        _scan_weights(folder)
    if (folder / TRAINED_TURNS_FILE).is_file():
        read_json(folder / TRAINED_TURNS_FILE)
    try:
        parser.parse("I need a table for two.")
    except Exception as error:  # Weights that do not fit their config fail in many ways.
        raise ModelError(f"{folder}: this model cannot parse ({reason(error)})") from error


def _scan_weights(folder: Path) -> None:
    """Look for damage in a checkpoint of version 1, which has no checksums. A copy that broke off ends in zeros."""
    for path in folder.glob("model*.safetensors"):
        from safetensors import safe_open

        with safe_open(path, "np") as file:
            for name in file.keys():  # noqa: SIM118
                weights = file.get_tensor(name)
                if not np.isfinite(weights).all() or (weights.ndim > 1 and not weights.any()):
                    raise ModelError(f"{path}: it is damaged, at {name}")
