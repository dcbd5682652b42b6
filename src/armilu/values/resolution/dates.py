"""Read dates, and the periods of the calendar, such as `next week` and `April`."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from armilu.values.resolution.calendar import (
    GRAIN,
    MONTH,
    WEEKDAY,
    Period,
    month_number,
    occurrences,
    period_around,
    single,
    weekday_number,
)
from armilu.values.resolution.durations import DURATION
from armilu.values.resolution.grammar import Grammar
from armilu.values.resolution.locales import is_day_first
from armilu.values.resolution.reference import Reference

DATE = Grammar[Period]()

#: The hours at which each part of the day starts and ends.
DAY_PARTS = {"morning": (6, 12), "afternoon": (12, 18), "evening": (18, 22), "night": (18, 6)}
DAY_PART = "|".join(DAY_PARTS)
ORDINAL = r"\d\d?(?:st|nd|rd|th)"
NAMED_DAYS = {"today": 0, "now": 0, "right now": 0, "tomorrow": 1, "tmrw": 1, "tmr": 1, "yesterday": -1}
NAMED_DAYS |= dict.fromkeys(("tommorow", "tomorow", "tommorrow", "tomoz"), 1)
OFFSETS = {"this": 0, "current": 0, "next": 1, "coming": 1, "upcoming": 1, "last": -1, "previous": -1}
#: The month and the day of each holiday that has the same date wherever English is spoken.
HOLIDAYS = {
    "new years day": (1, 1),
    "valentines day": (2, 14),
    "valentines": (2, 14),
    "halloween": (10, 31),
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "xmas": (12, 25),
    "boxing day": (12, 26),
    "new years eve": (12, 31),
}
_AFTER_EASTER = {"good friday": -2, "easter sunday": 0, "easter monday": 1, "easter": 0}
_OFFSET = "|".join(OFFSETS)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = rf"(?:19|20|21) ?\d\d|(?:{_OFFSET}) year"
_IN_YEAR = rf"(?:(?: in)? (?P<year>{_YEAR}))?"
_WEEKDAY = rf"(?P<weekday>{WEEKDAY})"
#: A year of two digits is at most this far ahead.
_YEARS_AHEAD = 20
_NEAR = timedelta(days=92)


@DATE.rule(rf"(?P<name>{'|'.join(NAMED_DAYS)})")
def _named_day(reference: Reference, name: str) -> list[Period]:
    """`today`, `tomorrow`."""
    return [single(reference.today + timedelta(NAMED_DAYS[name]))]


@DATE.rule(rf"(?:(?P<which>this coming|this past|past|{_OFFSET}) )?{_WEEKDAY}")
def _weekday(reference: Reference, weekday: str, which: str = "") -> list[Period]:
    """`Friday`, `this Friday`, `next Friday`, `last Friday`."""
    start, number = reference.today if which else reference.origin, weekday_number(weekday)
    ahead, behind = (number - start.weekday()) % 7, -((start.weekday() - number) % 7)
    this_week = number - start.weekday()
    match which:
        case "" if reference.anchor:
            offsets = reference.choose([ahead or 7], [behind or -7])
        case "":
            offsets = reference.choose([ahead or 7, ahead], [behind or -7, behind])
        case "this" | "current":
            offsets = reference.choose([ahead], [behind]) if reference.direction else [ahead, this_week]
        case "next":
            offsets = [this_week + 7, ahead or 7]
        case "last" | "previous":
            offsets = [behind or -7, this_week - 7]
        case _:
            offsets = [behind or -7] if "past" in which else [ahead or 7]
    return [single(start + timedelta(offset)) for offset in dict.fromkeys(offsets)]


@DATE.rule(
    rf"(?P<which>this coming|{_OFFSET}) (?P<grain>{GRAIN})", rf"(?P<grain>{GRAIN}) (?P<twice>after next|before last)"
)
def _relative_period(reference: Reference, grain: str, which: str = "this", twice: str = "") -> list[Period]:
    """`next week`, `this month`, `the year before last`. `next weekend` is like `next Saturday`."""
    offsets = [2 * OFFSETS[twice.split()[1]] if twice else OFFSETS[which.split()[-1]]]
    if grain == "weekend" and offsets == [1] and reference.today.weekday() < weekday_number("saturday"):
        offsets = [1, 0] if which == "next" else [0]
    return [period_around(reference.today, grain, offset) for offset in offsets]


@DATE.rule("weekend")
def _weekend(reference: Reference) -> list[Period]:
    """`the weekend`."""
    return occurrences(reference, lambda n: period_around(reference.origin, "weekend", n), 0, 1)


@DATE.rule(
    rf"{_DAY} (?P<month>{MONTH}){_IN_YEAR}",
    rf"(?P<month>{MONTH}) (?!(?:19|20) \d\d$){_DAY}{_IN_YEAR}",
    rf"{_DAY} (?P<month>{MONTH}) (?P<year>0\d|2[4-9]|[3-9]\d)",  # Any other two digits may be an hour.
    rf"(?P<month>{MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th) (?P<year>0\d|2[4-9]|[3-9]\d)",
    rf"{_DAY}[/-](?P<month>{MONTH})(?:[/-](?P<year>\d{{4}}|\d\d))?",
    r"(?P<year>\d{4})(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
)
def _day_and_month(reference: Reference, day: str, month: str, year: str = "", **_: str) -> list[Period]:
    """`3rd of March`, `March 3, 2027`, `3-Mar-27`, `2027-03-03`."""
    number = int(month) if month.isdigit() else month_number(month)
    return _yearly(reference, year, lambda its: single(date(its, number, int(day))))


@DATE.rule(
    r"(?P<one>\d\d?)(?P<mark>[/.-])(?P<other>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)", r"(?P<one>\d\d?)/(?P<other>\d\d?)"
)
def _numeric(reference: Reference, one: str, other: str, year: str = "", **_: str) -> list[Period]:
    """`3/4`, `03.04.2027`. If either number could be the month, the locale decides, and without one nothing does."""
    first, second = int(one), int(other)
    day_first = first > second if first == second or max(first, second) > 12 else is_day_first(reference.locale)
    return [] if day_first is None else _day_and_month(reference, *(one, other)[:: 1 if day_first else -1], year)


@DATE.rule(rf"(?:(?P<which>{_OFFSET}) )?(?P<day>{ORDINAL})(?: month)?")
def _day_of_month(reference: Reference, day: str, which: str = "") -> list[Period]:
    """`the 5th`, `last 5th`."""
    reference = _beyond_this(reference, "day", which)
    first = reference.origin.replace(day=1)
    return occurrences(reference, lambda n: single((first + relativedelta(months=n)).replace(day=int(day[:-2]))), 0, 2)


@DATE.rule(rf"(?:(?P<which>{_OFFSET}) )?(?P<month>{MONTH})", rf"(?P<month>{MONTH}){_IN_YEAR}")
def _month(reference: Reference, month: str, year: str = "", which: str = "") -> list[Period]:
    """`April`, `last April`, `April 2027`."""
    reference = _beyond_this(reference, "month", which)
    return _yearly(reference, year, lambda its: period_around(date(its, month_number(month), 1), "month"))


@DATE.rule(rf"(?:q (?P<quarter>[1-4])|(?P<nth>[1-4])(?:st|nd|rd|th) quarter){_IN_YEAR}")
def _quarter(reference: Reference, quarter: str = "", nth: str = "", year: str = "") -> list[Period]:
    """`Q2`, `the first quarter of 2027`."""
    return _yearly(reference, year, lambda its: period_around(date(its, 3 * int(quarter or nth), 1), "quarter"))


@DATE.rule(r"(?:year )?(?P<year>(?:19|20) ?\d\d)")
def _year(reference: Reference, year: str) -> list[Period]:
    """`2016`."""
    return _yearly(reference, year, lambda its: period_around(date(its, 1, 1), "year"))


@DATE.rule(rf"(?:(?P<which>{_OFFSET}) )?(?P<name>{'|'.join(HOLIDAYS | _AFTER_EASTER)}){_IN_YEAR}")
def _holiday(reference: Reference, name: str, year: str = "", which: str = "") -> list[Period]:
    """`Christmas Eve`, `last Easter`, `Good Friday 2028`."""
    reference = _beyond_this(reference, "day", which)
    if name in HOLIDAYS:
        return _yearly(reference, year, lambda its: single(date(its, *HOLIDAYS[name])))
    return _yearly(reference, year, lambda its: single(easter(its) + timedelta(_AFTER_EASTER[name])))


@DATE.rule(
    r"in (?P<length>.+?)(?: from (?:now|today))?",
    r"(?P<length>.+) time",
    r"(?P<length>.+) (?P<back>ago|back)",
    r"(?P<length>.+?) (?:(?P<back>before)|after|from) (?P<start>.+)",
    rf"(?P<length>(?:a|\d) (?:weeks?|fortnight)) (?:on )?(?P<start>today|tomorrow|{WEEKDAY})",
    rf"(?P<start>today|tomorrow|{WEEKDAY}) (?P<length>week|fortnight)",
)
def _offset(reference: Reference, length: str, start: str = "today", back: str = "") -> list[Period]:
    """`in 3 days`, `2 weeks ago`, `the day after tomorrow`, `a week on Friday`."""
    durations, sign = [found for found in DURATION(length, reference) if not found.seconds], -1 if back else 1
    days = days_of(start, reference)[: 1 if re.fullmatch(WEEKDAY, start) else None] if durations else []
    return [single(found.after(day, sign)) for found in durations for day in days]


@DATE.rule(
    rf"{_WEEKDAY}(?: in)? (?P<week>(?:{_OFFSET}) week|week (?:after next|before last))",
    rf"(?P<week>(?:{_OFFSET}) week)(?: on)? {_WEEKDAY}",
    rf"{_WEEKDAY} (?P<week>in .+ weeks?(?: time)?|.+ weeks? (?:ago|from now))",
    rf"{_WEEKDAY} (?P<twice>after next|before last)",
)
def _weekday_of_week(reference: Reference, weekday: str, week: str = "", twice: str = "") -> list[Period]:
    """`Friday next week`, `last week on Monday`, `Wednesday in a week`, `the Friday after next`."""
    mondays = (period_around(period.first, "week").first for period in DATE(week or f"week {twice}", reference))
    return [single(monday + timedelta(weekday_number(weekday))) for monday in mondays]


@DATE.rule(
    rf"(?:(?P<nth>{ORDINAL})|last) (?:{_WEEKDAY}|day)(?: in)? (?P<within>.+)",
    rf"(?P<nth>{ORDINAL}) (?P<within>(?:{_OFFSET}) month|(?:{_OFFSET}) (?:{MONTH}))",
    rf"(?P<within>(?:{_OFFSET}) month)(?: on)? (?P<nth>{ORDINAL})",
    r"(?:(?P<nth>start|beginning)|end) (?P<within>.+)",
)
def _day_within(reference: Reference, within: str, nth: str = "", weekday: str = "") -> list[Period]:
    """`the first Monday in May`, `the 25th of this month`, `the end of the month`. With no `nth`, it is the last."""
    index = int(nth[:-2]) - 1 if nth[:1].isdigit() else 0 if nth else -1

    def chosen(period: Period) -> list[Period]:
        days = [period.first + timedelta(n) for n in range((period.last - period.first).days + 1)]
        days = [day for day in days if not weekday or day.weekday() == weekday_number(weekday)]
        found = days[index:][:1] if period.grain != "day" and nth != "0th" else []
        # A week ends on Friday to some, unless that has just passed.
        if period.grain == "week" and not (weekday or nth) and reference.today not in days[-2:]:
            found.insert(0, days[weekday_number("friday")])
        return list(map(single, found))

    def in_month(year: int) -> Period:
        (day,) = chosen(period_around(date(year, month_number(within), 1), "month"))  # With none, it is a ValueError.
        return day

    if re.fullmatch(MONTH, within):  # This year's may have passed, even in that very month.
        return _yearly(reference, "", in_month)
    periods = DATE(f"this {within}" if re.fullmatch(GRAIN, within) else within, reference)
    return [day for period in periods for day in chosen(period)]


@DATE.rule(rf"{_WEEKDAY} (?P<side>before|after) (?P<day>.+)")
def _weekday_beside(reference: Reference, weekday: str, side: str, day: str) -> list[Period]:
    """`the Friday before Christmas`."""
    beside = reference._replace(direction="past" if side == "before" else "future")
    return [_weekday(beside._replace(anchor=found), weekday)[0] for found in days_of(day, reference)]


@DATE.rule(r"week(?: starting| beginning| commencing)?(?: on)? (?P<day>.+)")
def _week_of(reference: Reference, day: str) -> list[Period]:
    """`the week of the 5th`."""
    return [period_around(found, "week") for found in days_of(day, reference)]


@DATE.rule(rf"(?:(?P<which>{_OFFSET}) )?{_WEEKDAY}(?: on)? (?P<day>.*\d.*)", rf"(?P<day>.*\d.*?)(?: on)? {_WEEKDAY}")
def _with_weekday(reference: Reference, weekday: str, day: str, which: str = "") -> list[Period]:
    """`Friday the 5th of March`. If the weekday suits only a reading that is far away, one of the two is a slip."""
    days = days_of(day, _beyond_this(reference, "day", which))
    likely = days[:1] + [found for found in days[1:] if abs(found - reference.origin) <= _NEAR]
    return [single(found) for found in likely if found.weekday() == weekday_number(weekday)]


@DATE.rule(
    r"(?:on|in|at|for|by|during|over) (?P<day>.+)",
    rf"(?:earlier|later|early|late) (?P<day>(?:today|tomorrow|yesterday|{WEEKDAY})\b.*)",
    rf"(?P<day>.+?)(?: in| at)? (?:{DAY_PART})",
    rf"(?:{DAY_PART}) (?P<day>.+)",
)
def _with_other_words(reference: Reference, day: str) -> list[Period]:
    """`on Friday`, `tomorrow morning`."""
    return DATE(day, reference)


def days_of(text: str, reference: Reference) -> list[date]:
    """Return those readings of a text that are single days."""
    return [period.first for period in DATE(text, reference) if period.grain == "day"]


def _beyond_this(reference: Reference, grain: str, which: str) -> Reference:
    """After `next` or `last`, look only that way, and past the current day or month."""
    if not (offset := OFFSETS.get(which, 0)):
        return reference
    anchor = reference.today + (relativedelta(days=offset) if grain == "day" else relativedelta(months=offset))
    return reference._replace(anchor=anchor, direction="future" if offset > 0 else "past")


def _yearly(reference: Reference, year: str, make: Callable[[int], Period]) -> list[Period]:
    """Return a date in the year that was said or, if none was, its next and its last occurrence."""
    now = reference.today.year
    if not year:  # Up to eight years pass between two leap days.
        return occurrences(reference, make, reference.origin.year, 8)
    if year.endswith("year"):
        return [make(now + OFFSETS[year.split()[0]])]
    latest, digits = now if reference.direction == "past" else now + _YEARS_AHEAD, year.replace(" ", "")
    return [make(int(digits) if len(digits) > 2 else latest - (latest - int(digits)) % 100)]
