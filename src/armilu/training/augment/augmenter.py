"""Make the turns of one training pass: with swapped values, as transcripts, joined together, and off topic."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from armilu.notation import Turn
from armilu.notation.frame import Span, fold
from armilu.training.augment.edits import as_transcript, replace_span, value_spans
from armilu.training.augment.joining import TurnJoiner
from armilu.training.augment.off_topic import OffTopicSampler
from armilu.training.recipe import Recipe

#: An intent and the name of one of its slots.
type _Slot = tuple[str, str]

#: A slot with at least this many different values, not counting numbers, is open: it is likely to meet new ones.
_MIN_OPEN_VALUES = 12


class Augmenter:
    """Makes synthetic turns from labelled ones, as a recipe says.

    Invented values and off-topic turns are made from `words`, a vocabulary that lists the commonest first.
    """

    def __init__(self, turns: Sequence[Turn], recipe: Recipe, words: Sequence[str] = ()) -> None:
        self.turns, self.options = turns, recipe.augmentation
        self.words = words[len(words) // 16 :]  # The commonest words are seldom part of a name.
        self.joiner = TurnJoiner(turns, self.options)
        off_topic = 0 if recipe.model.single_intent else self.options.off_topic
        self.off_topic = OffTopicSampler(turns, words, off_topic) if off_topic else None
        #: The number of turns in each pass.
        self.size = len(turns) + self.joiner.count + (self.off_topic.count if self.off_topic else 0)
        self.values: dict[_Slot, list[str]] = defaultdict(list)
        for turn in turns:
            for span, slot in _swappable_values(turn).items():
                self.values[slot].append(turn.text[slice(*span)])
        self.open_slots = {
            slot
            for slot, values in self.values.items()
            if len(set(filter(_is_name, map(fold, values)))) >= _MIN_OPEN_VALUES
        }

    def one_pass(self, rng: random.Random) -> Iterator[Turn]:
        """Yield each real turn, changed or not, and then the joined turns and the off-topic ones."""
        swapped = partial(self._swapped, rng=rng)
        turns = [*map(swapped, self.turns), *self.joiner.turns(rng, swapped)]
        turns += self.off_topic.turns(rng) if self.off_topic else ()
        return (as_transcript(turn) if rng.random() < self.options.transcribe else turn for turn in turns)

    def _swapped(self, turn: Turn, rng: random.Random) -> Turn:
        if rng.random() >= self.options.swap:
            return turn
        for span, slot in sorted(_swappable_values(turn).items(), reverse=True):
            value = rng.choice(self.values[slot])
            if self.words and slot in self.open_slots and rng.random() < self.options.invent and _is_name(value):
                value = self._invented(value, rng)
            turn = replace_span(turn, span, value)
        return turn

    def _invented(self, like: str, rng: random.Random) -> str:
        """Replace some words of a value with random ones.

        Half of those are non-words, which no tokenizer knows whole.
        """
        words = like.split()
        for n in rng.sample(range(len(words)), rng.randint(1, len(words))):
            word, other = rng.choices(self.words, k=2)
            word = word if rng.random() < 0.5 else word[:4] + other[-3:]
            words[n] = word.capitalize() if words[n].istitle() else word
        return " ".join(words)


def _is_name(value: str) -> bool:
    return not any(map(str.isdigit, value))


def _swappable_values(turn: Turn) -> dict[Span, _Slot]:
    """Return the span and the slot of each value that equals its canonical form. If any values overlap, return none."""
    if any(left[1] > right[0] for left, right in pairwise(value_spans(turn))):
        return {}
    return {
        (act.start, act.end): (act.intent, act.slot or "")
        for act in turn.meaning.acts(turn.text)
        if act.start is not None and act.end and fold(act.canonical or "") == fold(act.value or "")
    }
