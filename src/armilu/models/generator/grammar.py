"""The grammar of a generator's output: which step may come next, given the ontology and the input.

A rule is a function that takes the steps so far and yields its options. An option is a step, and the rule that applies
after it. Both linearizations share these rules, and each rule has its production as its docstring.
"""

from collections.abc import Callable, Iterable
from functools import partial

from armilu.models.generator.steps import Action, Step
from armilu.models.inputs import EncodedInput, EncodedTurn
from armilu.models.ontology import Ontology, SlotValues
from armilu.models.tokenizer import Pieces
from armilu.notation.frame import MAX_DEPTH

type Steps = tuple[Step, ...]
type Options = Iterable[tuple[Step, Rule]]
type Rule = Callable[[Steps], Options]

#: A run of words that has been copied so far: its turn, the index of its first word, and the index after its last.
type _Run = tuple[EncodedTurn, int, int]


class Grammar:
    """The rules for one input. `explicit` is set for a linearization that names shared nodes, as in `StepWriter`."""

    def __init__(self, source: EncodedInput, ontology: Ontology, explicit: bool) -> None:
        self.source, self.ontology, self.explicit = source, ontology, explicit

    def graph(self, done: Steps) -> Options:
        """graph := (AND intents | frame) END"""
        yield (Action.AND, None), partial(self.intents, 1)
        if self.explicit:
            yield from self.frame(self.ontology.top, 1, self.end, done)

    def end(self, _: Steps) -> Options:
        """Nothing follows END."""
        yield (Action.END, None), lambda _: ()

    def intents(self, number: int, _: Steps) -> Options:
        """intents := (OPERAND frame)* CLOSE"""
        yield (Action.CLOSE, None), self.end
        yield ((Action.OPERAND, number), partial(self.frame, self.ontology.top, 1, partial(self.intents, number + 1)))

    def frame(self, intents: Iterable[str], depth: int, then: Rule, _: Steps) -> Options:
        """frame := INTENT slots"""
        for intent in intents:
            yield (Action.INTENT, intent), partial(self.slots, intent, depth, then)

    def slots(self, intent: str, depth: int, then: Rule, _: Steps) -> Options:
        """slots := (SLOT value)* CLOSE"""
        yield (Action.CLOSE if depth == 1 else Action.CLOSE_INNER, None), then
        more = partial(self.slots, intent, depth, then)
        for name, values in self.ontology.slots[intent].items():
            if depth < MAX_DEPTH or not values.intents:
                yield (Action.SLOT, name), partial(self.value, name, values, depth, more)

    def value(self, name: str, values: SlotValues, depth: int, then: Rule, done: Steps) -> Options:
        """value := CONSTANT | copy | frame | WORDS words | AGAIN"""
        for constant in values.constants:
            yield (Action.CONSTANT, constant), then
        if values.copies:
            yield from self.copy(then, done)
        yield from self.frame(values.intents, depth + 1, then, done)
        if values.words:
            words = partial(self.words, values.refers, then, 1, _starts([self.source.turn]))
            yield (Action.WORDS, (name, None)), words
            if self.explicit:
                shared = sum(action is Action.WORDS and node[1] is not None for action, node in done)
                yield (Action.WORDS, (name, shared + 1)), words
                yield from (((Action.AGAIN, variable), then) for variable in range(1, shared + 1))

    def words(self, refers: bool, then: Rule, number: int, runs: list[_Run], _: Steps) -> Options:
        """words := (OPERAND WORD)+ [REF copy] END_WORDS, where the words follow each other in the turn"""
        if following := _extend(runs):
            more = partial(self.words, refers, then, number + 1)
            options = [((Action.WORD, word), partial(more, longer)) for word, longer in following.items()]
            yield (Action.OPERAND, number), lambda _: options
        if number > 1:
            end = (Action.END_WORDS, [turn.offsets(first, stop) for turn, first, stop in runs]), then
            yield end
            if refers:
                yield (Action.REF, None), partial(self.copy, lambda _: [end])

    def copy(self, then: Rule, _: Steps) -> Options:
        """copy := COPY copied"""
        yield (Action.COPY, None), partial(self.copied, then, _starts([self.source.turn, *self.source.context]))

    def copied(self, then: Rule, runs: list[_Run], _: Steps) -> Options:
        """copied := COPY_WORD+ END_COPY, where the words follow each other in some turn"""
        for word, longer in _extend(runs).items():
            yield (Action.COPY_WORD, word), partial(self.copied, then, longer)
        turn, first, stop = runs[0]
        if first < stop:
            yield (Action.END_COPY, turn.text[slice(*turn.offsets(first, stop))]), then


def _starts(turns: Iterable[EncodedTurn]) -> list[_Run]:
    """Return an empty run at every word of some turns."""
    return [(turn, n, n) for turn in turns for n in range(len(turn.pieces))]


def _extend(runs: Iterable[_Run]) -> dict[Pieces, list[_Run]]:
    """Extend each run by its next word, and group the longer runs by the tokens of that word."""
    longer: dict[Pieces, list[_Run]] = {}
    for turn, first, stop in runs:
        if stop < len(turn.pieces):
            longer.setdefault(turn.pieces[stop], []).append((turn, first, stop + 1))
    return longer
