"""Give values their offsets in the text of a turn."""

from dataclasses import replace

from armilu.corpora.corpus import Notes
from armilu.notation import Act, Meaning, Slot, Words, locate

NOT_IN_TEXT = "value is not in the text, kept as a constant"


def spanned(act: Act, text: str, notes: Notes) -> Act:
    """An act with the words at its offsets as its value. If there are none, its value stays as a constant."""
    if act.start is None or act.end is None:
        return act._replace(start=None, end=None)
    words = text[act.start : act.end]
    if not (0 <= act.start < act.end <= len(text) and words.strip()):
        notes.append(("span out of range or reversed, value kept as a constant", act))
        return act._replace(start=None, end=None)
    start = act.start + len(words) - len(words.lstrip())
    words = words.strip()
    return Act(act.intent, act.slot, words, act.canonical or act.value, start, start + len(words))


def moved(meaning: Meaning, marked: str, text: str) -> Meaning:
    """Carry offsets in `marked` over to `text`. They are dropped unless the two differ in white space alone."""
    before, after = ([n for n, character in enumerate(t) if not character.isspace()] for t in (marked, text))
    same = "".join(marked.split()) == "".join(text.split())
    places = dict(zip(before, after, strict=True)) if same else {}

    def move(_: str, slot: Slot) -> Slot:
        if not isinstance(words := slot.value, Words) or words.start is None or words.end is None:
            return slot
        start, end = (places[words.start], places[words.end - 1] + 1) if same else (None, None)
        return replace(slot, value=replace(words, start=start, end=end))

    return meaning.map_slots(move)


def located(meaning: Meaning, text: str, notes: Notes) -> Meaning:
    """Find the words that have no offsets. Those that are not in the text become constants."""

    def settle(intent: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words) or slot.value.start is not None:
            return slot
        notes.append((NOT_IN_TEXT, [intent, slot.name, str(slot.value)]))
        return replace(slot, value=str(slot.value))

    return locate(meaning, text).map_slots(settle)
