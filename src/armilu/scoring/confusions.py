"""Find what a prediction has in place of each label that it lacks."""

from collections.abc import Iterable, Mapping, Set
from itertools import zip_longest
from typing import NamedTuple

from armilu.notation import Meaning
from armilu.notation.frame import fold
from armilu.scoring.flatten import flatten

#: A folded label, and the value that it must have to count as right. An intent has the empty value.
type Item = tuple[str, str]


class Confusion(NamedTuple):
    """A label of the reference, and the one that was predicted in its place. Either may be None."""

    reference: str | None
    prediction: str | None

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
    return {fold(name): name for name in names}


def confusions(predicted: Set[Item], reference: Set[Item]) -> list[Confusion]:
    """Pair each item that one turn's prediction lacks with an extra item of the same value, if there is one.

    So any two intents are a pair. A slot with a wrong value is both missed and invented, as it is for the metric.

    >>> found = confusions({("from", "ely"), ("day", "today")}, {("to", "ely"), ("day", "monday")})
    >>> list(map(tuple, found))
    [('to', 'from'), ('day', None), (None, 'day')]
    """
    missed, extra = reference - predicted, predicted - reference
    found: list[Confusion] = []
    for value in sorted({value for _, value in missed | extra}):
        wanted, given = (sorted(label for label, its in items if its == value) for items in (missed, extra))
        found += (Confusion(*pair) for pair in zip_longest(wanted, given))
    return found
