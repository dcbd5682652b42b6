"""How well the starter model understands MultiWOZ's turns, and everyday travel talk."""

from pathlib import Path

import armilu
from benchmarks.bench import Bench
from benchmarks.few_shot_data import Row, everyday, is_right, read_rows
from benchmarks.measure import table


def parsed_travel_turns(source: Path) -> tuple[list[Row], list[Row]]:
    """Return the everyday travel turns in a folder of corpora, and the starter's parse of each."""
    tests = read_rows(source / "everyday/travel/test.jsonl")
    parses = armilu.load().parse([test["text"] for test in tests], [test["context"] for test in tests])
    return tests, [parse.to_dict() for parse in parses]


def starter_accuracy(bench: Bench) -> None:
    """The starter's accuracy. --source is a folder that holds multiwoz_stand_in/ and everyday/travel/."""
    print(armilu.evaluate(data=bench.source / "multiwoz_stand_in"))
    tests, parses = parsed_travel_turns(bench.source)
    right: dict[str, list[bool]] = {}
    for test, parse in zip(tests, parses, strict=True):
        right.setdefault(test["category"], []).append(is_right(test, parse))
    rows = [[name, f"{share:.1f}%"] for name, share in everyday(tests, parses).items()]
    rows += [[category, f"{sum(flags)} of {len(flags)}"] for category, flags in right.items()]
    table("Everyday travel turns", ["Turns", "Result"], rows)
