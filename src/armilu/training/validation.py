"""Choose the turns to validate on, score a model on them, and decide which checkpoint is the best."""

import random
from collections.abc import Callable, Collection, Set
from dataclasses import replace
from itertools import batched, takewhile
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object

from armilu.data.dataset import Dataset
from armilu.models.calibration import fit_calibration
from armilu.models.config import ModelConfig
from armilu.models.learner import Learner
from armilu.models.trained_turns import not_among
from armilu.notation import Turn
from armilu.scoring import Scores, score
from armilu.scoring.metric import exact_matches
from armilu.training.augment.joining import TurnJoiner
from armilu.training.recipe import Recipe

#: With fewer validation turns than this, a lead of a turn or two is luck, and confidence cannot be calibrated.
_MIN_RELIABLE_TURNS = 50
#: How many turns are parsed between two looks at whether the run must stop. On a CPU, that takes a few seconds.
_TURNS_AT_ONCE = 256


class ValidationSet(NamedTuple):
    """The turns to validate on, a description of them for the card, and whether training leaves them out."""

    turns: list[Turn]
    name: str
    held_out: bool = True


def training_and_validation(
    dataset: Dataset, held_out_dialogues: Collection[str], recipe: Recipe, learnt_by_base: Set[str] = frozenset()
) -> tuple[list[Turn], ValidationSet]:
    """Return the turns to train on and the set to validate on.

    Without a validation split, the `held_out_dialogues` of the training split serve. Without those, all of it does.
    `learnt_by_base` has the hashes of the turns that the base trained on, which are not held out any more.
    """
    training = dataset.turns("train")
    if "validation" in dataset.sizes:
        validation = ValidationSet(dataset.turns("validation"), "the validation split")
    elif held_out := set(held_out_dialogues):
        turns = [turn for turn in training if turn.dialogue_id in held_out]
        training = [turn for turn in training if turn.dialogue_id not in held_out]
        validation = ValidationSet(turns, "a held-out tenth of the training dialogues")
    else:
        name = "the training turns themselves, since the data has no validation split"
        validation = ValidationSet(training, name, held_out=False)
    if validation.held_out and (unseen := not_among(validation.turns, learnt_by_base)) != validation.turns:
        validation = (
            ValidationSet(unseen, f"{validation.name}, without the turns that the base had learnt")
            if unseen
            else ValidationSet(validation.turns, f"{validation.name}, which the base had learnt", held_out=False)
        )
    if joined := list(TurnJoiner(validation.turns, recipe.augmentation).turns(random.Random(0))):
        name = f"{validation.name}, and {len(joined):,} turns joined from those"
        validation = validation._replace(turns=validation.turns + joined, name=name)
    return training, validation


def validate(
    learner: Learner[Any],
    validation: ValidationSet,
    accelerator: Accelerator,
    dtype: torch.dtype,
    should_stop: Callable[[], bool],
) -> tuple[ModelConfig, Scores] | None:
    """Return the config that does best with the current weights, calibrated if possible, and its scores.

    The turns are divided among the processes, so that each turn is parsed by exactly one of them. If `should_stop`
    becomes true in any of them before it is done, all return None.
    """
    turns, rank, size = validation.turns, accelerator.process_index, accelerator.num_processes
    share = turns[len(turns) * rank // size : len(turns) * (rank + 1) // size]
    learner.eval().commit()
    results, references = [], [turn.meaning for turn in turns]
    prior = learner.config.calibration
    for parser in learner.candidate_parsers(dtype):
        chunks = takewhile(lambda _: not should_stop(), batched(share, _TURNS_AT_ONCE, strict=False))
        parses = [p for chunk in chunks for p in parser.parse([t.text for t in chunk], [t.context for t in chunk])]
        if len(outputs := gather_object([(parse.meaning, parse.confidence) for parse in parses])) < len(turns):
            return None
        meanings, confidences = zip(*outputs, strict=True)
        results.append((score(meanings, references), parser.config, meanings, confidences))
    learner.train()
    scores, config, meanings, confidences = max(results, key=lambda result: _ranking_key(result[0]))
    calibration = prior
    if validation.held_out and len(turns) >= _MIN_RELIABLE_TURNS:
        calibration = fit_calibration(confidences, exact_matches(meanings, references), prior)
    return replace(config, calibration=calibration), scores


def should_replace(later: Scores, earlier: Scores) -> bool:
    """Tell from their scores whether a later checkpoint should replace an earlier one.

    On a small validation set, the earlier one is kept only if it leads by three turns or more.
    """
    if later["turns"] < _MIN_RELIABLE_TURNS:
        return round((earlier["turn_accuracy"] - later["turn_accuracy"]) * later["turns"]) <= 2
    return _ranking_key(later) >= _ranking_key(earlier)


def _ranking_key(scores: Scores) -> tuple[float, float]:
    """Return the key that ranks checkpoints: turn accuracy first, and F1 to break ties."""
    return scores["turn_accuracy"], scores["intent_slot_f1"] + scores["coreference_f1"]
