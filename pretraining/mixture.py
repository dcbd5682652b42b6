"""All the tasks of pretraining, each with the share of the episodes that it gets."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from armilu.notation import Turn
from pretraining import assistants, corpora
from pretraining.task import Task

#: The corpora that measure learning from few examples. A turn that is also in one of them is not pretrained on.
_EVALUATION_ONLY = ("snips", "ten_shot", "nlupp", "everyday")
#: Shorter turns, such as "thank you very much", are common property.
_MIN_TELLING_WORDS = 5


def read_mixture(data: Path) -> list[tuple[Task, float]]:
    """Read the made-up assistants, and the corpora in the folder `data`."""
    made_up = [assistants.read_assistant(file) for file in sorted(assistants.FOLDER.glob("*.txt"))]
    groups = [
        ([task for task in made_up if task.examples and task.schema.slots], 0.48),
        ([task for task in made_up if task.examples and not task.schema.slots], 0.12),
        ([task for task in made_up if not task.examples], 0.08),
        (corpora.schema_guided(data / "sgd_train"), 0.11),
        ([corpora.massive(data / "massive/en-US_train.jsonl")], 0.11),
        ([corpora.mtop(data / "mtop/en/mtop_train.json")], 0.07),
        ([corpora.multiwoz(data / "multiwoz_train_silver/dialogues.jsonl.gz")], 0.03),
    ]
    is_reserved = is_for_evaluation(data)

    def allowed(turns: list[Turn]) -> list[Turn]:
        distinct = {(turn.text, turn.context): turn for turn in turns}.values()
        return [turn for turn in distinct if not is_reserved(turn)]

    return [
        (replace(task, examples=allowed(task.examples), turns=allowed(task.turns)), share / len(tasks))
        for tasks, share in groups
        for task in tasks
    ]


def is_for_evaluation(data: Path) -> Callable[[Turn], bool]:
    """Return a test of whether a turn is in one of the sets that nothing which ships may be trained on."""
    folders = [*(data / name for name in _EVALUATION_ONLY), Path(__file__).parents[1] / "benchmarks/everyday"]
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    # Every line and every quoted string is taken as a text, which covers all their layouts.
    reserved = {_words(text) for file in files for text in re.split(r'[\n"]', file.read_text(encoding="utf-8"))}
    return lambda turn: len(words := _words(turn.text)) >= _MIN_TELLING_WORDS and words in reserved


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", re.sub(r"\]\(\w+\)", "", text).lower()))
