"""Score a model on held-out turns, shared out among the processes."""

from dataclasses import replace

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object

from armilu.models.calibration import fit_line
from armilu.models.settings import Settings
from armilu.scoring import Scores, score
from armilu.scoring.metric import exact_matches
from armilu.training.holdout import Validation
from armilu.training.learner import Learner

#: On fewer turns than this, a lead of a turn or two is luck.
_ENOUGH_TO_CHOOSE = 50


def validate(
    learner: Learner, validation: Validation, accelerator: Accelerator, dtype: torch.dtype
) -> tuple[Settings, Scores]:
    """The best settings for the present weights, with their scores. Each turn is parsed by one process."""
    turns, rank, size = validation.turns, accelerator.process_index, accelerator.num_processes
    share = turns[len(turns) * rank // size : len(turns) * (rank + 1) // size]
    learner.eval().commit()
    results, references = [], [turn.meaning for turn in turns]
    for parser in learner.variants(dtype):
        parses = parser.parse([turn.text for turn in share], [turn.context for turn in share])
        meanings, confidences = zip(
            *gather_object([(parse.meaning, parse.confidence) for parse in parses]), strict=True
        )
        results.append((score(meanings, references), parser.settings, meanings, confidences))
    learner.train()
    scores, settings, meanings, confidences = max(results, key=lambda result: merit(result[0]))
    if validation.held_out and len(turns) >= _ENOUGH_TO_CHOOSE:
        settings = replace(settings, calibration=fit_line(confidences, exact_matches(meanings, references)))
    return settings, scores


def replaces(later: Scores, earlier: Scores) -> bool:
    """Whether a later checkpoint should take the place of an earlier one."""
    if later["turns"] < _ENOUGH_TO_CHOOSE:
        return round((earlier["turn_accuracy"] - later["turn_accuracy"]) * later["turns"]) <= 2
    return merit(later) >= merit(earlier)


def merit(scores: Scores) -> tuple[float, float]:
    """What makes one checkpoint better than another."""
    return scores["turn_accuracy"], scores["intent_slot_f1"] + scores["coreference_f1"]
