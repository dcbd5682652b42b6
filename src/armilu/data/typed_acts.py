"""Read acts in the short form that people write in a spreadsheet: `book(people=two, day=Friday) + ask_price`."""

import re
from typing import Any

from armilu.data.corpus import Warnings
from armilu.data.spans import with_span
from armilu.errors import DataError
from armilu.notation import Act, Frame, Meaning, Slot, Words
from armilu.notation.frame import NO_SLOT, ParsedAct, fold

#: What a cell holds for a turn with no intent.
NO_INTENT = ("-", "\u2013")

#: Each sign also has a full-width form, which Chinese and Japanese keyboards type.
_OPEN, _CLOSE, _IS, _COMMA, _PLUS = "(\uff08", ")\uff09", "=\uff1d", ",;\uff0c\uff1b", "+\uff0b"
_WORD = rf'[^\s"\u201c\u201d{_OPEN}{_CLOSE}{_IS}{_COMMA}{_PLUS}]++'
_NAME = rf"{_WORD}(?:[ ]++{_WORD})*+"
_QUOTED = r'["\u201c][^"\u201d]*+["\u201d]'
_INSIDE = rf"[{_OPEN}]((?:{_QUOTED}|[^{_OPEN}{_CLOSE}])*+)[{_CLOSE}]"
_INTENT = re.compile(rf"\s*+({_NAME})[ ]*+(?:{_INSIDE}[ ]*+)?(?:[{_PLUS}{_COMMA}\n]\s*+|$)")
_SLOT = re.compile(rf'\s*+({_NAME})\s*+[{_IS}]\s*+({_QUOTED}|[^{_COMMA}{_IS}"\u201c]++)\s*+(?:[{_COMMA}]\s*+|$)')
_HOW = "write intent(slot=value, slot=value) + intent, with double quotes round a value that has , ; = ( or )"


def parse_acts(cell: str) -> list[list[Act]]:
    """Parse a cell, and return the acts of each intent that it writes. A cell that holds only a dash has none.

    >>> [[act[:3] for act in acts] for acts in parse_acts('book(city="Paris, Texas", day=Friday) + greet')]
    [[('book', 'city', 'Paris, Texas'), ('book', 'day', 'Friday')], [('greet', None, None)]]
    """
    frames = []
    for intent, inside in [] if cell.strip() in NO_INTENT else _match_all(_INTENT, cell.strip()):
        slots = _match_all(_SLOT, (inside or "").strip())
        acts = [Act(intent, name, value.strip().strip('"\u201c\u201d')) for name, value in slots]
        frames.append(acts or [Act(intent)])
    return frames


def parse_act_list(items: list[Any]) -> list[list[Act]]:
    """Parse a JSON list whose items are strings in the short form, or objects as in a parse.

    Objects that have the same intent make one frame.
    """
    frames = []
    by_intent: dict[str, list[Act]] = {}
    for item in items:
        if type(item) in (str, int):
            frames += parse_acts(str(item))
            continue
        if not isinstance(item, dict) or item.keys() - set(ParsedAct._fields) or not item.get("intent"):
            raise DataError(f"an act needs `intent`, and may have only {', '.join(Act._fields[1:])}: {item!r:.60}")
        numbers: dict[str, Any] = {k: str(item[k]) for k in Act._fields[:4] if type(item.get(k)) in (int, float)}
        act = Act(**{key: value for key, value in item.items() if key in Act._fields} | numbers)  # It may be a parse's.
        if (act.slot is None) != (act.value is None):
            raise DataError(f"an act needs both `slot` and `value`, or neither: {item!r:.60}")
        by_intent.setdefault(act.intent.strip(), []).append(act)
    return [*frames, *by_intent.values()]


def typed_meaning(frames: list[list[Act]], text: str, warnings: Warnings) -> Meaning:
    """Build a meaning in the order in which it was typed. Words that came without offsets have none yet."""

    def slot(act: Act) -> Slot:
        if act.start is not None and fold(text[act.start : act.end]) != fold(act.value or ""):
            raise DataError(f"characters {act.start} to {act.end} of the text are not {act.value!r:.60}")
        _, name, value, canonical, start, end = with_span(act, text, warnings)
        if name is None or value is None:
            return NO_SLOT
        if start is None and not re.search(r"\w", value):
            return Slot(name, value, canonical)
        return Slot(name, Words(name, tuple(value.split()), None, start, end), canonical or value.strip())

    return Meaning(tuple(Frame(acts[0].intent, tuple(map(slot, acts))) for acts in frames))


def _match_all(pattern: re.Pattern[str], text: str) -> list[tuple[str, ...]]:
    """Return the groups of consecutive matches that cover the whole text. Raises DataError where none matches."""
    found, at = [], 0
    while at < len(text):
        if not (match := pattern.match(text, at)):
            raise DataError(f"cannot read the acts at {text[at:][:40]!r}; {_HOW}")
        found.append(match.groups())
        at = match.end()
    return found
