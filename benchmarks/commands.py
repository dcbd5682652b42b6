"""Whole commands, start-up included."""

import itertools
import json
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from armilu.data.source import find_source
from armilu.data.text_files import read_source_text
from benchmarks.bench import SMALL_T5, Bench
from benchmarks.measure import ARMILU, apart, run, table

_REAL_DIALOGUES = 10_438
_HEADER = ["Command", "Seconds", "Peak MB"]
_TURN = "I'd like a moderately priced hotel in the north with free parking."


def _write_full_corpus(bench: Bench, out: Path) -> None:
    dialogues = json.loads(read_source_text(find_source(bench.source).files[0], "data.json")).values()
    copies = itertools.islice(itertools.cycle(dialogues), bench.scaled(_REAL_DIALOGUES))
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.json", json.dumps({f"D{n}.json": dialogue for n, dialogue in enumerate(copies)}))


def _write_graphs(bench: Bench, out: Path) -> None:
    from armilu import dumps

    out.write_text("".join(json.dumps({"penman": dumps(turn.meaning)}) + "\n" for turn in bench.turns("test")))


def _rows(bench: Bench, scratch: Path) -> Iterator[tuple[Any, ...]]:
    graphs = bench.made("graphs.jsonl", lambda out: apart(_write_graphs, bench, out))
    corpus = bench.made(f"full-{bench.scale}.zip", lambda out: apart(_write_full_corpus, bench, out))
    short = ["--data", bench.data, "--max-steps", 1, "--out"]
    quick: dict[str, list[object]] = {
        "`--help`": ["--help"],
        "`parse TEXT`, starter": ["parse", _TURN],
        "`parse TEXT`, t5-small generator": ["parse", _TURN, "--model", bench.generator],
        "`score`, test split": ["score", "--predictions", graphs, "--references", graphs],
    }
    for name, arguments in quick.items():
        yield name, *sorted(run(*ARMILU, *arguments) for _ in range(5))[2]
    slow: dict[str, list[object]] = {
        "`evaluate`, starter, test split": ["evaluate", "--data", bench.data],
        "`build`, the source": ["build", "--source", bench.source, "--out", scratch / "data"],
        f"`build`, {bench.scaled(_REAL_DIALOGUES):,} dialogues": [
            "build",
            "--source",
            corpus,
            "--out",
            scratch / "full",
        ],
        "`train`, recipe `minilm`, one step and validation": ["train", "--recipe", "minilm", *short, scratch / "a"],
        "`train`, t5-small generator, the same": [
            "train",
            "--recipe",
            "generator",
            "--base",
            SMALL_T5,
            *short,
            scratch / "b",
        ],
        "`export`, starter": ["export", "--model", scratch / "a", "--out", scratch / "c"],
    }
    for name, arguments in slow.items():
        yield name, *run(*ARMILU, *arguments)[:2]


def commands(bench: Bench) -> None:
    """Each command, and `armilu build` at the size of the real corpus."""
    with tempfile.TemporaryDirectory(dir=bench.work) as scratch:
        table("Commands", _HEADER, _rows(bench, Path(scratch)))
