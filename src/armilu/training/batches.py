"""The examples of each epoch, and the batches in which a run sees them."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from armilu.models.learner import Example, Learner
from armilu.models.pretrained import whole_words
from armilu.notation import Turn
from armilu.training.augment.augmenter import Augmenter
from armilu.training.recipe import Recipe

#: Examples are sorted by length within pools of this many batches. That keeps padding low, and batches still vary.
_POOL_BATCHES = 50


def steps_per_epoch(examples: int, batch_size: int, processes: int) -> int:
    """Return the number of batches that each process gets in one epoch."""
    return math.ceil(math.ceil(examples / batch_size) / processes)


def epoch_batches(lengths: Sequence[int], batch_size: int, processes: int, seed: str) -> list[list[list[int]]]:
    """Shuffle examples into batches of similar length, and return each process's batches as lists of indices.

    A few batches may be repeated, so that every process gets the same number of them.

    >>> [len(batches) for batches in epoch_batches([5, 3, 9, 4, 7], 2, 2, "seed")]
    [2, 2]
    """
    rng = random.Random(seed)
    order = rng.sample(range(len(lengths)), len(lengths))
    pool = _POOL_BATCHES * batch_size
    order = [n for at in range(0, len(order), pool) for n in sorted(order[at : at + pool], key=lengths.__getitem__)]
    batches = [order[at : at + batch_size] for at in range(0, len(order), batch_size)]
    rng.shuffle(batches)
    total = steps_per_epoch(len(lengths), batch_size, processes) * processes
    return [[batches[n % len(batches)] for n in range(rank, total, processes)] for rank in range(processes)]


class TrainingSet:
    """A learner's examples and those of any `more` turns, augmented afresh for each pass as the recipe says."""

    def __init__(self, learner: Learner[Any], recipe: Recipe, more: Sequence[Turn] = ()) -> None:
        self.turns = [*learner.turns, *more]
        encode = learner.encoder.encode
        self.examples = learner.examples + [learner.example(encode(turn.text, turn.context)[0], turn) for turn in more]
        needs_words = recipe.augmentation.invent or recipe.augmentation.off_topic
        self.learner, words = learner, whole_words(learner.tokenizer) if needs_words else ()
        self.augmenter = Augmenter(self.turns, recipe, words, learner.config.schema, learner.config.types)
        learner.fit_output_length(self.one_pass("lengths"))  # Joined turns have longer targets than any real one.

    def one_pass(self, seed: str) -> Iterator[Example]:
        """Yield the examples of one pass, which always has `augmenter.size` of them.

        A synthetic turn that is too long for the model, or has a slot that the model lacks, is replaced by a real one.
        """
        learner, turns = self.learner, self.augmenter.one_pass(random.Random(seed))
        for turn, real_turn, real_example in zip(turns, cycle(self.turns), cycle(self.examples)):
            is_new = turn is not real_turn and learner.config.ontology.has_slots_of(turn.meaning)
            parts = learner.encoder.encode(turn.text, turn.context) if is_new else []
            yield learner.example(parts[0], turn) if len(parts) == 1 else real_example
