"""Read lengths of time, and move a moment by one."""

import re
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from armilu.values.resolution.grammar import Grammar
from armilu.values.resolution.normalisation import NUMERAL
from armilu.values.resolution.reference import Reference

_DAY_SECONDS = 24 * 3600


class Duration(NamedTuple):
    """A length of time. Its parts stay apart, because months differ in length, and so do days when clocks change."""

    months: int = 0
    days: int = 0
    seconds: float = 0

    def isoformat(self) -> str:
        """Write the duration as ISO 8601 does, with weeks as days.

        >>> Duration(18, 14, 5400).isoformat()
        'P1Y6M14DT1H30M'
        """
        clock = self.seconds // 3600, self.seconds // 60 % 60, round(self.seconds % 60, 3)
        days, time = (
            "".join(f"{count:.15g}{unit}" for count, unit in zip(counts, units, strict=True) if count)
            for counts, units in (((*divmod(self.months, 12), self.days), "YMD"), (clock, "HMS"))
        )
        return f"P{days}T{time}" if time else f"P{days or 'T0S'}"

    def after[Moment: date](self, start: Moment, sign: int = 1) -> Moment:
        """Return the moment that is this long after another or, with a `sign` of -1, before it."""
        moved, elapsed = start + relativedelta(months=self.months, days=self.days) * sign, timedelta(0, self.seconds)
        if isinstance(moved, datetime) and moved.tzinfo:  # Hours really pass, whatever the clocks do meanwhile.
            return (moved.astimezone(UTC) + elapsed * sign).astimezone(moved.tzinfo)
        return moved + elapsed * sign


DURATION = Grammar[Duration]()

_UNITS = {
    "decades?": Duration(months=120),
    "years?|yrs?|y": Duration(months=12),
    "months?|mos?|mths?": Duration(months=1),
    "fortnights?": Duration(days=14),
    "weeks?|wks?|w": Duration(days=7),
    "days?|nights?|d": Duration(days=1),
    "hours?|hrs?|h": Duration(seconds=3600),
    "minutes?|mins?|m": Duration(seconds=60),
    "seconds?|secs?|s": Duration(seconds=1),
}
UNIT = "|".join(_UNITS)
_COUNTS = {
    r"(?:an? |1 )?half(?: an?)?|1/2(?: an?)?": Fraction(1, 2),
    r"(?:a |1 )?quarter(?: an?)?|1/4(?: an?)?": Fraction(1, 4),
    r"3 quarters(?: an?)?|3/4(?: an?)?": Fraction(3, 4),
    r"an?|": Fraction(1),
}
_COUNT = "|".join(_COUNTS).removesuffix("|")
#: A count, a unit, and any fraction after the unit. Only a singular word can be a unit with no count.
_PART = rf"(?:({NUMERAL}|{_COUNT}) |(?=(?:hour|day|week|fortnight|month|year)\b))({UNIT})\b( and a (?:half|quarter)$)?"


@DURATION.rule(rf"(?:for )?(?P<whole>(?:{NUMERAL}|an) (?:hours?|hrs?|h)) (?:and )?(?P<minutes>[0-5]?\d)")
def _hours_and_minutes(reference: Reference, whole: str, minutes: str) -> list[Duration]:
    """`1h30`, `an hour 15`."""
    return DURATION(f"{whole} {minutes} minutes", reference)


@DURATION.rule(r"(?:for )?another (?P<rest>.+)", r"(?P<count>.+) (?:more|extra) (?P<rest>.+)")
def _more(reference: Reference, rest: str, count: str = "") -> list[Duration]:
    """`another hour`, `2 more nights`."""
    return DURATION(f"{count} {rest}".strip(), reference)


@DURATION.rule(rf"(?:for )?(?P<parts>.*\b(?:{UNIT})\b(?: and a (?:half|quarter))?)(?: long| time)?")
def _sum(_: Reference, parts: str) -> list[Duration]:
    """`90 minutes`, `half an hour`, `a day and a half`, `2 weeks and 3 days`."""
    if re.sub(rf"{_PART}(?: and | (?=\d)|$)", "", parts):
        return []
    totals, units = [Fraction()] * len(Duration._fields), []
    for count, name, extra in re.findall(_PART, parts):
        unit = next(unit for names, unit in _UNITS.items() if re.fullmatch(names, name))
        units.append(unit)
        times = _count(count) + (_count(extra.removeprefix(" and ")) if extra else 0)
        totals = [total + times * Fraction(size) for total, size in zip(totals, unit, strict=True)]
    months, days, seconds = totals
    # Half a month has no one length, and `3 days 2 nights` is not a sum.
    if months % 1 or len(set(units)) < len(units) or max(totals) > 10**9:
        return []
    return [Duration(int(months), int(days), float(seconds + days % 1 * _DAY_SECONDS))]


def _count(words: str) -> Fraction:
    return next((count for pattern, count in _COUNTS.items() if re.fullmatch(pattern, words)), None) or Fraction(words)
