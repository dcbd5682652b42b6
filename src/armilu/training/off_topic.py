"""Turns about nothing that a corpus knows, from which a model learns to give the empty graph."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from armilu.notation import Meaning, Turn
from armilu.notation.frame import fold
from armilu.notation.text import split_words

#: A word gives a label away if this share of its turns have that intent or slot.
_TELLING = 0.4
#: A shorter turn of unknown words may well be a name, given in answer to a question.
_LEAST_WORDS = 4


class OffTopic:
    """Makes `share` turns for each real one. They are spelt with `words`, a list that has the commonest first."""

    def __init__(self, turns: Sequence[Turn], words: Sequence[str], share: float) -> None:
        known, self.small = _known_and_small(turns)
        letters = set("".join(known))
        self.words = [word for word in words if word not in known and letters.issuperset(word)]
        # With only its values changed, a turn would still mean what it did.
        self.sources = [
            turn
            for turn in turns
            if len(turn.text.split()) >= _LEAST_WORDS and _words(turn.text) - self.small - _value_words(turn)
        ]
        self.count = math.ceil(share * len(turns)) if self.words and self.sources else 0

    def turns(self, chance: random.Random) -> Iterator[Turn]:
        """`What is the address of the Acorn?` may become `What is the harvest of the violin ?`."""
        for _ in range(self.count):
            real = chance.choice(self.sources)
            changed = _words(real.text) - (self.small - _value_words(real))
            said = [self._drawn(chance) if fold(word) in changed else word for word in _split(real.text)]
            yield Turn(" ".join(said), Meaning(), chance.choice([real.context, ()]))

    def _drawn(self, chance: random.Random) -> str:
        """Common words are drawn most, as in real text."""
        return self.words[int(chance.random() ** 3 * len(self.words))]


def _known_and_small(turns: Sequence[Turn]) -> tuple[set[str], set[str]]:
    """The words of some turns, and the small ones: half the intents have them, and they give no label away."""
    uses: Counter[str] = Counter()
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    intents = {frame.intent for turn in turns for frame in turn.meaning.walk()}
    for turn in turns:
        own = {name for frame in turn.meaning.walk() for name in (frame.intent, *(slot.name for slot in frame.slots))}
        for word in _words(turn.text):
            uses[word] += 1
            labels[word].update(own)
    widespread = (word for word, seen in labels.items() if 2 * len(intents & seen.keys()) >= len(intents) > 0)
    return set(uses), {word for word in widespread if max(labels[word].values()) < _TELLING * uses[word]}


def _split(text: str) -> list[str]:
    return [text[start:end] for start, end in split_words(text)]


def _words(text: str) -> set[str]:
    return {fold(word) for word in _split(text) if any(map(str.isalnum, word))}


def _value_words(turn: Turn) -> set[str]:
    return _words(" ".join(act.value or "" for act in turn.meaning.acts()))
