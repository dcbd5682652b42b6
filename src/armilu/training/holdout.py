"""Which turns a run learns from, and which it is validated on."""

import random
from dataclasses import replace

from armilu.dataset.folder import Built
from armilu.notation import Turn
from armilu.training.recipe import Recipe
from armilu.training.variation import Variation

#: With fewer dialogues than this, a tenth of them says too little to be worth not learning from.
_ENOUGH_TO_HOLD_OUT = 200


def training_and_validation(data: Built, recipe: Recipe) -> tuple[list[Turn], list[Turn], str]:
    """The turns to train on, the turns to validate on, and what the latter are.

    A turn that is in both lists is the same object in each, which is how `validate` knows not to calibrate on it.
    """
    training, validation, name = _divided(data, recipe.seed)
    if joined := list(Variation(validation, replace(recipe, swap=0.0)).joined(random.Random(0))):
        return training, validation + joined, f"{name}, and {len(joined):,} turns joined from those"
    return training, validation, name


def _divided(data: Built, seed: int) -> tuple[list[Turn], list[Turn], str]:
    turns = data.turns("train")
    if "validation" in data.sizes:
        return turns, data.turns("validation"), "the validation split"
    dialogues = sorted({turn.dialogue_id for turn in turns})
    if len(dialogues) < _ENOUGH_TO_HOLD_OUT:
        return turns, turns, "the training turns themselves, since the data has no validation split"
    held = set(random.Random(seed).sample(dialogues, len(dialogues) // 10))
    training = [turn for turn in turns if turn.dialogue_id not in held]
    return (
        training,
        [turn for turn in turns if turn.dialogue_id in held],
        "a held-out tenth of the training dialogues",
    )
