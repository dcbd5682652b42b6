"""A system as the command line names it: a model, a file of predictions, or the word `starter`."""

from collections.abc import Sequence
from pathlib import Path

from armilu.evaluation.outputs import Output, parsed
from armilu.evaluation.predictions import read_predictions
from armilu.models.loading import load
from armilu.notation import Turn


def outputs_of(system: str, turns: Sequence[Turn], device: str | None = None, precision: str = "auto") -> list[Output]:
    """What a system says of some turns."""
    if (path := Path(system)).is_file() or (path.suffix in (".json", ".jsonl") and not path.exists()):
        return read_predictions(path, turns)
    return parsed(load(None if system == "starter" and not path.exists() else system, device, precision), turns)
