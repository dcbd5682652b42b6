"""Resolve some words as a value of a slot's type, and write the result as the plain data of an act's `resolved`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

from armilu.errors import DataError
from armilu.values.resolution.calendar import Period
from armilu.values.resolution.durations import Duration
from armilu.values.resolution.intervals import Interval
from armilu.values.resolution.locales import check_locale, is_english
from armilu.values.resolution.money import Money
from armilu.values.resolution.normalisation import normalise
from armilu.values.resolution.readers import READERS
from armilu.values.resolution.reference import Now, Reference, check_now, current_time
from armilu.values.resolution.translation import translate
from armilu.values.schema import TYPES, check_hints, usual_hours

#: Longer words are not resolved. The longest real values, such as a range of two spoken dates, are shorter.
MAX_CHARACTERS, MAX_WORDS = 160, 24

_TYPE_NAMES = {Decimal: "number", Money: "money", Duration: "duration", Interval: "interval"}
_TYPE_NAMES |= {Period: "date", time: "time", datetime: "datetime"}


def resolve(
    text: str,
    type: str,
    *,
    now: Now = None,
    locale: str | None = None,
    direction: str | None = None,
    hours: str | None = None,
) -> dict[str, Any] | None:
    """Resolve the words of one value, as a parser does for the acts of a typed slot.

    Args:
        text: The value's words, and no others.
        type: `"number"`, `"date"`, `"time"`, `"datetime"`, `"duration"`, `"money"` or `"interval"`.
        now: The time from which `tomorrow` is counted, as a datetime or ISO 8601 text. The default is the local time.
        locale: The language and the region, such as `"en-GB"`. The default is English with no region.
        direction: `"past"` or `"future"`, if the value is known to lie there.
        hours: The usual hours, such as `"09:00-18:00"`, which settle a time such as `at 3`.

    Returns:
        A dict with `type` and `value`, and with `alternatives` if the words allow other values. It is None if the words
        are not a value of that type.

    Raises:
        DataError: An argument is malformed. Words that cannot be resolved raise nothing.

    Example:
        >>> resolve("half past six", "time")
        {'type': 'time', 'value': '06:30', 'alternatives': ['18:30']}
        >>> resolve("3/4", "date", now="2027-03-01T09:00", locale="en-GB", direction="future")
        {'type': 'date', 'value': '2027-04-03'}
    """
    if not isinstance(text, str):
        raise DataError(f"text must be a string, not {text.__class__.__name__}")
    if type not in TYPES:
        raise DataError(f"the type must be one of {', '.join(TYPES)}, not {type!r:.60}")
    check_hints(direction := str(direction or ""), hours := str(hours or ""))
    reference = Reference(check_now(now) or current_time(), check_locale(locale), direction, usual_hours(hours))
    return as_plain_data(readings_of(text, type, reference))


def readings_of(words: str, type: str, reference: Reference) -> Sequence[Any]:
    """Return what some words may mean in a slot of some type, with the preferred reading first."""
    return _cached_readings(words, type, reference) if len(words) <= MAX_CHARACTERS else ()


@lru_cache(maxsize=4096)
def _cached_readings(words: str, type: str, reference: Reference) -> Sequence[Any]:
    with suppress(ValueError, ArithmeticError):  # Such as half a character, or a date that no calendar has.
        text = _normalised(words, type, reference.locale)
        if text and text.count(" ") < MAX_WORDS:
            return tuple(next(filter(None, (read(text, reference) for read in READERS[type])), ()))
    return ()


@lru_cache(maxsize=4096)
def _normalised(words: str, type: str, locale: str) -> str:
    if not is_english(locale):
        return translate(words, type, locale)
    return normalise(re.sub(r"(?i)\bsecond\b", "sec", words) if type == "duration" else words)


def type_of(reading: object) -> str:
    """Return the name of a reading's type. It may differ from its slot's, as `after 6pm` is an interval."""
    return _TYPE_NAMES[reading.__class__]


def as_plain_data(readings: Sequence[Any]) -> dict[str, Any] | None:
    """Write some readings as a new `resolved` dict. Return None if there are none."""
    if not readings:
        return None
    first = readings[0]
    resolved = {"type": type_of(first), "value": _value(first)}
    if isinstance(amount := first.start or first.end if isinstance(first, Interval) else first, Money):
        resolved["currency"] = amount.currency
    values = list(map(_value, readings))
    if isinstance(first, Period) and first.grain != "day":
        resolved["grain"] = first.grain
        values.insert(1, first.last.isoformat())
    if others := [value for n, value in enumerate(values) if value not in values[:n]][1:]:
        resolved["alternatives"] = others
    return resolved


def _value(reading: Any) -> Any:
    match reading:
        case None:
            return None
        case Decimal():
            return int(reading) if reading == reading.to_integral_value() else float(reading)
        case Money(first, _) | Period(first, _, _):
            return _value(first)
        case Interval(start, end):
            return {"from": _value(start), "to": _value(end)}
        case time():
            return reading.isoformat("seconds" if reading.second else "minutes")
    return reading.isoformat()
