"""What each output of a tagger means.

A tagger is a stock token classifier. Its first outputs are a (B, I) pair for each tag, read at the first piece of
each word, against an O whose logit is zero. The rest are the labels of the whole turn, read at `[CLS]`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from armilu.models.inputs import Input
from armilu.models.model import Prediction
from armilu.models.settings import Settings
from armilu.models.tagger.search import Path, best_path, log_total
from armilu.notation import Act, Meaning
from armilu.notation.bio import read_tags, tag_name, write_tags
from armilu.notation.meaning import NO_SLOT

Logits = NDArray[np.float32]

#: The most that an intent loses, in log odds, for having none of its slots. One that is sure enough still stands.
_BARE = -3.0


class Targets(NamedTuple):
    """The outputs that are on: (word, output) for tags, and outputs for the turn's labels."""

    tags: list[tuple[int, int]]
    labels: list[int]


class Outputs:
    """Maps meanings to a tagger's outputs and back."""

    def __init__(self, settings: Settings) -> None:
        assert settings.threshold is not None
        ontology, self._settings = settings.ontology, settings
        self._cut = math.log(settings.threshold / (1 - settings.threshold))
        slots = [(intent, *slot) for intent, found in ontology.slots.items() for slot in found.items()]
        tags = [f"{side}-{tag_name(intent, name)}" for intent, name, values in slots if values.words for side in "BI"]
        acts = [Act(intent) for intent in ontology.slots]
        acts += [Act(intent, name, value) for intent, name, values in slots for value in values.constants]
        labels = [write_tags([act], [])[1][-1] for act in acts]
        self.names = tags + labels
        self.tag_count = len(tags)
        # The first labels are the intents. Each tag and label belongs to one of them.
        numbers = {intent: n for n, intent in enumerate(ontology.slots)}
        self._tag_intents = [numbers[intent] for intent, _, values in slots if values.words]
        self._label_intents = [numbers[act.intent] for act in acts]
        self._tags = {name: n for n, name in enumerate(tags)}
        self._labels = {name: n for n, name in enumerate(labels, len(tags))}
        #: For each intent that takes slots, the label that says that it has none here, if it ever had none.
        bare = {act.intent: n for n, act in enumerate(acts) if act[1:3] == (NO_SLOT.name, NO_SLOT.value)}
        self._bare = {numbers[intent]: bare.get(intent) for intent, found in ontology.slots.items() if found}

    def targets(self, source: Input, meaning: Meaning) -> Targets:
        """The outputs that say a meaning, as far as there are any."""
        acts = [
            act if act.slot is not None else Act(act.intent, NO_SLOT.name, str(NO_SLOT.value)) for act in meaning.acts()
        ]
        tags, labels = write_tags(acts, source.turn.spans)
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

    def decode(self, source: Input, logits: Logits) -> Prediction:
        """The best meaning as a whole: an intent is given if its own odds and those of its slots are high enough."""
        words, whole = logits[source.word_positions(), : self.tag_count], logits[source.summary, self.tag_count :]
        tag_odds, label_odds = words - self._cut, whole - self._cut
        likely = np.flatnonzero(tag_odds.max(0).reshape(-1, 2).max(1) > 0).tolist()
        rows = tag_odds.tolist() if likely else []
        intent_count = len(self._settings.ontology.slots)
        constants = (np.flatnonzero(label_odds[intent_count:] > 0) + intent_count).tolist()
        gains = np.zeros(intent_count)
        for intent in {self._tag_intents[tag] for tag in likely}:
            gains[intent] += sum(path.gain for path in self._paths(rows, likely, [intent]))
        for constant in constants:
            gains[self._label_intents[constant]] += label_odds[constant]
        for intent, bare in self._bare.items():
            gains[intent] = gains[intent] or max(_BARE, _BARE if bare is None else label_odds[bare])
        gains += label_odds[:intent_count]
        intents = [int(gains.argmax())] if self._settings.one_intent else np.flatnonzero(gains > 0).tolist()
        paths = self._paths(rows, likely, intents)
        tags = [tag for path in paths for tag in path.tags]
        labels = intents + [constant for constant in constants if self._label_intents[constant] in intents]
        words, whole = words.astype(float), whole.astype(float)
        chosen = sum(path.gain for path in paths) + len(tags) * self._cut + whole[labels].sum()
        ways = log_total(words if self.tag_count else (), self._settings.overlaps, np.logaddexp, np.logaddexp.reduce)
        confidence = np.exp(chosen - ways - np.logaddexp(0, whole).sum())
        targets = Targets(tags, [self.tag_count + label for label in labels])
        return Prediction(self.meaning(source, targets), min(1.0, float(confidence)))

    def _paths(self, odds: list[list[float]], tags: list[int], intents: list[int]) -> list[Path]:
        """The best values for some intents. Unless words may have several tags, the tags compete for them."""
        tags = [tag for tag in tags if self._tag_intents[tag] in intents]
        return [best_path(odds, group) for group in ([[tag] for tag in tags] if self._settings.overlaps else [tags])]
