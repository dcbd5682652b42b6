"""Read acts in the short form that people write in a spreadsheet: `book(people=two, day=Friday) + ask_price`."""

import re
from typing import Any

from armilu.data.corpus import Warnings
from armilu.data.spans import NOT_IN_TEXT, with_span
from armilu.errors import DataError
from armilu.notation import Act, Frame, Meaning, Slot, Words, locate
from armilu.notation.frame import fold
from armilu.notation.text import split_words

#: Each sign also has a full-width form, which Chinese and Japanese keyboards type.
_OPEN, _CLOSE, _IS, _COMMA, _PLUS = "(\uff08", ")\uff09", "=\uff1d", ",;\uff0c\uff1b", "+\uff0b"
_WORD = rf'[^\s"\u201c\u201d{_OPEN}{_CLOSE}{_IS}{_COMMA}{_PLUS}]++'
_NAME = rf"{_WORD}(?:[ ]++{_WORD})*+"
_QUOTED = r'["\u201c][^"\u201d]*+["\u201d]'
_INSIDE = rf"[{_OPEN}]((?:{_QUOTED}|[^{_OPEN}{_CLOSE}])*+)[{_CLOSE}]"
_INTENT = re.compile(rf"\s*+({_NAME})[ ]*+(?:{_INSIDE}[ ]*+)?(?:[{_PLUS}{_COMMA}\n]\s*+|$)")
_SLOT = re.compile(rf'\s*+({_NAME})\s*+[{_IS}]\s*+({_QUOTED}|[^{_COMMA}{_IS}"\u201c]++)\s*+(?:[{_COMMA}]\s*+|$)')
_PART_OF_WORD = "value is only part of a word of the text, kept as a constant"
_HOW = "write intent(slot=value, slot=value) + intent, with double quotes round a value that has , ; = ( or )"


def parse_acts(cell: str) -> list[Act]:
    """Parse the acts in a cell. They have no offsets yet. A cell that holds only a dash has no acts.

    >>> [act[:3] for act in parse_acts('book(city="Paris, Texas", day=Friday) + greet')]
    [('book', 'city', 'Paris, Texas'), ('book', 'day', 'Friday'), ('greet', None, None)]
    """
    acts = []
    for intent, inside in [] if cell.strip() in ("-", "\u2013") else _match_all(_INTENT, cell.strip()):
        slots = _match_all(_SLOT, (inside or "").strip())
        acts += [Act(intent, name, value.strip().strip('"\u201c\u201d')) for name, value in slots] or [Act(intent)]
    return acts


def parse_act_list(items: list[Any]) -> list[Act]:
    """Parse a JSON list of acts. Each item is an object as in a parse, or a string in the short form."""
    acts = []
    for item in items:
        if type(item) in (str, int):
            acts += parse_acts(str(item))
            continue
        if not isinstance(item, dict) or item.keys() - set(Act._fields) or not item.get("intent"):
            raise DataError(f"an act needs `intent`, and may have only {', '.join(Act._fields[1:])}: {item!r:.60}")
        numbers: dict[str, Any] = {k: str(item[k]) for k in Act._fields[:4] if type(item.get(k)) in (int, float)}
        act = Act(**item | numbers)
        if (act.slot is None) != (act.value is None):
            raise DataError(f"an act needs both `slot` and `value`, or neither: {item!r:.60}")
        acts.append(act)
    return acts


def locate_acts(acts: list[Act], text: str, warnings: Warnings) -> Meaning:
    """Build a meaning from acts. A value that is in the text as whole words gets offsets; any other is a constant."""
    for act in acts:
        if act.start is not None and fold(text[act.start : act.end]) != fold(act.value or ""):
            raise DataError(f"characters {act.start} to {act.end} of the text are not {act.value!r:.60}")
    to_locate = [act for act in acts if act.start is None and re.search(r"\w", act.value or "")]
    frames = (Frame(act.intent, (Slot("", Words("", (act.value or "",))),)) for act in to_locate)
    starts, ends = map(set, zip(*split_words(text) or [(0, 0)], strict=True))
    places = iter(locate(Meaning(tuple(frames)), text).acts())
    located = []
    for act in acts:
        if act in to_locate:
            if (place := next(places)).start in starts and place.end in ends:
                act = act._replace(start=place.start, end=place.end)
            else:
                warnings.append((NOT_IN_TEXT if place.start is None else _PART_OF_WORD, act[:3]))
        located.append(with_span(act, text, warnings))
    return Meaning.from_acts(located)


def _match_all(pattern: re.Pattern[str], text: str) -> list[tuple[str, ...]]:
    """Return the groups of consecutive matches that cover the whole text. Raises DataError where none matches."""
    found, at = [], 0
    while at < len(text):
        if not (match := pattern.match(text, at)):
            raise DataError(f"cannot read the acts at {text[at:][:40]!r}; {_HOW}")
        found.append(match.groups())
        at = match.end()
    return found
