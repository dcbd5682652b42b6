"""Evaluate a system on labelled turns, or compare two. A system is a model or a file of predictions."""

import sys
from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from tqdm import tqdm

from armilu.evaluation.predictions import SystemOutput, read_predictions
from armilu.files import StrPath
from armilu.models.loading import is_starter, load, model_folder
from armilu.models.parser import CHUNK_SIZE, Parser
from armilu.models.trained_turns import HeldOut
from armilu.notation import Turn
from armilu.scoring import Scores, score
from armilu.scoring.breakdown import by_label, by_partition, reliability
from armilu.scoring.metric import count_turns, exact_matches
from armilu.scoring.significance import compare_systems


def system_outputs(
    system: StrPath | Parser, turns: Sequence[Turn], device: str | None = None, precision: str = "auto"
) -> list[SystemOutput]:
    """Return a system's output for each turn. The system is a parser, the name of a model, or a file of predictions."""
    if isinstance(system, Parser):
        return model_outputs(system, turns)
    if _is_predictions(path := Path(system)):
        return read_predictions(path, turns)
    return model_outputs(load(system, device, precision), turns)


def system_folder(system: StrPath | Parser) -> Path | None:
    """Return the checkpoint of a system, or None for a file of predictions."""
    if isinstance(system, Parser):
        return system.folder
    return None if _is_predictions(Path(system)) else model_folder(system)


def _is_predictions(path: Path) -> bool:
    return path.is_file() or (path.suffix in (".json", ".jsonl") and not path.exists())


def system_name(system: StrPath | Parser | None) -> str:
    """Return what a report calls a system. It never includes the path above a folder or a file."""
    if isinstance(system, Parser):
        return f"A {system.config.kind}"
    return "The starter model" if system is None or is_starter(system) else Path(system).resolve().name


def model_outputs(parser: Parser, turns: Sequence[Turn]) -> list[SystemOutput]:
    """Parse some turns, with a progress bar if standard error is a terminal."""
    outputs = []
    with tqdm(total=len(turns), unit=" turns", file=sys.stderr, disable=None, leave=False) as bar:
        for chunk in batched(turns, CHUNK_SIZE, strict=False):
            parses = parser.parse([turn.text for turn in chunk], [turn.context for turn in chunk])
            outputs += [SystemOutput(parse.meaning, parse.confidence) for parse in parses]
            bar.update(len(chunk))
    return outputs


def held_out_outputs(outputs: Sequence[SystemOutput], held_out: HeldOut, model: int = 0) -> list[SystemOutput]:
    """Pick the outputs to score from one for every turn. A prediction from before a model's final fit comes first."""
    earlier = {n: SystemOutput(found.meaning, found.confidence) for n, found in held_out.earlier[model].items()}
    return [earlier.get(n, outputs[n]) for n in held_out.positions]


def summarise(turns: Sequence[Turn], outputs: Sequence[SystemOutput]) -> Scores:
    """Compute the metric's scores, and those by partition and by label.

    Calibration is included if every output has a confidence.
    """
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
    """Return the share of the turns whose reference no output of this model could match."""
    return 1 - score(map(parser.oracle, turns), [turn.meaning for turn in turns])["turn_accuracy"]


def compare_outputs(
    turns: Sequence[Turn], first: Sequence[SystemOutput], second: Sequence[SystemOutput]
) -> dict[str, Any]:
    """Run the paired tests of two systems' outputs. Each difference is the second system's lead."""
    references = [turn.meaning for turn in turns]
    first_counts, second_counts = (count_turns([o.graph for o in outputs], references) for outputs in (first, second))
    return compare_systems(first_counts, second_counts, turns)
