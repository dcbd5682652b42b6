"""The interface between a kind of model and the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from armilu.errors import DataError
from armilu.models.config import ModelConfig
from armilu.models.embeddings import TrainableEmbeddings, TrainedRows, add_tokens
from armilu.models.inputs import SPEAKERS, EncodedInput, InputEncoder
from armilu.models.networks import Network, make_weights_readable, quietly
from armilu.models.ontology import intent_combinations
from armilu.models.options import ModelOptions
from armilu.models.parser import Parser
from armilu.models.pretrained import load_tokenizer
from armilu.models.tokenizer import Tokenizer
from armilu.notation import Turn
from armilu.notation.text import find_addresses
from armilu.values.canonical import canonical_value, learn_canonical_values
from armilu.values.schema import Schema
from armilu.values.slot_types import slot_types
from armilu.values.wording import learn_wording


class Example(NamedTuple):
    """A training example: an input, and its target in whatever form the kind of model needs."""

    source: EncodedInput
    target: Any


def _marks_part_of_an_address(turn: Turn) -> bool:
    """Tell whether a value is only part of an email or web address. The model must then see an address's parts."""
    edges = [edge for act in turn.meaning.acts() for edge in (act.start, act.end) if edge]
    return any(start < edge < end for start, end in find_addresses(turn.text) for edge in edges)


class Learner[Config: ModelConfig](nn.Module, ABC):
    """A model in training: a network with its examples, its loss, and the code that saves it.

    This class prepares the tokenizer, the config and the turns. A subclass sets `network` and `examples`, and completes
    `config`.
    """

    network: Network
    examples: list[Example]
    #: Completes the message "each turn that was left out ...".
    skip_reason = "is empty or is longer than --max-length"

    def __init__(
        self, options: ModelOptions, config_class: type[Config], turns: Sequence[Turn], schema: Schema
    ) -> None:
        super().__init__()
        self.options, self.tokenizer = options, load_tokenizer(options)
        canonical = learn_canonical_values(turns)
        self.config = config_class(
            **options.input_settings(),
            splits_addresses=options.read_symbols and any(map(_marks_part_of_an_address, turns)),
            canonical=canonical,
            schema=schema,
            types=slot_types(turns, schema),
            combinations=intent_combinations(turns),
            wording=learn_wording(turns, lambda slot, words: bool(canonical_value(slot, words, canonical, schema))),
        )
        #: For each token that the base model lacked, the ids of the words that describe it.
        self.new_tokens: dict[int, list[int]] = {}
        #: The ids of ARMILU's own tokens, whose embeddings are always trained.
        self.own_tokens: set[int] = set()
        self.add_tokens(SPEAKERS)
        self.turns = [turn for turn in turns if self.can_learn(turn)]
        self.labelled = [(self.encoder.encode(turn.text, turn.context)[0], turn) for turn in self.turns]
        if not any(turn.meaning.frames for turn in self.turns):
            raise DataError(f"every training turn lacks an intent, {self.skip_reason}")

    def add_tokens(self, descriptions: Mapping[str, str]) -> None:
        """Add special tokens to the tokenizer. Each token's embedding will start from the words that describe it."""
        self.new_tokens |= add_tokens(self.tokenizer, descriptions)
        self.own_tokens.update(self.tokenizer.convert_tokens_to_ids(list(descriptions)))
        self.encoder = InputEncoder(Tokenizer(self.tokenizer.backend_tokenizer), self.config)

    def can_learn(self, turn: Turn) -> bool:
        """Tell whether a turn can be an example.

        One that must be split cannot, as no single part has all its labels.
        """
        return len(self.encoder.encode(turn.text, turn.context)) == 1

    def fit_output_length(self, examples: Iterable[Example]) -> None:
        """Make room for targets as long as those of these examples. Only a kind with a length limit reads them."""

    @abstractmethod
    def example(self, source: EncodedInput, turn: Turn) -> Example:
        """Encode a turn's meaning as the target for its input."""

    @abstractmethod
    def forward(self, batch: Sequence[Example]) -> Tensor:
        """Return the mean loss of a batch."""

    @abstractmethod
    def candidate_parsers(self, dtype: torch.dtype) -> Iterator[Parser]:
        """Yield the current weights as an uncalibrated parser, for each config that validation should choose among."""

    def new_parameters(self) -> list[nn.Parameter]:
        """Return the parameters that were not pretrained, which have a learning rate of their own."""
        return [module.new.change for module in self.children() if isinstance(module, TrainableEmbeddings)]

    def trainable_embeddings(self, matrix: nn.Parameter, used: Iterable[int]) -> TrainableEmbeddings:
        """Wrap an embedding matrix, to train the rows of our own tokens and, unless frozen, those of `used`."""
        return TrainableEmbeddings(matrix, self.own_tokens, set() if self.options.freeze_embeddings else set(used))

    def input_tokens(self) -> Iterator[int]:
        """Yield every token id of every training input."""
        return (token for source, _ in self.labelled for token in source.ids)

    def commit(self) -> None:
        """Copy the trained embedding rows into the Transformers network, so that it can be run or saved by itself."""
        for module in self.modules():
            if isinstance(module, TrainedRows):
                module.commit()

    def save(self, folder: Path, config: ModelConfig) -> None:
        """Write the network, the tokenizer and `config` into a folder."""
        with quietly():
            self.network.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
        config.save(folder)
        make_weights_readable(folder)
