"""Swap the values of a turn for others, so that a model learns a slot from its wording and not from its examples."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from armilu.notation import Turn
from armilu.notation.frame import Span, fold
from armilu.notation.text import name_as_words
from armilu.training.augment.edits import replace_span, value_spans
from armilu.training.augment.english import ROLE_WORDS
from armilu.training.augment.typed_values import typed_value
from armilu.training.recipe import AugmentationOptions
from armilu.values.mentions import declared_values, place_synonyms
from armilu.values.schema import Schema
from armilu.values.wording import are_english

#: An intent and the name of one of its slots.
type IntentSlot = tuple[str, str]

#: A slot with at least this many different values, not counting numbers, is open: it is likely to meet new ones.
_MIN_OPEN_VALUES = 12
#: So is a slot with at least this many, if they are this share of all its examples.
_MIN_VARIED_VALUES, _VARIED_SHARE = 2, 0.85
#: Two slots take the same kind of value if they have two values in common, and those are this share of each one's.
_MIN_COMMON_SHARE = 0.4


class ValueSwapper:
    """Draws values for slots. Invented ones are made from `words`, a vocabulary that lists the commonest first."""

    def __init__(
        self,
        turns: Sequence[Turn],
        schema: Schema,
        options: AugmentationOptions,
        words: Sequence[str],
        types: Mapping[str, str] = {},
    ) -> None:
        self.options, self.words = options, words[len(words) // 16 :]  # The commonest words are seldom part of a name.
        self.common_words = words[: len(words) // 16 + 1]
        self.values: dict[IntentSlot, list[str]] = defaultdict(list)
        for turn in turns:
            for span, slot in swappable_values(turn).items():
                self.values[slot].append(turn.text[slice(*span)])
        self.types = types if options.typed and are_english(turns, schema.locale) else {}
        #: The slots whose marks leave out the article, as in `the [3rd of May]`.
        self.without_article = _without_article(turns) if self.types else set()
        self.open_slots = {slot for slot, values in self.values.items() if len(_names(values)) >= _MIN_OPEN_VALUES}
        seen: dict[str, list[str]] = defaultdict(list)
        for (_, name), values in self.values.items():
            seen[name] += values
        # A synonym that could belong to several slots would teach the wrong one, unless those are roles of one slot.
        synonyms, names = place_synonyms(schema, turns), {name: _names(values) for name, values in seen.items()}
        if options.listed:  # In a few examples, an open slot shows by hardly ever repeating a value.
            varied = {
                name for name in seen if len(names[name]) >= max(_MIN_VARIED_VALUES, _VARIED_SHARE * len(seen[name]))
            }
            self.open_slots |= {slot for slot in self.values if slot[1] in varied}
        #: For each slot, the slots that take the same kind of value. It is one of them itself.
        self.relatives = {name: [other for other in seen if _are_alike(name, other, names)] for name in seen}
        #: For each slot, lists of values from elsewhere: the examples of its relatives, and the schema.
        self.pools: dict[str, list[list[str]]] = {}
        for name, relatives in self.relatives.items():
            foreign = {value for slot, values in synonyms.items() if slot not in relatives for value in values}
            own = {slot: [value for value in synonyms.get(slot, ()) if value not in foreign] for slot in relatives}
            declared = [value for slot in relatives for value in declared_values(schema, slot, own)]
            self.pools[name] = list(filter(None, ([value for slot in relatives for value in seen[slot]], declared)))

    def swapped(self, turn: Turn, rng: random.Random) -> Turn:
        """Return the turn with all its values swapped or, as often as the recipe says, with none."""
        if rng.random() >= self.options.swap:
            return turn
        for span, slot in sorted(swappable_values(turn).items(), reverse=True):
            turn = replace_span(turn, span, self.draw(slot, rng) or turn.text[slice(*span)])
        return turn

    def draw(self, slot: IntentSlot, rng: random.Random) -> str | None:
        """Draw a value for a slot of an intent. Return None if there is none to draw."""
        if slot[1] not in self.pools:
            return None
        is_listed = slot not in self.values or (self.options.listed and rng.random() < self.options.listed)
        value = rng.choice(rng.choice(self.pools[slot[1]]) if is_listed else self.values[slot])
        if slot[1] in self.types and rng.random() < self.options.typed:
            value = typed_value(self.types[slot[1]], value, rng)
            return value.removeprefix("the ") if slot[1] in self.without_article else value
        if self.words and is_listed and re.fullmatch(r"\S+@\S+", value):
            return self._invented_address(value, rng)
        if self.words and slot in self.open_slots and rng.random() < self.options.invent and _is_name(value):
            return self._invented(value, rng)
        return re.sub(r"\d{4,}", lambda run: _digits(len(run[0]), rng), value) if is_listed else value

    def _invented_address(self, like: str, rng: random.Random) -> str:
        """Make up an email address, whose parts are often ordinary words."""
        name, host = (rng.choices(self.common_words, k=rng.randint(1, 2)) for _ in range(2))
        return f"{rng.choice('.._-').join(name)}@{'.'.join(host)}.{like.rpartition('.')[2]}"

    def _invented(self, like: str, rng: random.Random) -> str:
        """Replace some words of a value with random ones.

        Half of those are non-words, which no tokenizer knows whole.
        """
        words = like.split()
        for n in rng.sample(range(len(words)), rng.randint(1, len(words))):
            word, other = rng.choices(self.words, k=2)
            word = word if rng.random() < 0.5 else word[:4] + other[-3:]
            words[n] = word.capitalize() if words[n].istitle() else word
        return " ".join(words)


def swappable_values(turn: Turn) -> dict[Span, IntentSlot]:
    """Return the span and the slot of each value that equals its canonical form. If any values overlap, return none."""
    if any(left[1] > right[0] for left, right in pairwise(value_spans(turn))):
        return {}
    return {
        (act.start, act.end): (act.intent, act.slot or "")
        for act in turn.meaning.acts(turn.text)
        if act.start is not None and act.end and fold(act.canonical or "") == fold(act.value or "")
    }


def _without_article(turns: Sequence[Turn]) -> set[str]:
    """Return the slots whose values follow `the` more often than they start with it."""
    leads: Counter[str] = Counter()
    for turn in turns:
        for (start, _), (_, slot) in swappable_values(turn).items():
            before, value = turn.text[:start].lower(), turn.text[start:].lower()
            leads[slot] += f" {before}".endswith(" the ") - value.startswith("the ")
    return set(+leads)


def _are_alike(one: str, other: str, names: dict[str, set[str]]) -> bool:
    """Tell whether two slots take the same kind of value: their names differ only in a role, or their values agree."""
    first, second = (set(name_as_words(slot).split()) for slot in (one, other))
    needed = max(2, _MIN_COMMON_SHARE * max(len(names[one]), len(names[other])))
    return first - ROLE_WORDS == second - ROLE_WORDS or len(names[one] & names[other]) >= needed


def _digits(count: int, rng: random.Random) -> str:
    """Draw some digits. Four of them may be a year, so they are drawn as one."""
    return "".join(rng.choices("0123456789", k=count)) if count > len("2000") else str(rng.randint(1950, 2050))


def _names(values: Sequence[str]) -> set[str]:
    return set(filter(_is_name, map(fold, values)))


def _is_name(value: str) -> bool:
    return not any(map(str.isdigit, value))
