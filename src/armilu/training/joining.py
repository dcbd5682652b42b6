"""Turns with several intents, made by joining turns that have fewer."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from armilu.notation import Turn
from armilu.training.edits import join
from armilu.training.recipe import Recipe

#: The share of joined turns that have three parts, not two.
_THREE = 0.25
_LATIN = re.compile("[a-zA-Z]")


class Joining:
    """Makes `count` turns for each pass: none if the turns that stand alone all share an intent."""

    def __init__(self, turns: Sequence[Turn], recipe: Recipe) -> None:
        self.joiners = recipe.joiners.split("|")
        # A turn with context may not mean the same after another one.
        self.alone = [turn for turn in turns if turn.meaning.frames and not turn.context]
        self.by_intents: dict[frozenset[str], list[Turn]] = defaultdict(list)
        for turn in self.alone:
            self.by_intents[_intents(turn)].append(turn)
        possible = self.alone and not frozenset.intersection(*self.by_intents)
        self.count = round(recipe.compose * len(turns)) if possible else 0

    def turns(self, chance: random.Random, vary: Callable[[Turn], Turn] = lambda turn: turn) -> Iterator[Turn]:
        """Turns of two or three varied parts that share no intent, each with the frames of all its parts."""
        for _ in range(self.count):
            turn = vary(chance.choice(self.alone))
            for _ in range(1 + (chance.random() < _THREE)):
                intents = _intents(turn)
                if others := [group for theirs, group in self.by_intents.items() if theirs.isdisjoint(intents)]:
                    part = chance.choice(chance.choices(others, list(map(len, others)))[0])
                    turn = join(turn, self._joiner(turn, chance), vary(part))
            yield turn

    def _joiner(self, turn: Turn, chance: random.Random) -> str:
        """A joiner with Latin letters does not suit a turn without any."""
        suited = [joiner for joiner in self.joiners if _LATIN.search(turn.text) or not _LATIN.search(joiner)]
        return chance.choice(suited or self.joiners)


def _intents(turn: Turn) -> frozenset[str]:
    return frozenset(frame.intent for frame in turn.meaning.frames)
