"""Map meanings to a tagger's outputs, and back.

A tagger is a stock token classifier. Its first outputs are a B and an I for each (intent, slot), which are read at the
first token of each word. The remaining outputs are the labels of the whole turn, which are read at `[CLS]`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from armilu.models.inputs import EncodedInput
from armilu.models.tagger.config import TaggerConfig
from armilu.notation import Act, Meaning
from armilu.notation.bio import read_tags, tag_name, write_tags
from armilu.notation.frame import NO_SLOT

type Logits = NDArray[np.floating]


class Targets(NamedTuple):
    """The outputs that are switched on: (word, output) pairs for the tags, and outputs for the turn's labels."""

    tags: list[tuple[int, int]]
    labels: list[int]


class LabelEncoder:
    """Numbers a tagger's outputs from its ontology, and converts between meanings and those numbers."""

    def __init__(self, config: TaggerConfig) -> None:
        ontology, self._has_no_slot_labels = config.ontology, config.joint_decoding
        slots = [(intent, *slot) for intent, found in ontology.slots.items() for slot in found.items()]
        tags = [f"{side}-{tag_name(intent, name)}" for intent, name, values in slots if values.words for side in "BI"]
        acts = [Act(intent) for intent in ontology.slots]
        acts += [Act(intent, name, value) for intent, name, values in slots for value in values.constants]
        labels = [write_tags([act], [])[1][-1] for act in acts]
        self.names = tags + labels
        self.tag_count, self.intent_count = len(tags), len(ontology.slots)
        # The first labels are the intents. The next two lists give the intent that each tag and each label belongs to.
        numbers = {intent: n for n, intent in enumerate(ontology.slots)}
        self.tag_intents = [numbers[intent] for intent, _, values in slots if values.words]
        self.label_intents = [numbers[act.intent] for act in acts]
        self._tags = {name: n for n, name in enumerate(tags)}
        self._labels = {name: n for n, name in enumerate(labels, len(tags))}
        #: For each intent that takes slots, its label for "no slot in this turn", or None if training never saw that.
        bare = {act.intent: n for n, act in enumerate(acts) if act[1:3] == (NO_SLOT.name, NO_SLOT.value)}
        self.no_slot_labels = {numbers[intent]: bare.get(intent) for intent, found in ontology.slots.items() if found}

    def encode(self, source: EncodedInput, meaning: Meaning) -> Targets:
        """Encode a meaning as the tagger's target outputs. Labels outside the ontology are dropped."""
        acts = meaning.acts()
        if self._has_no_slot_labels:
            acts = [act if act.slot is not None else Act(act.intent, NO_SLOT.name, str(NO_SLOT.value)) for act in acts]
        tags, labels = write_tags(acts, source.turn.spans)
        return Targets(
            [(word, self._tags[tag]) for word, found in enumerate(tags) for tag in found if tag in self._tags],
            [self._labels[label] for label in labels if label in self._labels],
        )

    def decode(self, source: EncodedInput, targets: Targets) -> Meaning:
        """Build the meaning that some outputs stand for. This is the inverse of `encode`."""
        turn = source.turn
        tags: list[list[str]] = [[] for _ in turn.spans]
        for word, output in targets.tags:
            tags[word].append(self.names[output])
        labels: Sequence[str] = [self.names[output] for output in targets.labels]
        return Meaning.from_acts(read_tags(tags, labels, turn.text, turn.spans))
