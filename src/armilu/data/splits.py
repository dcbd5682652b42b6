"""Decide which split a turn belongs to: by a name in the source, or by a seeded draw."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from armilu.data.corpus import SPLITS
from armilu.errors import DataError
from armilu.notation import Turn
from armilu.notation.frame import fold

_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "development", "eval"), "validation"),
    **dict.fromkeys(("test", "tests", "testing"), "test"),
}


def split_in_name(name: str) -> str | None:
    """Return the split that a word in a file's name stands for, or None. If there are several, the last counts.

    >>> [split_in_name(name) for name in ("en-US_dev", "nluTestset_v2", "train_tickets_test", "contest")]
    ['validation', 'test', 'test', None]
    """
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return next(filter(None, (_WORDS.get(re.sub("(set|data)$", "", word)) for word in reversed(words))), None)


def named_split(name: str) -> str:
    """Return the split that a record's own field names, such as `validation` for `dev`. Raises DataError if none."""
    if (split := _WORDS.get(name.strip().lower())) is None:
        raise DataError(f"the split must be train, validation or test, not {name!r:.60}")
    return split


def draw_splits(turns: Sequence[Turn], held_out: Sequence[str] = SPLITS[1:], seed: int = 0) -> list[str]:
    """Draw a split for each turn. Each split in `held_out` gets up to a tenth of the turns, and train gets the rest.

    Dialogues stay whole. One without an id is identified by its first turn, so repeated texts stay together too. A
    dialogue stays in train if it holds the last example there of an intent or a slot.
    """
    dialogues = [turn.dialogue_id or (fold((*turn.context, turn.text)[0]),) for turn in turns]
    groups = defaultdict(list)
    for turn, dialogue in zip(turns, dialogues, strict=True):
        groups[dialogue].append(turn)
    labels = {key: {act[:2] for turn in group for act in turn.meaning.acts()} for key, group in groups.items()}
    in_train = Counter(label for found in labels.values() for label in found)
    room, chosen = dict.fromkeys(held_out, len(turns) // 10), {}
    for key in random.Random(seed).sample(list(groups), len(groups)):
        split = max(room, key=room.__getitem__)
        if len(groups[key]) <= room[split] and all(in_train[label] > 1 for label in labels[key]):
            chosen[key] = split
            room[split] -= len(groups[key])
            in_train.subtract(labels[key])
    return [chosen.get(dialogue, "train") for dialogue in dialogues]
