"""Scoring speed, beside seqeval."""

import random
import time
from typing import Any

import armilu
from armilu import Act, Meaning
from benchmarks.bench import Bench
from benchmarks.measure import apart, table


def _measure(bench: Bench) -> list[tuple[Any, ...]]:
    from seqeval.metrics import f1_score

    turns, generator = bench.turns("test"), random.Random(0)
    guesses = [parse.meaning for parse in armilu.load().parse([t.text for t in turns], [t.context for t in turns])]
    tags = [
        [
            [found[0] if found else "O" for found in armilu.to_bio(meaning, turn.text).tags]
            for meaning in (turn.meaning, guess)
        ]
        for turn, guess in zip(turns, guesses, strict=True)
    ]
    # seqeval needs both sides split alike. A few predictions cut a word where the reference does not.
    usable = [n for n, (gold, guess) in enumerate(tags) if len(gold) == len(guess)]
    chosen = generator.choices(usable, k=bench.scaled(100_000))

    def graphs(meanings: list[Meaning], own_shapes: bool) -> list[str]:
        """Each copy of a turn gets words of its own. Shapes repeat as in the split, unless `own_shapes`."""

        def copied(act: Act, copy: int) -> Act:
            value = act.value if act.start is None else f"{act.value}{copy}"
            return act._replace(intent=f"{act.intent}{copy}" if own_shapes else act.intent, value=value)

        return [
            armilu.dumps(Meaning.from_acts(copied(act, copy) for act in meanings[n].acts()))
            for copy, n in enumerate(chosen)
        ]

    def seconds(function: Any, *sides: list[Any]) -> float:
        started = time.perf_counter()
        function(*sides)
        return time.perf_counter() - started

    theirs = seconds(f1_score, [tags[n][0] for n in chosen], [tags[n][1] for n in chosen])
    rows: list[tuple[Any, ...]] = [("`seqeval`'s `f1_score`", len(chosen), theirs, None)]
    for name, own_shapes in (
        ("`armilu.score`, from graph text", False),
        ("The same, if no shape of graph repeats", True),
    ):
        ours = seconds(armilu.score, graphs(guesses, own_shapes), graphs([turn.meaning for turn in turns], own_shapes))
        rows.append((name, len(chosen), ours, theirs / ours))
    return rows


def scoring(bench: Bench) -> None:
    """`armilu.score` on the starter model's predictions, beside seqeval on the same turns as tags."""
    table("Scoring", ["System", "Turns", "Seconds", "Lead"], apart(_measure, bench))
