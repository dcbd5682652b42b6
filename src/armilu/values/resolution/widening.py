"""Find the whole English expression round a value, since a model may mark only the `friday` of `next friday`."""

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from itertools import islice, takewhile

from armilu.notation.frame import Span
from armilu.values.resolution.calendar import GRAIN, MONTH, WEEKDAY
from armilu.values.resolution.dates import DAY_PART, HOLIDAYS, NAMED_DAYS, OFFSETS, ORDINAL
from armilu.values.resolution.durations import UNIT
from armilu.values.resolution.money import COMMON_CURRENCIES
from armilu.values.resolution.normalisation import normalise
from armilu.values.resolution.reference import Reference
from armilu.values.resolution.resolver import readings_of, type_of

#: How many words are looked at on each side of a value, and how many characters those may take.
_MAX_WORDS, _MAX_CHARACTERS = 6, 80
_WORD = re.compile(r"\d+(?:[.,:/]\d+)*(?:st|nd|rd|th)?|[ap]\.m\b\.?|[^\W\d]+(?:['\u2019][a-z]+)?|\S", re.IGNORECASE)

_OF_NUMBERS = r".*\d.*|half|quarters?|dozen|k|grand|minus"
_OF_TIMES = rf"[ap]m|oclock|noon|midday|midnight|minutes?|mins?|past|ago|now|(?:today )?(?:{DAY_PART})"
_OF_DATES = "|".join((MONTH, WEEKDAY, GRAIN, UNIT, "end|start|beginning|eve", *OFFSETS, *NAMED_DAYS, *HOLIDAYS))
#: For each type, the normalised words with which an expression may start or end.
_OUTER_WORDS = {
    "number": _OF_NUMBERS,
    "money": "|".join((_OF_NUMBERS, "p|pence|cents?", *map(re.escape, COMMON_CURRENCIES))),
    "duration": f"{_OF_NUMBERS}|{UNIT}",
    **dict.fromkeys(("time", "date", "datetime", "interval"), f"{_OF_NUMBERS}|{_OF_TIMES}|{_OF_DATES}"),
}
#: The other words with which an expression may start, those with which a range may, and those that may be inside one.
_OPENERS, _RANGE_OPENERS = {"in", "a", "an"}, {"after", "before", "between", "from", "since", "until", "under", "over"}
_JOINERS = {*_OPENERS, *_RANGE_OPENERS, "the", "of", "and", "point", "oh", "o", "clock", "m", "to", "till", "at", "on"}
_JOINERS |= {",", "-"}

#: Each pair is the end of the text before some words, and a pattern within them, that show them not to be one value.
_NOT_ONE_VALUE = (
    (r"\b(?:from|between) ", r" (?:to|till) "),  # from 5 to 7
    (r"\bgood ", r"^(?:morning|afternoon|evening|night)"),  # good morning at 3
    (r"\b(?:for|of) (?:an? )?", r" from |^\S+ (?:after|before|\d)"),  # for a week from Friday; a party of 5 after 7pm
    (r"", r"nights? from |(?<!day),(?! \d{4}\b)"),  # 2 nights from Friday; at 7, 10 of us
)
#: What may follow a number that ends an expression. Before any other word, it probably counts that word's things.
_AFTER_A_NUMBER = re.compile(
    r"(?i)\s*(?:$|[^\w\s$\u00a3\u20ac]|(?:at|on|in|for|to|and|or|if|with|from|until|then|but|is|please|thanks)\b)"
)
#: A date in these forms that does not resolve does not exist, and no part of it stands for it.
_ONE_DATE = rf"(?:(?:{WEEKDAY}) )?(?:{ORDINAL}|\d\d?\w* (?:{MONTH})|(?:{MONTH}) \d\d?\w*)(?: \d{{4}})?"
#: Words before and after a value that change it in a way which no type can hold.
_RECURS, _IN_ZONE = r"(?i)\b(?:every|each)(?: other)? $", r"(?i)(?: ?[ap]\.?m\.?)? (?:[ecmp][sd]t|gmt|utc|bst|ces?t)\b"


def whole_expression(text: str, span: Span, others: Collection[Span], type: str, reference: Reference) -> Span:
    """Widen a value's span to the longest words round it that are one value, and are in none of the `others`.

    The span stays as it is if the wider words mean the same. It may widen to words that do not resolve, as in
    `every Monday` and `31 February`, since their part would give a wrong value.

    >>> from datetime import datetime
    >>> whole_expression("at half past six", (13, 16), [], "time", Reference(datetime(2027, 3, 1)))
    (3, 16)
    """
    best, meaning = span, readings_of(text[slice(*span)], type, reference)
    # In a slot for one time, `after` belongs to the slot's meaning, as with a departure.
    may_be_range = type in ("datetime", "interval") or not meaning
    for left, right in _wider_spans(text, span, others, type, may_be_range):
        wider = readings_of(words := text[left:right], type, reference)
        if wider:
            is_better = wider != meaning and (may_be_range or type_of(wider[0]) == type)
        else:
            is_better = type in ("date", "datetime") and bool(re.fullmatch(_ONE_DATE, normalise(words)))
        if is_better and _is_one_value(text, left, right, span):
            best, meaning = (left, right), wider
    start, end = best
    recurs, zone = re.search(_RECURS, text[max(0, start - 16) : start]), re.match(_IN_ZONE, text[end : end + 16])
    return start - len(recurs[0] if recurs else ""), end + len(zone[0] if zone and "time" in type else "")


def _wider_spans(text: str, span: Span, others: Collection[Span], type: str, may_be_range: bool) -> list[Span]:
    """List the spans round a value that start and end with words of its type, from the shortest to the longest."""
    start, end = span
    first = max([start - _MAX_CHARACTERS, 0, *(stop for _, stop in others if stop <= start)])
    last = min([end + _MAX_CHARACTERS, *(begin for begin, _ in others if begin >= end)])
    before, after = reversed(list(_WORD.finditer(text, first, start))), _WORD.finditer(text, end, last)
    openers = _OPENERS | _RANGE_OPENERS if may_be_range else _OPENERS
    starts = [word.start() for word in _related(before, type) if _is_outer(word[0], type) or word[0].lower() in openers]
    ends = [word.end() for word in _related(after, type) if _is_outer(word[0], type)]
    return sorted(((a, b) for a in (start, *starts) for b in (end, *ends)), key=lambda found: found[1] - found[0])[1:]


def _is_one_value(text: str, left: int, right: int, marked: Span) -> bool:
    """Tell whether some words that could be one value are so in their place."""
    before, words = text[max(0, left - 16) : left].lower(), text[left:right].lower()
    if any(re.search(f"{ending}$", before) and re.search(inside, words) for ending, inside in _NOT_ONE_VALUE):
        return False
    ends_in_number = right > marked[1] and words.split()[-1].isdigit()
    return not ends_in_number or bool(_AFTER_A_NUMBER.match(text, right))


def _related(words: Iterable[re.Match[str]], type: str) -> list[re.Match[str]]:
    """Take words for as long as they could be part of an expression."""
    return list(islice(takewhile(lambda w: w[0].lower() in _JOINERS or _is_outer(w[0], type), words), _MAX_WORDS))


@lru_cache(maxsize=20_000)
def _is_outer(word: str, type: str) -> bool:
    return word.isprintable() and bool(_outer_words(type).fullmatch(normalise(word)))


@cache
def _outer_words(type: str) -> re.Pattern[str]:
    return re.compile(_OUTER_WORDS[type])
