"""Train a tagger: its examples, how its outputs start, and the thresholds that validation chooses among."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from armilu.files import BASE_NAME
from armilu.models.config import UNCALIBRATED
from armilu.models.embeddings import init_new_embeddings
from armilu.models.hardware import choose_device
from armilu.models.inputs import EncodedInput
from armilu.models.learner import Example, Learner
from armilu.models.options import LARGE_DATA
from armilu.models.parser import Parser
from armilu.models.pretrained import base_checkpoint, load_base
from armilu.models.pruning import prune_encoder
from armilu.models.tagger.config import AUTO_CLASS, TaggerConfig, TaggerOptions
from armilu.models.tagger.design import design
from armilu.models.tagger.kept_outputs import KeptOutputs, kept_outputs
from armilu.models.tagger.labels import NO_INTENT, LabelEncoder, Logits, no_intent_bonus
from armilu.models.tagger.loss import tagger_loss
from armilu.models.tagger.model import Tagger
from armilu.models.tagger.output_layer import OutputLayer, apply_outputs, final_states, first_outputs, output_maker_for
from armilu.models.tagger.output_maker import label_texts
from armilu.models.tagger.targets import TargetBatch, TurnTargets
from armilu.models.tagger.torch_engine import TorchEngine, features
from armilu.notation import Turn
from armilu.values.schema import Schema

#: The thresholds that validation tries. Those nearest to one half come first, so that they win a tie.
THRESHOLDS = (0.5, 0.55, 0.45, 0.6, 0.4, 0.65, 0.35, 0.7, 0.3)
#: The share of training turns whose mentions of declared values count. The model must also find unlisted values.
_EVIDENCE_SHARE = 0.5
#: How fast the part of a tag that belongs to one intent learns. In a clause, the intent is known without it.
_OWN_RATES = {"clauses": 0.25, "tokens": 1.0}
#: The calibration of a model from the package's base, until validation has enough turns to move it. It was fitted on
#: the made-up assistants `parcels` and `clinic` in `benchmarks/everyday`.
_BASE_CALIBRATION = (0.81, 0.43)


class TaggerLearner(Learner[TaggerConfig]):
    """A tagger in training."""

    skip_reason = "is empty, is longer than --max-length, or has nested intents, which only a generator can write"

    def __init__(self, options: TaggerOptions, turns: Sequence[Turn], schema: Schema) -> None:
        super().__init__(options, TaggerConfig, turns, schema)
        self.config = design(self.config, options, self.turns)
        self.outputs, pooling = LabelEncoder(self.config), self.config.pooling
        self.examples = [self.example(source, turn) for source, turn in self.labelled]
        tags = (targets.parts[0].tags for _, targets in self.examples if pooling != "clauses")
        self.config = replace(self.config, overlaps=any(len(dict(found)) < len(found) for found in tags))
        names = dict(enumerate(self.outputs.names))
        self.network = load_base(options, AUTO_CLASS, id2label=names, label2id={name: n for n, name in names.items()})
        is_pruned = prune_encoder(self.network, options.layers)
        init_new_embeddings(self.network, self.new_tokens)
        self.embeddings = self.trainable_embeddings(self.network.get_input_embeddings().weight, self.input_tokens())
        self.layer: OutputLayer | None = None
        checkpoint = base_checkpoint(options)
        kept = kept_outputs(checkpoint, self.outputs.names, pooling) if checkpoint else None
        self._start_outputs(kept, is_checkpoint=bool(checkpoint))
        # A calibration holds only for the network that it was fitted to.
        if not is_pruned and (kept or (pooling == "clauses" and options.base == BASE_NAME)):
            self.config = replace(self.config, calibration=kept.calibration if kept else _BASE_CALIBRATION)

    def can_learn(self, turn: Turn) -> bool:
        """Tell whether a turn can be an example. One with nested intents cannot, because tags would flatten it."""
        return not turn.meaning.nested and super().can_learn(turn)

    def example(self, source: EncodedInput, turn: Turn) -> Example:
        """Encode a turn's meaning as the outputs that should be switched on."""
        return Example(source, TurnTargets.encode(self.outputs, source, turn))

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """Return the mean loss of a batch's turns."""
        sources = [example.source for example in batch]
        inputs = features(self.network, sources)
        inputs["inputs_embeds"] = self.embeddings(inputs.pop("input_ids"))
        if self.layer:
            logits = apply_outputs(self.layer.rows(), final_states(self.network, inputs))
        else:
            logits = self.network(**inputs).logits.float()
        examples = [
            (source, found if found.clauses else found.aligned(self.outputs, source, logits[n].numpy(force=True)))
            for n, (source, found) in enumerate(batch)
        ]
        targets = TargetBatch.stack(self.outputs, examples)
        if targets.evidence.any():
            targets.evidence[torch.rand(len(batch)) > _EVIDENCE_SHARE] = 0
        cls_positions = [source.cls_position for source in sources]
        return tagger_loss(self.config, self.outputs, logits, targets.to(logits.device), cls_positions) / len(batch)

    def candidate_parsers(self, dtype: torch.dtype) -> Iterator[Parser]:
        """Yield a parser for each threshold. They share a cache of logits, so the network runs only once.

        Clauses need no threshold. Small data has too few validation turns to improve on outputs that start well.
        """
        engine = TorchEngine(self.network, dtype)
        known: dict[tuple[Any, ...], Logits] = {}

        def cached_engine(inputs: Sequence[EncodedInput]) -> list[Logits]:
            new = [source for source in inputs if tuple(source.ids) not in known]
            known.update(zip((tuple(source.ids) for source in new), engine(new), strict=True))
            return [known[tuple(source.ids)] for source in inputs]

        tunes = self.config.pooling == "cls" or (self.config.pooling == "tokens" and len(self.turns) >= LARGE_DATA)
        for threshold in THRESHOLDS if tunes else THRESHOLDS[:1]:
            config = replace(self.config, threshold=threshold, calibration=UNCALIBRATED)
            yield Parser(config, self.encoder, Tagger(config, cached_engine))

    def new_parameters(self) -> list[nn.Parameter]:
        """Return the embeddings of the new tokens, and the parameters of the outputs."""
        outputs = [self.layer.own, self.layer.shared] if self.layer else self.network.classifier.parameters()
        return [*super().new_parameters(), *outputs]

    @torch.no_grad()
    def commit(self) -> None:
        """Copy the trained embeddings and outputs into the Transformers network."""
        super().commit()
        if self.layer:
            self._set_classifier(self.layer.rows())
        if self.config.pooling == "clauses":
            self.network.classifier.bias[NO_INTENT] += no_intent_bonus(self.outputs)

    def _set_classifier(self, rows: Tensor) -> None:
        self.network.classifier.weight.copy_(rows[:, :-1])
        self.network.classifier.bias.copy_(rows[:, -1])

    @torch.no_grad()
    def _start_outputs(self, kept: KeptOutputs | None, is_checkpoint: bool) -> None:
        """Give every output its first weights: those that the base learnt for it, or else new ones."""
        pooling, classifier = self.config.pooling, self.network.classifier
        if kept and len(kept.numbers) == len(self.outputs.names):
            rows = kept.rows
        else:
            rows = self._rows_at_prior() if pooling == "cls" else self._rows_from_labels(is_checkpoint)
            if kept:
                rows[kept.numbers] = kept.rows.to(rows.device)
        if pooling == "cls":
            self._set_classifier(rows)
        else:
            classifier.requires_grad_(False)
            self.layer = OutputLayer(self.outputs, classifier.in_features, _OWN_RATES[pooling])
            self.layer.start_at(rows)
            self.to(self.network.device).commit()

    def _rows_from_labels(self, is_checkpoint: bool) -> Tensor:
        """Make each output from its label's name and description, and from its examples."""
        network, device = self.network.eval(), choose_device()
        maker = output_maker_for(network, Path(self.options.base_location), is_checkpoint)
        examples = random.Random(0).sample(self.examples, min(len(self.examples), LARGE_DATA))
        names = [
            (self.encoder.encode(text) or self.encoder.encode("?"))[0]
            for text in label_texts(self.outputs, self.config.schema)
        ]
        self.to(device)
        return first_outputs(network, maker.to(device), self.outputs, examples, names)

    def _rows_at_prior(self) -> Tensor:
        """Draw each output's weights at random, and set its bias to the log odds of its frequency in the examples.

        Nearly every output is nearly always off, which the classifier would otherwise be slow to learn.
        """
        parts = [targets.parts[0] for _, targets in self.examples]
        on = [output for part in parts for output in (*(output for _, output in part.tags), *part.labels)]
        counts = torch.bincount(torch.tensor(on), minlength=len(self.outputs.names))
        opportunities = torch.full(counts.shape, len(self.examples))
        opportunities[: self.outputs.tag_count] = sum(len(source.turn.spans) for source, _ in self.examples)
        weights = torch.empty_like(self.network.classifier.weight).normal_(std=0.02)
        return torch.column_stack([weights, ((counts + 1) / (opportunities + 2)).logit()])
