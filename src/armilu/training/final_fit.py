"""The final fit: on small data, every example counts, so a run ends by learning the turns that ARMILU held out."""

from collections.abc import Sequence
from pathlib import Path

from armilu.models.loading import load
from armilu.models.trained_turns import EarlierPredictions, as_stored, read_earlier
from armilu.notation import Turn
from armilu.training.run_folder import RunFolder


def turns_to_add(folder: RunFolder) -> list[Turn]:
    """Return the held-out turns that a run's final fit learns, or none if the run has no final fit.

    They are those of the splits that ARMILU drew. A split that the source names is never among them.
    """
    dataset, held_out = folder.dataset, set(folder.held_out_dialogues)
    if not folder.recipe.model.has_final_fit:
        return []
    drawn = [turn for split in dataset.sizes if dataset.is_drawn_hold_out(split) for turn in dataset.turns(split)]
    return [turn for turn in dataset.turns("train") if turn.dialogue_id in held_out] + drawn


def predictions_before(checkpoint: Path, turns: Sequence[Turn]) -> EarlierPredictions:
    """Return what the checkpoint from before the final fit gives for some turns.

    If a run was stopped just after it had saved its final fit, that checkpoint is gone, and its predictions are stored.
    """
    if stored := read_earlier(checkpoint):
        return stored
    parses = load(checkpoint).parse([turn.text for turn in turns], [turn.context for turn in turns])
    return dict(as_stored(turn, parse.meaning, parse.confidence) for turn, parse in zip(turns, parses, strict=True))
