"""Make up the sentences that show Whisper a domain's words and style, as if they had been said just before."""

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from armilu.values.wording import EDGE, WordPairs, slot_of, spoken_words

#: How many patterns are drawn to choose from, and the most words in one.
_PATTERNS, _MAX_WORDS = 150, 14
#: Only this many of a slot's values are considered, since a prompt has room for a few dozen words.
_MAX_VALUES = 60
#: What it is worth to show a plain word, and two words of a value side by side. A word of a value is worth 1.
_PLAIN_WORTH, _PAIR_WORTH = 0.4, 0.3

#: What a text shows, each with its worth.
type _Shown = dict[Any, float]


def prompt_sentences(
    pairs: WordPairs, values: Mapping[str, Sequence[str]], length: Callable[[str], int], room: int
) -> list[str]:
    """Return sentences that show as many of the domain's words as fit in `room`, as measured by `length`.

    Each follows the `pairs`, so it is worded like a training turn without quoting one. `values` has those of each slot.
    A value that no sentence can hold is a sentence by itself.

    >>> pairs = {"": {"play": 3}, "play": {"{genre}": 3}, "{genre}": {"": 3}}
    >>> prompt_sentences(pairs, {"genre": ["jazz", "zydeco"]}, len, 100)
    ['Play jazz.', 'Play zydeco.']
    """
    shown = {
        slot: {value: _shown_by(value) for value in found[:_MAX_VALUES]} for slot, found in values.items() if found
    }
    rng = random.Random(0)
    patterns = dict.fromkeys(filter(None, (_draw_pattern(pairs, shown, rng) for _ in range(_PATTERNS))))
    placed = {slot_of(word) for pattern in patterns for word in pattern}
    patterns |= {(f"{{{slot}}}",): None for slot in shown if slot not in placed}
    sentences: list[str] = []
    seen: set[object] = set()
    while True:
        filled = (_filled(pattern, shown, seen) for pattern in patterns)
        fitting = [(text, new, size) for text, new in filled if new and (size := length(text)) <= room]
        if not fitting:
            return sentences
        text, new, size = max(fitting, key=lambda found: sum(found[1].values()) / (found[2] + 2))
        sentences.append(text)
        seen, room = seen | new.keys(), room - size


def _shown_by(value: str) -> _Shown:
    words = spoken_words(value.casefold())
    return {**dict.fromkeys(words, 1.0), **dict.fromkeys(pairwise(words), _PAIR_WORTH)}


def _draw_pattern(pairs: WordPairs, slots: Mapping[str, object], rng: random.Random) -> tuple[str, ...]:
    """Walk along the pairs from the start of a turn to its end. The result is empty if the walk does not get there."""
    words = [EDGE]
    while len(words) <= _MAX_WORDS:
        following = pairs.get(words[-1], {})
        usable = [word for word in following if word not in words[1:] and (slot_of(word) in slots or not slot_of(word))]
        if not usable:
            break
        if (word := rng.choices(usable, [following[word] for word in usable])[0]) == EDGE:
            return tuple(words[1:])
        words.append(word)
    return ()


def _filled(pattern: Sequence[str], shown: Mapping[str, Mapping[str, _Shown]], seen: set[object]) -> tuple[str, _Shown]:
    """Fill a pattern with the values that show most that is new. Return the sentence, and what is new in it."""
    words: list[str] = []
    new: _Shown = {}

    def unseen(found: _Shown) -> _Shown:
        return {key: worth for key, worth in found.items() if key not in seen and key not in new}

    for word in pattern:
        options = shown[slot] if (slot := slot_of(word)) else {word: {word.casefold(): _PLAIN_WORTH}}
        text = max(options, key=lambda text: (sum(unseen(options[text]).values()), -len(text)))
        words.append(text)
        new |= unseen(options[text])
    sentence = " ".join(words)
    return f"{sentence[0].upper()}{sentence[1:]}.", new
