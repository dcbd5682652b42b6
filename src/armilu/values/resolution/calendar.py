"""The calendar: the names of its days and months, its periods, and the occurrences of a date that recurs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from armilu.values.resolution.reference import Reference

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAY = "|".join((*WEEKDAYS, "tues", "weds", "thurs", "thur", *(name[:3] for name in WEEKDAYS)))
MONTH = "|".join((*MONTHS, "sept", *(name[:3] for name in MONTHS)))
GRAIN = "weekend|week|month|quarter|year"

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Period(NamedTuple):
    """The days from `first` to `last`. Its `grain` is `day` for a single date, and otherwise one of `GRAIN`."""

    first: date
    last: date
    grain: str


def single(day: date) -> Period:
    """Return the period that is one day."""
    return Period(day, day, "day")


def weekday_number(name: str) -> int:
    """Return the number of a weekday, from 0 for Monday."""
    return [full[:3] for full in WEEKDAYS].index(name[:3])


def month_number(name: str) -> int:
    """Return the number of a month, from 1 for January."""
    return [full[:3] for full in MONTHS].index(name[:3]) + 1


def period_around(day: date, grain: str, offset: int = 0) -> Period:
    """Return the week, month, quarter or year that holds a day, or the one `offset` after it. Weeks start on Monday.

    >>> str(period_around(date(2027, 3, 3), "quarter", 1).last)
    '2027-06-30'
    """
    if months := _MONTHS_IN.get(grain):
        first = day.replace(day=1) + relativedelta(months=offset * months - (day.month - 1) % months)
        return Period(first, first + relativedelta(months=months, days=-1), grain)
    sunday = day + timedelta(6 - day.weekday() + 7 * offset)
    return Period(sunday - timedelta(1 if grain == "weekend" else 6), sunday, grain)


def occurrences(reference: Reference, make: Callable[[int], Period], current: int, reach: int) -> list[Period]:
    """Return the next and the last occurrence of a date that recurs, as far as the slot's direction allows.

    `make` gives the occurrence in a numbered year or month, or raises ValueError if that one has none. It is asked
    about the `current` one, and up to `reach` others each way. One that includes today is both the next and the last.
    """

    def going(step: int) -> Iterator[Period]:
        for n in range(reach + 1):
            with suppress(ValueError):
                yield make(current + n * step)

    future = (period for period in going(1) if period.last >= reference.origin)
    past = (period for period in going(-1) if period.first <= reference.origin)
    return reference.choose(list(islice(future, 1)), list(islice(past, 1)))
