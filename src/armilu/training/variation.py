"""New training turns from labelled ones: with other values, and joined into turns with several intents."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from armilu.notation import Meaning, Slot, Turn, Words
from armilu.notation.bio import Span
from armilu.notation.meaning import fold
from armilu.training.recipe import Recipe

_SENTENCE_END = " .!?\u3002\uff01\uff1f"
#: The share of joined turns that have three parts, not two.
_THREE = 0.25
_TRIES = 20


class Variation:
    """Draws on some turns, as a recipe's `swap`, `compose` and `joiners` say."""

    def __init__(self, turns: Sequence[Turn], recipe: Recipe) -> None:
        self.turns, self.recipe = turns, recipe
        # A turn with context may not mean the same after another one.
        self.alone = [turn for turn in turns if turn.meaning.frames and not turn.context]
        self.values: dict[tuple[str, str], list[str]] = defaultdict(list)
        for turn in turns:
            for place, slot in _plain_values(turn).items():
                self.values[slot].append(turn.text[slice(*place)])

    @property
    def joined_count(self) -> int:
        """How many turns are joined for each pass: none if the turns that stand alone all share an intent."""
        intents = [_intents(turn) for turn in self.alone]
        return round(self.recipe.compose * len(self.turns)) if intents and not set.intersection(*intents) else 0

    def swapped(self, turn: Turn, chance: random.Random) -> Turn:
        """The turn, or by chance a copy whose values are others of the same intents and slots."""
        if chance.random() >= self.recipe.swap:
            return turn
        for (start, end), slot in sorted(_plain_values(turn).items(), reverse=True):
            turn = _spliced(turn, start, end, chance.choice(self.values[slot]))
        return turn

    def joined(self, chance: random.Random) -> Iterator[Turn]:
        """Turns of two or three parts that share no intent, each with the frames of all its parts."""
        for _ in range(self.joined_count):
            turn, wanted = self.swapped(chance.choice(self.alone), chance), 1 + (chance.random() < _THREE)
            for part in chance.choices(self.alone, k=_TRIES):
                if wanted and _intents(turn).isdisjoint(_intents(part)):
                    joiner = chance.choice(self.recipe.joiners.split("|"))
                    turn, wanted = join(turn, joiner, self.swapped(part, chance)), wanted - 1
            yield turn


def join(first: Turn, joiner: str, second: Turn) -> Turn:
    """One turn that says both. The joiner takes the place of the first one's full stop.

    >>> join(Turn("Play jazz.", Meaning()), " and ", Turn("Dim the lights.", Meaning())).text
    'Play jazz and dim the lights.'
    """
    kept = max([len(first.text.rstrip(_SENTENCE_END)), *(act.end or 0 for act in first.meaning.acts())])
    before, after = first.text[:kept] + joiner, second.text
    mid_sentence = joiner.rstrip()[-1:] not in _SENTENCE_END and all(act.start != 0 for act in second.meaning.acts())
    if mid_sentence and after[:2].istitle() and after[:2].isalpha() and len(after[0].lower()) == 1:
        after = after[0].lower() + after[1:]
    moved = _with_words(second.meaning, lambda words, start, end: _at(words, start + len(before), end + len(before)))
    return Turn(before + after, Meaning(first.meaning.frames + moved.frames), first.context)


def _intents(turn: Turn) -> set[str]:
    return {frame.intent for frame in turn.meaning.frames}


def _plain_values(turn: Turn) -> dict[Span, tuple[str, str]]:
    """The places of the values that stand for themselves, with their intents and slots. None if any values overlap."""
    acts = [(act, (act.start, act.end)) for act in turn.meaning.acts(turn.text) if act.start is not None and act.end]
    if any(left[1] > right[0] for left, right in pairwise(sorted({place for _, place in acts}))):
        return {}
    plain = ((act, place) for act, place in acts if fold(act.canonical or "") == fold(act.value or ""))
    return {place: (act.intent, act.slot or "") for act, place in plain}


def _spliced(turn: Turn, first: int, stop: int, value: str) -> Turn:
    shift = len(value) - (stop - first)

    def moved(words: Words, start: int, end: int) -> Words:
        if start == first:
            return Words(words.type, tuple(value.split()), None, start, end + shift)
        return _at(words, start + shift, end + shift) if start > first else words

    return replace(turn, text=turn.text[:first] + value + turn.text[stop:], meaning=_with_words(turn.meaning, moved))


def _at(words: Words, start: int, end: int) -> Words:
    return replace(words, start=start, end=end)


def _with_words(meaning: Meaning, change: Callable[[Words, int, int], Words]) -> Meaning:
    """Change each value that has offsets. Slots that shared a node still do."""
    changed: dict[int, Words] = {}

    def apply(_: str, slot: Slot) -> Slot:
        if not isinstance(words := slot.value, Words) or words.start is None or words.end is None:
            return slot
        new = changed.setdefault(id(words), change(words, words.start, words.end))
        return Slot(slot.name, new, slot.canonical if new.tokens == words.tokens else None)

    return meaning.map_slots(apply)
