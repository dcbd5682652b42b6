"""Find the places in a turn where a listed value, a synonym or a pattern of the schema is mentioned."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import regex

from armilu.notation import Turn
from armilu.notation.frame import Span, fold
from armilu.notation.text import split_words
from armilu.values.schema import Schema

#: For each slot, the canonical values of the schema's synonyms that may fill it. Such synonyms name no slot themselves.
type SynonymSlots = Mapping[str, Sequence[str]]

#: A pattern that takes longer than this on one turn counts as not matching, so that no text can stall the parser.
_PATTERN_SECONDS = 0.05


class Mention(NamedTuple):
    """The words from `first` up to `stop`, which the schema declares as a value of each of `slots`."""

    first: int
    stop: int
    slots: Collection[str]


def place_synonyms(schema: Schema, turns: Iterable[Turn]) -> dict[str, list[str]]:
    """Work out which slots the schema's slotless synonyms belong to, from the values that the examples have.

    A value that no example has under any of its names may belong to any slot that has other synonyms.
    """
    slots: dict[str, set[str]] = defaultdict(set)
    values = {fold(words): value for value, others in schema.synonyms.items() for words in (*others, value)}
    for act in (act for turn in turns for act in turn.meaning.acts()) if values else ():
        if act.slot and (value := values.get(fold(act.canonical or "")) or values.get(fold(act.value or ""))):
            slots[act.slot].add(value)
    unplaced = set(schema.synonyms).difference(*slots.values())
    return {slot: sorted(found | unplaced) for slot, found in slots.items()}


def declared_values(schema: Schema, slot: str, synonym_slots: SynonymSlots) -> list[str]:
    """List every way of saying a slot's value that the schema declares."""
    groups = [(value, schema.synonyms.get(value, [])) for value in synonym_slots.get(slot, ())]
    groups += [group for declared in schema.declarations(slot) for group in declared.synonyms.items()]
    listed = [value for declared in schema.declarations(slot) for value in declared.values]
    return list(dict.fromkeys(listed + [words for value, others in groups for words in (value, *others)]))


class MentionFinder:
    """Finds the declared values of some slots. Letter case does not matter, nor does the spacing of punctuation."""

    def __init__(self, schema: Schema, slots: Iterable[str], synonym_slots: SynonymSlots) -> None:
        self._values: dict[str, list[str]] = {}
        self._patterns: list[tuple[regex.Pattern[str], str]] = []
        for slot in slots:
            for value in declared_values(schema, slot, synonym_slots):
                self._values.setdefault(" ".join(fold(value[a:b]) for a, b in split_words(value, True)), []).append(
                    slot
                )
            for pattern in (pattern for declared in schema.declarations(slot) for pattern in declared.patterns):
                with suppress(regex.error):  # Another tool's dialect may not compile.
                    self._patterns.append((regex.compile(rf"(?:{pattern})(?![\p{{Latin}}\d])", regex.IGNORECASE), slot))
        self._longest = max(map(len, self._values), default=0)

    def __call__(self, text: str, words: Sequence[Span]) -> list[Mention]:
        """Return the mentions among the words of a text. One that lies inside a longer one is left out.

        >>> find = MentionFinder(Schema.from_dict({"slots": {"room": {"values": ["boot room", "room"]}}}), ["room"], {})
        >>> find("the Boot Room", [(0, 3), (4, 8), (9, 13)])
        [Mention(first=1, stop=3, slots=['room'])]
        """
        found: dict[Span, list[str]] = {}
        for first, stop, slots in (*self._listed(text, words), *self._matched(text, words)):
            found.setdefault((first, stop), []).extend(slots)
        mentions: list[Mention] = []
        for first, stop in sorted(found, key=lambda span: (span[0], -span[1])):
            if not mentions or stop > mentions[-1].stop:
                mentions.append(Mention(first, stop, found[first, stop]))
        return mentions

    def _listed(self, text: str, words: Sequence[Span]) -> Iterator[Mention]:
        folded = [fold(text[start:end]) for start, end in words] if self._values else []
        for first in range(len(folded)):
            for stop in range(first + 1, len(folded) + 1):
                if len(phrase := " ".join(folded[first:stop])) > self._longest:
                    break
                if phrase in self._values:
                    yield Mention(first, stop, self._values[phrase])

    def _matched(self, text: str, words: Sequence[Span]) -> Iterator[Mention]:
        if not self._patterns:
            return
        firsts, stops = (
            {start: n for n, (start, _) in enumerate(words)},
            {end: n for n, (_, end) in enumerate(words, 1)},
        )
        for pattern, slot in self._patterns:
            with suppress(TimeoutError):
                for match in pattern.finditer(text, words[0][0], words[-1][1], timeout=_PATTERN_SECONDS):
                    if match[0] and match.start() in firsts and match.end() in stops:
                        yield Mention(firsts[match.start()], stops[match.end()], [slot])
