"""The meanings of a dialogue's user turns, as one graph."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

from armilu.notation.meaning import Meaning, Slot, Words, fold


@dataclass(frozen=True, slots=True)
class Dialogue:
    """Meanings in the order in which they were said."""

    turns: tuple[Meaning, ...]

    @classmethod
    def linked(cls, meanings: Iterable[Meaning]) -> Self:
        """Point each `:ref` at the latest earlier turn's own words for that value, so that they share a variable.

        Words of the same slot go before later ones of another. A value that no earlier user turn has, such as a name
        that the system gave, keeps a node of its own.
        """
        # By the slot, or None for any, and the value.
        said: dict[tuple[str | None, str], Words] = {}
        # By the id of the words that they replace, which are kept so that the id is not reused.
        relinked: dict[int, tuple[Words, Words]] = {}

        def link(_: str, slot: Slot) -> Slot:
            words = slot.value
            if not isinstance(words, Words) or words.ref is None:
                return slot
            value = fold(str(words.ref))
            if not (earlier := said.get((slot.name, value)) or said.get((None, value))):
                return slot
            return replace(slot, value=relinked.setdefault(id(words), (words, replace(words, ref=earlier)))[1])

        turns = []
        for meaning in meanings:
            turns.append(meaning.map_slots(link))
            for slot in (slot for frame in meaning.walk() for slot in frame.slots):
                if isinstance(slot.value, Words) and slot.value.ref is None:
                    spellings = map(fold, filter(None, (str(slot.value), slot.canonical)))
                    said |= dict.fromkeys(product((slot.name, None), spellings), slot.value)
        return cls(tuple(turns))
