"""Make turns that have several intents, by joining turns that have different ones."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from armilu.notation import Turn
from armilu.training.augment.edits import join
from armilu.training.recipe import AugmentationOptions

#: The share of joined turns that have three parts, not two.
_THREE_PART_SHARE = 0.25
_LATIN = re.compile("[a-zA-Z]")


class TurnJoiner:
    """Makes `count` joined turns in each pass. That is zero if all the turns without context share an intent."""

    def __init__(self, turns: Sequence[Turn], options: AugmentationOptions) -> None:
        self.joiners = options.joiners.split("|")
        # A turn that has context might mean something else once it follows another turn.
        self.standalone = [turn for turn in turns if turn.meaning.frames and not turn.context]
        self.by_intents: dict[frozenset[str], list[Turn]] = defaultdict(list)
        for turn in self.standalone:
            self.by_intents[_intents(turn)].append(turn)
        possible = self.standalone and not frozenset.intersection(*self.by_intents)
        self.count = round(options.compose * len(turns)) if possible else 0

    def turns(self, rng: random.Random, augment: Callable[[Turn], Turn] = lambda turn: turn) -> Iterator[Turn]:
        """Yield turns of two or three parts that share no intent. `augment` is applied to each part before joining."""
        for _ in range(self.count):
            turn = augment(rng.choice(self.standalone))
            for _ in range(1 + (rng.random() < _THREE_PART_SHARE)):
                intents = _intents(turn)
                if others := [group for theirs, group in self.by_intents.items() if theirs.isdisjoint(intents)]:
                    part = rng.choice(rng.choices(others, list(map(len, others)))[0])
                    turn = join(turn, self._joiner(turn, rng), augment(part))
            yield turn

    def _joiner(self, turn: Turn, rng: random.Random) -> str:
        """Choose the text to put after a turn. A joiner with Latin letters is avoided if the turn has none."""
        suited = [joiner for joiner in self.joiners if _LATIN.search(turn.text) or not _LATIN.search(joiner)]
        return rng.choice(suited or self.joiners)


def _intents(turn: Turn) -> frozenset[str]:
    return frozenset(frame.intent for frame in turn.meaning.frames)
