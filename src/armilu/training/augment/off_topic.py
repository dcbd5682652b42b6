"""Make off-topic turns, from which a model learns to give the empty graph for what it does not know."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from armilu.notation import Meaning, Turn
from armilu.notation.frame import fold
from armilu.notation.text import split_words

#: A word is a cue for an intent or a slot if at least this share of the turns with the word have that label.
_CUE_SHARE = 0.4
#: Shorter turns are not used, because a few unknown words may well be a name that answers a question.
_MIN_WORDS = 4


class OffTopicSampler:
    """Makes `share` off-topic turns for each real one, by replacing the content words of real turns.

    The new words come from `words`, a vocabulary that lists the commonest first.
    """

    def __init__(self, turns: Sequence[Turn], words: Sequence[str], share: float) -> None:
        known, self.function_words = _vocabulary_and_function_words(turns)
        letters = set("".join(known))
        self.words = [word for word in words if word not in known and letters.issuperset(word)]
        # A turn in which only the values would change is no use, since it would keep its intent.
        self.sources = [
            turn
            for turn in turns
            if len(turn.text.split()) >= _MIN_WORDS and _words(turn.text) - self.function_words - _value_words(turn)
        ]
        self.count = math.ceil(share * len(turns)) if self.words and self.sources else 0

    def turns(self, rng: random.Random) -> Iterator[Turn]:
        """Yield the turns of one pass.

        For example, `What is the address of the Acorn?` may become `What is the harvest of the violin ?`.
        """
        for _ in range(self.count):
            real = rng.choice(self.sources)
            changed = _words(real.text) - (self.function_words - _value_words(real))
            words = [self._draw_word(rng) if fold(word) in changed else word for word in _split(real.text)]
            yield Turn(" ".join(words), Meaning(), rng.choice([real.context, ()]))

    def _draw_word(self, rng: random.Random) -> str:
        """Draw a word. Common ones are the most likely, as in real text."""
        return self.words[int(rng.random() ** 3 * len(self.words))]


def _vocabulary_and_function_words(turns: Sequence[Turn]) -> tuple[set[str], set[str]]:
    """Return all the words of some turns, and their function words.

    A function word is one that occurs with at least half of the intents, and is not a cue for any label.
    """
    uses: Counter[str] = Counter()
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    intents = {frame.intent for turn in turns for frame in turn.meaning.walk()}
    for turn in turns:
        own = {name for frame in turn.meaning.walk() for name in (frame.intent, *(slot.name for slot in frame.slots))}
        for word in _words(turn.text):
            uses[word] += 1
            labels[word].update(own)
    widespread = (word for word, seen in labels.items() if 2 * len(intents & seen.keys()) >= len(intents) > 0)
    return set(uses), {word for word in widespread if max(labels[word].values()) < _CUE_SHARE * uses[word]}


def _split(text: str) -> list[str]:
    return [text[start:end] for start, end in split_words(text)]


def _words(text: str) -> set[str]:
    return {fold(word) for word in _split(text) if any(map(str.isalnum, word))}


def _value_words(turn: Turn) -> set[str]:
    return _words(" ".join(act.value or "" for act in turn.meaning.acts()))
