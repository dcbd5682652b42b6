"""Make up English values for a typed slot, so that a model which has seen `Friday` also finds `the 3rd of March`."""

import random
import re
from collections.abc import Sequence
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine

from armilu.training.augment.english import PHRASES
from armilu.values.resolution.calendar import MONTHS, WEEKDAYS

#: The fields of a phrase that stand for a number, with the numbers that each may be.
_NUMBERS: dict[str, Sequence[int]] = {
    "few": range(2, 13),
    "day": range(1, 29),
    "hour": range(1, 13),
    "minutes": range(10, 60, 5),
    "offset": (5, 10, 20, 25),
}
#: The fields that stand for digits, which are never spelt out.
_DIGITS = {"24": range(24), "mm": range(0, 60, 5), "dd": range(13, 29), "month_number": range(1, 13)}
#: The share of values whose numbers are words, as in a transcript.
_SPOKEN_SHARE = 0.35


def typed_value(type: str, like: str, rng: random.Random) -> str:
    """Make up a value of some type. `like` is a real value of the slot.

    A count or an amount is of about its size. If it is a bare number, so is the new value, because the slot's marks
    then leave out the unit.
    """
    spoken = rng.random() < _SPOKEN_SHARE
    if type == "number" or (type in ("money", "duration") and re.fullmatch(r"[\d.,]+", like)):
        return _count_like(like, spoken, rng)
    amount = _amount_like(like, rng) if type == "money" else 0

    def fill(phrase: str) -> str:
        return re.sub(r"\{(\w+)(:nth)?\}", lambda found: field(found[1], bool(found[2])), phrase)

    def field(name: str, is_ordinal: bool) -> str:
        if name in _NUMBERS or name == "amount":
            return _number(amount if name == "amount" else rng.choice(_NUMBERS[name]), is_ordinal, spoken)
        if name in _DIGITS:
            return f"{rng.choice(_DIGITS[name]):02}"
        if name in ("month", "weekday"):
            word = rng.choice(MONTHS if name == "month" else WEEKDAYS).title()
            return word[:3] if rng.random() < 0.15 else word
        if name == "year":
            year = rng.randint(2015, 2035)
            return _spelt(year, FormatPurpose.YEAR) if spoken else str(year)
        return str(amount) if name == "digits" else fill(rng.choice(PHRASES[f"{name}_values"]))

    return field(type, False)


def _count_like(like: str, spoken: bool, rng: random.Random) -> str:
    """Replace the number in a value, and keep any other words, such as the `guests` of `3 guests`."""
    if not (found := re.search(r"(\d+(?:,\d{3})*)(?:\.\d+)?(st|nd|rd|th)?", like)):
        return like
    number = _number(_amount_like(found[1], rng), bool(found[2]), spoken and found[0] in like.split())
    return like[: found.start()] + number + like[found.end() :]


def _amount_like(like: str, rng: random.Random) -> int:
    """Draw a whole number of about the size of the first one in a value. It has two significant digits at most."""
    size = int(found[0]) if (found := re.search(r"\d{1,9}", like.replace(",", ""))) else 50
    return int(float(f"{rng.randint(1, max(12, 3 * size)):.2g}"))


def _number(number: int, is_ordinal: bool, spoken: bool) -> str:
    words = _spelt(number, FormatPurpose.ORDINAL if is_ordinal else FormatPurpose.CARDINAL)
    return words if spoken else f"{number}{words[-2:] if is_ordinal else ''}"


@cache
def _spelt(number: int, purpose: FormatPurpose) -> str:
    return _speller().format_number(number, purpose).text.replace("-", " ").replace(",", "")


@cache
def _speller() -> RbnfEngine:
    return RbnfEngine.for_language("en")
