"""One spelling for each label and canonical value of files that were typed by hand."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from armilu.corpora.corpus import Found, Notes, Synonym
from armilu.notation import Frame, Meaning, Slot, Words
from armilu.notation.meaning import fold


def with_synonyms(items: list[Found], synonyms: list[Synonym]) -> list[Found]:
    """Look up the words that have no canonical value of their own."""
    table = {fold(words): value for words, value in synonyms}

    def look_up(_: str, slot: Slot) -> Slot:
        said = fold(str(slot.value))
        plain = isinstance(slot.value, Words) and fold(slot.canonical or said) == said
        return replace(slot, canonical=table[said]) if plain and said in table else slot

    return [_with_meaning(item, item.turn.meaning.map_slots(look_up)) for item in items] if table else items


def respelt(items: list[Found]) -> Iterator[Found]:
    """Give labels that scores cannot tell apart, such as `Greet` and `greet`, the spelling that is most often used."""
    frames = [frame for item in items for frame in item.turn.meaning.walk()]
    intents = _usual(frame.intent for frame in frames)
    slots = _usual(slot.name for frame in frames for slot in frame.slots)

    def spelt(frame: Frame, notes: Notes) -> Frame:
        odd = [frame.intent] * (frame.intent in intents) + [slot.name for slot in frame.slots if slot.name in slots]
        notes += [
            ("label differs from another only in case or spacing, given the usual spelling", name) for name in odd
        ]
        changed = []
        for slot in frame.slots:
            value = spelt(slot.value, notes) if isinstance(slot.value, Frame) else slot.value
            if isinstance(value, Words) and value.type in slots:
                value = replace(value, type=slots[value.type])
            changed.append(replace(slot, name=slots.get(slot.name, slot.name), value=value))
        return Frame(intents.get(frame.intent, frame.intent), tuple(changed))

    for item in items:
        if intents or slots:
            notes = list(item.notes)
            meaning = Meaning(tuple(spelt(frame, notes) for frame in item.turn.meaning.frames))
            item = replace(_with_meaning(item, meaning), notes=notes)
        yield item


def _with_meaning(item: Found, meaning: Meaning) -> Found:
    return replace(item, turn=replace(item.turn, meaning=meaning))


def _usual(labels: Iterable[str]) -> dict[str, str]:
    """The usual spelling of each unusual one."""
    usual: dict[str, str] = {}
    spellings = [label for label, _ in Counter(labels).most_common()]
    return {label: usual[fold(label)] for label in spellings if usual.setdefault(fold(label), label) != label}
