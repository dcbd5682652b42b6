"""What the loop trains: a network with its examples, its loss and its way to disk."""

import random
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from armilu.errors import DataError
from armilu.models.inputs import SYSTEM, USER, Input
from armilu.models.networks import Network, quietly
from armilu.models.parser import Parser
from armilu.models.settings import SETTINGS, Settings
from armilu.models.tokenizer import Tokenizer
from armilu.notation import Meaning, Turn
from armilu.training.base import add_tokens, load_tokenizer, whole_words
from armilu.training.edits import without_links
from armilu.training.recipe import Recipe
from armilu.training.rows import TrainedRows, Vocabulary
from armilu.training.variation import Variation
from armilu.values.canonical import learn_canonical_values


class Example(NamedTuple):
    """An input, and the kind's own form of what the model should say to it."""

    source: Input
    target: Any


class Learner(nn.Module, ABC):
    """The part of training that both kinds of model share. A subclass sets `network` and `examples`."""

    network: Network
    examples: list[Example]
    #: Why a turn is left out, for messages.
    unlearnable = "is empty or is longer than --max-length"

    def __init__(self, recipe: Recipe, turns: Sequence[Turn]) -> None:
        super().__init__()
        turns = turns if recipe.coreference else list(map(without_links, turns))
        self.recipe, self.tokenizer = recipe, load_tokenizer(recipe)
        self.added = add_tokens(self.tokenizer, {USER: "user", SYSTEM: "system"})
        self.own_tokens = set(self.tokenizer.convert_tokens_to_ids([USER, SYSTEM]))
        kind: Any = recipe.kind
        self.settings = Settings(
            kind, recipe.context_turns, recipe.max_length, recipe.lowercase, canonical=learn_canonical_values(turns)
        )
        self.writer = self.settings.input_writer(Tokenizer(self.tokenizer.backend_tokenizer))
        self.turns = [turn for turn in turns if self.can_learn(turn)]
        self.labelled = [(self.writer.write(turn.text, turn.context)[0], turn.meaning) for turn in self.turns]
        if not any(turn.meaning.frames for turn in self.turns):
            raise DataError(f"every training turn lacks an intent, {self.unlearnable}")
        words = whole_words(self.tokenizer) if recipe.invent or recipe.off_topic else ()
        self.variation = Variation(self.turns, recipe, words)

    def can_learn(self, turn: Turn) -> bool:
        """Labels of the whole turn belong to no one part of it, so a turn that needs splitting teaches nothing."""
        return len(self.writer.write(turn.text, turn.context)) == 1

    def varied_examples(self, seed: str) -> list[Example]:
        """The examples of one pass, always as many. A real turn stands in for a new one that cannot be learnt."""
        examples = []
        for turn, real, example in zip(
            self.variation.one_pass(random.Random(seed)), cycle(self.turns), cycle(self.examples)
        ):
            parts = [] if turn is real else self.writer.write(turn.text, turn.context)
            examples.append(self.example(parts[0], turn.meaning) if len(parts) == 1 else example)
        return examples

    @abstractmethod
    def example(self, source: Input, meaning: Meaning) -> Example:
        """An input with its target."""

    @abstractmethod
    def forward(self, batch: list[Example]) -> Tensor:
        """The mean loss of a batch's turns."""

    @abstractmethod
    def variants(self, dtype: torch.dtype) -> Iterator[Parser]:
        """The present weights as a parser, once for each choice of settings that validation decides."""

    def new_parameters(self) -> list[nn.Parameter]:
        """The parameters that were not pretrained."""
        return [module.new.change for module in self.children() if isinstance(module, Vocabulary)]

    def vocabulary(self, matrix: nn.Parameter, used: Iterable[int]) -> Vocabulary:
        """The trained view of an embedding matrix."""
        return Vocabulary(matrix, self.own_tokens, set() if self.recipe.freeze_embeddings else set(used))

    def input_tokens(self) -> Iterator[int]:
        """Every token of every input."""
        return (token for source, _ in self.labelled for token in source.ids)

    def commit(self) -> None:
        """Bring the stock network up to date with the rows that were trained beside it."""
        for module in self.modules():
            if isinstance(module, TrainedRows):
                module.commit()

    def save(self, folder: Path, settings: Settings) -> None:
        """Write a checkpoint."""
        with quietly():
            self.network.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
        settings.save(folder)
        for weights in folder.glob("*.safetensors"):  # safetensors ignores the umask, so no one else could read them.
            shutil.copymode(folder / SETTINGS, weights)
