"""The table from a value's words to the value that a database has: `moderately` to `moderate`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.meaning import fold

#: Slot, then folded words, then the canonical value.
Table = dict[str, dict[str, str]]

_AGREEMENT = 0.75


def learn_table(turns: Iterable[Turn]) -> Table:
    """Keep the words whose value is a property of the words, and not of the dialogue or of a slip in the labels.

    `same day` gets no entry: its value changes from dialogue to dialogue, and was always said earlier.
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
    table: Table = {}
    for (slot, words), values in sorted(seen.items()):
        best = values.most_common(1)[0][0]
        agreeing = sum(count for value, count in values.items() if fold(value) == fold(best))
        sure = agreeing >= max(_AGREEMENT * values.total(), 1 if fold(best) == words else 2)
        if sure and ((slot, words), fold(best)) in independent and _keeps_numbers(words, best):
            table.setdefault(slot, {})[words] = best
    return table


def _keeps_numbers(words: str, value: str) -> bool:
    """`9:00` may become `09:00`. Whether `2:15` is `14:15` depends on more than its words."""
    before, after = (re.findall(r"0*(\d+)", text) for text in (words, value))
    return not before or before == after


def with_canonical(meaning: Meaning, table: Table) -> Meaning:
    """Look up the words of each slot. Words with a `:ref` take the referred value instead."""

    def look_up(_: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words):
            return slot
        said = slot.value if slot.value.ref is None else slot.value.ref
        return Slot(slot.name, slot.value, table.get(slot.name, {}).get(fold(str(said))))

    return meaning.map_slots(look_up)
