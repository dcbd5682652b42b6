"""Decide which split a turn belongs to: by a name in the source, or by a hash of its dialogue."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from armilu.data.corpus import SPLITS
from armilu.errors import DataError
from armilu.notation import Turn

_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "devel", "development", "eval"), "validation"),
    **dict.fromkeys(("test", "tests", "testing"), "test"),
}
#: Words that say what a file holds, and not what its turns are about.
_FILE_WORDS = ("data", "set", "nlu", "split", "examples")


def split_in_name(name: str, intents: Collection[str] = ()) -> str | None:
    """Return the split that a word in a file's name stands for, or None. If there are several, the last counts.

    A word does not count if the file is named after its `intents`: if one of them has that word with the same
    neighbour, or if the file has only one intent and the same name.

    >>> [split_in_name(name) for name in ("en-US_dev", "nluTestset_v2", "train_tickets_test", "contest")]
    ['validation', 'test', 'test', None]
    >>> [split_in_name(name, ["book_test_drive", "greet"]) for name in ("test_drive", "test_data")]
    [None, 'test']
    """
    words = _words(name)
    for n, word in reversed(list(enumerate(words))):
        if split := _WORDS.get(re.sub("(set|data)$", "", word)):
            pairs = (words[at : at + 2] for at in (n - 1, n) if 0 <= at < len(words) - 1)
            phrases = [f" {' '.join(pair)} " for pair in pairs if set(pair).isdisjoint(_FILE_WORDS)]
            names = [f" {' '.join(_words(intent))} " for intent in intents]
            if names != [f" {' '.join(words)} "] and not any(phrase in name for phrase in phrases for name in names):
                return split
    return None


def is_only_a_split(name: str) -> bool:
    """Tell whether a name says nothing but a split, in a word that is seldom a topic.

    >>> [is_only_a_split(name) for name in ("Test data", "dev", "covid_test", "Development")]
    [True, True, False, False]
    """
    words = [re.sub("(set|data)$", "", word) for word in _words(name) if word not in _FILE_WORDS]
    return len(words) == 1 and words[0] in _WORDS.keys() - {"testing", "development"}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_split(name: str) -> str:
    """Return the split that a record's own field names, such as `validation` for `dev`. Raises DataError if none."""
    if (split := _WORDS.get(name.strip().lower())) is None:
        raise DataError(f"the split must be train, validation or test, not {name!r:.60}")
    return split


def draw_splits(turns: Sequence[Turn], held_out: Sequence[str] = SPLITS[1:], seed: int = 0) -> list[str]:
    """Draw a split for each turn. Each split in `held_out` gets about a tenth of the dialogues, and train the rest.

    A hash of the dialogue decides, so a turn stays in its split when others are added, changed or removed. The one
    exception: if train would have no example of an intent or a slot, one dialogue that has it goes to train.
    """
    keys = [turn.dialogue_key for turn in turns]
    hashes = {key: int.from_bytes(hashlib.sha256(f"{seed} {key}".encode()).digest()) for key in set(keys)}
    splits = {key: held_out[tenth] if (tenth := n % 10) < len(held_out) else "train" for key, n in hashes.items()}
    holders = defaultdict(set)
    for turn, key in zip(turns, keys, strict=True):
        for label in [act[:2] for act in turn.meaning.acts()] or [("", None)]:  # Having no intent is a label too.
            holders[label].add(key)
    lacking = [found for found in holders.values() if all(splits[key] != "train" for key in found)]
    splits |= {min(found, key=hashes.__getitem__): "train" for found in lacking}
    return [splits[key] for key in keys]


def why_not_drawn(turns: Sequence[Turn]) -> str:
    """Say why a draw from some turns left a split empty, in words that follow "because"."""
    if (dialogues := len({turn.dialogue_key for turn in turns})) == 1 < len(turns):
        return "all the turns have one dialogue id, or the same text and context, and such turns stay in one split"
    counted = f"{dialogues:,} different {'turn or dialogue' if dialogues == 1 else 'turns or dialogues'}"
    return f"a split gets about one in ten of the {counted}, and train keeps an example of every intent and slot"
