"""Which split a turn belongs to."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from armilu.corpora.corpus import SPLITS
from armilu.errors import DataError
from armilu.notation import Turn
from armilu.notation.meaning import fold

_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "development", "eval"), "validation"),
    **dict.fromkeys(("test", "tests", "testing"), "test"),
}


def split_in_name(name: str) -> str | None:
    """The split that a word of a file's name gives. Of several, the last counts.

    >>> [split_in_name(name) for name in ("en-US_dev", "nluTestset_v2", "train_tickets_test", "contest")]
    ['validation', 'test', 'test', None]
    """
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return next(filter(None, (_WORDS.get(re.sub("(set|data)$", "", word)) for word in reversed(words))), None)


def named_split(name: str) -> str:
    """The split that a record names."""
    if (split := _WORDS.get(name.strip().lower())) is None:
        raise DataError(f"the split must be train, validation or test, not {name!r:.60}")
    return split


def seeded_splits(turns: Sequence[Turn]) -> list[str]:
    """Each turn's split: up to a tenth of the turns each for validation and test, by whole dialogues.

    Without an id, a dialogue is known by its first turn, so repeats stay together too. A dialogue stays in train if it
    has the last example there of an intent or a slot.
    """
    dialogues = [turn.dialogue_id or (fold((*turn.context, turn.text)[0]),) for turn in turns]
    groups = defaultdict(list)
    for turn, dialogue in zip(turns, dialogues, strict=True):
        groups[dialogue].append(turn)
    labels = {key: {act[:2] for turn in group for act in turn.meaning.acts()} for key, group in groups.items()}
    left = Counter(label for found in labels.values() for label in found)
    room, chosen = dict.fromkeys(SPLITS[1:], len(turns) // 10), {}
    for key in random.Random(0).sample(list(groups), len(groups)):
        split = max(room, key=room.__getitem__)
        if len(groups[key]) <= room[split] and all(left[label] > 1 for label in labels[key]):
            chosen[key] = split
            room[split] -= len(groups[key])
            left.subtract(labels[key])
    return [chosen.get(dialogue, "train") for dialogue in dialogues]
