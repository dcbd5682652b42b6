"""Train a tagger: its examples, its loss, and the thresholds that validation chooses among."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from armilu.models.batching import padded
from armilu.models.embeddings import init_new_embeddings
from armilu.models.inputs import EncodedInput
from armilu.models.learner import Example, Learner
from armilu.models.ontology import Ontology, SlotValues
from armilu.models.parser import Parser
from armilu.models.pretrained import load_base
from armilu.models.tagger.config import AUTO_CLASS, TaggerConfig, TaggerOptions
from armilu.models.tagger.crf import log_partition
from armilu.models.tagger.labels import LabelEncoder, Logits
from armilu.models.tagger.model import Tagger
from armilu.models.tagger.torch_engine import TorchEngine, features
from armilu.notation import Meaning, Turn
from armilu.notation.frame import NO_SLOT

#: The thresholds that validation tries. Those nearest to one half come first, so that they win a tie.
THRESHOLDS = (0.5, 0.55, 0.45, 0.6, 0.4, 0.65, 0.35, 0.7, 0.3)
#: The logit given to every tag at a padding position, so that padding adds nothing to the loss.
_PADDING_LOGIT = -1e4


class TaggerLearner(Learner[TaggerConfig]):
    """A tagger in training.

    Its loss is the negative log likelihood of the right tags, plus the binary cross-entropy of the turn's labels.
    """

    skip_reason = "is empty, is longer than --max-length, or has nested intents, which only a generator can write"

    def __init__(self, options: TaggerOptions, turns: Sequence[Turn]) -> None:
        super().__init__(options, TaggerConfig, turns)
        self.config = replace(
            self.config,
            ontology=_ontology(self.turns, options.joint_decoding),
            joint_decoding=options.joint_decoding,
            one_intent=options.one_intent,
        )
        self.outputs = LabelEncoder(self.config)
        self.examples = [self.example(source, gold) for source, gold in self.labelled]
        overlaps = any(len(dict(targets.tags)) < len(targets.tags) for _, targets in self.examples)
        self.config = replace(self.config, overlaps=overlaps)
        names = dict(enumerate(self.outputs.names))
        self.network = load_base(options, AUTO_CLASS, id2label=names, label2id={name: n for n, name in names.items()})
        init_new_embeddings(self.network, self.new_tokens)
        self.embeddings = self.trainable_embeddings(self.network.get_input_embeddings().weight, self.input_tokens())
        self._start_at_prior()

    def can_learn(self, turn: Turn) -> bool:
        """Tell whether a turn can be an example. One with nested intents cannot, because tags would flatten it."""
        return not turn.meaning.nested and super().can_learn(turn)

    def example(self, source: EncodedInput, meaning: Meaning) -> Example:
        """Encode a meaning as the outputs that should be switched on."""
        return Example(source, self.outputs.encode(source, meaning))

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """Return the mean loss of a batch's turns."""
        sources = [example.source for example in batch]
        inputs = features(self.network, sources)
        logits = self.network(inputs_embeds=self.embeddings(inputs.pop("input_ids")), **inputs).logits.float()
        split = self.outputs.tag_count
        positions = padded([source.word_positions() for source in sources], logits.device, -1)
        words = logits[torch.arange(len(batch))[:, None], positions, :split].masked_fill(
            positions[..., None] < 0, _PADDING_LOGIT
        )
        labels = logits[range(len(batch)), [source.cls_position for source in sources], split:]
        # The negative log likelihood is the log of the partition function, less the logits of the right outputs.
        normaliser = (self._log_partition(words) + functional.softplus(labels).sum(-1)).sum()
        right = []
        for row, (source, targets) in enumerate(batch):
            places = source.word_positions()
            right += [(row, places[word], output) for word, output in targets.tags]
            right += [(row, source.cls_position, output) for output in targets.labels]
        cells = torch.tensor(right, dtype=torch.long, device=logits.device).view(-1, 3)
        return (normaliser - logits[*cells.T].sum()) / len(batch)

    def _log_partition(self, words: Tensor) -> Tensor | float:
        """Return each turn's log partition function: the CRF's, or that of a softmax over B, I and O for each tag."""
        if not self.outputs.tag_count:
            return 0.0
        if self.config.joint_decoding:
            return log_partition(words.unbind(1), self.config.overlaps, torch.logaddexp, torch.logsumexp)
        return functional.pad(words.unflatten(-1, (-1, 2)), (1, 0)).logsumexp(-1).sum((1, 2))

    def candidate_parsers(self, dtype: torch.dtype) -> Iterator[Parser]:
        """Yield a parser for each threshold. They share a cache of logits, so the network runs only once."""
        engine = TorchEngine(self.network, dtype)
        known: dict[tuple[int, ...], Logits] = {}

        def cached_engine(inputs: Sequence[EncodedInput]) -> list[Logits]:
            new = [source for source in inputs if tuple(source.ids) not in known]
            known.update(zip((tuple(source.ids) for source in new), engine(new), strict=True))
            return [known[tuple(source.ids)] for source in inputs]

        for threshold in THRESHOLDS:
            config = replace(self.config, threshold=threshold)
            yield Parser(config, self.encoder, Tagger(config, cached_engine))

    def new_parameters(self) -> list[nn.Parameter]:
        """Return the embeddings of the new tokens, and the classifier's parameters."""
        return [*super().new_parameters(), *self.network.classifier.parameters()]

    @torch.no_grad()
    def _start_at_prior(self) -> None:
        """Set each output's bias to the log odds of its frequency in the examples.

        Nearly every output is nearly always off, which the classifier would otherwise be slow to learn.
        """
        on = [output for _, targets in self.examples for output in (*(o for _, o in targets.tags), *targets.labels)]
        counts = torch.bincount(torch.tensor(on), minlength=len(self.outputs.names))
        opportunities = torch.full(counts.shape, len(self.examples))
        opportunities[: self.outputs.tag_count] = sum(len(source.turn.spans) for source, _ in self.examples)
        self.network.classifier.weight.normal_(std=0.02)
        self.network.classifier.bias.copy_(((counts + 1) / (opportunities + 2)).logit())


def _ontology(turns: Sequence[Turn], no_slot_labels: bool) -> Ontology:
    """Collect the labels of some turns.

    With `no_slot_labels`, an intent that is seen both with and without slots also gets a label for having none.
    """
    ontology = Ontology.from_meanings(Meaning.from_acts(turn.meaning.acts()) for turn in turns)
    for frame in (frame for turn in turns for frame in turn.meaning.frames):
        if no_slot_labels and not frame.slots and ontology.slots[frame.intent]:
            ontology.slots[frame.intent].setdefault(NO_SLOT.name, SlotValues(constants=[str(NO_SLOT.value)]))
    return ontology
