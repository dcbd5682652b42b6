"""Map a value's words to the value that a database would have, such as `moderately` to `moderate`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.frame import fold
from armilu.values.schema import Schema

#: `table[slot][fold(words)]` is the canonical value of those words in that slot.
type CanonicalTable = dict[str, dict[str, str]]

#: The share of the examples of some words that must agree on their canonical value.
_AGREEMENT = 0.75


def learn_canonical_values(turns: Iterable[Turn]) -> CanonicalTable:
    """Build the table of canonical values from labelled turns.

    Words get an entry only if their value follows from the words alone. So the examples must mostly agree, and the
    value must not always have been said earlier in the dialogue. `same day` gets no entry, because its value changes
    from one dialogue to the next.

    The table is published with its model, so it must not quote what one person said. Words get an entry only if two
    dialogues have them. An entry that only restores their case needs two different texts, and no number or address.
    """
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    independent = set()
    texts: dict[tuple[str, str], set[str]] = defaultdict(set)
    dialogues: dict[tuple[str, str], set[str]] = defaultdict(set)
    for turn in turns:
        text, dialogue = fold(turn.text), turn.dialogue_key
        for act in turn.meaning.acts(turn.text):
            if act.start is None or act.slot is None or act.value is None or act.canonical is None:
                continue
            key, value = (act.slot, fold(act.value)), fold(act.canonical)
            seen[key][act.canonical] += 1
            texts[key].add(text)
            dialogues[key].add(dialogue)
            if value in key[1] or not any(value in fold(said) for said in turn.context):
                independent.add((key, value))
    table: CanonicalTable = {}
    for (slot, words), values in sorted(seen.items()):
        best = values.most_common(1)[0][0]
        agreeing = sum(count for value, count in values.items() if fold(value) == fold(best))
        sure = agreeing >= max(_AGREEMENT * values.total(), 2)
        is_name = len(texts[slot, words]) > 1 and not re.search(r"[\d@/]", words)
        publishable = len(dialogues[slot, words]) > 1 and (fold(best) != words or is_name)
        if sure and publishable and ((slot, words), fold(best)) in independent and keeps_numbers(words, best):
            table.setdefault(slot, {})[words] = best
    return table


def keeps_numbers(words: str, value: str) -> bool:
    """Tell whether a value has the same numbers as its words.

    `9:00` may become `09:00`, but whether `2:15` means `14:15` depends on more than the words.
    """
    before, after = (re.findall(r"0*(\d+)", text) for text in (words, value))
    return not before or before == after


def canonical_value(slot: str, words: str, table: CanonicalTable, schema: Schema) -> str | None:
    """Look up some words: among the declared synonyms, then in the learnt table, and then among the listed values."""
    return schema.synonym(slot, words) or table.get(slot, {}).get(fold(words)) or schema.listed(slot, words)


def with_canonical(meaning: Meaning, table: CanonicalTable, schema: Schema) -> Meaning:
    """Return the meaning with each slot's canonical value looked up. For a `:ref`, the referent is looked up."""

    def look_up(_: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words):
            return slot
        said = str(slot.value if slot.value.ref is None else slot.value.ref)
        return Slot(slot.name, slot.value, canonical_value(slot.name, said, table, schema))

    return meaning.map_slots(look_up)
