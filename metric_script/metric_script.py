"""The ARMILU metric for `evaluate`. It needs the `armilu` package: see README.md beside this file."""

from typing import Any

import datasets
import evaluate

# Indented, so that `evaluate` does not see this import. It would tell users to install a stranger's package from PyPI.
try:
    from armilu import score
except ModuleNotFoundError as error:
    advice = 'it is not on PyPI, so run `pip install ".[train]"` in a clone of its repository'
    raise ImportError(f"this metric needs ARMILU; {advice}") from error

_DESCRIPTION = "Scores Penman graphs of intents, slots and values: three micro F1 scores and turn accuracy."
_INPUTS = """
Args:
    predictions: one graph for each turn, as text. A malformed one is a wrong turn with no acts.
    references: one graph for each turn, as text. A malformed one is an error that names its row.
Returns:
    intent_f1, slot_f1, intent_slot_f1, coreference_f1: fractions, each with its precision, recall and support.
    turn_accuracy, turn_accuracy_interval: the share of turns that are wholly right, and its 95% Wilson interval.
    turns, malformed, signature: how many turns, how many malformed predictions, and the rules of comparison.
"""
_CITATION = """@inproceedings{abrougui2023abstract,
  title = {Abstract Representation for Multi-Intent Spoken Language Understanding},
  author = {Abrougui and Damnati and Heinecke and B{\\'e}chet},
  booktitle = {ICASSP},
  year = {2023}
}"""


class Armilu(evaluate.Metric):
    """`armilu.score` behind the `evaluate` interface."""

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.Value("string"), "references": datasets.Value("string")})
        return evaluate.MetricInfo(
            description=_DESCRIPTION, citation=_CITATION, inputs_description=_INPUTS, features=features
        )

    def _compute(self, predictions: list[str], references: list[str]) -> dict[str, Any]:
        return score(predictions, references)
