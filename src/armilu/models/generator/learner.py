"""Train a generator: its examples, and the loss of each linearization."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from armilu.models.batching import attention_mask, padded
from armilu.models.embeddings import init_new_embeddings
from armilu.models.generator.config import AUTO_CLASS, MODEL_TYPES, GeneratorConfig, GeneratorOptions
from armilu.models.generator.constraint import OutputEncoder
from armilu.models.generator.engine import T5Engine, candidate_logits, output_scale
from armilu.models.generator.linearization import compact_symbols
from armilu.models.generator.model import Generator
from armilu.models.generator.steps import find_copy
from armilu.models.inputs import EncodedInput
from armilu.models.learner import Example, Learner
from armilu.models.ontology import Ontology, as_constant
from armilu.models.parser import Parser
from armilu.models.pretrained import load_base
from armilu.models.pruning import prune_decoder
from armilu.notation import Frame, Turn
from armilu.values.schema import Schema

#: A constant that is seen fewer times than this, and is always in the dialogue, is copied instead of learnt.
_MIN_CONSTANT_COUNT = 5


class _Target(NamedTuple):
    tokens: list[int]
    #: For each token, those that the grammar allows in its place, the right one first. Only compact training has them.
    allowed: list[list[int]]


class GeneratorLearner(Learner[GeneratorConfig]):
    """A generator in training. A subclass for each linearization supplies the targets and the loss."""

    def __init__(self, options: GeneratorOptions, turns: Sequence[Turn], schema: Schema) -> None:
        turns = turns if options.coreference else list(map(_without_links, turns))
        super().__init__(options, GeneratorConfig, turns, schema)
        ontology = Ontology.from_meanings((turn.meaning for turn in self.turns), _copied_constants(self.labelled))
        self.extend_tokenizer(ontology)
        self.config = replace(self.config, ontology=ontology, linearization=options.linearization)
        self.output_encoder = OutputEncoder(self.config, self.encoder.tokenizer)
        self.examples = [self.example(source, turn) for source, turn in self.labelled]
        self.network = load_base(options, AUTO_CLASS, MODEL_TYPES)
        prune_decoder(self.network, options.decoder_layers)
        init_new_embeddings(self.network, self.new_tokens)
        self.fit_output_length(self.examples)

    def fit_output_length(self, examples: Iterable[Example]) -> None:
        """Raise the limit on the output's length to twice the longest target of these examples."""
        limit = max(self.config.max_output_length, 2 * max(len(target.tokens) for _, target in examples))
        self.config = replace(self.config, max_output_length=limit)
        self.network.generation_config.update(max_new_tokens=limit)

    def extend_tokenizer(self, ontology: Ontology) -> None:
        """Add any tokens that the linearization needs for the labels of an ontology."""

    def decoder_states(self, embed: nn.Module, batch: Sequence[Example]) -> Tensor:
        """Run the network with teacher forcing, and return the decoder's state before each token of each target."""
        ids, device = [source.ids for source, _ in batch], self.network.device
        shifted = [[self.network.config.decoder_start_token_id, *target.tokens[:-1]] for _, target in batch]
        mask = attention_mask(ids, device)
        encoded = self.network.encoder(inputs_embeds=embed(padded(ids, device)), attention_mask=mask)[0]
        decoded = self.network.decoder(
            inputs_embeds=embed(padded(shifted, device)),
            encoder_hidden_states=encoded,
            encoder_attention_mask=mask,
            use_cache=False,
        )[0]
        return decoded[attention_mask(shifted, device)]

    def candidate_parsers(self, dtype: torch.dtype) -> Iterator[Parser]:
        """Yield a single parser, since a generator has no setting for validation to choose."""
        engine = T5Engine(self.network.state_dict(), vars(self.network.config), dtype)
        yield Parser(self.config, self.encoder, Generator(self.config, self.encoder.tokenizer, engine))


class PenmanLearner(GeneratorLearner):
    """Trains with cross-entropy over the whole vocabulary, so that stock `generate` can write readable graphs."""

    def __init__(self, options: GeneratorOptions, turns: Sequence[Turn], schema: Schema) -> None:
        super().__init__(options, turns, schema)
        self.network.get_input_embeddings().requires_grad_(not options.freeze_embeddings)

    def example(self, source: EncodedInput, turn: Turn) -> Example:
        """Encode a turn's meaning as the tokens of its Penman text."""
        return Example(source, _Target(self.output_encoder.encode(source, turn.meaning), []))

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """Return the mean loss of a batch's target tokens."""
        network = self.network
        hidden = self.decoder_states(network.get_input_embeddings(), batch)
        right = torch.tensor([token for _, target in batch for token in target.tokens], device=hidden.device)
        return functional.cross_entropy(network.lm_head(hidden * output_scale(vars(network.config))), right)


class CompactLearner(GeneratorLearner):
    """Trains with a softmax over only the tokens that the grammar allows at each step, which is how decoding works."""

    def __init__(self, options: GeneratorOptions, turns: Sequence[Turn], schema: Schema) -> None:
        super().__init__(options, turns, schema)
        embeddings, output = self.network.get_input_embeddings().weight, self.network.lm_head.weight
        self.embeddings = self.trainable_embeddings(embeddings, self.input_tokens())
        self.output = (
            self.embeddings if output is embeddings else self.trainable_embeddings(output, self.input_tokens())
        )

    def extend_tokenizer(self, ontology: Ontology) -> None:
        """Add a token for each label. Its embedding starts from the words in the label's name."""
        words = {symbol: str(label or action) for (action, label), symbol in compact_symbols(ontology)}
        words = {symbol: re.sub(r"[-_]|(?<=[a-z])(?=[A-Z])", " ", name).lower() for symbol, name in words.items()}
        self.add_tokens(words)

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """Return the mean loss of a batch's turns."""
        hidden = self.decoder_states(self.embeddings, batch)
        candidates = padded([allowed for _, target in batch for allowed in target.allowed], hidden.device, -1)
        logits = candidate_logits(vars(self.network.config), hidden, candidates, self.output)
        return -functional.log_softmax(logits, -1)[:, 0].sum() / len(batch)

    def example(self, source: EncodedInput, turn: Turn) -> Example:
        """Encode a turn's meaning as compact tokens, each with the others that the grammar allows in its place."""
        tokens = self.output_encoder.encode(source, turn.meaning)
        steps = zip(tokens, self.output_encoder.constraint(source).follow(tokens), strict=False)
        allowed = [[token, *(other for other in choices if other != token)] for token, choices in steps]
        return Example(source, _Target(tokens[: len(allowed)], allowed))


def _copied_constants(labelled: list[tuple[EncodedInput, Turn]]) -> set[str]:
    """Find the constants that are rare and always occur in their inputs, and so can be copied instead of learnt."""
    counts: Counter[str] = Counter()
    absent = set()
    for source, turn in labelled:
        for slot in (slot for frame in turn.meaning.walk() for slot in frame.slots):
            if not isinstance(slot.value, Frame) and (constant := as_constant(slot.value)) is not None:
                counts[constant] += 1
                if counts[constant] < _MIN_CONSTANT_COUNT and not find_copy(constant, source):
                    absent.add(constant)
    return {constant for constant, count in counts.items() if count < _MIN_CONSTANT_COUNT} - absent


def _without_links(turn: Turn) -> Turn:
    return replace(turn, meaning=turn.meaning.map_words(lambda words: replace(words, ref=None)))
