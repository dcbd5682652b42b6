"""What each output of a tagger means.

A tagger is a stock token classifier. Its first outputs are a (B, I) pair for each tag, read at the first piece of
each word, against an O whose logit is zero. The rest are the labels of the whole turn, read at `[CLS]`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from armilu.models.inputs import Input
from armilu.models.model import Prediction
from armilu.models.ontology import Ontology
from armilu.notation import Act, Meaning
from armilu.notation.bio import read_tags, tag_name, write_tags

Logits = NDArray[np.float32]


class Targets(NamedTuple):
    """The outputs that are on: (word, output) for tags, and outputs for the turn's labels."""

    tags: list[tuple[int, int]]
    labels: list[int]


class Outputs:
    """Maps meanings to a tagger's outputs and back."""

    def __init__(self, ontology: Ontology) -> None:
        slots = [(intent, *slot) for intent, found in ontology.slots.items() for slot in found.items()]
        tags = [f"{side}-{tag_name(intent, name)}" for intent, name, values in slots if values.words for side in "BI"]
        acts = [Act(intent) for intent in ontology.slots]
        acts += [Act(intent, name, value) for intent, name, values in slots for value in values.constants]
        labels = [write_tags([act], [])[1][-1] for act in acts]
        self.names = tags + labels
        self.tag_count = len(tags)
        self._tags = {name: n for n, name in enumerate(tags)}
        self._labels = {name: n for n, name in enumerate(labels, len(tags))}

    def targets(self, source: Input, meaning: Meaning) -> Targets:
        """The outputs that say a meaning, as far as there are any."""
        tags, labels = write_tags(meaning.acts(), source.turn.spans)
        return Targets(
            [(word, self._tags[tag]) for word, found in enumerate(tags) for tag in found if tag in self._tags],
            [self._labels[label] for label in labels if label in self._labels],
        )

    def meaning(self, source: Input, targets: Targets) -> Meaning:
        """The inverse of `targets`."""
        turn = source.turn
        tags: list[list[str]] = [[] for _ in turn.spans]
        for word, output in targets.tags:
            tags[word].append(self.names[output])
        labels: Sequence[str] = [self.names[output] for output in targets.labels]
        return Meaning.from_acts(read_tags(tags, labels, turn.text, turn.spans))

    def decode(self, source: Input, logits: Logits, threshold: float) -> Prediction:
        """Switch on each tag and label whose probability is above the threshold."""
        words = logits[source.word_positions(), : self.tag_count]
        begins, inside = words[:, ::2], words[:, 1::2]
        tag_odds, label_odds = np.logaddexp(begins, inside), logits[source.summary, self.tag_count :]
        cut = np.log(threshold / (1 - threshold))
        tags = [(w, 2 * t + int(inside[w, t] > begins[w, t])) for w, t in np.argwhere(tag_odds > cut).tolist()]
        labels = (np.flatnonzero(label_odds > cut) + self.tag_count).tolist()
        odds = np.concatenate([tag_odds.ravel(), label_odds])
        confidence = np.exp(odds[odds > cut].sum() - np.logaddexp(0, odds).sum())
        return Prediction(self.meaning(source, Targets(tags, labels)), min(1.0, float(confidence)))
