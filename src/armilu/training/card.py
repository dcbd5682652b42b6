"""A checkpoint's record of its training, and the card that is filled from it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from armilu.errors import ModelError
from armilu.files import read_json, write_json
from armilu.hub.cards import fill
from armilu.models.settings import Settings
from armilu.notation.turn import MAX_TURN_CHARACTERS
from armilu.scoring import Scores
from armilu.scoring.tables import HEADLINES
from armilu.version import __version__

RECORD = "training.json"


@dataclass(frozen=True)
class Record:
    """How a checkpoint was made and what it scored. It holds no path and no turn of the data."""

    recipe_name: str
    recipe: dict[str, Any]
    base_on_hub: bool
    data: str
    credit: str
    training_turns: int
    steps: int
    processes: int
    validated_on: str
    scores: Scores
    #: Whether the weights are int8 ONNX, and whether `scores` were measured on them or before the export.
    exported: bool = False
    scored_after_export: bool = False
    armilu_version: str = __version__

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The record that `write_card` left in a checkpoint."""
        try:
            return cls(**read_json(folder / RECORD))
        except TypeError as error:
            raise ModelError(f"{folder / RECORD}: not a record of training ({error})") from None


def write_card(folder: Path, record: Record, settings: Settings, name: str) -> None:
    """Write a checkpoint's record, and its card as `README.md`."""
    write_json(folder / RECORD, asdict(record))
    task = "token-classification" if settings.kind == "tagger" else "text-generation"
    result = {
        "task": {"type": task, "name": "Dialogue act parsing"},
        "dataset": {"name": record.data, "type": "armilu", "args": {"scored_on": record.validated_on}},
        "metrics": [
            {"type": key, "name": title, "value": round(record.scores[key], 4)} for key, title in HEADLINES.items()
        ],
    }
    header = {
        "library_name": "armilu",
        "tags": ["armilu", "dialogue", "multi-intent", "slot-filling"],
        **({"base_model": record.recipe["base"]} if record.base_on_hub else {}),
        "model-index": [{"name": name, "results": [result]}],
    }
    values = {"run": record, "settings": settings, "headlines": HEADLINES, "max_characters": MAX_TURN_CHARACTERS}
    (folder / "README.md").write_text(fill("model_card.md", header, name=name, **values), encoding="utf-8")
