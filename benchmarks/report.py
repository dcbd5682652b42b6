"""How long a large report takes to write, to open and to use."""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from armilu.evaluation.predictions import SystemOutput
from armilu.evaluation.report import write_report
from armilu.evaluation.systems import summarise
from benchmarks.bench import Bench
from benchmarks.measure import table

_VISITS = 5


def report(bench: Bench) -> None:
    """A report of 100,000 turns, nearly all of them wrong, in Chromium."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        raise SystemExit("the report's suite needs Chromium on the PATH")
    test, count = bench.turns("test"), bench.scaled(100_000)
    turns = [replace(test[n % len(test)], number=n) for n in range(count)]
    outputs = [SystemOutput(turns[n - 7].meaning, n / count) for n in range(count)]  # Each gets another turn's graph.
    scores = summarise(turns, outputs)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "report.html")
        writing = _seconds(lambda: write_report(path, "Benchmark", turns, outputs, scores))
        wrong, megabytes = round(count * (1 - scores["turn_accuracy"])), path.stat().st_size / 1e6
        visits = [_visit(chromium, path) for _ in range(_VISITS)]
    rows = [(step, statistics.median(visit[step] for visit in visits)) for step in visits[0]]
    title = f"A report of {count:,} turns, of which {wrong:,} are wrong ({megabytes:.0f} MB)"
    table(title, ["Step", "Seconds"], [("Write it", writing), *rows])


def _visit(chromium: str, path: Path) -> dict[str, float]:
    """Time each step in a new browser, until the list shows its turns."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        steps: dict[str, Callable[[], object]] = {
            "Open it": lambda: page.goto(path.as_uri()),
            "Filter": lambda: page.get_by_label("Error", exact=True).select_option("swapped"),
            "The first search": lambda: page.get_by_label("Search").fill("hotel cheap"),
            "Another search": lambda: page.get_by_label("Search").fill("train monday"),
        }

        def settled() -> None:
            page.wait_for_selector("#list[aria-busy=false]")

        return {name: _seconds(step) + _seconds(settled) for name, step in steps.items()}


def _seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started
