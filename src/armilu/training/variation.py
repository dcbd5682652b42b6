"""New training turns from labelled ones: with other values, as transcripts, joined, and off topic."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from armilu.notation import Turn
from armilu.notation.bio import Span
from armilu.notation.meaning import fold
from armilu.training.edits import join, spliced, transcribed, value_places
from armilu.training.off_topic import OffTopic
from armilu.training.recipe import Recipe

#: An intent and the name of one of its slots.
_Slot = tuple[str, str]

#: The share of joined turns that have three parts, not two.
_THREE = 0.25
_LATIN = re.compile("[a-zA-Z]")
#: A slot with this many different values, numbers aside, is likely to meet new ones.
_OPEN = 12


class Variation:
    """Draws on some turns, as a recipe says. Made-up values and turns are spelt with `words`, commonest first."""

    def __init__(self, turns: Sequence[Turn], recipe: Recipe, words: Sequence[str] = ()) -> None:
        self.turns, self.recipe = turns, recipe
        self.words = words[len(words) // 16 :]  # Names seldom have the commonest.
        # A turn with context may not mean the same after another one.
        self.alone = [turn for turn in turns if turn.meaning.frames and not turn.context]
        self.by_intents: dict[frozenset[str], list[Turn]] = defaultdict(list)
        for turn in self.alone:
            self.by_intents[_intents(turn)].append(turn)
        #: How many turns are joined for each pass: none if the turns that stand alone all share an intent.
        self.joined_count = round(recipe.compose * len(turns))
        if not self.alone or frozenset.intersection(*self.by_intents):
            self.joined_count = 0
        self.off_topic = OffTopic(turns, words, 0 if recipe.one_intent else recipe.off_topic)
        #: How many turns a pass has.
        self.size = len(turns) + self.joined_count + self.off_topic.count
        self.values: dict[_Slot, list[str]] = defaultdict(list)
        for turn in turns:
            for place, slot in _plain_values(turn).items():
                self.values[slot].append(turn.text[slice(*place)])
        self.open = {slot for slot, said in self.values.items() if len(set(filter(_is_name, map(fold, said)))) >= _OPEN}

    def one_pass(self, chance: random.Random) -> Iterator[Turn]:
        """Each turn, changed or not, and then the joined and the off-topic ones."""
        off_topic = (self.off_topic.turn(chance) for _ in range(self.off_topic.count))
        for turn in (*(self._swapped(turn, chance) for turn in self.turns), *self.joined(chance), *off_topic):
            yield transcribed(turn) if chance.random() < self.recipe.transcribe else turn

    def joined(self, chance: random.Random) -> Iterator[Turn]:
        """Turns of two or three parts that share no intent, each with the frames of all its parts."""
        for _ in range(self.joined_count):
            turn = self._swapped(chance.choice(self.alone), chance)
            for _ in range(1 + (chance.random() < _THREE)):
                intents = _intents(turn)
                if others := [group for theirs, group in self.by_intents.items() if theirs.isdisjoint(intents)]:
                    part = chance.choice(chance.choices(others, list(map(len, others)))[0])
                    turn = join(turn, self._joiner(turn, chance), self._swapped(part, chance))
            yield turn

    def _joiner(self, turn: Turn, chance: random.Random) -> str:
        """A joiner with Latin letters does not suit a turn without any."""
        joiners = self.recipe.joiners.split("|")
        return chance.choice([j for j in joiners if _LATIN.search(turn.text) or not _LATIN.search(j)] or joiners)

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


def _intents(turn: Turn) -> frozenset[str]:
    return frozenset(frame.intent for frame in turn.meaning.frames)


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
