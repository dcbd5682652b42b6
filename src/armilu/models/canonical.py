"""The table from a value's words to the value that a database has: `moderately` to `moderate`."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.meaning import fold

#: Slot, then folded words, then the canonical value.
Table = dict[str, dict[str, str]]

_AGREEMENT = 0.75


def learn_table(turns: Iterable[Turn]) -> Table:
    """Keep the words whose value is a property of the words, and not of the dialogue.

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
    for key, values in sorted(seen.items()):
        best = values.most_common(1)[0][0]
        agreeing = sum(count for value, count in values.items() if fold(value) == fold(best))
        if (key, fold(best)) in independent and agreeing >= _AGREEMENT * values.total():
            table.setdefault(key[0], {})[key[1]] = best
    return table


def with_canonical(meaning: Meaning, table: Table) -> Meaning:
    """Look up the words of each slot. Words with a `:ref` take the referred value instead."""

    def look_up(_: str, slot: Slot) -> Slot:
        if not isinstance(slot.value, Words):
            return slot
        said = slot.value if slot.value.ref is None else slot.value.ref
        return Slot(slot.name, slot.value, table.get(slot.name, {}).get(fold(str(said))))

    return meaning.map_slots(look_up)
