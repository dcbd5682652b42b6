"""Find the words of typed values in their turns. Where words repeat, the other rows show which place a slot takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from armilu.data.corpus import Record, Warnings
from armilu.data.spans import NOT_IN_TEXT, locate_or_keep_as_constant
from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.frame import Span, fold, gap
from armilu.notation.locate import choose_occurrence, find_occurrences
from armilu.notation.meaning import from_numbered_acts
from armilu.notation.text import split_words

_PART_OF_WORD = "value is only part of a word of the text, kept as a constant"
_AMBIGUOUS = "value stands in the text more than once and no other row shows which is meant, placed by a guess"
#: The most ways to place one repeated value that are compared. Past it, the places are taken in order.
_MAX_ARRANGEMENTS = 4096
#: The least lead in evidence that settles a choice. One other row with the same neighbouring word gives 0.5.
_MIN_LEAD = 0.2


class _Value(NamedTuple):
    """Words to place, with the name of their slot and the number of their frame."""

    words: Words
    slot: str
    frame: int


class _Evidence:
    """How often each slot's value had each word before it and after it, in turns that left no doubt."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self.by_slot: Counter[tuple[str | None, str]] = Counter()
        self.totals: Counter[str] = Counter()
        for turn in turns:
            for act in turn.meaning.acts():
                for neighbour in () if act.start is None else _neighbours(turn.text, (act.start, act.end or 0)):
                    self.by_slot[act.slot, neighbour] += 1
                    self.totals[neighbour] += 1

    def score(self, slot: str, text: str, span: Span) -> float:
        """Rate a place for a slot's value. A neighbour that is in the slot's name, as in `2 nights`, counts most."""
        name = {_stem(slot[start:end]) for start, end in split_words(slot) if slot[start].isalnum()}
        return sum(
            self.by_slot[slot, neighbour] / (self.totals[neighbour] + 1) + (neighbour[1:] in name)
            for neighbour in _neighbours(text, span)
        )


def place_typed_values(records: list[Record]) -> list[Record]:
    """Give offsets to the words of every typed row. A value that is not in its text becomes a constant."""
    placed = [_placed(record, None) if record.given_as else record for record in records]
    if all(placed):
        return list(filter(None, placed))
    evidence = _Evidence(record.turn for record in placed if record)
    return [done or _placed(record, evidence) or record for done, record in zip(placed, records, strict=True)]


def _placed(record: Record, evidence: _Evidence | None) -> Record | None:
    """Place the values of one row. Returns None if that takes a choice, and there is no evidence to make it with."""
    text, meaning, warnings = record.turn.text, record.turn.meaning, Warnings()
    spans: dict[int, Span] = {}
    taken: dict[Span, int] = {}
    repeated: dict[str, list[_Value]] = defaultdict(list)
    for value in _values(meaning):
        if value.words.start is None:
            repeated[fold(str(value.words))].append(value)
        else:
            taken[value.words.start, value.words.end or 0] = value.frame
    groups = [(values, find_occurrences(str(values[0].words), text, whole=True)) for values in repeated.values()]
    # Values that leave no choice come first, and then the longest, so that `York` avoids `New York`.
    for values, found in sorted(groups, key=lambda group: (len(group[1]), -len(str(group[0][0].words)))):
        free = [span for span in found if not any(gap(span, other) < 0 for other in taken)]
        if len(found := free or found) > 1:
            if evidence is None:
                return None
            found = _choose(values, found, text, taken, evidence, warnings)
        for value, span in zip(values, found * len(values), strict=False):
            spans[id(value.words)], taken[span] = span, value.frame
    meaning = meaning.map_words(lambda w: replace(w, start=at[0], end=at[1]) if (at := spans.get(id(w))) else w)
    finish = _as_acts if record.given_as == "acts" else locate_or_keep_as_constant
    return record.with_meaning(finish(meaning, text, warnings), *warnings)


def _values(meaning: Meaning) -> Iterable[_Value]:
    """List the words of a meaning. Words that several slots share are listed once."""
    slots = ((number, slot) for number, frame in enumerate(meaning.walk()) for slot in frame.slots)
    return {id(s.value): _Value(s.value, s.name, n) for n, s in slots if isinstance(s.value, Words)}.values()


def _choose(
    values: list[_Value], found: list[Span], text: str, taken: dict[Span, int], evidence: _Evidence, warnings: Warnings
) -> list[Span]:
    """Choose a place for each of some values with the same words. On equal evidence, they keep their typed order."""
    best: list[Span] = []
    for _ in values:
        best.append(choose_occurrence(found, [*taken, *best]))
    # One slot of one frame that takes every place leaves nothing to choose.
    sure = len({(value.slot, value.frame) for value in values}) == 1 and len(values) >= len(found)
    if not sure and len(found) ** len(values) <= _MAX_ARRANGEMENTS:
        scores = [
            {span: evidence.score(value.slot, text, span) + _closeness(value, span, taken) for span in found}
            for value in values
        ]
        # Two arrangements are the same if they give the same places to the same slots of the same frames.
        arrangements: dict[frozenset[object], tuple[float, list[Span]]] = {}
        for spans in (best, *map(list, product(found, repeat=len(values)))):
            if len(set(spans)) == min(len(values), len(found)):
                key = frozenset((*value[1:], span) for value, span in zip(values, spans, strict=True))
                arrangements.setdefault(key, (sum(s[span] for s, span in zip(scores, spans, strict=True)), spans))
        (top, spans), *others = sorted(arrangements.values(), key=lambda pair: -pair[0])
        if sure := not others or top - others[0][0] >= _MIN_LEAD:
            best = spans
    if not sure:
        warnings.append((_AMBIGUOUS, {"text": text, "value": str(values[0].words), "slots": [v.slot for v in values]}))
    return best


def _closeness(value: _Value, span: Span, taken: dict[Span, int]) -> float:
    """Favour a place whose nearest other value is in the same frame, as in `a large funghi and a large marinara`."""
    if len(set(taken.values())) < 2:
        return 0.0
    nearest = min(taken, key=lambda other: gap(span, other))
    return 0.5 * (taken[nearest] == value.frame)


def _as_acts(meaning: Meaning, text: str, warnings: Warnings) -> Meaning:
    """Put a meaning that was typed as acts in the standard order, with its values cut from the text."""

    def settle(intent: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words) or slot.value.start is not None:
            return slot
        kind = _PART_OF_WORD if find_occurrences(value := str(slot.value), text) else NOT_IN_TEXT
        warnings.append((kind, [intent, slot.name, value]))
        return Slot(slot.name, value, slot.canonical)

    frames = dict.fromkeys(tuple(Meaning((frame,)).acts(text)) for frame in meaning.map_slots(settle).frames)
    return from_numbered_acts((number, act) for number, acts in enumerate(frames) for act in acts)


def _neighbours(text: str, span: Span) -> Iterator[str]:
    """Yield the word before a span after a `<`, and the word after it after a `>`. Either may be empty."""
    before, after = text[max(0, span[0] - 40) : span[0]], text[span[1] : span[1] + 40]
    yield "<" + "".join(_stem(before[start:end]) for start, end in split_words(before)[-1:])
    yield ">" + "".join(_stem(after[start:end]) for start, end in split_words(after)[:1])


def _stem(word: str) -> str:
    return word.casefold().removesuffix("s") or "s"
