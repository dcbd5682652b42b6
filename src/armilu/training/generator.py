"""Training a generator."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from armilu.models.generator.constraint import Language
from armilu.models.generator.engine import T5Engine, candidate_logits, output_scale
from armilu.models.generator.model import Generator
from armilu.models.generator.spelling import compact_symbols
from armilu.models.generator.steps import find_copy
from armilu.models.inputs import Input
from armilu.models.ontology import Ontology, constant_of
from armilu.models.parser import Parser
from armilu.models.tensors import mask_of, padded
from armilu.notation import Frame, Meaning, Turn
from armilu.training.base import add_rows, add_tokens, load_base, thin_decoder
from armilu.training.learner import Example, Learner
from armilu.training.recipe import Recipe

#: A constant that is seen less often, and always stands in the dialogue, is copied rather than learnt.
_FREQUENT = 5


class _Target(NamedTuple):
    tokens: list[int]
    #: For each token, those that the grammar allows in its place, the right one first. Only compact training has them.
    allowed: list[list[int]]


class GeneratorLearner(Learner):
    """What both spellings share."""

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__(recipe, turns)
        ontology = Ontology.of((meaning for _, meaning in self.labelled), _copied_constants(self.labelled))
        self.extend_tokenizer(ontology)
        spelling: Any = recipe.spelling
        self.settings = replace(self.settings, ontology=ontology, spelling=spelling)
        self.language = Language(self.settings, self.writer.tokenizer)
        self.examples = [self.example(source, gold) for source, gold in self.labelled]
        seen = (*self.examples, *self.varied_examples("lengths"))
        limit = max(64, 2 * max(len(target.tokens) for _, target in seen))
        self.settings = replace(self.settings, max_output_length=limit)
        self.network = load_base(recipe)
        thin_decoder(self.network, recipe.decoder_layers)
        self.network.generation_config.update(max_new_tokens=limit)
        add_rows(self.network, self.added)

    def extend_tokenizer(self, ontology: Ontology) -> None:
        """Add the tokens that the spelling needs."""

    def states(self, embed: nn.Module, batch: list[Example]) -> Tensor:
        """The decoder's state before each token of each target."""
        ids, device = [source.ids for source, _ in batch], self.network.device
        shifted = [[self.network.config.decoder_start_token_id, *target.tokens[:-1]] for _, target in batch]
        mask = mask_of(ids, device)
        encoded = self.network.encoder(inputs_embeds=embed(padded(ids, device)), attention_mask=mask)[0]
        decoded = self.network.decoder(
            inputs_embeds=embed(padded(shifted, device)),
            encoder_hidden_states=encoded,
            encoder_attention_mask=mask,
            use_cache=False,
        )[0]
        return decoded[mask_of(shifted, device)]

    def variants(self, dtype: torch.dtype) -> Iterator[Parser]:
        """One parser: a generator has nothing to tune."""
        engine = T5Engine(self.network.state_dict(), vars(self.network.config), dtype)
        yield Parser(self.settings, self.writer, Generator(self.settings, self.writer.tokenizer, engine))


class PenmanLearner(GeneratorLearner):
    """The stock loss over the whole vocabulary, so that stock `generate` writes readable graphs."""

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__(recipe, turns)
        self.network.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)

    def example(self, source: Input, meaning: Meaning) -> Example:
        """An input with the tokens of its graph."""
        return Example(source, _Target(self.language.tokens(source, meaning), []))

    def forward(self, batch: list[Example]) -> Tensor:
        """The mean loss of a batch's tokens."""
        network = self.network
        hidden = self.states(network.get_input_embeddings(), batch)
        right = torch.tensor([token for _, target in batch for token in target.tokens], device=hidden.device)
        return functional.cross_entropy(network.lm_head(hidden * output_scale(vars(network.config))), right)


class CompactLearner(GeneratorLearner):
    """A softmax over the tokens that the grammar allows at each step, as in decoding."""

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__(recipe, turns)
        embeddings, output = self.network.get_input_embeddings().weight, self.network.lm_head.weight
        self.embeddings = self.vocabulary(embeddings, self.input_tokens())
        self.output = self.embeddings if output is embeddings else self.vocabulary(output, self.input_tokens())

    def extend_tokenizer(self, ontology: Ontology) -> None:
        """Add a token for each label, described by the words of its name."""
        words = {symbol: str(label or do) for (do, label), symbol in compact_symbols(ontology)}
        words = {symbol: re.sub(r"[-_]|(?<=[a-z])(?=[A-Z])", " ", name).lower() for symbol, name in words.items()}
        self.added |= add_tokens(self.tokenizer, words)
        self.own_tokens.update(self.tokenizer.convert_tokens_to_ids(list(words)))

    def forward(self, batch: list[Example]) -> Tensor:
        """The mean loss of a batch's turns."""
        hidden = self.states(self.embeddings, batch)
        candidates = padded([allowed for _, target in batch for allowed in target.allowed], hidden.device, -1)
        logits = candidate_logits(vars(self.network.config), hidden, candidates, self.output)
        return -functional.log_softmax(logits, -1)[:, 0].sum() / len(batch)

    def example(self, source: Input, meaning: Meaning) -> Example:
        """An input with the tokens of its meaning, and what else the grammar allows in their places."""
        tokens = self.language.tokens(source, meaning)
        steps = zip(tokens, self.language.constraint(source).follow(tokens), strict=False)
        allowed = [[token, *(other for other in choices if other != token)] for token, choices in steps]
        return Example(source, _Target(tokens[: len(allowed)], allowed))


def _copied_constants(labelled: list[tuple[Input, Meaning]]) -> set[str]:
    counts: Counter[str] = Counter()
    absent = set()
    for source, meaning in labelled:
        for slot in (slot for frame in meaning.walk() for slot in frame.slots):
            if not isinstance(slot.value, Frame) and (constant := constant_of(slot.value)) is not None:
                counts[constant] += 1
                if counts[constant] < _FREQUENT and not find_copy(constant, source):
                    absent.add(constant)
    return {constant for constant, count in counts.items() if count < _FREQUENT} - absent
