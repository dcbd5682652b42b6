"""Change the text of a labelled turn, and keep its labels true."""

from collections.abc import Callable
from dataclasses import replace

import regex

from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.frame import Span

_SENTENCE_END = " .!?\u3002\uff01\uff1f"
#: Punctuation, but not that of `17:15` or `I'd`.
_PUNCTUATION = regex.compile(r"(?<![\p{Latin}\d])[\p{P}--'\u2019]+|[\p{P}--'\u2019]+(?![\p{Latin}\d])", regex.V1)


def spliced(turn: Turn, place: Span, text: str) -> Turn:
    """The turn with other text at a place, which is a whole value or touches none."""
    first, stop = place
    shift = len(text) - (stop - first)

    def moved(words: Words, start: int, end: int) -> Words:
        if (start, end) == place:
            return Words(words.type, tuple(text.split()), None, start, end + shift)
        return replace(words, start=start + shift, end=end + shift) if start >= stop else words

    return replace(turn, text=turn.text[:first] + text + turn.text[stop:], meaning=_with_words(turn.meaning, moved))


def without_links(turn: Turn) -> Turn:
    """The turn with no `:ref`."""
    return replace(turn, meaning=_with_words(turn.meaning, lambda words, *_: replace(words, ref=None)))


def join(first: Turn, joiner: str, second: Turn) -> Turn:
    """One turn that says both. The joiner takes the place of the first one's full stop.

    >>> join(Turn("Play jazz.", Meaning()), " and ", Turn("Dim the lights.", Meaning())).text
    'Play jazz and dim the lights.'
    """
    kept = max([len(first.text.rstrip(_SENTENCE_END)), *(end for _, end in value_places(first))])
    opening = second.text[:2]
    mid_sentence = joiner.rstrip()[-1:] not in _SENTENCE_END and all(start for start, _ in value_places(second))
    if mid_sentence and opening.istitle() and opening.isalpha():
        second = spliced(second, (0, 1), opening[0].lower())
    second = spliced(second, (0, 0), first.text[:kept] + joiner)
    return Turn(second.text, Meaning(first.meaning.frames + second.meaning.frames), first.context)


def transcribed(turn: Turn) -> Turn:
    """The turn and its context as speech recognition gives them: in lower case, and without punctuation.

    >>> transcribed(Turn("OK, I'd leave at 17:15.", Meaning())).text.split()
    ['ok', "i'd", 'leave', 'at', '17:15']
    """
    values, text = value_places(turn), turn.text
    for start, end in (mark.span() for mark in _PUNCTUATION.finditer(text)):
        if not any(start < stop and first < end for first, stop in values):
            text = text[:start] + " " * (end - start) + text[end:]
    context = tuple(_PUNCTUATION.sub(" ", said).lower() for said in turn.context)
    return replace(turn, text=text.lower() if len(text.lower()) == len(text) else text, context=context)


def value_places(turn: Turn) -> list[Span]:
    """Where the values of a turn are, in order."""
    return sorted({(act.start, act.end) for act in turn.meaning.acts() if act.start is not None and act.end})


def _with_words(meaning: Meaning, change: Callable[[Words, int, int], Words]) -> Meaning:
    """Change each value that has offsets. Slots that shared a node still do."""
    changed: dict[int, Words] = {}

    def apply(_: str, slot: Slot) -> Slot:
        if not isinstance(words := slot.value, Words) or words.start is None or words.end is None:
            return slot
        new = changed.setdefault(id(words), change(words, words.start, words.end))
        return Slot(slot.name, new, slot.canonical if new.tokens == words.tokens else None)

    return meaning.map_slots(apply)
