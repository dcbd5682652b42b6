"""What the default number format costs in accuracy."""

from pathlib import Path
from typing import Any

import armilu
from benchmarks.bench import Bench
from benchmarks.measure import ARMILU, apart, run, table
from benchmarks.systems import Ours


def _compare(name: str, fast: Path, exact: Path, bench: Bench) -> list[Any]:
    turns = bench.turns("test", None if bench.scale == 1 else 4000)
    graphs = [entry.load(bench.device, turns)(turns) for entry in (Ours(name, fast), Ours(name, exact, "fp32"))]
    shares = [armilu.score(found, [turn.meaning for turn in turns])["turn_accuracy"] for found in graphs]
    return [name, *(f"{100 * share:.2f}" for share in shares), sum(a != b for a, b in zip(*graphs, strict=True))]


def precision(bench: Bench) -> None:
    """Turn accuracy in each model's default number format, beside fp32."""
    small = bench.trained("minilm", "minilm")
    exported = bench.made("minilm-int8", lambda out: run(*ARMILU, "export", "--model", small, "--out", out))
    models = [
        ("The recipe minilm, int8", exported, small),
        ("t5-small generator", bench.generator, bench.generator),
        ("mBERT tagger, one epoch", bench.tagger, bench.tagger),
    ]
    rows = (apart(_compare, *model, bench) for model in models)
    table("Turn accuracy on the test split", ["Model", "Default", "fp32", "Graphs that differ"], rows)
