"""Read times of day."""

import re
from datetime import time

from armilu.values.resolution.dates import DAY_PART
from armilu.values.resolution.grammar import Grammar
from armilu.values.resolution.reference import Reference

TIME = Grammar[time]()

DAY_MINUTES = 24 * 60
_NAMED_HOURS = {"noon": 12, "midday": 12, "mid day": 12, "midnight": 0}
_HOUR = rf"(?P<hour>\d\d?|(?:12 )?(?:{'|'.join(_NAMED_HOURS)}))"
#: `1830 hours` and `18h` are times, but `2 hours` is not.
_HOURS_WORD = r"(?:(?<=\d{3})|(?<=:\d\d)) (?:h|hrs?|hours)|(?<=1[3-9]|2[0-3]) h"
#: What may follow a time: `o'clock`, and then `pm` or a part of the day, or both.
_ENDING = rf"(?: oclock|{_HOURS_WORD})?(?: (?P<half>[ap])m?)?(?:(?: in| at)? (?P<part>{DAY_PART}))?"
_FRACTIONS = {"quarter": 15, "a quarter": 15, "half": 30}
#: At night, an hour from this one on is before midnight.
FIRST_HOUR_OF_NIGHT = 5


@TIME.rule(
    rf"{_HOUR}(?:(?:[:. ]| h )(?P<minute>\d\d)(?::(?P<second>\d\d))?)?{_ENDING}",
    rf"(?P<hour>\d\d?)(?P<minute>\d\d){_ENDING}",
)
def _clock(reference: Reference, minute: str = "0", second: str = "0", **words: str) -> list[time]:
    """`7`, `6pm`, `18.30`, `six thirty`, `1830`, `noon`, `9 at night`."""
    return _usual([time(hour, int(minute), int(second)) for hour in _hours(**words)], reference)


@TIME.rule(
    rf"(?P<count>{'|'.join(_FRACTIONS)}|[1-5]?\d(?: minutes?| mins?)?) "
    rf"(?:past|after|(?P<to>to|till?|before|of)) {_HOUR}{_ENDING}",
    rf"(?P<count>half) {_HOUR}{_ENDING}",
)
def _past_or_to(reference: Reference, count: str, to: str = "", **words: str) -> list[time]:
    """`quarter to seven`, `20 past 4 in the afternoon`, `half six`. `3 to 5` is a range, and not 4:57."""
    minutes = _FRACTIONS.get(count) or int(count.split()[0])
    if to and (count == "half" or (count.isdigit() and minutes % 5 and minutes < 24)):
        return []
    if to and (words["hour"], words.get("part")) == ("12", "morning"):
        words = {"hour": "noon"}
    moments = ((hour * 60 + (-minutes if to else minutes)) % DAY_MINUTES for hour in _hours(**words))
    return _usual([time(*divmod(moment, 60)) for moment in moments], reference)


@TIME.rule(r"(?:at|for|by) (?P<clock>.+)", rf"(?:in |at )?(?P<part>{DAY_PART}) (?P<clock>.*\d.*)")
def _with_other_words(reference: Reference, clock: str, part: str = "") -> list[time]:
    """`at 7`, `in the evening at 7`."""
    return TIME(f"{clock} {part}".strip(), reference)


def _hours(hour: str, half: str = "", part: str = "") -> list[int]:
    """List what an hour may mean on the 24-hour clock. It has no meaning if the words round it contradict it."""
    if not hour.isdigit():
        return [_NAMED_HOURS[re.sub("^12 ", "", hour)]]
    number = int(hour)
    if number > 24:
        return []
    if not (half or part):
        return [number % 24] if hour[0] == "0" or number > 12 else [number, (number + 12) % 24]
    if number > 12:
        return [] if half == "a" or part == "morning" else [number % 24]
    before_noon = {"morning": True, "evening": number % 12 == 0, "night": number % 12 < FIRST_HOUR_OF_NIGHT}
    return [number % 12 + (0 if half == "a" or (not half and before_noon.get(part)) else 12)]


def _usual(readings: list[time], reference: Reference) -> list[time]:
    """Keep the readings that are within the slot's usual hours, if any are. Those hours may go past midnight."""
    if not reference.hours:
        return readings
    start, end = reference.hours
    return [found for found in readings if minutes_between(start, found) <= minutes_between(start, end)] or readings


def minutes_between(start: time, end: time) -> int:
    """Count the minutes from one time of day until the clock next shows another."""
    return ((end.hour - start.hour) * 60 + end.minute - start.minute) % DAY_MINUTES
