"""Turns about nothing that a corpus knows, from which a model learns to give the empty graph."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from armilu.notation import Meaning, Turn
from armilu.notation.meaning import fold
from armilu.notation.text import split_words

#: A word gives a label away if this share of its turns have that intent or slot.
_TELLING = 0.4
#: A shorter turn of unknown words may well be a name, given in answer to a question.
_LEAST_WORDS = 4


class OffTopic:
    """Keeps a real turn's small words, and puts `words` in place of the rest. The commonest of those come first."""

    def __init__(self, turns: Sequence[Turn], words: Sequence[str]) -> None:
        uses: Counter[str] = Counter()
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        self.turns = []
        for turn in turns:
            own = {name for frame in turn.meaning.walk() for name in (frame.intent, *(s.name for s in frame.slots))}
            said = {fold(turn.text[start:end]) for start, end in split_words(turn.text)}
            uses.update(said)
            for word in said:
                labels[word].update(own)
            if sum(map(str.isalnum, said)) >= _LEAST_WORDS:
                self.turns.append(turn)
        self.small = {word for word, seen in labels.items() if max(seen.values(), default=0) < _TELLING * uses[word]}
        self.words = [word for word in words if word not in uses]

    def turn(self, chance: random.Random) -> Turn:
        """`What is the address of the Acorn?` may become `What is the harvest of the violin?`."""
        real = chance.choice(self.turns)
        text, values = real.text, {fold(word) for act in real.meaning.acts() for word in (act.value or "").split()}
        for start, end in reversed(split_words(text)):
            word = fold(text[start:end])
            if word[:1].isalnum() and (word not in self.small or word in values):
                text = text[:start] + self.words[int(len(self.words) * chance.random() ** 3)] + text[end:]
        return Turn(text, Meaning(), chance.choice([real.context, ()]))
