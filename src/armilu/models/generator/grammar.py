"""Which step may come next, given the ontology and the input. Both spellings share these rules.

A rule takes the steps so far and yields its options: a step, and the rule that follows it.
"""

from collections.abc import Callable, Iterable
from functools import partial

from armilu.models.generator.steps import Do, Step
from armilu.models.inputs import Input, Passage
from armilu.models.ontology import Ontology, SlotValues
from armilu.models.tokenizer import Pieces
from armilu.notation.frame import MAX_DEPTH

Steps = tuple[Step, ...]
Options = Iterable[tuple[Step, "Rule"]]
Rule = Callable[[Steps], Options]

#: Words that have been copied so far: their passage, the first of them, and the word after them.
_Run = tuple[Passage, int, int]


class Grammar:
    """The rules for one input. An `explicit` spelling has more to say: see `StepWriter`."""

    def __init__(self, source: Input, ontology: Ontology, explicit: bool) -> None:
        self.source, self.ontology, self.explicit = source, ontology, explicit

    def graph(self, done: Steps) -> Options:
        """graph := (AND intents | frame) END"""
        yield (Do.AND, None), partial(self.intents, 1)
        if self.explicit:
            yield from self.frame(self.ontology.top, 1, self.end, done)

    def end(self, _: Steps) -> Options:
        """Nothing follows END."""
        yield (Do.END, None), lambda _: ()

    def intents(self, number: int, _: Steps) -> Options:
        """intents := (OPERAND frame)* CLOSE"""
        yield (Do.CLOSE, None), self.end
        yield ((Do.OPERAND, number), partial(self.frame, self.ontology.top, 1, partial(self.intents, number + 1)))

    def frame(self, intents: Iterable[str], depth: int, then: Rule, _: Steps) -> Options:
        """frame := INTENT slots"""
        for intent in intents:
            yield (Do.INTENT, intent), partial(self.slots, intent, depth, then)

    def slots(self, intent: str, depth: int, then: Rule, _: Steps) -> Options:
        """slots := (SLOT value)* CLOSE"""
        yield (Do.CLOSE if depth == 1 else Do.CLOSE_INNER, None), then
        more = partial(self.slots, intent, depth, then)
        for name, values in self.ontology.slots[intent].items():
            if depth < MAX_DEPTH or not values.intents:
                yield (Do.SLOT, name), partial(self.value, name, values, depth, more)

    def value(self, name: str, values: SlotValues, depth: int, then: Rule, done: Steps) -> Options:
        """value := CONSTANT | copy | frame | WORDS words | AGAIN"""
        for constant in values.constants:
            yield (Do.CONSTANT, constant), then
        if values.copies:
            yield from self.copy(then, done)
        yield from self.frame(values.intents, depth + 1, then, done)
        if values.words:
            words = partial(self.words, values.refers, then, 1, _starts([self.source.turn]))
            yield (Do.WORDS, (name, None)), words
            if self.explicit:
                shared = sum(do is Do.WORDS and node[1] is not None for do, node in done)
                yield (Do.WORDS, (name, shared + 1)), words
                yield from (((Do.AGAIN, variable), then) for variable in range(1, shared + 1))

    def words(self, refers: bool, then: Rule, number: int, runs: list[_Run], _: Steps) -> Options:
        """words := (OPERAND WORD)+ [REF copy] END_WORDS, where the words follow each other in the turn"""
        if following := _extend(runs):
            more = partial(self.words, refers, then, number + 1)
            options = [((Do.WORD, word), partial(more, longer)) for word, longer in following.items()]
            yield (Do.OPERAND, number), lambda _: options
        if number > 1:
            end = (Do.END_WORDS, [turn.offsets(first, stop) for turn, first, stop in runs]), then
            yield end
            if refers:
                yield (Do.REF, None), partial(self.copy, lambda _: [end])

    def copy(self, then: Rule, _: Steps) -> Options:
        """copy := COPY copied"""
        yield (Do.COPY, None), partial(self.copied, then, _starts([self.source.turn, *self.source.context]))

    def copied(self, then: Rule, runs: list[_Run], _: Steps) -> Options:
        """copied := COPY_WORD+ END_COPY, where the words follow each other in some turn"""
        for word, longer in _extend(runs).items():
            yield (Do.COPY_WORD, word), partial(self.copied, then, longer)
        passage, first, stop = runs[0]
        if first < stop:
            yield (Do.END_COPY, passage.text[slice(*passage.offsets(first, stop))]), then


def _starts(passages: Iterable[Passage]) -> list[_Run]:
    return [(passage, n, n) for passage in passages for n in range(len(passage.pieces))]


def _extend(runs: Iterable[_Run]) -> dict[Pieces, list[_Run]]:
    """The runs that are one word longer, by that word."""
    longer: dict[Pieces, list[_Run]] = {}
    for passage, first, stop in runs:
        if stop < len(passage.pieces):
            longer.setdefault(passage.pieces[stop], []).append((passage, first, stop + 1))
    return longer
