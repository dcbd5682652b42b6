"""Work out the character offsets of values, for readers whose sources give them in other ways or not at all."""

import re
from dataclasses import replace

from armilu.data.corpus import Warnings
from armilu.notation import Act, Meaning, Slot, Words, locate
from armilu.notation.frame import Span

NOT_IN_TEXT = "value is not in the text, kept as a constant"


def with_span(act: Act, text: str, warnings: Warnings) -> Act:
    """Return the act with the words at its offsets as its value, and the annotated value as its canonical one.

    If the offsets do not point at any words, the value stays as a constant and a warning is added.
    """
    if act.start is None or act.end is None:
        return act._replace(start=None, end=None)
    words = text[act.start : act.end]
    if not (0 <= act.start < act.end <= len(text) and words.strip()):
        warnings.append(("span out of range or reversed, value kept as a constant", act))
        return act._replace(start=None, end=None)
    start = act.start + len(words) - len(words.lstrip())
    words = words.strip()
    return Act(act.intent, act.slot, words, (act.canonical or act.value or words).strip(), start, start + len(words))


def transfer_offsets(meaning: Meaning, marked: str, text: str) -> Meaning:
    """Convert a meaning's offsets from the text `marked` to `text`.

    The offsets are dropped if the two texts differ in more than white space.
    """
    before, after = ([n for n, character in enumerate(t) if not character.isspace()] for t in (marked, text))
    same = "".join(marked.split()) == "".join(text.split())
    places = dict(zip(before, after, strict=True)) if same else {}

    def move(_: str, slot: Slot) -> Slot:
        if not isinstance(words := slot.value, Words) or words.start is None or words.end is None:
            return slot
        start, end = (places[words.start], places[words.end - 1] + 1) if same else (None, None)
        return replace(slot, value=replace(words, start=start, end=end))

    return meaning.map_slots(move)


def locate_or_keep_as_constant(meaning: Meaning, text: str, warnings: Warnings) -> Meaning:
    """Find the words that have no offsets in the text. Those that are not there become constants, with a warning."""

    def settle(intent: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words) or slot.value.start is not None:
            return slot
        warnings.append((NOT_IN_TEXT, [intent, slot.name, str(slot.value)]))
        return replace(slot, value=str(slot.value))

    return locate(meaning, text).map_slots(settle)


def strip_markup(marked: str, mark: re.Pattern[str]) -> tuple[str, list[tuple[re.Match[str], Span]]]:
    """Remove inline markup such as `[nine](time)`. Return the plain text, and each match with the span of its words.

    `mark` matches one piece of markup, and has a group called `words`.
    """
    text, marks, read = "", [], 0
    for match in mark.finditer(marked):
        text += marked[read : match.start()]
        marks.append((match, (len(text), len(text) + len(match["words"]))))
        text, read = text + match["words"], match.end()
    return text + marked[read:], marks
