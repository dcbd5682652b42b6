"""Decide which slots have a type: the one that the schema declares, or that nearly all their values are."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from armilu.notation import Turn, Words
from armilu.notation.text import name_as_words
from armilu.values.resolution.intervals import Interval
from armilu.values.resolution.reference import Reference
from armilu.values.resolution.resolver import MAX_CHARACTERS, readings_of
from armilu.values.schema import TYPES, Schema

#: The share of a slot's values that must resolve as one type.
_NEARLY_ALL = 0.85
#: How many of a slot's examples are looked at.
_MAX_EXAMPLES = 300
#: Any fixed time will do, so that training does not depend on the day. The region lets dates such as `3/4` resolve.
_NOW, _ENGLISH = datetime(2000, 6, 15), "en-GB"
#: If the values suit several types equally, and the slot's name has none of them, the first of these counts.
_PREFERENCE = ("number", "money", "duration", "time", "date", "datetime", "interval")
_NAME_HINTS = {"time": "time", "date": "date", "duration": "duration", "period": "interval", "range": "interval"}
_NAME_HINTS |= {"day": "date", "number": "number", "amount": "money", "price": "money"}
#: A type that the slot's name suggests counts as if this share more of its values were of that type.
_HINT_WEIGHT = 0.25

#: The names of slots that hold codes or names, whatever those look like.
_CODE_NAME = re.compile(
    r"\b(?:(?:order|user|account|customer|booking)?id|pin|zip|postal|tel|mobile|fax|ref|reference|otp|cvv|cvc|iban|ssn"
    r"|serial|sku|isbn|tracking|password|passport|extension|version|digits|acct|confirmation|verification|expiry|name"
    r"|year|\w*code|\w*phone\w*)\b(?! of\b)|^(?:order|account|card|ticket|flight|booking|invoice)$"
)
#: A name such as `order_number` is that of a code, unless its values are as small as those of `passenger_number`.
_NUMBERED, _LARGEST_COUNT = re.compile(r"\w ?(?:number|num| no| nr)$"), 20
#: The names of slots whose values are quantities, even if they all have the same number of digits.
_QUANTITY_NAME = re.compile(r"\b(?:time|amount|price|cost|total|budget|salary|income|balance|limit|quantity|count)\b")
#: A number that is only part of a name or a measure, as in `221 Baker Street` and `500 g`, or words with no number.
_NOT_A_COUNT = re.compile(
    r"(?i)^(?:an?|no) (?!couple|dozen|pair|hundred|thousand)|\d [a-z]+ (?!us\b)[a-z]|\d ?(?!st|nd|rd|th|k\b)[a-z]{1,3}$"
    r"|(?:gram|kilo|ounce|pound|lit(?:re|er)|met(?:re|er)|mile|inch|feet|foot|degree|street|road|avenue)"
)


def slot_types(turns: Iterable[Turn], schema: Schema) -> dict[str, str]:
    """Return the type of each slot of some turns that has one."""
    values: dict[str, list[str]] = defaultdict(list)
    for slot in (slot for turn in turns for frame in turn.meaning.walk() for slot in frame.slots):
        said = values[slot.name]
        if isinstance(slot.value, Words) and len(said) < _MAX_EXAMPLES:
            words = str(slot.value.ref or slot.value)
            said.append(schema.synonym(slot.name, words) or words)
    found = {name: schema.declared(name, "type") or _inferred(name, said, schema) for name, said in values.items()}
    return {name: type for name, type in sorted(found.items()) if type in TYPES}


def describe_inferred(types: dict[str, str], schema: Schema) -> str:
    """Say which types were inferred, and how to overrule them. The text is empty if none was."""
    inferred = ", ".join(f"{name} ({type})" for name, type in types.items() if not schema.declared(name, "type"))
    advice = "To change one, declare its `type` in schema.yml; `text` is never resolved."
    return inferred and f"Types inferred from the values: {inferred}. {advice}"


def _inferred(name: str, values: list[str], schema: Schema) -> str:
    """Return the type that nearly all of a slot's values resolve as and that most of them are, or ""."""
    words = name_as_words(name.partition(".")[0])
    if not values or _holds_codes(words, values):
        return ""
    reference = Reference(_NOW, _ENGLISH if schema.locale in ("", "en") else schema.locale)
    hinted = {_NAME_HINTS.get(word) for word in words.split()}
    ranks: dict[str, tuple[float, int]] = {}
    is_varied = len({value.lower() for value in values}) > 1  # One value is too few, unless the name agrees with it.
    for type in (type for type in _PREFERENCE if is_varied or type in hinted):
        fitting = [value for value in values if _fits(value, type, reference)]
        exact = sum(_is_exactly(value, type, reference) for value in fitting)
        if exact and len(fitting) >= _NEARLY_ALL * len(values):
            ranks[type] = (exact / len(values) + _HINT_WEIGHT * (type in hinted), -len(ranks))
    best = max(ranks, key=ranks.__getitem__, default="")
    return "" if best == "money" and "weight" in words else best


def _fits(value: str, type: str, reference: Reference) -> bool:
    """Tell whether a value resolves in a slot of some type. A number must be no more than a count."""
    if type == "number" and (_NOT_A_COUNT.search(value) or _has_unit(value, reference)):
        return False
    may_be_metres = type == "duration" and re.fullmatch(r"[\d.]+ ?m", value)
    return not may_be_metres and bool(readings_of(value, type, reference))


def _is_exactly(value: str, type: str, reference: Reference) -> bool:
    """Tell whether a value is of a type itself. `next week` and `Friday at 7` fit a date slot, but are not dates."""
    reading = readings_of(value, type, reference)[0]
    if isinstance(reading, Interval):  # `2-1` may be a score.
        return type == "interval" and reading.start != reading.end and not re.fullmatch(r"\d+-\d+", value)
    if type in ("date", "time") and not value.isdigit():
        others = readings_of(value, "time" if type == "date" else "date", reference)
        return getattr(reading, "grain", "day") == "day" and all(isinstance(other, Interval) for other in others)
    return type != "interval"


def _has_unit(value: str, reference: Reference) -> bool:
    """Tell whether a number has a currency, a unit of time other than nights, or a word such as `pm` or `March`."""
    has_currency = any(getattr(amount, "currency", None) for amount in readings_of(value, "money", reference))
    others = ("duration", "date", "time") if re.search(r"\d(?:st|nd|rd|th)? (?!nights?$)[^\W\d]", value) else ()
    return has_currency or any(readings_of(value, type, reference) for type in others)


def _holds_codes(name: str, values: list[str]) -> bool:
    """Tell whether a slot holds codes: by its name, by leading zeros, or by digits of one length, seldom round."""
    digits = [value for value in values if value.isdecimal() and len(value) < MAX_CHARACTERS]
    is_small = all(value.isalpha() or (value in digits and int(value) <= _LARGEST_COUNT) for value in values)
    if _CODE_NAME.search(name) or (_NUMBERED.search(name) and not is_small):
        return True
    if _QUANTITY_NAME.search(name) or 2 * len(digits) < len(values):
        return False
    is_alike = len(set(map(len, digits))) == 1 and len(digits[0]) >= 4
    is_round = 2 * sum(value.endswith("00") for value in digits) > len(digits)
    return (is_alike and not is_round) or any(re.match(r"0\d", value) for value in digits)
