"""Find what a prediction has in place of each label that it lacks."""

from collections.abc import Iterable, Mapping, Set
from itertools import zip_longest
from typing import NamedTuple

from armilu.notation import Meaning
from armilu.notation.frame import NO_SLOT, fold
from armilu.scoring.flatten import flatten

#: A folded label, and the value that it must have to count as right. An intent has the empty value.
type Item = tuple[str, str]

_NO_SLOT = NO_SLOT.name, str(NO_SLOT.value)


class Confusion(NamedTuple):
    """A label of the reference, and the one that was predicted in its place. Either may be None."""

    reference: str | None
    prediction: str | None

    @property
    def kind(self) -> str:
        """`missed`, `invented`, `swapped`, or `wrong value` for the right slot with another value."""
        if self.prediction is None:
            return "missed"
        if self.reference is None:
            return "invented"
        return "wrong value" if self.reference == self.prediction else "swapped"

    def named(self, names: Mapping[str, str]) -> Confusion:
        """Return a copy in which folded labels have the spellings that `label_names` gave."""
        return Confusion(*(label and names.get(label, label) for label in self))


def label_items(meaning: Meaning) -> dict[str, Set[Item]]:
    """Return the items of a meaning at the levels `intent` and `slot`."""
    intents, pairs, *_ = flatten(meaning)
    return {"intent": {(intent, "") for intent in intents}, "slot": pairs}


def label_names(meanings: Iterable[Meaning], level: str) -> dict[str, str]:
    """Map each folded `intent` or `slot` of some meanings to its last spelling in them."""
    frames = (frame for meaning in meanings for frame in meaning.walk())
    names = (f.intent for f in frames) if level == "intent" else (slot.name for f in frames for slot in f.slots)
    return {fold(name): name for name in reversed(dict.fromkeys(reversed(list(names))))}


def confusions(predicted: Set[Item], reference: Set[Item]) -> set[Confusion]:
    """Pair the items that one turn's prediction lacks with those that it has too many.

    Items with the same value are paired first, which makes any two intents a swap, and then those with the same label.
    The mark of an intent without slots is left out, since its error is the intent's.

    >>> found = confusions({("from", "ely"), ("day", "today")}, {("to", "ely"), ("day", "monday"), ("time", "9")})
    >>> sorted((confusion.kind, confusion.reference) for confusion in found)
    [('missed', 'time'), ('swapped', 'to'), ('wrong value', 'day')]
    """
    missed, extra = reference - predicted - {_NO_SLOT}, predicted - reference - {_NO_SLOT}
    found: set[Confusion] = set()
    for value in {value for _, value in missed | extra}:
        wanted, given = (sorted(label for label, its in items if its == value) for items in (missed, extra))
        found.update(Confusion(*pair) for pair in zip_longest(wanted, given))
    for label in {label for label, _ in missed}:
        if (both := {Confusion(label, None), Confusion(None, label)}) <= found:
            found = found - both | {Confusion(label, label)}
    return found
