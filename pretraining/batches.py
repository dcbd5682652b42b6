"""Encode episodes as tensors, in worker processes."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from torch import Tensor
from torch.utils.data import Dataset

from armilu.models.inputs import EncodedInput, InputEncoder
from armilu.models.tagger.config import TaggerConfig
from armilu.models.tagger.labels import LabelEncoder
from armilu.models.tagger.output_layer import word_tokens
from armilu.models.tagger.output_maker import label_texts
from armilu.models.tagger.targets import TargetBatch, TurnTargets
from armilu.notation import Turn
from pretraining.packing import Packed
from pretraining.sampling import Sampler, SmallTalk
from pretraining.task import Task

#: How many texts of each batch are there to keep what the original encoder knew.
_ANCHORS = 20
#: The share of episodes whose labels have meaningless names.
_NAMELESS = 0.05


class Batch(NamedTuple):
    """An episode as tensors. `inputs` has the queries, the labels' names and then the anchors."""

    config: TaggerConfig
    outputs: LabelEncoder
    inputs: Packed
    support_inputs: Packed
    support: TargetBatch
    queries: TargetBatch
    name_tokens: Tensor
    anchor_tokens: Tensor
    #: The anchors as the original encoder takes them, without the speaker's marker.
    original_anchors: Packed


class Batches(Dataset[Batch]):
    """The batch of each step, which depends only on the seed and the step. `words` lists the commonest first."""

    def __init__(
        self,
        mixture: Sequence[tuple[Task, float]],
        config: TaggerConfig,
        encoder: InputEncoder,
        words: list[str],
        seed: int,
    ) -> None:
        self.config, self.encoder, self.words, self.seed = config, encoder, words, seed
        tasks, self.shares = [task for task, _ in mixture], [share for _, share in mixture]
        small_talk = SmallTalk.gather(tasks)
        self.samplers = [Sampler(task, small_talk, words) for task in tasks]

    def __getitem__(self, step: int) -> Batch:
        rng = random.Random(f"{self.seed}-{step}")
        episode = rng.choices(self.samplers, self.shares)[0].episode(rng)
        config = replace(self.config, ontology=episode.ontology, schema=episode.schema, pooling=episode.pooling)
        outputs = LabelEncoder(config)
        support, queries = self._examples(outputs, episode.support), self._examples(outputs, episode.queries)
        texts = label_texts(outputs, episode.schema)
        texts = [f"label {rng.randrange(100)}" for _ in texts] if rng.random() < _NAMELESS else texts
        names, anchors = self._encoded(texts), self._encoded([self._anchor(rng) for _ in range(_ANCHORS)])
        inputs = [*(source for source, _ in queries), *names, *anchors]
        return Batch(
            config,
            outputs,
            Packed.pack([(source.ids, source.turn_start) for source in inputs]),
            Packed.pack([(source.ids, source.turn_start) for source, _ in support]),
            TargetBatch.stack(outputs, support),
            TargetBatch.stack(outputs, queries),
            word_tokens(names),
            word_tokens(anchors),
            Packed.pack([([source.ids[0], *source.ids[2:]], len(source.ids)) for source in anchors]),
        )

    def _examples(self, outputs: LabelEncoder, turns: list[Turn]) -> list[tuple[EncodedInput, TurnTargets]]:
        """Encode those turns that fit the model's window, and that say where their clauses are."""
        encoded = ((self.encoder.encode(turn.text, turn.context), turn) for turn in turns)
        examples = (
            (parts[0], TurnTargets.encode(outputs, parts[0], turn)) for parts, turn in encoded if len(parts) == 1
        )
        return [(source, targets) for source, targets in examples if targets.clauses]

    def _encoded(self, texts: list[str]) -> list[EncodedInput]:
        return [self.encoder.encode(text)[0] for text in texts]

    def _anchor(self, rng: random.Random) -> str:
        """Draw a text of any task and replace some of its words, so that anchors cover the whole vocabulary."""
        task = rng.choices(self.samplers, self.shares)[0].task
        words = rng.choice(task.examples or task.turns).text.split()[: rng.choice((2, 30, 30, 30, 30))]
        share = rng.choice((0, 0, 0.3, 0.3, 0.6))
        return " ".join(
            self.words[int(rng.random() ** 2.5 * len(self.words))] if len(w) > 3 and rng.random() < share else w
            for w in words
        )
