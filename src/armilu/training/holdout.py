"""Which turns a run learns from, and which it is validated on."""

import random
from typing import NamedTuple

from armilu.data.dataset import Dataset
from armilu.notation import Turn
from armilu.training.joining import Joining
from armilu.training.recipe import Recipe

#: With fewer dialogues than this, a tenth of them says too little to be worth not learning from.
_ENOUGH_TO_HOLD_OUT = 200


class Validation(NamedTuple):
    """The turns to validate on, what they are, and whether training leaves them out."""

    turns: list[Turn]
    name: str
    held_out: bool = True


def training_and_validation(data: Dataset, recipe: Recipe) -> tuple[list[Turn], Validation]:
    """The turns to train on, and those to validate on."""
    training, (turns, name, held_out) = _divided(data, recipe.seed)
    if joined := list(Joining(turns, recipe).turns(random.Random(0))):
        name += f", and {len(joined):,} turns joined from those"
    return training, Validation(turns + joined, name, held_out)


def _divided(data: Dataset, seed: int) -> tuple[list[Turn], Validation]:
    turns = data.turns("train")
    if "validation" in data.sizes:
        return turns, Validation(data.turns("validation"), "the validation split")
    dialogues = sorted({turn.dialogue_id for turn in turns})
    if len(dialogues) < _ENOUGH_TO_HOLD_OUT:
        return turns, Validation(turns, "the training turns themselves, since the data has no validation split", False)
    held = set(random.Random(seed).sample(dialogues, len(dialogues) // 10))
    validation = [turn for turn in turns if turn.dialogue_id in held]
    training = [turn for turn in turns if turn.dialogue_id not in held]
    return training, Validation(validation, "a held-out tenth of the training dialogues")
