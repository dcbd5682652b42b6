"""Learn from a few examples an intent: ARMILU's default recipe beside Rasa and SetFit, on the same files."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import armilu
from armilu.data.reading import read_corpus
from armilu.data.source import find_sources
from benchmarks.bench import Bench
from benchmarks.few_shot_data import Benchmark, Row, benchmarks
from benchmarks.measure import ARMILU, Usage, apart, run, table

_PEERS = Path(__file__).parent / "peers"
#: Each peer needs an environment of its own. These variables name their interpreters; without one, it is left out.
_INTERPRETERS = {"Rasa": "RASA_PYTHON", "SetFit": "SETFIT_PYTHON"}


def few_shot(bench: Bench) -> None:
    """Accuracy and time with few examples. --source is a folder that holds the corpora that results.md names."""
    # The variable FEW_SHOT_SETS may name some of the benchmarks, split by spaces.
    chosen = os.environ.get("FEW_SHOT_SETS", "").split()
    sets = {
        name: found
        for name, found in benchmarks(bench.source, bench.work, "test").items()
        if name in chosen or not chosen
    }

    def rows() -> Iterator[list[Any]]:
        for name, benchmark in sets.items():
            for system, usage, parses, seconds in _results(bench.work / f"few-shot-{name}", benchmark):
                figures = ", ".join(
                    f"{key} {value:.1f}" for key, value in benchmark.score(benchmark.tests, parses).items()
                )
                yield [name, system, figures, usage.seconds, usage.cpu_seconds, 1000 * seconds]

    table("Few examples", ["Data", "System", "Percent", "Training, s", "CPU s", "Parsing, median ms"], rows())


def _results(folder: Path, benchmark: Benchmark) -> Iterator[tuple[str, Usage, list[Row], float]]:
    """Train each system, and yield its name, what training took, its parses, and its seconds for one turn."""
    folder.mkdir()
    usage = run(*ARMILU, "train", "--data", benchmark.source, "--out", folder / "armilu", *benchmark.options)
    yield "ARMILU", usage, *apart(_parse, folder / "armilu", benchmark.tests)
    run(*ARMILU, "export", "--model", folder / "armilu", "--out", folder / "armilu-int8")
    yield "ARMILU, exported", usage, *apart(_parse, folder / "armilu-int8", benchmark.tests)
    turns = read_corpus(*find_sources(benchmark.source)).turns
    job = {
        "source": str(benchmark.source),
        "examples": [{"text": turn.text, "acts": turn.labels()["acts"]} for turn in turns],
        "tests": [test["text"] for test in benchmark.tests],
    }
    (file := folder / "job.json").write_text(json.dumps(job))
    for name, variable in _INTERPRETERS.items():
        if (python := os.environ.get(variable)) and not benchmark.options:
            command = python, _PEERS / f"{name.lower()}_nlu.py"
            usage = run(*command, "train", file, out := folder / name.lower())
            run(*command, "parse", file, out)
            parses, seconds = json.loads((out / "parses.json").read_bytes())
            yield name, usage, parses, seconds


def _parse(model: Path, tests: list[Row]) -> tuple[list[Row], float]:
    parser, seconds = armilu.load(model), []
    for test in tests[:100]:
        started = time.perf_counter()
        parser.parse(test["text"], test.get("context"))
        seconds.append(time.perf_counter() - started)
    parses = parser.parse([test["text"] for test in tests], [test.get("context") for test in tests])
    return [parse.to_dict() for parse in parses], sorted(seconds)[len(seconds) // 2]
