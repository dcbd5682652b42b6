"""Find the whole English expression round a value, since a model may mark only the `friday` of `next friday`."""

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from itertools import islice, takewhile

from armilu.notation.frame import Span
from armilu.values.resolution.calendar import GRAIN, MONTH, WEEKDAY
from armilu.values.resolution.dates import DAY_PART, HOLIDAYS, NAMED_DAYS, OFFSETS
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
#: The other words with which one may start, and those that may stand inside one.
_OPENERS = ("in", "a", "an")
_JOINER = re.compile(r"(?i)in|an?|the|of|and|point|oh?|clock|m|to|till|at|on|after|before|from|[,-]")
_AFTER_RANGE_WORD = re.compile(r"(?i)\b(?:from|between) $")


def whole_expression(text: str, span: Span, others: Collection[Span], type: str, reference: Reference) -> Span:
    """Widen a value's span to the longest words round it that are one value of its type, and are in no other value.

    The span stays as it is if the wider words mean the same.

    >>> from datetime import datetime
    >>> whole_expression("at half past six", (13, 16), [], "time", Reference(datetime(2027, 3, 1)))
    (3, 16)
    """
    start, end = span
    first = max([start - _MAX_CHARACTERS, 0, *(stop for _, stop in others if stop <= start)])
    last = min([end + _MAX_CHARACTERS, *(begin for begin, _ in others if begin >= end)])
    before, after = reversed(list(_WORD.finditer(text, first, start))), _WORD.finditer(text, end, last)
    starts = [word.start() for word in _related(before, type) if _is_outer(word[0], type) or word[0] in _OPENERS]
    ends = [word.end() for word in _related(after, type) if _is_outer(word[0], type)]
    best, meaning = span, readings_of(text[start:end], type, reference)
    for left, right in sorted(((a, b) for a in (start, *starts) for b in (end, *ends)), key=lambda s: s[1] - s[0])[1:]:
        wider = readings_of(words := text[left:right], type, reference)
        # In `from 5 to 7`, the `5 to 7` is not a time.
        in_range = _AFTER_RANGE_WORD.search(text, max(0, left - 8), left) and re.search(r"(?i) (?:to|till) ", words)
        if wider and wider != meaning and type_of(wider[0]) == type and not in_range:
            best, meaning = (left, right), wider
    return best


def _related(words: Iterable[re.Match[str]], type: str) -> list[re.Match[str]]:
    """Take words for as long as they could be part of an expression."""
    return list(islice(takewhile(lambda w: _JOINER.fullmatch(w[0]) or _is_outer(w[0], type), words), _MAX_WORDS))


@lru_cache(maxsize=20_000)
def _is_outer(word: str, type: str) -> bool:
    return len(word) < _MAX_CHARACTERS and word.isprintable() and bool(_outer_words(type).fullmatch(normalise(word)))


@cache
def _outer_words(type: str) -> re.Pattern[str]:
    return re.compile(_OUTER_WORDS[type])
