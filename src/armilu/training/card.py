"""A checkpoint's `training.json`, which records how it was trained, and the model card that is filled from it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from armilu.errors import ModelError
from armilu.files import read_json, write_json
from armilu.hub.cards import fill, known_metadata
from armilu.models.config import ModelConfig
from armilu.models.kinds import model_kind
from armilu.notation.turn import MAX_TURN_CHARACTERS
from armilu.scoring import Scores
from armilu.scoring.tables import HEADLINES
from armilu.training.recipe import applicable_settings
from armilu.version import __version__

RECORD_FILE = "training.json"


@dataclass(frozen=True)
class TrainingRecord:
    """How a checkpoint was trained, and what it scored. It holds no path and no text of the data."""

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
    #: The data that `scores` are from, if it is not the training data.
    scored_data: str = ""
    license: str = ""
    #: Whether the weights are int8 ONNX, and whether `scores` were measured on them. Release 0.1.0 gave an export the
    #: scores of the weights that it was made from.
    exported: bool = False
    scored_after_export: bool = False
    #: How many held-out turns a final fit learnt after `scores` were measured.
    final_fit_turns: int = 0
    #: How many unlabelled turns it learnt as well, with the labels that teachers gave them.
    unlabelled_turns: int = 0
    #: If the base is one of ARMILU's checkpoints, the pretrained model that this line of checkpoints started from.
    first_base: str = ""
    #: The name and the credit of each dataset that those earlier checkpoints learnt.
    earlier_data: dict[str, str] = field(default_factory=dict)
    armilu_version: str = __version__

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the record that `write_card` left in a checkpoint's folder."""
        try:
            stored = read_json(folder / RECORD_FILE)
            return cls(**stored | {"recipe": applicable_settings(stored["recipe"])})
        except (TypeError, KeyError) as error:
            raise ModelError(f"{folder / RECORD_FILE}: it is not a record of training ({error})") from None


def write_card(folder: Path, record: TrainingRecord, config: ModelConfig, name: str, is_packaged: bool = False) -> None:
    """Write a checkpoint's `training.json`, and its card as `README.md`. `name` is the card's title.

    If the model `is_packaged` with ARMILU, the card's examples load it without naming a folder.
    """
    write_json(folder / RECORD_FILE, asdict(record))
    kind = model_kind(config.kind)
    header = {
        "library_name": "armilu",
        "pipeline_tag": kind.hub_task,
        **known_metadata(record.license, config.schema.locale),
        "tags": ["armilu", "dialogue", "multi-intent", "slot-filling"],
        **({"base_model": record.recipe["base"]} if record.base_on_hub else {}),
        **({"model-index": [{"name": name, "results": [_result(record, kind.hub_task)]}]} if record.scores else {}),
    }
    values = {
        "run": record,
        "is_packaged": is_packaged,
        "config": config,
        "limits": kind.limits,
        "headlines": HEADLINES,
        "max_characters": MAX_TURN_CHARACTERS,
    }
    (folder / "README.md").write_text(fill("model_card.md", header, name=name, **values), encoding="utf-8")


def _result(record: TrainingRecord, task: str) -> dict[str, Any]:
    """Describe a record's scores in the form that the Hub reads from a card's header."""
    data = record.scored_data or record.data
    return {
        "task": {"type": task, "name": "Dialogue act parsing"},
        "dataset": {"name": data, "type": "armilu", "args": {"scored_on": record.validated_on}},
        "metrics": [
            {"type": key, "name": title, "value": round(record.scores[key], 4)} for key, title in HEADLINES.items()
        ],
    }
