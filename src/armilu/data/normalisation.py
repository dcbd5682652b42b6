"""Make the labels and canonical values of hand-written files consistent."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from armilu.data.corpus import Record, Synonym, Warnings
from armilu.notation import Frame, Meaning, Slot, Words
from armilu.notation.frame import fold


def apply_synonyms(records: list[Record], synonyms: list[Synonym]) -> list[Record]:
    """Set the canonical value of all words that are a declared synonym, unless they already have one of their own."""
    table = {fold(words): value for words, value in synonyms}

    def look_up(_: str, slot: Slot) -> Slot:
        words_key = fold(str(slot.value))
        plain = isinstance(slot.value, Words) and fold(slot.canonical or words_key) == words_key
        return replace(slot, canonical=table[words_key]) if plain and words_key in table else slot

    return [_with_meaning(record, record.turn.meaning.map_slots(look_up)) for record in records] if table else records


def unify_label_spellings(records: list[Record]) -> Iterator[Record]:
    """Give labels that differ only in case or spacing, such as `Greet` and `greet`, their most frequent spelling."""
    frames = [frame for record in records for frame in record.turn.meaning.walk()]
    intents = _usual_spellings(frame.intent for frame in frames)
    slots = _usual_spellings(slot.name for frame in frames for slot in frame.slots)

    def respell(frame: Frame, warnings: Warnings) -> Frame:
        unusual = [frame.intent] * (frame.intent in intents) + [slot.name for slot in frame.slots if slot.name in slots]
        warnings += [
            ("label differs from another only in case or spacing, given the usual spelling", name) for name in unusual
        ]
        changed = []
        for slot in frame.slots:
            value = respell(slot.value, warnings) if isinstance(slot.value, Frame) else slot.value
            if isinstance(value, Words) and value.type in slots:
                value = replace(value, type=slots[value.type])
            changed.append(replace(slot, name=slots.get(slot.name, slot.name), value=value))
        return Frame(intents.get(frame.intent, frame.intent), tuple(changed))

    for record in records:
        if intents or slots:
            warnings = list(record.warnings)
            meaning = Meaning(tuple(respell(frame, warnings) for frame in record.turn.meaning.frames))
            record = replace(_with_meaning(record, meaning), warnings=warnings)
        yield record


def _with_meaning(record: Record, meaning: Meaning) -> Record:
    return replace(record, turn=replace(record.turn, meaning=meaning))


def _usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map each less frequent spelling of a label to the most frequent one."""
    usual: dict[str, str] = {}
    spellings = [label for label, _ in Counter(labels).most_common()]
    return {label: usual[fold(label)] for label in spellings if usual.setdefault(fold(label), label) != label}
