"""Everything that is measured of one system on one split."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from armilu.evaluation.outputs import Output
from armilu.notation import Turn
from armilu.scoring import Scores, score
from armilu.scoring.breakdown import by_label, by_partition, reliability
from armilu.scoring.metric import exact_matches

if TYPE_CHECKING:
    from armilu.models.parser import Parser


def summarise(turns: Sequence[Turn], outputs: Sequence[Output]) -> Scores:
    """The metric's scores, then those by partition and by label, the confusions, and any calibration."""
    graphs, references = [output.graph for output in outputs], [turn.meaning for turn in turns]
    right = exact_matches(graphs, references)
    summary = score(graphs, references) | {"partitions": by_partition(turns, right)}
    meanings = [output.meaning(turn.text) for output, turn in zip(outputs, turns, strict=True)]
    for level in ("intent", "slot"):
        found = by_label(meanings, references, level)
        summary |= {f"by_{level}": found["scores"], f"{level}_confusions": found["confusions"]}
    confidences = [output.confidence for output in outputs if output.confidence is not None]
    return summary | ({"calibration": reliability(confidences, right)} if len(confidences) == len(turns) else {})


def inexpressible(parser: Parser, turns: Sequence[Turn]) -> float:
    """The share of references that no output of this model could match."""
    return 1 - score(map(parser.express, turns), [turn.meaning for turn in turns])["turn_accuracy"]
