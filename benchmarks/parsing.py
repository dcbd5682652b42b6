"""Parsing speed through each system's Python interface, from text to graphs."""

import resource
import statistics
import time
from collections.abc import Iterator
from typing import Any

import armilu
from benchmarks import full_size
from benchmarks.bench import Bench
from benchmarks.measure import ARMILU, apart, run, table
from benchmarks.systems import Ours, Peer

_HEADER = [
    "System",
    "Turns/s",
    "Median ms",
    "99th pct. ms",
    "Peak MB",
    "Turn accuracy",
    "Lead, batched",
    "Lead, one turn",
]
_ALL = 1_000_000


def _measure(entry: Ours | Peer, bench: Bench, batched: int, alone: int) -> list[Any]:
    turns, spare = bench.turns("test", batched), bench.turns("validation")[:8]
    system = entry.load(bench.device, turns + spare)
    system(spare[:1])
    waits = []
    for turn in turns[: bench.scaled(alone)]:
        started = time.perf_counter()
        system([turn])
        waits.append(1000 * (time.perf_counter() - started))
    system(spare)
    started = time.perf_counter()
    graphs = system(turns)
    rate = len(turns) / (time.perf_counter() - started)
    slowest = statistics.quantiles(waits, n=100, method="inclusive")[-1] if len(waits) >= 100 else None
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    accuracy = 100 * armilu.score(graphs, [turn.meaning for turn in turns])["turn_accuracy"]
    return [
        entry.name,
        rate,
        statistics.median(waits),
        slowest,
        peak,
        accuracy if any(graphs) and not entry.held else None,
    ]


def _compare(title: str, bench: Bench, batched: int, alone: int, *entries: Ours | Peer) -> None:
    """Time all on the same turns, in one list and one at a time. A peer's row says how far ahead the first is."""

    def rows() -> Iterator[list[Any]]:
        first = None
        for entry in entries:
            row = apart(_measure, entry, bench, batched, alone)
            first = first or row
            yield row + ([first[1] / row[1], row[2] / first[2]] if isinstance(entry, Peer) else [None, None])

    size = "the test split" if batched == _ALL else f"{bench.scaled(batched):,} test turns"
    table(f"{title}: {size}, {bench.scaled(alone)} of them alone", _HEADER, rows())


def generator(bench: Bench) -> None:
    """The generator on t5-small, beside CTranslate2 and amrlib."""
    ours, penman = Ours("ARMILU", bench.generator), bench.penman
    compact = (bench.converted(bench.generator), bench.generator)
    peers = [
        Peer("CTranslate2 int8, Penman", "generators.ctranslate2_penman", (bench.converted(penman),)),
        Peer("CTranslate2 int8, compact", "generators.ctranslate2_compact", compact, held=True),
    ]
    _compare("t5-small", bench, _ALL, 200, ours, *peers)
    _compare("t5-small", bench, 240, 30, ours, Peer("amrlib", "generators.amrlib", (penman,)))


def mt5(bench: Bench) -> None:
    """The generator at mT5-base's size, beside CTranslate2, or on a GPU beside stock generate."""
    base, ours = full_size.base(bench), Ours("ARMILU", full_size.generator(bench), held=True)
    if bench.device == "cpu":
        peer = Peer("CTranslate2 int8, Penman", "generators.ctranslate2_penman", (bench.converted(base),), held=True)
    else:
        peer = Peer("Stock `generate`, bf16, Penman", "generators.stock_generate", (base,), held=True)
    _compare("mT5-base's size", bench, 600 if bench.device == "cpu" else _ALL, 100, ours, peer)


def tagger(bench: Bench) -> None:
    """The mBERT tagger, beside BERTNLU."""
    ours, peer = Ours("ARMILU mBERT", bench.tagger), Peer("BERTNLU", "bertnlu.bertnlu")
    _compare("The mBERT tagger", bench, 512 if bench.device == "cpu" else _ALL, 100, ours, peer)


def starter(bench: Bench) -> None:
    """The starter model beside BERTNLU: a whole process on the test split, and one turn a call from Python."""
    lines = bench.lines()
    count = len(lines.read_text().splitlines())
    ours = sorted(run(*ARMILU, "parse", "--input", lines) for _ in range(3))[1]
    theirs = run(ARMILU[0], "-m", "benchmarks.peers.bertnlu", lines)
    entries = Ours("ARMILU starter", None), Peer("BERTNLU", "bertnlu.bertnlu")
    our_waits, their_waits = (apart(_measure, entry, bench, 200, 200)[2:4] for entry in entries)
    leads = theirs.seconds / ours.seconds, their_waits[0] / our_waits[0]
    rows = [
        (entries[0].name, count / ours.seconds, *our_waits, ours.megabytes, None, None),
        (entries[1].name, count / theirs.seconds, *their_waits, theirs.megabytes, *leads),
    ]
    table("The starter model", [title for title in _HEADER if title != "Turn accuracy"], rows)
