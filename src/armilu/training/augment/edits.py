"""Edit the text of a labelled turn, and keep its values and their offsets in step with the text."""

from dataclasses import replace

import regex

from armilu.notation import Meaning, Turn, Words
from armilu.notation.frame import Span

_SENTENCE_END = " .!?\u3002\uff01\uff1f"
#: Matches punctuation, except inside words such as `17:15` and `I'd`.
_PUNCTUATION = regex.compile(r"(?<![\p{Latin}\d])[\p{P}--'\u2019]+|[\p{P}--'\u2019]+(?![\p{Latin}\d])", regex.V1)


def replace_span(turn: Turn, span: Span, text: str) -> Turn:
    """Replace a span of a turn's text. The span must be exactly one value, or must not touch any value."""
    first, stop = span
    shift = len(text) - (stop - first)

    def moved(words: Words) -> Words:
        if (start := words.start) is None or (end := words.end) is None:
            return words
        if (start, end) == span:
            return Words(words.type, tuple(text.split()), None, start, end + shift)
        return replace(words, start=start + shift, end=end + shift) if start >= stop else words

    return replace(turn, text=turn.text[:first] + text + turn.text[stop:], meaning=turn.meaning.map_words(moved))


def join(first: Turn, joiner: str, second: Turn) -> Turn:
    """Join two turns into one that has the intents of both. The joiner replaces the first turn's final punctuation.

    >>> join(Turn("Play jazz.", Meaning()), " and ", Turn("Dim the lights.", Meaning())).text
    'Play jazz and dim the lights.'
    """
    kept = max([len(first.text.rstrip(_SENTENCE_END)), *(end for _, end in value_spans(first))])
    opening = second.text[:2]
    mid_sentence = joiner.rstrip()[-1:] not in _SENTENCE_END and all(start for start, _ in value_spans(second))
    if mid_sentence and opening.istitle() and opening.isalpha():
        second = replace_span(second, (0, 1), opening[0].lower())
    second = replace_span(second, (0, 0), first.text[:kept] + joiner)
    return Turn(second.text, Meaning(first.meaning.frames + second.meaning.frames), first.context)


def as_transcript(turn: Turn) -> Turn:
    """Lower-case a turn and its context and blank out their punctuation, as speech recognition would.

    >>> as_transcript(Turn("OK, I'd leave at 17:15.", Meaning())).text.split()
    ['ok', "i'd", 'leave', 'at', '17:15']
    """
    values, text = value_spans(turn), turn.text
    for start, end in (mark.span() for mark in _PUNCTUATION.finditer(text)):
        if not any(start < stop and first < end for first, stop in values):
            text = text[:start] + " " * (end - start) + text[end:]
    context = tuple(_PUNCTUATION.sub(" ", earlier).lower() for earlier in turn.context)
    return replace(turn, text=text.lower() if len(text.lower()) == len(text) else text, context=context)


def value_spans(turn: Turn) -> list[Span]:
    """Return the spans of a turn's values, in text order and without repeats."""
    return sorted({(act.start, act.end) for act in turn.meaning.acts() if act.start is not None and act.end})
