"""Whether memory stays flat as a job grows, on the command line and in a Python loop."""

import random
import resource
from pathlib import Path

import armilu
from benchmarks.bench import Bench
from benchmarks.measure import ARMILU, apart, run, table


def _python_loop(bench: Bench, model: Path | str, counts: list[int]) -> list[float]:
    """Parse lists of 1 to 256 turns, and return the peak memory in MB once each count of turns has been reached."""
    parser, turns, rng = armilu.load(model), bench.turns("train"), random.Random(0)
    parsed, peaks = 0, []
    for count in counts:
        while parsed < count:
            some = rng.choices(turns, k=round(2 ** rng.uniform(0, 8)))
            parsed += len(parser.parse([turn.text for turn in some], [turn.context for turn in some]))
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    return peaks


def memory(bench: Bench) -> None:
    """Peak memory after a short job and after one ten times as long."""
    counts = [3000, 30_000]
    models: dict[str, Path | str] = {"starter": "starter", "t5-small generator": bench.generator}
    rows: list[list[object]] = []
    for name, model in models.items():
        peaks = [run(*ARMILU, "parse", "--input", bench.lines(n), "--model", model).megabytes for n in counts]
        rows.append([f"`parse --input`, {name}", *peaks])
        rows.append([f"Python loop, {name}", *apart(_python_loop, bench, model, list(map(bench.scaled, counts)))])
    table("Peak memory in MB", ["Job", *(f"{bench.scaled(count):,} turns" for count in counts)], rows)
