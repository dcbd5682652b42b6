"""Map meanings to a tagger's outputs, and back.

A tagger is a stock token classifier. Its first outputs are a B and an I for each (intent, slot), which are read at the
first token of each word. Next come the labels: the intents, and then the constants. Where those are read depends on the
tagger's pooling. A tagger that pools over clauses has three more outputs, which `CLAUSE_OUTPUTS` names.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from armilu.models.inputs import EncodedInput
from armilu.models.tagger.config import TaggerConfig
from armilu.notation import Act, Meaning
from armilu.notation.bio import read_tags, tag_name, write_tags
from armilu.notation.frame import NO_SLOT, Span, gap
from armilu.notation.meaning import from_numbered_acts
from armilu.values.affixes import trimmed
from armilu.values.mentions import MentionFinder

type Logits = NDArray[np.floating]

#: The rival of every intent, the log odds that a clause starts at a word, and a token's weight within its clause.
CLAUSE_OUTPUTS = ("#no-intent", "#clause-start", "#salience")
NO_INTENT, CLAUSE_START, SALIENCE = range(-len(CLAUSE_OUTPUTS), 0)

#: What a mention of a declared value adds to the log odds of its tags.
_MENTION_BONUS = 4.0
#: The more intents there are, the likelier it is that one resembles an off-topic turn by chance. So beyond the usual
#: number, the log odds of having no intent grow with the logarithm of their number.
_USUAL_INTENTS, _NO_INTENT_GROWTH = 14, 1.3


class Targets(NamedTuple):
    """The outputs that are switched on: (word, output) pairs for the tags, and outputs for the labels."""

    tags: list[tuple[int, int]]
    labels: list[int]


def soft_maximum(logits: Logits) -> Logits:
    """Pool the logits of some tokens into one for each output, as the log of the sum of their exponentials."""
    largest = logits.max(0).astype(float)
    return largest + np.log(np.exp(logits - largest).sum(0))


def no_intent_bonus(outputs: LabelEncoder) -> float:
    """Return what a saved tagger with clauses adds to the log odds that a clause has no intent."""
    return _NO_INTENT_GROWTH * math.log(max(1, outputs.intent_count / _USUAL_INTENTS))


def _without_overlaps(acts: list[Act]) -> list[Act]:
    """Of any values that share words, keep only the longest. In a clause, a word has one tag at most."""
    kept = [act for act in acts if act.start is None]
    spans: list[Span] = []
    for start, end, act in sorted(
        ((a.start, a.end or 0, a) for a in acts if a.start is not None), key=lambda v: v[0] - v[1]
    ):
        if all(gap((start, end), other) >= 0 for other in spans):
            spans.append((start, end))
            kept.append(act)
    return kept


class LabelEncoder:
    """Numbers a tagger's outputs from its ontology, and converts between meanings and those numbers."""

    def __init__(self, config: TaggerConfig) -> None:
        ontology, self._config = config.ontology, config
        slots = [(intent, *slot) for intent, found in ontology.slots.items() for slot in found.items()]
        #: The intent and the slot of each tag, and the act that each label stands for.
        self.tag_acts = [Act(intent, name) for intent, name, values in slots if values.words]
        self.label_acts = [Act(intent) for intent in ontology.slots]
        self.label_acts += [Act(intent, name, value) for intent, name, values in slots for value in values.constants]
        tags = [f"{side}-{tag_name(act.intent, act.slot or '')}" for act in self.tag_acts for side in "BI"]
        labels = [write_tags([act], [])[1][-1] for act in self.label_acts]
        self.names = tags + labels + list(CLAUSE_OUTPUTS if config.pooling == "clauses" else ())
        self.tag_count, self.intent_count = len(tags), len(ontology.slots)
        self.label_range = slice(len(tags), len(tags) + len(labels))
        # The first labels are the intents. The next two lists give the intent that each tag and each label belongs to.
        numbers = {intent: n for n, intent in enumerate(ontology.slots)}
        self.tag_intents = [numbers[act.intent] for act in self.tag_acts]
        self.label_intents = [numbers[act.intent] for act in self.label_acts]
        #: The tags of each slot, one for every intent that has the slot.
        self.slot_tags: dict[str, list[int]] = {}
        for tag, act in enumerate(self.tag_acts):
            self.slot_tags.setdefault(act.slot or "", []).append(tag)
        self._tags = {name: n for n, name in enumerate(tags)}
        self._labels = {name: n for n, name in enumerate(labels, len(tags))}
        #: For each intent that takes slots, its label for "no slot in this turn", or None if training never saw that.
        bare = {act.intent: n for n, act in enumerate(self.label_acts) if act[1:3] == (NO_SLOT.name, NO_SLOT.value)}
        self.no_slot_labels = {numbers[intent]: bare.get(intent) for intent, found in ontology.slots.items() if found}
        declared = self.slot_tags if config.pooling != "cls" else ()
        self._find_mentions = MentionFinder(config.schema, declared, config.synonym_slots)

    def encode(self, source: EncodedInput, meaning: Meaning) -> Targets:
        """Encode a meaning as the tagger's target outputs. Labels outside the ontology are dropped."""
        acts = _without_overlaps(meaning.acts()) if self._config.pooling == "clauses" else meaning.acts()
        if self._config.joint_decoding:
            acts = [act if act.slot is not None else Act(act.intent, NO_SLOT.name, str(NO_SLOT.value)) for act in acts]
        tags, labels = write_tags(acts, source.turn.spans)
        return Targets(
            [(word, self._tags[tag]) for word, found in enumerate(tags) for tag in found if tag in self._tags],
            [self._labels[label] for label in labels if label in self._labels],
        )

    def encode_parts(self, source: EncodedInput, meaning: Meaning) -> list[Targets]:
        """Encode each frame by itself if the tagger pools over clauses, and otherwise the whole meaning as one part."""
        frames = meaning.frames if self._config.pooling == "clauses" else ()
        return [self.encode(source, part) for part in [Meaning((frame,)) for frame in frames] or [meaning]]

    def decode(self, source: EncodedInput, *parts: Targets) -> Meaning:
        """Build the meaning that some outputs stand for. This is the inverse of `encode`.

        An intent that is in several `parts` gets a frame for each.
        """
        return from_numbered_acts((n, act) for n, part in enumerate(parts) for act in self.acts(source, part))

    def acts(self, source: EncodedInput, targets: Targets) -> Iterable[Act]:
        """Return the acts that some outputs stand for."""
        turn = source.turn
        tags: list[list[str]] = [[] for _ in turn.spans]
        for word, output in targets.tags:
            tags[word].append(self.names[output])
        labels: Sequence[str] = [self.names[output] for output in targets.labels]
        return map(self.trimmed, read_tags(tags, labels, turn.text, turn.spans))

    def evidence(self, source: EncodedInput) -> list[tuple[int, int, float]]:
        """Return what the schema adds to the logits of an input's tags, as (word, output, log odds).

        A mention favours tagging exactly its words, as one value.
        """
        cells, words = [], source.turn.spans
        for first, stop, slots in self._find_mentions(source.turn.text, words):
            for begin in (2 * tag for slot in set(slots) for tag in self.slot_tags[slot]):
                cells += [(first, begin, _MENTION_BONUS)]
                cells += [(word, begin + 1, _MENTION_BONUS) for word in range(first + 1, stop)]
        return cells

    def trimmed(self, act: Act) -> Act:
        """Return an act without its slot's affixes, unless the schema lists its value whole."""
        if not (affixes := self._config.affixes.get(slot := act.slot or "")):
            return act
        return act if self._config.schema.listed(slot, act.value or "") else trimmed(act, affixes)
