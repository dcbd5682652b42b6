"""Make the labels and the canonical values of a source consistent."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from armilu.data.corpus import Record, Warnings
from armilu.notation import Frame, Meaning, Slot, Words
from armilu.notation.frame import fold
from armilu.values.schema import Schema

_RESPELT = "label differs from another only in case or spacing, given the usual spelling"


def apply_synonyms(records: list[Record], schema: Schema) -> list[Record]:
    """Set the canonical value of all words that are a declared synonym, unless they already have one of their own."""

    def look_up(_: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words) or slot.value.ref is not None:
            return slot
        words = str(slot.value)
        plain = fold(slot.canonical or words) == fold(words)
        return replace(slot, canonical=value) if plain and (value := schema.synonym(slot.name, words)) else slot

    if not (schema.synonyms or any(slot.synonyms for slot in schema.slots.values())):
        return records
    return [record.with_meaning(record.turn.meaning.map_slots(look_up)) for record in records]


def respell_labels(records: list[Record], unify: bool) -> list[Record]:
    """Remove the white space round labels.

    With `unify`, labels that differ only in case or spacing, such as `Greet` and `greet`, also get their most frequent
    spelling.
    """
    frames = [frame for record in records for frame in record.turn.meaning.walk()]
    intents = _new_spellings((frame.intent for frame in frames), unify)
    slots = _new_spellings((slot.name for frame in frames for slot in frame.slots), unify)

    def respell(frame: Frame, warnings: Warnings) -> Frame:
        labels = [(frame.intent, intents), *((slot.name, slots) for slot in frame.slots)]
        warnings += [(_RESPELT, label) for label, new in labels if new.get(label, label).strip() != label.strip()]
        changed = (
            replace(
                s,
                name=slots.get(s.name, s.name),
                value=respell(s.value, warnings) if isinstance(s.value, Frame) else s.value,
            )
            for s in frame.slots
        )
        return Frame(intents.get(frame.intent, frame.intent), tuple(changed))

    def respelt(record: Record) -> Record:
        warnings: Warnings = []
        meaning = Meaning(tuple(respell(frame, warnings) for frame in record.turn.meaning.frames))
        return record.with_meaning(meaning.map_words(lambda w: replace(w, type=slots.get(w.type, w.type))), *warnings)

    return list(map(respelt, records)) if intents or slots else records


def _new_spellings(labels: Iterable[str], unify: bool) -> dict[str, str]:
    """Map each label that must change to its new spelling."""
    usual: dict[str, str] = {}
    trimmed = {label: label.strip() or label for label, _ in Counter(labels).most_common()}
    new = {label: usual.setdefault(fold(name), name) if unify else name for label, name in trimmed.items()}
    return {label: name for label, name in new.items() if name != label}
