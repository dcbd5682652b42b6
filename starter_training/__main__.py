"""Rebuild the starter model that ships in the package: `python -m starter_training --data DIR --work DIR`."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import armilu
from armilu.data.dataset import open_dataset
from armilu.models.config import CONFIG_FILE
from armilu.models.kinds import read_config
from armilu.models.trained_turns import TRAINED_TURNS_FILE
from armilu.results import ModelResult
from armilu.training.card import TrainingRecord, write_card
from starter_training.sources import write_labelled, write_unlabelled

_NAME = "a MultiWOZ 2.1 sample, with everyday travel turns"
_CREDIT = (
    "The sample's train and validation splits are both cut from MultiWOZ's official validation dialogues, and the "
    "unlabelled turns are its official training dialogues, so a score on either official split means nothing. MultiWOZ "
    "was collected and labelled by Budzianowski et al. (2018) and corrected by Eric et al. (2020), under the MIT "
    "licence. The user acts are ConvLab-2's (Zhu et al. 2020, Apache 2.0). The everyday turns are model-written and "
    "model-labelled, apart from 1,500 from Schema-Guided Dialogue (Rastogi et al. 2020, CC BY-SA 4.0)."
)
#: What differs from `travel.toml` in the second round. Where two teachers disagree, a label's support is half of one
#: teacher's confidence, so the bar is halved too.
_SECOND_ROUND: dict[str, Any] = {
    "epochs": 2,
    "learning_rate": 1.5e-4,
    "new_learning_rate": 5e-4,
    "warmup": 0.05,
    "min_support": 0.2,
}

parser = argparse.ArgumentParser(prog="python -m starter_training", description=__doc__)
parser.add_argument("--data", type=Path, required=True, help="the folder of corpora that the README here lists")
parser.add_argument("--work", type=Path, required=True, help="a folder for every step's output; a second run resumes")
options = parser.parse_args()
work = options.work


def exported(model: ModelResult, name: str, data: Path | None = None) -> Path:
    """Export a model in int8 and score it on any `data`, unless that is done already. Returns the export's folder."""
    if not ((out := work / name) / CONFIG_FILE).is_file():
        armilu.export(model, out, data=data)
    return out


gold = armilu.build(options.data / "multiwoz_stand_in", out=work / "gold", name="a MultiWOZ 2.1 sample").path
sources = open_dataset(gold), options.data
labelled, unlabelled = write_labelled(*sources, work / "labelled"), write_unlabelled(*sources, work / "logs.jsonl")
dataset = armilu.build(labelled, out=work / "dataset", name=_NAME, credit=_CREDIT, license="cc-by-sa-4.0").path
self_train = partial(armilu.train, dataset, recipe=Path(__file__).with_name("travel.toml"), unlabelled=unlabelled)

# An export labels turns several times faster than its checkpoint.
teacher = exported(armilu.train(gold, work / "teacher", recipe="minilm"), "teacher-int8")
first = self_train(work / "first-round", teacher=teacher)
teachers = [teacher, exported(first, "first-round-int8")]
second = self_train(work / "second-round", teacher=teachers, base=first.path, **_SECOND_ROUND)

starter = exported(second, "starter", gold)
(starter / TRAINED_TURNS_FILE).unlink(missing_ok=True)  # It is large, and of use only to someone who has the data.
write_card(starter, TrainingRecord.load(starter), read_config(starter), starter.name, is_packaged=True)
print(starter)
