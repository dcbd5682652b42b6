"""Resolve some words as a value of a slot's type, and write the result as the plain data of an act's `resolved`."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

from armilu.errors import DataError
from armilu.values.resolution.calendar import Period
from armilu.values.resolution.dates import DATE
from armilu.values.resolution.datetimes import DATETIME, next_at
from armilu.values.resolution.durations import DURATION, Duration
from armilu.values.resolution.intervals import (
    Interval,
    date_range,
    datetime_range,
    duration_range,
    money_range,
    number_range,
    time_range,
)
from armilu.values.resolution.locales import check_locale, is_english
from armilu.values.resolution.money import MONEY, Money
from armilu.values.resolution.normalisation import normalise
from armilu.values.resolution.numbers import NUMBER
from armilu.values.resolution.reference import Now, Reference, check_now, current_time
from armilu.values.resolution.times import TIME
from armilu.values.resolution.translation import translate
from armilu.values.schema import TYPES, Schema, usual_hours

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
    slot = Schema.from_dict({"slots": {type: {"direction": direction, "hours": hours}}}).slots[type]
    reference = Reference(
        check_now(now) or current_time(), check_locale(locale), slot.direction, usual_hours(slot.hours)
    )
    return as_plain_data(readings_of(text, type, reference))


def readings_of(words: str, type: str, reference: Reference) -> Sequence[Any]:
    """Return what some words may mean in a slot of some type, with the preferred reading first."""
    return _cached_readings(words, type, reference) if len(words) <= MAX_CHARACTERS else ()


@lru_cache(maxsize=4096)
def _cached_readings(words: str, type: str, reference: Reference) -> Sequence[Any]:
    with suppress(ValueError, ArithmeticError):  # Such as half a character, or a date that no calendar has.
        text = _normalised(words, type, reference.locale)
        if text and text.count(" ") < MAX_WORDS:
            return tuple(next(filter(None, (read(text, reference) for read in _READERS[type])), ()))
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


def _day_number(text: str, reference: Reference) -> list[Period]:
    """Read a bare number as a day of the month."""
    return DATE(f"{text}th", reference) if text.isdigit() else []


def _date_of_datetime(text: str, reference: Reference) -> list[Period]:
    """Read the date of a moment. After a month, a bare number might be a year, so the time must be marked as one."""
    moments = DATETIME(text, reference) if not re.search(r"[a-z]{3}(?<! at) \d\d$", text) else []
    return [Period(day, day, "day") for day in map(datetime.date, moments)]


def _time_of_datetime(text: str, reference: Reference) -> list[time]:
    return [moment.time().replace(second=0) for moment in DATETIME(text, reference)]


def _next_time(text: str, reference: Reference) -> list[datetime]:
    return next_at(TIME(text, reference), reference)


def _whole_day(text: str, reference: Reference) -> list[Period]:
    """Read a single date, unless the words say more than that."""
    says_more = re.search(r"morning|afternoon|evening|night|\bnow$(?<!from now)|^by ", text)
    return [] if says_more else [period for period in DATE(text, reference) if period.grain == "day"]


def _period(text: str, reference: Reference) -> list[Interval]:
    """Read a day, a week, a month or a year as the range of its days."""
    if re.fullmatch(r"by .+|\d\d \d\d", text):  # `twenty fifteen` is more often a time than a year.
        return []
    periods = _whole_day(text, reference) or [period for period in DATE(text, reference) if period.grain != "day"]
    return [Interval(first, last) for first, last, _ in periods]


def _hours_or_numbers(text: str, reference: Reference) -> list[Interval]:
    """Read a range of times. Two bare numbers may also be just numbers, and probably are if one is above 12."""
    if len(re.findall(r"\b(?:19|20)\d\d\b", text)) == len(re.findall(r"\d+", text)) > 0:  # They are years.
        return []
    hours = time_range(text, reference)
    numbers = number_range(text, reference) if not re.search(r"[a-z]$|\.\d", text) else []
    return numbers + hours if any((found.end or found.start) > 12 for found in numbers) else hours + numbers


def _priced_range(text: str, reference: Reference) -> list[Interval]:
    return [found for found in money_range(text, reference) if (found.start or found.end).currency]


#: For each type of slot, what its words are read as, in order. The first reader that gives any reading counts.
_READERS: dict[str, Sequence[Callable[[str, Reference], Sequence[Any]]]] = {
    "number": (NUMBER, number_range),
    "money": (MONEY, money_range),
    "duration": (DURATION, duration_range),
    "time": (TIME, _time_of_datetime, time_range, datetime_range),
    "date": (DATE, _day_number, _date_of_datetime, date_range, datetime_range),
    "datetime": (_whole_day, DATETIME, _period, _next_time, time_range, datetime_range, date_range),
    "interval": (
        *(_period, _hours_or_numbers, datetime_range, date_range),
        *(_priced_range, duration_range, number_range, DURATION),
    ),
}
