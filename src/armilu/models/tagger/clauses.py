"""Decode a turn as a row of clauses, each of which has one intent, or none, and its own slots.

A clause is a request together with any chatter round it. Its intent is read from the mean of its tokens' logits, in
which each token counts according to its salience. Its words can take only that intent's tags.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, compress, pairwise, permutations, product
from typing import NamedTuple

import numpy as np

from armilu.models.inputs import EncodedInput
from armilu.models.tagger.labels import CLAUSE_START, NO_INTENT, SALIENCE, LabelEncoder, Logits, Targets

#: A start whose log odds are further from zero than this is taken as certain, one way or the other.
_CERTAIN = 4.0
#: Every combination of at most this many doubtful starts is tried.
_MAX_DOUBTFUL = 4
#: The most intents of a labelled turn for which `align` tries every order.
MAX_ALIGNED = 4


class Clause(NamedTuple):
    """The words from `first` up to `stop`, and the number of their intent. The last number stands for none."""

    first: int
    stop: int
    intent: int


class Reading(NamedTuple):
    """A turn's clauses that have an intent, the probability of all its intents together, and that of each alone."""

    clauses: list[Clause]
    probability: float
    intent_probabilities: dict[int, float]


class ClauseScorer:
    """Scores the ways of cutting one input into clauses."""

    def __init__(self, outputs: LabelEncoder, source: EncodedInput, logits: Logits) -> None:
        self._edges, self._none = source.word_edges(), outputs.intent_count
        self._salience = logits[:, SALIENCE].astype(float)
        intents = logits[:, outputs.tag_count : outputs.tag_count + outputs.intent_count]
        self._intents = np.concatenate([intents, logits[:, [NO_INTENT]]], 1, dtype=float)
        self._starts: list[float] = logits[self._edges[:-1], CLAUSE_START].tolist()
        self.probabilities = cache(self._probabilities)

    def _probabilities(self, first: int, stop: int) -> Logits:
        """Return the probability of each intent, and last that of none, for the words from `first` up to `stop`."""
        tokens = slice(self._edges[first], self._edges[stop])
        return _softmax(_softmax(self._salience[tokens]) @ self._intents[tokens])

    def single(self) -> Reading:
        """Read the whole turn as one clause that must have an intent."""
        probabilities = self.probabilities(0, len(self._starts))[:-1] + 1e-300
        intent, probability = int(probabilities.argmax()), float(probabilities.max() / probabilities.sum())
        return Reading([Clause(0, len(self._starts), intent)], probability, {intent: probability})

    def best(self) -> Reading:
        """Find the likeliest set of intents, summing over the cuts that give it, and return the best of those cuts."""
        totals: dict[frozenset[int], float] = {}
        best: dict[frozenset[int], tuple[float, list[Clause]]] = {}
        each: dict[int, float] = {}
        for cut_probability, edges in self._cuts():
            found = [(first, stop, self.probabilities(first, stop)) for first, stop in pairwise(edges)]
            clauses = [Clause(first, stop, int(row.argmax())) for first, stop, row in found]
            intents = frozenset(clause.intent for clause in clauses) - {self._none}
            probability = cut_probability * math.prod(float(row.max()) for *_, row in found)
            totals[intents] = totals.get(intents, 0) + probability
            best[intents] = max(best.get(intents, (-1, [])), (probability, clauses))
            for intent in intents:
                present = 1 - math.prod(1 - row[intent] for *_, row in found)
                each[intent] = each.get(intent, 0) + cut_probability * present
        intents = max(totals, key=totals.__getitem__)
        return Reading([clause for clause in best[intents][1] if clause.intent in intents], totals[intents], each)

    def _cuts(self) -> Iterator[tuple[float, list[int]]]:
        """Yield each plausible cut, as its probability and the words at the edges of its clauses."""
        starts, words = self._starts, range(1, len(self._starts))
        doubtful = sorted((word for word in words if abs(starts[word]) < _CERTAIN), key=lambda word: abs(starts[word]))
        del doubtful[_MAX_DOUBTFUL:]
        certain = [word for word in words if starts[word] > 0 and word not in doubtful]
        for chosen in product((False, True), repeat=len(doubtful)):
            odds = (
                starts[word] if is_start else -starts[word] for word, is_start in zip(doubtful, chosen, strict=True)
            )
            probability = math.prod(1 / (1 + math.exp(-logit)) for logit in odds)
            yield probability, [0, *sorted([*certain, *compress(doubtful, chosen)]), len(starts)]

    def align(self, frames: Sequence[tuple[int, Targets]]) -> list[Clause]:
        """Find the clause of each intent of a labelled turn that does not say where they are.

        `frames` has each intent's number and its targets. The cut that leaves the fewest tags outside their own
        clause wins, and of those the one that the model finds likeliest. The clauses are in the order of `frames`.
        """
        size, frames = len(self._starts), frames[: min(len(self._starts), MAX_ALIGNED)]
        likeliest = sorted(range(1, size), key=self._starts.__getitem__)[-MAX_ALIGNED:]
        after_values = [targets.tags[-1][0] + 1 for _, targets in frames if targets.tags]

        def merit(clauses: list[Clause]) -> tuple[int, float]:
            pairs = zip(clauses, frames, strict=True)
            inside = sum(first <= word < stop for (first, stop, _), (_, found) in pairs for word, _ in found.tags)
            intents = sum(math.log(self.probabilities(first, stop)[intent] + 1e-30) for first, stop, intent in clauses)
            return inside, intents + sum(self._starts[clause.first] for clause in clauses if clause.first)

        candidates = (
            [Clause(*words, intent) for words, (intent, _) in zip(order, frames, strict=True)]
            for cut in combinations(sorted({*likeliest, *after_values} - {size}), len(frames) - 1)
            for order in permutations(pairwise([0, *cut, size]))
        )
        return max(candidates, key=merit)


def _softmax(logits: Logits) -> Logits:
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()
