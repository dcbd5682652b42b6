"""Edit the text of a labelled turn, and keep its values and their offsets in step with the text."""

import random
from dataclasses import replace

import regex

from armilu.notation import Meaning, Turn, Words
from armilu.notation.frame import Span

_SENTENCE_END = " .!?\u3002\uff01\uff1f"
#: Matches punctuation, except inside words such as `17:15` and `I'd`.
_PUNCTUATION = regex.compile(r"(?<![\p{Latin}\d])[\p{P}--'\u2019]+|[\p{P}--'\u2019]+(?![\p{Latin}\d])", regex.V1)
_LONG_WORD = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{4,}")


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

    starts = tuple(start + shift * (start > first) for start in turn.clause_starts)
    whole = turn.text[:first] + text + turn.text[stop:]
    return replace(turn, text=whole, meaning=turn.meaning.map_words(moved), clause_starts=starts)


def surround(turn: Turn, before: str = "", after: str = "") -> Turn:
    """Add text with no labels before and after a turn's own."""
    return replace_span(replace(turn, text=turn.text + after), (0, 0), before)


def without_final_punctuation(turn: Turn) -> Turn:
    """Remove the punctuation that ends a turn, unless it is part of a value."""
    kept = max([len(turn.text.rstrip(_SENTENCE_END)), *(end for _, end in value_spans(turn))])
    return replace(turn, text=turn.text[:kept])


def join(first: Turn, joiner: str, second: Turn) -> Turn:
    """Join two turns into one that has the intents of both. The joiner replaces the first turn's final punctuation.

    >>> join(Turn("Play jazz.", Meaning()), " and ", Turn("Dim the lights.", Meaning())).text
    'Play jazz and dim the lights.'
    """
    first, opening = without_final_punctuation(first), second.text[:2]
    mid_sentence = joiner.rstrip()[-1:] not in _SENTENCE_END and all(start for start, _ in value_spans(second))
    if mid_sentence and opening.istitle() and opening.isalpha():
        second = replace_span(second, (0, 1), opening[0].lower())
    second = surround(second, first.text + joiner)
    frames = first.meaning.frames + second.meaning.frames
    # The joiner's punctuation ends the first clause, and its words open the second.
    border = len(first.text) + len(joiner) - len(joiner.lstrip(_SENTENCE_END + ",;"))
    starts = (0, *first.clause_starts[1:], border, *second.clause_starts[1:])
    return Turn(second.text, Meaning(frames), first.context, clause_starts=starts if len(starts) == len(frames) else ())


def with_typo(turn: Turn, rng: random.Random) -> Turn:
    """Drop, double, swap or replace a letter in one word of a turn. A word at the edge of a value stays in it."""
    words = [word.span() for word in _LONG_WORD.finditer(turn.text)]
    if not words:
        return turn
    at = rng.randrange((word := rng.choice(words))[0] + 1, word[1] - 1)
    one, two = turn.text[at], turn.text[at + 1]
    slip = rng.choice([two, two, one, two + one, two + one, one + one + two, rng.choice(turn.text[slice(*word)]) + two])
    match [(start, end) for start, end in value_spans(turn) if start < at + 2 and at < end]:
        case []:
            return replace_span(turn, (at, at + 2), slip)
        case [(start, end)] if start <= at and at + 2 <= end:
            return replace_span(turn, (start, end), turn.text[start:at] + slip + turn.text[at + 2 : end])
    return turn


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
