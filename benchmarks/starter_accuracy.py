"""How well the starter model understands MultiWOZ's turns, and everyday travel talk."""

import json

import armilu
from benchmarks.bench import Bench
from benchmarks.few_shot_data import everyday, is_right
from benchmarks.measure import table


def starter_accuracy(bench: Bench) -> None:
    """The starter's accuracy. --source is a folder that holds multiwoz_stand_in/ and everyday/travel/."""
    print(armilu.evaluate(data=bench.source / "multiwoz_stand_in"))
    tests = list(map(json.loads, (bench.source / "everyday/travel/test.jsonl").read_bytes().splitlines()))
    found = armilu.load().parse([test["text"] for test in tests], [test["context"] for test in tests])
    parses = [parse.to_dict() for parse in found]
    right: dict[str, list[bool]] = {}
    for test, parse in zip(tests, parses, strict=True):
        right.setdefault(test["category"], []).append(is_right(test, parse))
    rows = [[name, f"{share:.1f}%"] for name, share in everyday(tests, parses).items()]
    rows += [[category, f"{sum(flags)} of {len(flags)}"] for category, flags in right.items()]
    table("Everyday travel turns", ["Turns", "Result"], rows)
