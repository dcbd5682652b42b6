"""Follow the grammar token by token."""

from armilu.models.generator.grammar import Grammar, Rule, Steps
from armilu.models.generator.spelling import SPELLINGS, Compact, Penman
from armilu.models.generator.steps import Step, StepReader, StepWriter
from armilu.models.inputs import Input
from armilu.models.settings import Settings
from armilu.models.tokenizer import Pieces, Tokenizer
from armilu.notation import Meaning

#: A step that is being written: its tokens still to come, the steps before it, itself, and the next rule.
_Open = tuple[Pieces, Steps, Step, Rule]


class Constraint:
    """The output so far for one input, and the tokens that may follow.

    Several steps can be open at once, because one's tokens can begin another's: `guest` and `guesthouse`.
    """

    def __init__(self, source: Input, grammar: Grammar, spelling: Compact | Penman) -> None:
        self._text, self._spelling = source.turn.text, spelling
        self._done: Steps = ()
        self._open: dict[int, list[_Open]] = {}
        self._expand(grammar.graph, ())

    @property
    def allowed(self) -> list[int]:
        """The tokens that may come next. There are none once the output is finished."""
        return list(self._open)

    def take(self, token: int) -> None:
        """Add one of the allowed tokens to the output."""
        going, self._open = self._open[token], {}
        finished = False
        for tokens, before, step, then in going:
            if len(tokens) > 1:
                self._open.setdefault(tokens[1], []).append((tokens[1:], before, step, then))
            elif not finished:  # Steps that end on the same token cannot be told apart, so the first stands.
                finished, self._done = True, (*before, step)
                self._expand(then, self._done)

    def follow(self, tokens: list[int]) -> list[list[int]]:
        """Take tokens up to the first that is not allowed. Returns what was allowed in place of each one taken."""
        choices = []
        for token in tokens:
            if token not in self._open:
                break
            choices.append(self.allowed)
            self.take(token)
        return choices

    def meaning(self) -> Meaning:
        """What the output says so far."""
        return StepReader(self._done, self._text).meaning()

    def _expand(self, rule: Rule, done: Steps) -> None:
        for step, then in rule(done):
            if tokens := self._spelling(step):
                self._open.setdefault(tokens[0], []).append((tokens, done, step, then))
            else:
                self._expand(then, (*done, step))


class Language:
    """All that one generator can write."""

    def __init__(self, settings: Settings, tokenizer: Tokenizer) -> None:
        assert settings.spelling is not None
        self._ontology = settings.ontology
        self._spelling = SPELLINGS[settings.spelling](tokenizer, settings.ontology)

    def constraint(self, source: Input) -> Constraint:
        """An empty output for an input."""
        return Constraint(source, Grammar(source, self._ontology, self._spelling.explicit), self._spelling)

    def tokens(self, source: Input, meaning: Meaning) -> list[int]:
        """The output that says a meaning, as far as one can."""
        steps = StepWriter(meaning, source, self._ontology, self._spelling.explicit).steps()
        return [token for step in steps for token in self._spelling(step)]

    def meaning(self, source: Input, tokens: list[int]) -> Meaning:
        """The inverse of `tokens`. Reading stops at a token that the grammar does not allow."""
        constraint = self.constraint(source)
        constraint.follow(tokens)
        return constraint.meaning()
