"""Read a date together with a time, and moments that are counted from now."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from armilu.values.resolution.dates import DAY_PART, days_of
from armilu.values.resolution.durations import DURATION
from armilu.values.resolution.grammar import Grammar, splits
from armilu.values.resolution.reference import Reference
from armilu.values.resolution.times import FIRST_HOUR_OF_NIGHT, TIME

DATETIME = Grammar[datetime]()


@DATETIME.rule(r"(?:right |just )?now|right away|straight away|immediately")
def _now(reference: Reference) -> list[datetime]:
    """`now`."""
    return [reference.now]


@DATETIME.rule(r"in (?P<length>.+?)(?: from now)?", r"(?P<length>.+) (?:(?P<back>ago|back)|from now)")
def _offset(reference: Reference, length: str, back: str = "") -> list[datetime]:
    """`in 2 hours`, `15 minutes ago`. Whole days are a date, and not a moment."""
    return [found.after(reference.now, -1 if back else 1) for found in DURATION(length, reference) if found.seconds]


@DATETIME.rule(r"(?P<day>\d{4}-\d\d-\d\d) t (?P<clock>\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(?P<zone>z|[+-]\d\d:\d\d)?")
def _iso(reference: Reference, day: str, clock: str, zone: str = "") -> list[datetime]:
    """`2027-03-02T18:30`."""
    moment = datetime.fromisoformat(f"{day}T{clock}{zone.upper()}")
    return [moment] if zone else on_day(moment.date(), moment.time(), reference)


@DATETIME.rule(r"(?:at )?this time (?P<day>.+)")
def _same_time(reference: Reference, day: str) -> list[datetime]:
    """`this time tomorrow`."""
    return [moment for found in days_of(day, reference) for moment in on_day(found, reference.now.time(), reference)]


@DATETIME.rule(r"(?P<text>.+ .+)")
def _day_and_time(reference: Reference, text: str) -> list[datetime]:
    """`tomorrow at 7`, `6pm on Friday`, `tonight at 1`, which is after midnight."""
    moments = []
    for day, clock in with_day(text, reference, TIME):
        days = [day_of_night(day, clock, text)]
        if "midnight" in text and not clock.hour and not re.search(r"\bnight", text):  # To some, it starts its day.
            days.append(day)
        moments += [moment for found in days for moment in on_day(found, clock, reference)]
    wanted = {"future": reference.now.__le__, "past": reference.now.__ge__}.get(reference.direction)
    return list(filter(wanted, moments)) or moments


def day_of_night(day: date, clock: time, text: str) -> date:
    """Return the date of a time that was said with a day. Midnight and the small hours of its night are on the next."""
    return day + timedelta(clock.hour < FIRST_HOUR_OF_NIGHT and bool(re.search(r"night|evening|\b24:00", text)))


def next_at(clocks: list[time], reference: Reference) -> list[datetime]:
    """Return the moments at which the clock next shows some times or, in a slot that looks back, last showed them.

    With a direction, the nearest comes first.
    """
    step, now = -1 if reference.direction == "past" else 1, reference.now.time()
    days = (reference.today + timedelta(step * (clock > now if step < 0 else clock < now)) for clock in clocks)
    moments = [moment for day, clock in zip(days, clocks, strict=True) for moment in on_day(day, clock, reference)]
    return sorted(moments, reverse=step < 0) if reference.direction else moments


def on_day(day: date, clock: time, reference: Reference) -> list[datetime]:
    """Return a time on a day, in the zone of `now`. When the clocks change, there may be two such moments, or none."""
    moment = datetime.combine(day, clock, zone := reference.now.tzinfo)
    if not zone:
        return [moment]
    instants = dict.fromkeys(moment.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
    return [local for instant in instants if (local := instant.astimezone(zone)).time() == clock]


def with_day[T](text: str, reference: Reference, read: Callable[[str, Reference], list[T]]) -> list[tuple[date, T]]:
    """Cut a text into a date and something that `read` reads, in either order, and return the pairs of their readings.

    A part of the day goes with the second, wherever it stands. Four bare digits are a year, and not a time.
    """
    part = re.search(rf"(?:\b(?:in|at) )?\b({DAY_PART})\b", text)
    rest = " ".join((text[: part.start()] + text[part.end() :]).split()) if part else text
    for one, other in (*splits(rest, " "), (rest, "")):
        for words, day_words in ((other, one), (one, other)):
            found = not re.match(r"\d{4}\b(?! h)", words) and read(
                f"{words} {part[1] if part else ''}".strip(), reference
            )
            if found and (days := days_of(day_words, reference)):
                return [(day, reading) for day in days for reading in found]
    return []
