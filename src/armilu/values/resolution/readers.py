"""Which grammars read the words of each type of slot, and how one type stands in for another."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, time
from typing import Any

from armilu.values.resolution.calendar import MONTH, Period, single
from armilu.values.resolution.dates import DATE, DAY_PART
from armilu.values.resolution.datetimes import DATETIME, next_at
from armilu.values.resolution.durations import DURATION
from armilu.values.resolution.intervals import (
    Interval,
    date_range,
    datetime_range,
    duration_range,
    money_range,
    number_range,
    time_range,
)
from armilu.values.resolution.money import MONEY
from armilu.values.resolution.numbers import NUMBER
from armilu.values.resolution.reference import Reference
from armilu.values.resolution.times import TIME

type _Reader = Callable[[str, Reference], Sequence[Any]]


def _day_number(text: str, reference: Reference) -> list[Period]:
    """Read a bare number as a day of the month."""
    return DATE(f"{text}th", reference) if text.isdigit() else []


def _short_year(text: str, reference: Reference) -> list[Period]:
    """Read the last two digits of `12 Jan 15` as a year. In other slots than dates, they may be an hour."""
    found = re.fullmatch(rf"(\d\d?)\w* ({MONTH}) (\d\d)", text)
    return DATE("-".join(found.groups()), reference) if found else []


def _date_of_datetime(text: str, reference: Reference) -> list[Period]:
    """Read the date of a moment. After a month, a bare number might be a year, so the time must be marked as one."""
    moments = DATETIME(text, reference) if not re.search(r"[a-z]{3}(?<! at) \d\d$", text) else []
    return [single(moment.date()) for moment in moments]


def _or_range(read: _Reader, read_range: _Reader) -> _Reader:
    """Return a reader that also gives `10 to 11` as a range, after its readings as 10:50."""

    def both(text: str, reference: Reference) -> list[Any]:
        moments = list(read(text, reference))
        is_ambiguous = moments and re.search(r"\b(?:5|10) (?:to|till?) \d", text)
        return [*moments, *read_range(text, reference)] if is_ambiguous else moments

    return both


def _time_of_datetime(text: str, reference: Reference) -> list[time]:
    return [moment.time().replace(second=0) for moment in DATETIME(text, reference)]


def _next_time(text: str, reference: Reference) -> list[datetime]:
    return next_at(TIME(text, reference), reference)


def _whole_day(text: str, reference: Reference) -> list[Period]:
    """Read a single date, unless the words say more than that."""
    says_more = re.search(rf"{DAY_PART}|\bnow$(?<!from now)|^by ", text)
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
READERS: dict[str, Sequence[_Reader]] = {
    "number": (NUMBER, number_range),
    "money": (MONEY, money_range),
    "duration": (DURATION, duration_range),
    "time": (_or_range(TIME, time_range), _time_of_datetime, time_range, datetime_range),
    "date": (DATE, _day_number, _short_year, _date_of_datetime, date_range, datetime_range),
    "datetime": (
        *(_whole_day, _or_range(DATETIME, datetime_range), _period, _or_range(_next_time, time_range)),
        *(time_range, datetime_range, date_range),
    ),
    "interval": (
        *(_period, _hours_or_numbers, datetime_range, date_range),
        *(_priced_range, duration_range, number_range, DURATION),
    ),
}
