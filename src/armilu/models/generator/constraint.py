"""Constrained decoding: follow the grammar token by token, to know which tokens may come next."""

from armilu.models.generator.config import GeneratorConfig
from armilu.models.generator.grammar import Grammar, Rule, Steps
from armilu.models.generator.linearization import LINEARIZATIONS, CompactLinearization, PenmanLinearization
from armilu.models.generator.steps import Step, StepReader, StepWriter
from armilu.models.inputs import EncodedInput
from armilu.models.tokenizer import Pieces, Tokenizer
from armilu.notation import Meaning

#: A step that the next token may continue: its remaining tokens, the steps before it, the step, and the next rule.
type _Open = tuple[Pieces, Steps, Step, Rule]


class Constraint:
    """The output that has been written so far for one input, and the tokens that may follow it.

    Several steps can be in progress at once, because one step's tokens can be a prefix of another's, as with `guest`
    and `guesthouse`.
    """

    def __init__(
        self, source: EncodedInput, grammar: Grammar, linearization: CompactLinearization | PenmanLinearization
    ) -> None:
        self._text, self._linearization = source.turn.text, linearization
        self._done: Steps = ()
        self._open: dict[int, list[_Open]] = {}
        self._expand(grammar.graph, ())

    @property
    def allowed(self) -> list[int]:
        """The tokens that may come next. There are none once the output is finished."""
        return list(self._open)

    def take(self, token: int) -> None:
        """Append one of the allowed tokens to the output."""
        continued, self._open = self._open[token], {}
        finished = False
        for tokens, before, step, then in continued:
            if len(tokens) > 1:
                self._open.setdefault(tokens[1], []).append((tokens[1:], before, step, then))
            elif not finished:  # Steps that end on the same token cannot be told apart, so the first is taken.
                finished, self._done = True, (*before, step)
                self._expand(then, self._done)

    def follow(self, tokens: list[int]) -> list[list[int]]:
        """Take tokens until one is not allowed.

        For each token taken, return all those that were allowed in its place.
        """
        choices = []
        for token in tokens:
            if token not in self._open:
                break
            choices.append(self.allowed)
            self.take(token)
        return choices

    def meaning(self) -> Meaning:
        """Return the meaning of the output so far. A value that is unfinished is left out."""
        return StepReader(self._done, self._text).meaning()

    def _expand(self, rule: Rule, done: Steps) -> None:
        """Open every step that a rule allows. A step that has no tokens is passed through at once."""
        for step, then in rule(done):
            if tokens := self._linearization(step):
                self._open.setdefault(tokens[0], []).append((tokens, done, step, then))
            else:
                self._expand(then, (*done, step))


class OutputEncoder:
    """Converts between meanings and the output tokens of one generator."""

    def __init__(self, config: GeneratorConfig, tokenizer: Tokenizer) -> None:
        self._ontology = config.ontology
        self._linearization = LINEARIZATIONS[config.linearization](tokenizer, config.ontology)

    def constraint(self, source: EncodedInput) -> Constraint:
        """Start an empty output for an input."""
        return Constraint(source, Grammar(source, self._ontology, self._linearization.explicit), self._linearization)

    def encode(self, source: EncodedInput, meaning: Meaning) -> list[int]:
        """Encode a meaning as output tokens. Whatever the ontology or the input does not allow is dropped."""
        steps = StepWriter(meaning, source, self._ontology, self._linearization.explicit).steps()
        return [token for step in steps for token in self._linearization(step)]

    def decode(self, source: EncodedInput, tokens: list[int]) -> Meaning:
        """Read output tokens as a meaning, up to the first that the grammar forbids.

        This is the inverse of `encode`.
        """
        constraint = self.constraint(source)
        constraint.follow(tokens)
        return constraint.meaning()
