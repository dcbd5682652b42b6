"""Map a value's words to the value that a database would have, such as `moderately` to `moderate`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.frame import fold

#: `table[slot][fold(words)]` is the canonical value of those words in that slot.
type CanonicalTable = dict[str, dict[str, str]]

#: The share of the examples of some words that must agree on their canonical value.
_AGREEMENT = 0.75


def learn_canonical_values(turns: Iterable[Turn]) -> CanonicalTable:
    """Build the table of canonical values from labelled turns.

    Words get an entry only if their value follows from the words alone. So the examples must mostly agree, a value that
    differs from its words must be seen twice, and it must not always have been said earlier in the dialogue. `same day`
    gets no entry, because its value changes from one dialogue to the next.
    """
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    independent = set()
    for turn in turns:
        for act in turn.meaning.acts(turn.text):
            if act.start is None or act.slot is None or act.value is None or act.canonical is None:
                continue
            key, value = (act.slot, fold(act.value)), fold(act.canonical)
            seen[key][act.canonical] += 1
            if value in key[1] or not any(value in fold(said) for said in turn.context):
                independent.add((key, value))
    table: CanonicalTable = {}
    for (slot, words), values in sorted(seen.items()):
        best = values.most_common(1)[0][0]
        agreeing = sum(count for value, count in values.items() if fold(value) == fold(best))
        sure = agreeing >= max(_AGREEMENT * values.total(), 1 if fold(best) == words else 2)
        if sure and ((slot, words), fold(best)) in independent and _keeps_numbers(words, best):
            table.setdefault(slot, {})[words] = best
    return table


def _keeps_numbers(words: str, value: str) -> bool:
    """Tell whether a value has the same numbers as its words.

    `9:00` may become `09:00`, but whether `2:15` means `14:15` depends on more than the words.
    """
    before, after = (re.findall(r"0*(\d+)", text) for text in (words, value))
    return not before or before == after


def with_canonical(meaning: Meaning, table: CanonicalTable) -> Meaning:
    """Return the meaning with each slot's canonical value looked up. For a `:ref`, the referent is looked up."""

    def look_up(_: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words):
            return slot
        said = slot.value if slot.value.ref is None else slot.value.ref
        return Slot(slot.name, slot.value, table.get(slot.name, {}).get(fold(str(said))))

    return meaning.map_slots(look_up)
