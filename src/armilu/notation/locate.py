"""Give character offsets to the values of a graph, since Penman text does not hold them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from armilu.notation.frame import Act, Slot, Span, Words, fold, gap
from armilu.notation.meaning import Meaning


def locate(meaning: Meaning, text: str) -> Meaning:
    """Find a meaning's words in the text of its turn, and return the meaning with their offsets.

    Letter case, character width, white space and the form of apostrophes are ignored. If the words occur more than
    once, whole words are preferred to parts of words, then an occurrence that no other value has taken, then the first
    one after the previous value.

    Args:
        meaning: The meaning. Words that already have offsets keep them, and words that are not in the text get none.
        text: The turn's text.

    Example:
        >>> from armilu.notation import loads
        >>> graph = '(h / Book :People (p / People :op1 "4") :Stay (s / Stay :op1 "4"))'
        >>> [act.start for act in locate(loads(graph), "at 14:00, 4 people, 4 nights").acts()]
        [10, 20]
    """
    located: dict[int, Words] = {}
    taken = [(act.start, act.end or 0) for act in meaning.acts() if act.start is not None]

    def place(_: str, slot: Slot) -> Slot:
        words = slot.value
        if not isinstance(words, Words) or words.start is not None:
            return slot
        if id(words) not in located:
            located[id(words)] = _find_words(words, text, taken)
        return replace(slot, value=located[id(words)])

    return meaning.map_slots(place)


def restore_offsets(meaning: Meaning, acts: Sequence[Act], text: str) -> Meaning:
    """Copy offsets and canonical values from acts onto the matching slots of a meaning that was read from a graph.

    An act whose offsets do not point at its value in `text` is ignored.
    """
    waiting = defaultdict(list)
    for act in reversed(acts):
        if act.value is not None and (act.start is None or text[act.start : act.end] == act.value):
            waiting[act.intent, act.slot, fold(act.value), act.start is None].append(act)
    located: dict[int, Words] = {}

    def restore(intent: str, slot: Slot) -> Slot:
        value = slot.value
        if not (found := waiting[intent, slot.name, fold(str(value)), isinstance(value, str)]):
            return slot
        act = found.pop()
        if isinstance(value, Words):
            value = located.setdefault(id(value), replace(value, start=act.start, end=act.end))
        return Slot(slot.name, value, act.canonical)

    return meaning.map_slots(restore)


def choose_occurrence(occurrences: list[Span], taken: list[Span]) -> Span:
    """Choose an occurrence of a value: prefer one that is not taken, then the first after the last one taken."""
    previous = taken[-1][0] if taken else 0
    return min(occurrences, key=lambda p: (any(gap(p, other) < 0 for other in taken), p[0] < previous))


def find_occurrences(words: str, text: str, whole: bool = False) -> list[Span]:
    """List the best places at which some words stand in a text. With `whole`, only whole words count.

    Whole words, as a model sees them, are best. Next come parts of words that end at a sign, and then any other part.

    >>> find_occurrences("5", "At 5:30 for 5"), find_occurrences("5", "At 5:30"), find_occurrences("5", "5:30", True)
    ([(12, 13)], [(3, 4)], [])
    """
    (letters, offsets), wanted, spans = _letters(text), _letters(words)[0], []
    at = letters.find(wanted) if wanted else -1
    while at >= 0:
        spans.append((offsets[at], offsets[at + len(wanted) - 1] + 1))
        at = letters.find(wanted, at + 1)
    if len(spans) < (1 if whole else 2):
        return spans
    starts, ends = _word_edges(text)
    ranks = {span: (span[0] in starts and span[1] in ends, not _touches_a_letter(text, *span)) for span in spans}
    best = max(ranks.values())
    return [span for span, rank in ranks.items() if rank == best] if best[0] or not whole else []


def _find_words(words: Words, text: str, taken: list[Span]) -> Words:
    if not (occurrences := find_occurrences(str(words), text)):
        return words
    taken.append(span := choose_occurrence(occurrences, taken))
    return replace(words, start=span[0], end=span[1])


def _touches_a_letter(text: str, start: int, end: int) -> bool:
    return re.search(r"\w", text[start - 1 : start] + text[end : end + 1]) is not None


@lru_cache(maxsize=16)  # The values of a turn are looked for one after another.
def _letters(text: str) -> tuple[str, list[int]]:
    """Return a text in a plain form and without white space, and the offset in the text of each character of that."""
    plain = text.lower() if text.isascii() else "".join(map(_plain_character, text))
    return "".join(plain.split()), [n for n, character in enumerate(plain) if not character.isspace()]


def _plain_character(character: str) -> str:
    """Apply NFKC, remove case and straighten an apostrophe, but always give one character, to keep offsets valid."""
    form = unicodedata.normalize("NFKC", character.replace("\u2019", "'"))
    form = form if len(form) == 1 else character
    return (upper if len(upper := form.upper()) == 1 else form).lower()[0]


@lru_cache(maxsize=16)
def _word_edges(text: str) -> tuple[set[int], set[int]]:
    from armilu.notation.text import split_words  # Its library is too slow to import for every use of a graph.

    words = split_words(text)
    return {start for start, _ in words}, {end for _, end in words}
