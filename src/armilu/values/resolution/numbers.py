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
    r"|percent|m|mil|mn|bn|lakhs?|crores?|dozens|hundreds|thousands|millions|ish|[ap]m|oclock)\b"
)
_WORDS = {"none": "0", "nil": "0", "half": "0.5", "a half": "0.5", "a quarter": "0.25", "once": "1", "a single": "1"}
_WORDS |= {"twice": "2", "both": "2", "dozen": "12", "a": "1", "an": "1", "no": "0"}
_VAGUE = "few|lot|lots|bit|little|number|bunch|handful|load|while|group|family|party|idea|preference|matter|limit|more"


@NUMBER.rule(
    rf"(?:for |number |no |#|x |(?:a )?(?:party|group|family) )?(?P<digits>-?{AMOUNT})(?:st|nd|rd|th| ?x| times)?",
    rf"(?:for )?(?P<digits>-?{AMOUNT})(?:st|nd|rd|th)? (?P<things>[a-z]+(?: [a-z]+){{0,2}})",
)
def _digits(_: Reference, digits: str, things: str = "") -> list[Decimal]:
    """`12`, `2.5`, `3rd`, `party of 4`, `3 nights`."""
    return [] if _CHANGES_THE_COUNT.search(things) else [Decimal(digits)]


@NUMBER.rule(
    rf"(?:for )?(?P<word>(?!an?$|no$)(?:{'|'.join(_WORDS)}))",
    rf"(?:for )?(?P<word>a single|an?|no) (?!(?:{_VAGUE}|week|fortnight|month|year)\b)(?P<things>[a-z]+(?: [a-z]+)?)",
)
def _word(_: Reference, word: str, things: str = "") -> list[Decimal]:
    """`twice`, `half`, `a room`, `no children`."""
    return [] if _CHANGES_THE_COUNT.search(things) else [Decimal(_WORDS[word])]
