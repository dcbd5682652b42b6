"""Find the values of a bare graph in the text of its turn."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from armilu.notation.meaning import Act, Meaning, Slot, Words, fold


def locate(meaning: Meaning, text: str) -> Meaning:
    """Give offsets to the words that have none. Words that are not in the text stay without.

    Letter case, width, white space and the form of apostrophes are ignored. Where the words occur more than once,
    whole words win over parts of words, then a place that no other value has taken, then the first place after the
    previous value.

    >>> from armilu.notation import loads
    >>> graph = '(h / Book :People (p / People :op1 "4") :Stay (s / Stay :op1 "4"))'
    >>> [act.start for act in locate(loads(graph), "at 14:00, 4 people, 4 nights").acts()]
    [10, 20]
    """
    placed: dict[int, Words] = {}
    taken = [(act.start, act.end or 0) for act in meaning.acts() if act.start is not None]

    def place(_: str, slot: Slot) -> Slot:
        words = slot.value
        if not isinstance(words, Words) or words.start is not None:
            return slot
        if id(words) not in placed:
            placed[id(words)] = _place(words, text, taken)
        return replace(slot, value=placed[id(words)])

    return meaning.map_slots(place)


def with_acts(meaning: Meaning, acts: Sequence[Act], text: str) -> Meaning:
    """Give a bare graph the offsets and canonical values of its acts, where they fit the text."""
    waiting = defaultdict(list)
    for act in reversed(acts):
        if act.value is not None and (act.start is None or text[act.start : act.end] == act.value):
            waiting[act.intent, act.slot, fold(act.value), act.start is None].append(act)
    placed: dict[int, Words] = {}

    def restore(intent: str, slot: Slot) -> Slot:
        value = slot.value
        if not (found := waiting[intent, slot.name, fold(str(value)), isinstance(value, str)]):
            return slot
        act = found.pop()
        if isinstance(value, Words):
            value = placed.setdefault(id(value), replace(value, start=act.start, end=act.end))
        return Slot(slot.name, value, act.canonical)

    return meaning.map_slots(restore)


def best_place(places: list[tuple[int, int]], taken: list[tuple[int, int]]) -> tuple[int, int]:
    """Choose among equal occurrences: a free one, then the first after the place that was taken last."""
    previous = taken[-1][0] if taken else 0
    return min(places, key=lambda p: (any(p[0] < end and start < p[1] for start, end in taken), p[0] < previous))


def _place(words: Words, text: str, taken: list[tuple[int, int]]) -> Words:
    pattern, text = r"\s*".join(map(re.escape, "".join(_even(str(words)).split()))), _even(text)
    for candidate in (rf"(?<!\w){pattern}(?!\w)", pattern):
        if pattern and (places := [match.span() for match in re.finditer(candidate, text, re.IGNORECASE)]):
            start, end = best_place(places, taken)
            taken.append((start, end))
            return replace(words, start=start, end=end)
    return words


def _even(text: str) -> str:
    """The text with one form of each character, and the same offsets."""
    if text.isascii():
        return text
    forms = ((character, unicodedata.normalize("NFKC", character)) for character in text.replace("\u2019", "'"))
    return "".join(form if len(form) == 1 else character for character, form in forms)
