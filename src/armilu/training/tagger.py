"""Training a tagger."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from armilu.models.inputs import Input
from armilu.models.ontology import Ontology, SlotValues
from armilu.models.parser import Parser
from armilu.models.tagger.model import Tagger
from armilu.models.tagger.outputs import Logits, Outputs
from armilu.models.tagger.search import log_total
from armilu.models.tagger.torch_engine import TorchEngine, features
from armilu.models.tensors import padded
from armilu.notation import Meaning, Turn
from armilu.notation.frame import NO_SLOT
from armilu.training.base import add_rows, load_base
from armilu.training.learner import Example, Learner
from armilu.training.recipe import Recipe

#: Nearest to one half first, so that it wins a tie.
THRESHOLDS = (0.5, 0.55, 0.45, 0.6, 0.4, 0.65, 0.35, 0.7, 0.3)
#: The logit of a tag on padding.
_NEVER = -1e4


class TaggerLearner(Learner):
    """The likelihood of the right tags among all ways to tag the turn, and of yes or no for each of its labels."""

    unlearnable = "is empty, is longer than --max-length, or has nested intents, which only a generator can write"

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__(recipe, turns)
        self.settings = replace(
            self.settings,
            ontology=_ontology(self.turns, recipe.whole_meaning),
            threshold=THRESHOLDS[0],
            whole_meaning=recipe.whole_meaning,
            one_intent=recipe.one_intent,
        )
        self.outputs = Outputs(self.settings)
        self.examples = [self.example(source, gold) for source, gold in self.labelled]
        overlaps = any(len(dict(targets.tags)) < len(targets.tags) for _, targets in self.examples)
        self.settings = replace(self.settings, overlaps=overlaps)
        names = dict(enumerate(self.outputs.names))
        self.network = load_base(recipe, id2label=names, label2id={name: n for n, name in names.items()})
        add_rows(self.network, self.added)
        self.embeddings = self.vocabulary(self.network.get_input_embeddings().weight, self.input_tokens())
        self._start_at_prior()

    def can_learn(self, turn: Turn) -> bool:
        """Tags would flatten a nested graph."""
        return not turn.meaning.nested and super().can_learn(turn)

    def example(self, source: Input, meaning: Meaning) -> Example:
        """An input with the outputs that are on."""
        return Example(source, self.outputs.targets(source, meaning))

    def forward(self, batch: list[Example]) -> Tensor:
        """The mean loss of a batch's turns."""
        sources = [example.source for example in batch]
        given = features(self.network, sources)
        logits = self.network(inputs_embeds=self.embeddings(given.pop("input_ids")), **given).logits.float()
        split = self.outputs.tag_count
        positions = padded([source.word_positions() for source in sources], logits.device, -1)
        words = logits[torch.arange(len(batch))[:, None], positions, :split].masked_fill(
            positions[..., None] < 0, _NEVER
        )
        labels = logits[range(len(batch)), [source.summary for source in sources], split:]
        # The loss is the log of the weight of all outputs, less the logits of the right ones.
        spread = (self._log_ways(words) + functional.softplus(labels).sum(-1)).sum()
        right = []
        for row, (source, targets) in enumerate(batch):
            places = source.word_positions()
            right += [(row, places[word], output) for word, output in targets.tags]
            right += [(row, source.summary, output) for output in targets.labels]
        cells = torch.tensor(right, dtype=torch.long, device=logits.device).view(-1, 3)
        return (spread - logits[*cells.T].sum()) / len(batch)

    def _log_ways(self, words: Tensor) -> Tensor | float:
        """For each turn, the log of the weight of all ways to tag it."""
        if not self.outputs.tag_count:
            return 0.0
        if self.settings.whole_meaning:
            return log_total(words.unbind(1), self.settings.overlaps, torch.logaddexp, torch.logsumexp)
        return functional.pad(words.unflatten(-1, (-1, 2)), (1, 0)).logsumexp(-1).sum((1, 2))

    def variants(self, dtype: torch.dtype) -> Iterator[Parser]:
        """A parser for each threshold. They share their logits."""
        engine = TorchEngine(self.network, dtype)
        known: dict[tuple[int, ...], Logits] = {}

        def remembering(inputs: Sequence[Input]) -> list[Logits]:
            new = [source for source in inputs if tuple(source.ids) not in known]
            known.update(zip((tuple(source.ids) for source in new), engine(new), strict=True))
            return [known[tuple(source.ids)] for source in inputs]

        for threshold in THRESHOLDS:
            settings = replace(self.settings, threshold=threshold)
            yield Parser(settings, self.writer, Tagger(settings, remembering))

    def new_parameters(self) -> list[nn.Parameter]:
        """The new tokens and the classifier."""
        return [*super().new_parameters(), *self.network.classifier.parameters()]

    @torch.no_grad()
    def _start_at_prior(self) -> None:
        """Start each output at how often it is on. Nearly all are nearly always off, which is slow to learn."""
        on = [output for _, targets in self.examples for output in (*(o for _, o in targets.tags), *targets.labels)]
        counts = torch.bincount(torch.tensor(on), minlength=len(self.outputs.names))
        chances = torch.full(counts.shape, len(self.examples))
        chances[: self.outputs.tag_count] = sum(len(source.turn.spans) for source, _ in self.examples)
        self.network.classifier.weight.normal_(std=0.02)
        self.network.classifier.bias.copy_(((counts + 1) / (chances + 2)).logit())


def _ontology(turns: Sequence[Turn], bare: bool) -> Ontology:
    """The labels of some turns. With `bare`, having no slots is a label too, for an intent that has some elsewhere."""
    ontology = Ontology.of(Meaning.from_acts(turn.meaning.acts()) for turn in turns)
    for frame in (frame for turn in turns for frame in turn.meaning.frames):
        if bare and not frame.slots and ontology.slots[frame.intent]:
            ontology.slots[frame.intent].setdefault(NO_SLOT.name, SlotValues(constants=[str(NO_SLOT.value)]))
    return ontology
