"""New training turns from labelled ones: with other values, as transcripts, joined, and off topic."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from armilu.notation import Turn
from armilu.notation.frame import Span, fold
from armilu.training.edits import spliced, transcribed, value_places
from armilu.training.joining import Joining
from armilu.training.off_topic import OffTopic
from armilu.training.recipe import Recipe

#: An intent and the name of one of its slots.
_Slot = tuple[str, str]

#: A slot with this many different values, numbers aside, is likely to meet new ones.
_OPEN = 12


class Variation:
    """Draws on some turns, as a recipe says. Made-up values and turns are spelt with `words`, commonest first."""

    def __init__(self, turns: Sequence[Turn], recipe: Recipe, words: Sequence[str] = ()) -> None:
        self.turns, self.recipe = turns, recipe
        self.words = words[len(words) // 16 :]  # Names seldom have the commonest.
        self.joining = Joining(turns, recipe)
        self.off_topic = (
            OffTopic(turns, words, recipe.off_topic) if recipe.off_topic and not recipe.one_intent else None
        )
        #: How many turns a pass has.
        self.size = len(turns) + self.joining.count + (self.off_topic.count if self.off_topic else 0)
        self.values: dict[_Slot, list[str]] = defaultdict(list)
        for turn in turns:
            for place, slot in _plain_values(turn).items():
                self.values[slot].append(turn.text[slice(*place)])
        self.open = {slot for slot, said in self.values.items() if len(set(filter(_is_name, map(fold, said)))) >= _OPEN}

    def one_pass(self, chance: random.Random) -> Iterator[Turn]:
        """Each turn, changed or not, and then the joined and the off-topic ones."""
        swapped = partial(self._swapped, chance=chance)
        turns = [*map(swapped, self.turns), *self.joining.turns(chance, swapped)]
        turns += self.off_topic.turns(chance) if self.off_topic else ()
        return (transcribed(turn) if chance.random() < self.recipe.transcribe else turn for turn in turns)

    def _swapped(self, turn: Turn, chance: random.Random) -> Turn:
        if chance.random() >= self.recipe.swap:
            return turn
        for place, slot in sorted(_plain_values(turn).items(), reverse=True):
            value = chance.choice(self.values[slot])
            if self.words and slot in self.open and chance.random() < self.recipe.invent and _is_name(value):
                value = self._invented(value, chance)
            turn = spliced(turn, place, value)
        return turn

    def _invented(self, like: str, chance: random.Random) -> str:
        """A value like another, with some of its words made up. Half of those are words that no tokenizer knows."""
        words = like.split()
        for n in chance.sample(range(len(words)), chance.randint(1, len(words))):
            word, other = chance.choices(self.words, k=2)
            word = word if chance.random() < 0.5 else word[:4] + other[-3:]
            words[n] = word.capitalize() if words[n].istitle() else word
        return " ".join(words)


def _is_name(value: str) -> bool:
    return not any(map(str.isdigit, value))


def _plain_values(turn: Turn) -> dict[Span, _Slot]:
    """The places of the values that stand for themselves, with their slots. None if any values overlap."""
    if any(left[1] > right[0] for left, right in pairwise(value_places(turn))):
        return {}
    return {
        (act.start, act.end): (act.intent, act.slot or "")
        for act in turn.meaning.acts(turn.text)
        if act.start is not None and act.end and fold(act.canonical or "") == fold(act.value or "")
    }
