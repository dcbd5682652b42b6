"""What each output of a tagger means.

A tagger is a stock token classifier. Its first outputs are a (B, I) pair for each tag, read at the first piece of
each word, against an O whose logit is zero. The rest are the labels of the whole turn, read at `[CLS]`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from armilu.models.inputs import Input
from armilu.models.settings import Settings
from armilu.notation import Act, Meaning
from armilu.notation.bio import read_tags, tag_name, write_tags
from armilu.notation.frame import NO_SLOT

Logits = NDArray[np.floating]


class Targets(NamedTuple):
    """The outputs that are on: (word, output) for tags, and outputs for the turn's labels."""

    tags: list[tuple[int, int]]
    labels: list[int]


class Outputs:
    """Maps meanings to a tagger's outputs and back."""

    def __init__(self, settings: Settings) -> None:
        ontology, self._labels_bare = settings.ontology, settings.whole_meaning
        slots = [(intent, *slot) for intent, found in ontology.slots.items() for slot in found.items()]
        tags = [f"{side}-{tag_name(intent, name)}" for intent, name, values in slots if values.words for side in "BI"]
        acts = [Act(intent) for intent in ontology.slots]
        acts += [Act(intent, name, value) for intent, name, values in slots for value in values.constants]
        labels = [write_tags([act], [])[1][-1] for act in acts]
        self.names = tags + labels
        self.tag_count, self.intent_count = len(tags), len(ontology.slots)
        # The first labels are the intents. Each tag and label belongs to one of them.
        numbers = {intent: n for n, intent in enumerate(ontology.slots)}
        self.tag_intents = [numbers[intent] for intent, _, values in slots if values.words]
        self.label_intents = [numbers[act.intent] for act in acts]
        self._tags = {name: n for n, name in enumerate(tags)}
        self._labels = {name: n for n, name in enumerate(labels, len(tags))}
        #: For each intent that takes slots, the label that says that it has none here, if it ever had none.
        bare = {act.intent: n for n, act in enumerate(acts) if act[1:3] == (NO_SLOT.name, NO_SLOT.value)}
        self.bare_labels = {numbers[intent]: bare.get(intent) for intent, found in ontology.slots.items() if found}

    def targets(self, source: Input, meaning: Meaning) -> Targets:
        """The outputs that say a meaning, as far as there are any."""
        acts = meaning.acts()
        if self._labels_bare:
            acts = [act if act.slot is not None else Act(act.intent, NO_SLOT.name, str(NO_SLOT.value)) for act in acts]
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
