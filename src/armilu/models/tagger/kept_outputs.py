"""What a new tagger keeps of an earlier one that is its base: the outputs that both have, and the calibration."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from armilu.models.config import Calibration
from armilu.models.kinds import read_config
from armilu.models.networks import load_network
from armilu.models.tagger.config import AUTO_CLASS, TaggerConfig
from armilu.models.tagger.labels import NO_INTENT, LabelEncoder, no_intent_bonus


class KeptOutputs(NamedTuple):
    """The rows that an earlier tagger learnt, each with its bias in the last column, and their new outputs' numbers."""

    numbers: list[int]
    rows: Tensor
    calibration: Calibration


@torch.no_grad()
def kept_outputs(checkpoint: Path, names: Sequence[str], pooling: str) -> KeptOutputs | None:
    """Find a new tagger's outputs in a checkpoint by their names.

    Returns None if the checkpoint has none of them, or is not a tagger that pools in the same way.
    """
    earlier = read_config(checkpoint)
    if not isinstance(earlier, TaggerConfig) or earlier.pooling != pooling:
        return None
    outputs = LabelEncoder(earlier)
    known = {name: n for n, name in enumerate(outputs.names)}
    if not (places := {n: known[name] for n, name in enumerate(names) if name in known}):
        return None
    classifier = load_network(checkpoint, AUTO_CLASS).classifier
    if earlier.pooling == "clauses":  # Saving the new tagger adds the bonus again.
        classifier.bias[NO_INTENT] -= no_intent_bonus(outputs)
    rows = torch.column_stack([classifier.weight, classifier.bias])
    return KeptOutputs(list(places), rows[list(places.values())], earlier.calibration)
