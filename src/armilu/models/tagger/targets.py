"""What a tagger should output for a labelled turn, and the same for a batch of turns as tensors."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from armilu.models.batching import padded
from armilu.models.inputs import EncodedInput
from armilu.models.tagger.clauses import Clause, ClauseScorer
from armilu.models.tagger.labels import LabelEncoder, Logits, Targets
from armilu.notation import Turn


class TurnTargets(NamedTuple):
    """A turn's targets, and what the schema adds to its logits.

    A tagger that pools over clauses has one of `parts` for each frame, and any other has one for the whole turn.
    `clauses` has the words of each part. It is empty if the turn does not say where its intents are.
    """

    parts: list[Targets]
    clauses: list[Clause]
    evidence: list[tuple[int, int, float]]

    @classmethod
    def encode(cls, outputs: LabelEncoder, source: EncodedInput, turn: Turn) -> Self:
        """Encode a labelled turn. A frame whose intent is outside the ontology becomes a clause with no intent."""
        parts, words = outputs.encode_parts(source, turn.meaning), source.turn.spans
        ends = [end for _, end in words]
        edges = [0, *(bisect_right(ends, start) for start in turn.clause_starts[1 : len(parts)]), len(words)]
        spans = [(first, stop) for first, stop in pairwise(edges) if first < stop]
        known = zip(spans, parts, strict=True) if len(spans) == len(parts) else ()
        return cls(parts, [Clause(*span, _intent(outputs, part)) for span, part in known], outputs.evidence(source))

    def aligned(self, outputs: LabelEncoder, source: EncodedInput, logits: Logits) -> Self:
        """Return these targets with the clauses that suit the model's current logits best."""
        frames = [(_intent(outputs, part), part) for part in self.parts]
        clauses = ClauseScorer(outputs, source, logits).align(frames)
        parts = [
            Targets([(word, tag) for word, tag in part.tags if first <= word < stop], part.labels)
            for (first, stop, _), part in zip(clauses, self.parts, strict=False)
        ]
        return self._replace(parts=parts, clauses=clauses)


def _intent(outputs: LabelEncoder, part: Targets) -> int:
    return min(part.labels) - outputs.tag_count if part.labels else outputs.intent_count


class TargetBatch(NamedTuple):
    """The targets of a batch. The first dimension of a `clause_` tensor is the clause, and of any other the turn."""

    #: The token at which each word starts, or -1 for padding.
    positions: Tensor
    #: For each word and tag: 1 if the word has it, and what the schema adds to its logit.
    tags: Tensor
    evidence: Tensor
    labels: Tensor
    #: Whether each token is part of the turn, as opposed to its context. The turn's marker counts.
    tokens: Tensor
    #: For each word: the intent of its clause or -1, and 1 if a clause starts there.
    word_intents: Tensor
    starts: Tensor
    clause_rows: Tensor
    clause_tokens: Tensor
    clause_intents: Tensor
    clause_labels: Tensor

    @classmethod
    def stack(cls, outputs: LabelEncoder, examples: Sequence[tuple[EncodedInput, TurnTargets]]) -> Self:
        """Put the targets of some inputs into tensors, on the CPU."""
        positions = padded([source.word_positions() for source, _ in examples], torch.device("cpu"), -1)
        turns, length = len(examples), max(len(source.ids) for source, _ in examples)
        count, label_count = sum(len(targets.clauses) for _, targets in examples), len(outputs.label_acts)
        tags, evidence = np.zeros((2, *positions.shape, outputs.tag_count), np.float32)
        labels, clause_labels = (np.zeros((rows, label_count), np.float32) for rows in (turns, count))
        tokens, clause_tokens = (np.zeros((rows, length), bool) for rows in (turns, count))
        word_intents, starts = np.full(positions.shape, -1), np.zeros(positions.shape, np.float32)
        (clause_rows, clause_intents), n = np.zeros((2, count), np.int64), 0
        for row, (source, targets) in enumerate(examples):
            edges = source.word_edges()
            tokens[row, source.turn_start : edges[-1]] = True
            for word, output, bonus in targets.evidence:
                evidence[row, word, output] = bonus
            for part in targets.parts:
                for word, output in part.tags:
                    tags[row, word, output] = 1
                labels[row, [output - outputs.tag_count for output in part.labels]] = 1
            for (first, stop, intent), part in zip(targets.clauses, targets.parts, strict=False):
                word_intents[row, first:stop], starts[row, first] = intent, 1
                clause_rows[n], clause_intents[n], clause_tokens[n, edges[first] : edges[stop]] = row, intent, True
                clause_labels[n, [output - outputs.tag_count for output in part.labels]] = 1
                n += 1
        by_turn, by_clause = (tags, evidence, labels, tokens, word_intents, starts), (clause_rows, clause_tokens)
        return cls(positions, *map(torch.from_numpy, (*by_turn, *by_clause, clause_intents, clause_labels)))

    def to(self, device: torch.device) -> Self:
        """Move the tensors to a device."""
        return type(self)(*(tensor.to(device, non_blocking=True) for tensor in self))
