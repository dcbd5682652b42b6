"""Resolve the labelled words of NLU++ banking, beside libraries that could do it, and time resolving in a parser."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from importlib.util import find_spec
from typing import Any, NamedTuple

import armilu
from benchmarks.bench import Bench
from benchmarks.measure import apart, table

#: The corpus's own reference time. Its dates have the day first.
_NOW, _LOCALE = datetime(2022, 3, 15, 9), "en-GB"
_FOLDS = {"0 to 9": range(10), "10 to 19": range(10, 20)}
_TYPES = {f"{type}{end}": type for type in ("date", "time") for end in ("", "_from", "_to")}
_TYPES |= {"number": "number", "amount_of_money": "money"}
_GROUPS = {"Dates": ("date",), "Times": ("time",), "Numbers and amounts": ("number", "money")}
_TYPED_TURN, _REPEATS = "Book a table for two people on friday at 18:30", 3


class Label(NamedTuple):
    """Some labelled words. `value` is as `armilu.resolve` writes it, with an amount's currency, or None if vague."""

    text: str
    type: str
    value: Any


def typed_values(bench: Bench) -> None:
    """Resolved values: accuracy and time. --source is a folder that holds nlupp/ and multiwoz_stand_in/."""
    systems = {"ARMILU": _armilu, "dateparser with text2num": _dateparser}
    systems |= {"ovos-date-parser": _ovos} if find_spec("ovos_date_parser") else {}
    labels = {name: list(_labels(bench, folds)) for name, folds in _FOLDS.items()}

    def rows() -> Iterator[list[Any]]:
        for name, system in systems.items():
            for folds, some in labels.items():
                right, first, later = apart(_score, system, some)
                groups = (
                    [ok for ok, it in zip(right, some, strict=True) if it.type in types] for types in _GROUPS.values()
                )
                yield [name, folds, *(f"{sum(group)} of {len(group)}" for group in groups), 1000 * first, 1000 * later]

    table("Resolved values", ["System", "Folds", *_GROUPS, "First date, ms", "Each value, ms"], rows())
    wrong = ((*label, found) for some in labels.values() for label in some if (found := _armilu(label)) != label.value)
    table("Where ARMILU differs", ["Words", "Type", "Label", "ARMILU"], wrong)
    turns = [(t.text, t.context) for t in replace(bench, source=bench.source / "multiwoz_stand_in").turns("test")]
    timings = [apart(_time_parser, turns) for _ in range(_REPEATS)]
    columns = ["First turn with types, added s", "Batch, s", "Of which resolving, %"]
    table("Resolving in the starter model", columns, [list(map(statistics.median, zip(*timings, strict=True)))])


def _labels(bench: Bench, folds: range) -> Iterator[Label]:
    for fold in folds:
        for turn in json.loads((bench.source / "nlupp" / "banking" / f"fold{fold}.json").read_bytes()):
            slots = ((_TYPES[name], slot) for name, slot in turn.get("slots", {}).items() if name in _TYPES)
            yield from (Label(slot["text"], type, _expected(slot["value"])) for type, slot in slots)


def _expected(value: Any) -> Any:
    match value:
        case {"year": year, "month": month, "day": day}:
            return date(year, month, day).isoformat()
        case {"hour": hour, "minute": minute}:
            return f"{hour:02}:{minute:02}"
        case {"amount": amount, "currency": currency}:
            return amount, None if currency == "ambiguous" else currency
    return None if value == "ambiguous" else value


def _score(system: Callable[[Label], Any], labels: list[Label]) -> tuple[list[bool], float, float]:
    """Return which labels a system gives, its seconds for a first date with imports, and those for a later value."""
    started = time.perf_counter()
    system(Label("tomorrow", "date", None))
    warm = time.perf_counter()
    right = [system(label) == label.value for label in labels]
    return right, warm - started, (time.perf_counter() - warm) / len(labels)


def _armilu(label: Label) -> Any:
    found = armilu.resolve(label.text, label.type, now=_NOW, locale=_LOCALE)
    return found and ((found["value"], found["currency"]) if "currency" in found else found["value"])


def _dateparser(label: Label) -> Any:
    import dateparser
    from text_to_num import alpha2digit

    settings: Any = {"RELATIVE_BASE": _NOW, "PREFER_DATES_FROM": "future", "DATE_ORDER": "DMY"}
    return _of_moment(
        label, lambda: dateparser.parse(alpha2digit(label.text, "en", 0), None, ["en"], settings=settings)
    )


def _ovos(label: Label) -> Any:
    from ovos_date_parser import extract_datetime

    return _of_moment(label, lambda: extract_datetime(label.text, "en", _NOW)[0])


def _of_moment(label: Label, parse: Callable[[], Any]) -> Any:
    """Return the date or the time of what a library gives. Neither reads numbers or amounts."""
    with suppress(TypeError, ValueError, IndexError):  # A library that fails on some words has given nothing.
        if label.type in ("date", "time") and (moment := parse()):
            return f"{moment:%Y-%m-%d}" if label.type == "date" else f"{moment:%H:%M}"
    return None


def _time_parser(turns: list[tuple[str, tuple[str, ...]]]) -> tuple[float, float, float]:
    """Return the seconds of resolving in a first parse, those of a batch, and resolving's percentage of the batch."""
    parser, spent = armilu.load(), []
    resolved = parser._resolved

    def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        found = resolved(*arguments)
        spent.append(time.perf_counter() - started)
        return found

    parser._resolved = timed  # type: ignore[method-assign, assignment]
    parser.parse(_TYPED_TURN)
    started = time.perf_counter()
    parser.parse(*zip(*turns, strict=True))
    seconds = time.perf_counter() - started
    return spent[0], seconds, 100 * sum(spent[1:]) / seconds
