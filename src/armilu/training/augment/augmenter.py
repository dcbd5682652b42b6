"""Make the turns of one training pass: the real ones with changes, and others that are made from them."""

import random
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from armilu.notation import Turn
from armilu.training.augment.edits import as_transcript, with_typo
from armilu.training.augment.everyday import EverydayTurns
from armilu.training.augment.joining import TurnJoiner
from armilu.training.augment.off_topic import OffTopicSampler
from armilu.training.augment.swapping import ValueSwapper
from armilu.training.recipe import Recipe
from armilu.values.schema import Schema

#: The most everyday turns in a pass. A large corpus has enough of its own.
_MAX_EVERYDAY_TURNS = 300


class Augmenter:
    """Makes synthetic turns from labelled ones and from their schema, as a recipe says.

    Invented values and off-topic turns are made from `words`, a vocabulary that lists the commonest first. `types`
    has the type of each slot that has one.
    """

    def __init__(
        self,
        turns: Sequence[Turn],
        recipe: Recipe,
        words: Sequence[str] = (),
        schema: Schema | None = None,
        types: Mapping[str, str] = {},
    ) -> None:
        self.turns, self.options, schema = turns, recipe.augmentation, schema or Schema()
        self.swapper = ValueSwapper(turns, schema, self.options, words, types)
        self.joiner = TurnJoiner(turns, self.options)
        off_topic = 0 if recipe.model.single_intent else self.options.off_topic
        self.off_topic = OffTopicSampler(turns, words, off_topic) if off_topic else None
        self.everyday_count = min(round(self.options.everyday * len(turns)), _MAX_EVERYDAY_TURNS)
        one_intent = recipe.model.single_intent
        self.everyday = EverydayTurns(turns, self.swapper, schema.locale, one_intent) if self.everyday_count else None
        #: The number of turns in each pass.
        self.size = (
            len(turns) + self.joiner.count + self.everyday_count + (self.off_topic.count if self.off_topic else 0)
        )

    def one_pass(self, rng: random.Random) -> Iterator[Turn]:
        """Yield each real turn, changed or not, and then the joined, the off-topic and the everyday turns."""
        swapped = partial(self.swapper.swapped, rng=rng)
        turns = [*map(swapped, self.turns), *self.joiner.turns(rng, swapped)]
        turns += self.off_topic.turns(rng) if self.off_topic else ()
        turns += (self.everyday.turn(rng) for _ in range(self.everyday_count) if self.everyday)
        return (self.noisy(turn, rng) for turn in turns)

    def noisy(self, turn: Turn, rng: random.Random) -> Turn:
        """Perhaps give a turn up to three typing mistakes, and perhaps take away its case and punctuation."""
        if self.options.typos and rng.random() < self.options.typos:
            for _ in range(rng.randint(1, 3)):
                turn = with_typo(turn, rng)
        return as_transcript(turn) if rng.random() < self.options.transcribe else turn
