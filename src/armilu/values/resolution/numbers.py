"""Read numbers: cardinals, ordinals, decimals, and counts of things. A code, such as a PIN, is not a number."""

import re
from decimal import Decimal

from armilu.values.resolution.grammar import Grammar
from armilu.values.resolution.reference import Reference

NUMBER = Grammar[Decimal]()

#: A number with no leading zero. Ten digits or more are a phone or an account number, unless they are round.
AMOUNT = r"(?!0\d|\d{7,}(?!000)\d{3}(?!\d))\d{1,15}(?:\.\d{1,9})?"
#: Words after which the number before them is not the whole count, or is no count at all.
_CHANGES_THE_COUNT = re.compile(
    r"\b(?:and|or|to|plus|minus|times|each|per|than|not|at|up|min|max|minimum|maximum|half|halves|quarters?|point"
    r"|percent|trillion|m|mil|mn|bn|lakhs?|crores?|dozens|hundreds|thousands|millions|ish|[ap]m|oclock)\b"
)
_WORDS = {"none": "0", "nil": "0", "half": "0.5", "a half": "0.5", "a quarter": "0.25", "once": "1", "a single": "1"}
_WORDS |= {"twice": "2", "both": "2", "dozen": "12"}
_BEFORE_A_NUMBER = r"(?:a )?(?:[a-z]+ )?for |number |no |#|x |(?:a )?(?:party|group|family) "
#: What `a` and `no` are known to count. Before other words, as in `a moment` and `no idea`, they are not numbers.
_COUNTED = "room|night|day|person|people|adult|child|children|kid|baby|infant|guest|ticket|seat|table|bed|bag|pet|star"


@NUMBER.rule(
    rf"(?:{_BEFORE_A_NUMBER})?(?P<digits>-?{AMOUNT})(?:st|nd|rd|th| ?x| times)?",
    rf"(?:for )?(?P<digits>-?{AMOUNT})(?:st|nd|rd|th)? (?P<things>[a-z]+(?: [a-z]+){{0,2}})",
)
def _digits(_: Reference, digits: str, things: str = "") -> list[Decimal]:
    """`12`, `2.5`, `3rd`, `party of 4`, `3 nights`."""
    return [] if _CHANGES_THE_COUNT.search(things) else [Decimal(digits)]


@NUMBER.rule(rf"(?:for )?(?P<word>{'|'.join(_WORDS)})")
def _word(_: Reference, word: str) -> list[Decimal]:
    """`twice`, `half`."""
    return [Decimal(_WORDS[word])]


@NUMBER.rule(
    rf"(?:for )?(?:an? (?!few|lot|bunch|group)(?:[a-z]+ )?(?:{_COUNTED})(?<!people)|(?P<none>no) (?:{_COUNTED})s?)"
)
def _one_or_none(_: Reference, none: str = "") -> list[Decimal]:
    """`a double room`, `no children`."""
    return [Decimal(not none)]
