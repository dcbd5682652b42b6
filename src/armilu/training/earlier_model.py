"""What a run inherits from its base, if that is one of ARMILU's own checkpoints."""

from dataclasses import dataclass, field
from typing import Any, Self

from armilu.models.config import weight_checksums
from armilu.models.integrity import check_model
from armilu.models.options import ModelOptions
from armilu.models.pretrained import base_checkpoint
from armilu.models.trained_turns import has_whole_record, read_hashes
from armilu.training.card import RECORD_FILE, TrainingRecord

#: What a card calls the unlabelled turns that an earlier model learnt, in its list of that model's data.
_LOGS = "turns that other models had labelled"


@dataclass(frozen=True)
class EarlierModel:
    """The past of a run's base. The defaults stand for a pretrained model that ARMILU has not trained."""

    #: The hashes of the turns that it learnt, and whether it learnt others of which it has no record.
    learnt: set[str] = field(default_factory=set)
    has_unknown_turns: bool = False
    #: The checksums of its weights, by which a resumed run notices that a repository has been pushed to again.
    checksums: dict[str, str] = field(default_factory=dict)
    #: The fields of a new `TrainingRecord` that credit what the model descends from.
    ancestry: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, options: ModelOptions) -> Self:
        """Read the past of a recipe's base. Raises ModelError if it is an export, or is damaged."""
        if not (folder := base_checkpoint(options)):
            return cls()
        check_model(folder)
        ancestry = _ancestry(TrainingRecord.load(folder)) if (folder / RECORD_FILE).is_file() else {}
        return cls(read_hashes(folder), not has_whole_record(folder), weight_checksums(folder), ancestry)


def _ancestry(record: TrainingRecord) -> dict[str, Any]:
    earlier_credit = record.earlier_data.get(record.data, "")  # Two datasets may have the same name.
    credit = earlier_credit if record.credit in earlier_credit else f"{earlier_credit} {record.credit}".strip()
    earlier_data = record.earlier_data | {record.data: credit} | ({_LOGS: ""} if record.unlabelled_turns else {})
    return {"first_base": record.first_base or record.recipe["base"], "earlier_data": earlier_data}
