"""Read ranges of any type, closed or open, and the parts of the day."""

import re
from collections.abc import Callable, Iterator
from datetime import time, timedelta
from itertools import product
from typing import Any, NamedTuple

from armilu.values.resolution.calendar import MONTH
from armilu.values.resolution.dates import DATE, DAY_PART, DAY_PARTS, ORDINAL
from armilu.values.resolution.datetimes import DATETIME, day_of_night, on_day, with_day
from armilu.values.resolution.durations import DURATION, UNIT
from armilu.values.resolution.grammar import splits
from armilu.values.resolution.money import MONEY, Money
from armilu.values.resolution.numbers import NUMBER
from armilu.values.resolution.reference import Reference
from armilu.values.resolution.times import DAY_MINUTES, TIME, minutes_between


class Interval(NamedTuple):
    """A range of values of one type. An end that is open is None."""

    start: Any
    end: Any


type _Reader = Callable[[str, Reference], list[Any]]
#: Takes the words of both ends of a range, and returns its readings.
type _PairReader = Callable[[str, str, Reference], list[Interval]]

_UNTIL = "to|until|till?|through(?: to)?|thru|up to|up until"
#: The patterns of a range that has only a start, and of one that has only an end.
_OPEN_IN_TIME = (
    r"(?:(?:any ?time |some ?time )?(?:after|from)|since|starting(?: from)?|(?:on|at) or after|not before"
    r"|(?:no|not) earlier than|later than) (.+?)(?: on| onwards?)?|(.+) (?:onwards?|or later|or after|at earliest)",
    rf"(?:(?:any ?time |some ?time )?before|by|{_UNTIL}|(?:on|at) or before|not after|(?:no|not) later than"
    r"|earlier than) (.+)|(.+) (?:or earlier|or before|at latest)",
)
_OPEN_IN_SIZE = (
    r"(?:over|above|from|at least|(?:more|longer|greater) than|(?:no|not) less than|min|minimum) (.+)"
    r"|(.+?)(?: or (?:more|over|above|higher)| and (?:up|over|above)| minimum| plus| ?\+)",
    r"(?:under|below|up to|at most|(?:less|fewer|shorter|cheaper) than|(?:no|not) more than|max|maximum) (.+)"
    r"|(.+) (?:or less|or fewer|or under|at most|max|maximum)",
)


def number_range(text: str, reference: Reference) -> list[Interval]:
    """`between 3 and 5`, `at least 4`. `555-1234` is a phone number."""
    if re.fullmatch(r"\d{3,}-\d{2,}(?!00)\d\d", text):
        return []
    return _open(text, reference, NUMBER, _OPEN_IN_SIZE) or _closed(text, reference, _numbers)


def money_range(text: str, reference: Reference) -> list[Interval]:
    """`under $50`, `10 to 20 euros`."""
    return _open(text, reference, MONEY, _OPEN_IN_SIZE) or _closed(text, reference, _amounts)


def duration_range(text: str, reference: Reference) -> list[Interval]:
    """`2 to 3 hours`, `less than a week`."""
    return _open(text, reference, DURATION, _OPEN_IN_SIZE) or _closed(text, reference, _durations)


def time_range(text: str, reference: Reference) -> list[Interval]:
    """`from 9 to 5`, `3-5pm`, `after 6pm`, `in the morning`."""
    if part := re.fullmatch(rf"(?:in |at |during )?({DAY_PART})s?", text):
        return [Interval(*map(time, DAY_PARTS[part[1]]))]
    return _closed(text, reference, _times) or _open(text, reference, TIME, _OPEN_IN_TIME)


def date_range(text: str, reference: Reference) -> list[Interval]:
    """`from Monday to Thursday`, `3-5 March`, `since April`, `the last 3 days`."""
    looking = reference._replace(direction="past") if text.startswith("since") else reference
    if found := _open(text, looking, DATE, _OPEN_IN_TIME):
        if re.match("after|later than|before|earlier than", text):  # A week or a month is then outside the range.
            return [Interval(start and start.last, end and end.first) for start, end in found]
        return [Interval(start and start.first, end and end.last) for start, end in found]
    days = [found for found in _from_now(text, reference) if found.start.time() == found.end.time()]
    return [Interval(start.date(), end.date()) for start, end in days] or _closed(text, reference, _dates)


def datetime_range(text: str, reference: Reference) -> list[Interval]:
    """`tomorrow morning`, `Friday after 6pm`, `from 9am today to 5pm tomorrow`, `the next 2 hours`."""
    found = []
    for day, (start, end) in with_day(text, reference, time_range):
        first_day = day_of_night(day, start or end, text)
        days = (first_day, start), (first_day + timedelta(bool(start and end and end <= start)), end)
        starts, ends = (on_day(its, at, reference)[:1] if at else [None] for its, at in days)
        found += [Interval(first, last) for first in starts for last in ends]
    hours = [interval for interval in _from_now(text, reference) if re.search(r"\b(?:h|hour|hr|min|sec)", text)]
    return hours or found or _open(text, reference, DATETIME, _OPEN_IN_TIME) or _closed(text, reference, _datetimes)


def _from_now(text: str, reference: Reference) -> list[Interval]:
    """Read a stretch of time that starts or ends now. `the next day` is not one, since it follows some other day."""
    stretch = r"(?:(?:in|over|for|during|within) )?(?:(last|past|previous)|next|coming|within) (?!day$)(.+)"
    found = re.fullmatch(stretch, text)
    if not found or not (lengths := DURATION(found[2], reference)):
        return []
    other = lengths[0].after(reference.now, -1 if found[1] else 1)
    return [Interval(other, reference.now) if found[1] else Interval(reference.now, other)]


def _open(text: str, reference: Reference, read: _Reader, patterns: tuple[str, str]) -> list[Interval]:
    for pattern, is_start in zip(patterns, (True, False), strict=True):
        if (found := re.fullmatch(pattern, text)) and (ends := read(found[1] or found[2], reference)):
            return [Interval(end, None) if is_start else Interval(None, end) for end in ends]
    return []


def _closed(text: str, reference: Reference, read: _PairReader) -> list[Interval]:
    return next(filter(None, (read(start, end, reference) for start, end in _ends(text))), [])


def _ends(text: str) -> Iterator[tuple[str, str]]:
    """Yield each way to cut the words of a closed range into those of its two ends."""
    if between := re.fullmatch(r"(?:(?:any ?time|some ?time|somewhere|in) )?between (.+)", text):
        return splits(between[1], r" (?:and|to) | ?- ?")
    return splits(re.sub("^(?:from|for|after|since) ", "", text), rf" (?:{_UNTIL}|(?:and|but) before) | ?- ?")


def _numbers(start: str, end: str, reference: Reference) -> list[Interval]:
    return [Interval(low, high) for low in NUMBER(start, reference) for high in NUMBER(end, reference) if low < high]


def _amounts(start: str, end: str, reference: Reference) -> list[Interval]:
    """Read two amounts, of which one may name the currency for both."""
    for low, high in product(MONEY(start, reference), MONEY(end, reference)):
        currency = low.currency or high.currency
        if low.amount < high.amount and high.currency in (None, currency):
            return [Interval(Money(low.amount, currency), Money(high.amount, currency))]
    return []


def _durations(start: str, end: str, reference: Reference) -> list[Interval]:
    """Read two durations, of which the second may name the unit for both."""
    unit = re.search(rf" (?:{UNIT})$", end)
    shorter = DURATION(start, reference) or (DURATION(start + unit[0], reference) if unit else [])
    return [Interval(low, high) for low in shorter for high in DURATION(end, reference) if low < high]


def _times(start: str, end: str, reference: Reference) -> list[Interval]:
    """Read two times. A bare hour takes the reading that makes the range shortest, so `9 to 5` ends at 17:00."""
    starts, ends = TIME(start, reference), TIME(end, reference)
    ranges = [Interval(first, last) for first in starts for last in ends]
    side = 1 if len(ends) < len(starts) else 0
    groups = ([found for found in ranges if found[side] == fixed] for fixed in (starts, ends)[side] if ranges)
    return [min(group, key=lambda found: (minutes_between(*found) - 1) % DAY_MINUTES) for group in groups]


def _dates(start: str, end: str, reference: Reference) -> list[Interval]:
    """Read two dates. One is read by itself, and the other is its nearest occurrence on the right side of that one.

    The first of them is the one that says more, as in `3 to 5 March`. If neither does, the slot's direction decides.
    """
    if all(len(words) <= 2 for words in (start, end)):
        return []
    start, end = (f"{words}th" if re.fullmatch(r"\d\d?", words) else words for words in (start, end))
    forwards = [
        Interval(first.first, last.last)
        for first in DATE(start, reference)
        for last in DATE(end, reference._replace(anchor=first.first, direction="future"))[:1]
    ]
    backwards = [
        Interval(first.first, last.last)
        for last in DATE(end, reference)
        for first in DATE(start, reference._replace(anchor=last.last, direction="past"))[:1]
    ]
    before, after = _detail(start), _detail(end)
    from_the_end = before < after if before and after and before != after else reference.direction == "past"
    ranges = ([found for found in way if found.start <= found.end] for way in (forwards, backwards))
    return next(filter(None, list(ranges)[:: -1 if from_the_end else 1]), [])


def _detail(text: str) -> int:
    """Return 3 if a date names its year, 2 if its month, 1 if only its day of the month, and otherwise 0."""
    signs = (r"\d{4}|year|\d/\d+/", rf"\b(?:{MONTH}|month)\b|/", ORDINAL)
    return next((3 - n for n, sign in enumerate(signs) if re.search(sign, text)), 0)


def _datetimes(start: str, end: str, reference: Reference) -> list[Interval]:
    return [
        Interval(first, last)
        for first in DATETIME(start, reference)
        for last in DATETIME(end, reference._replace(anchor=first.date(), direction="future"))[:1]
        if first.timestamp() < last.timestamp()
    ]
