"""Training a generator."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from armilu.models.generator.constraint import Language
from armilu.models.generator.engine import T5Engine, candidate_logits
from armilu.models.generator.model import Generator
from armilu.models.generator.spelling import compact_symbols
from armilu.models.generator.steps import find_copy
from armilu.models.inputs import Input
from armilu.models.ontology import Ontology, constant_of
from armilu.models.parser import Parser
from armilu.models.tensors import mask_of, padded
from armilu.notation import Frame, Meaning, Turn
from armilu.training.base import add_rows, add_tokens, load_base
from armilu.training.learner import Example, Learner
from armilu.training.recipe import Recipe

#: A constant that is seen less often, and always stands in the dialogue, is copied rather than learnt.
_FREQUENT = 5
_IGNORED = -100


class GeneratorLearner(Learner):
    """What both spellings share."""

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__(recipe, turns)
        ontology = Ontology.of((meaning for _, meaning in self.labelled), _copied_constants(self.labelled))
        self.extend_tokenizer(ontology)
        spelling: Any = recipe.spelling
        self.settings = replace(self.settings, ontology=ontology, spelling=spelling)
        self.language = Language(self.settings, self.writer.tokenizer)
        self.examples = [Example(source, self.language.tokens(source, gold)) for source, gold in self.labelled]
        limit = max(64, 2 * max(len(example.target) for example in self.examples))
        self.settings = replace(self.settings, max_output_length=limit)
        self.network = load_base(recipe)
        self.network.generation_config.update(max_new_tokens=limit)
        add_rows(self.network, self.added)

    def extend_tokenizer(self, ontology: Ontology) -> None:
        """Add the tokens that the spelling needs."""

    def variants(self, dtype: torch.dtype) -> Iterator[Parser]:
        """One parser: a generator has nothing to tune."""
        engine = T5Engine(self.network.state_dict(), vars(self.network.config), dtype)
        yield Parser(self.settings, self.writer, Generator(self.settings, self.writer.tokenizer, engine))


class PenmanLearner(GeneratorLearner):
    """The stock loss over the whole vocabulary, so that stock `generate` writes readable graphs."""

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__(recipe, turns)
        self.network.get_input_embeddings().requires_grad_(not recipe.freeze_embeddings)

    def forward(self, batch: list[Example]) -> Tensor:
        """The mean loss of a batch's tokens."""
        ids, device = [example.source.ids for example in batch], self.network.device
        labels = padded([example.target for example in batch], device, _IGNORED)
        return self.network(padded(ids, device), mask_of(ids, device), labels=labels, use_cache=False).loss


class _Target(NamedTuple):
    tokens: list[int]
    #: For each token, those that the grammar allows in its place, the right one first.
    allowed: list[list[int]]


class CompactLearner(GeneratorLearner):
    """A softmax over the tokens that the grammar allows at each step, as in decoding."""

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__(recipe, turns)
        self.examples = [Example(source, self._target(source, tokens)) for source, tokens in self.examples]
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
        network, device = self.network, self.network.device
        ids = [example.source.ids for example in batch]
        shifted = [[network.config.decoder_start_token_id, *example.target.tokens[:-1]] for example in batch]
        mask = mask_of(ids, device)
        encoded = network.encoder(inputs_embeds=self.embeddings(padded(ids, device)), attention_mask=mask)[0]
        hidden = network.decoder(
            inputs_embeds=self.embeddings(padded(shifted, device)),
            encoder_hidden_states=encoded,
            encoder_attention_mask=mask,
            use_cache=False,
        )[0]
        candidates = padded([allowed for example in batch for allowed in example.target.allowed], device, -1)
        logits = candidate_logits(vars(network.config), hidden[mask_of(shifted, device)], candidates, self.output)
        return -functional.log_softmax(logits, -1)[:, 0].sum() / len(batch)

    def _target(self, source: Input, tokens: list[int]) -> _Target:
        steps = zip(tokens, self.language.constraint(source).follow(tokens), strict=False)
        allowed = [[token, *(other for other in choices if other != token)] for token, choices in steps]
        return _Target(tokens[: len(allowed)], allowed)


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
