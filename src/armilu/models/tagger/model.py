"""A loaded tagger: an engine computes the logits, and a decoder turns them into a meaning and its probability."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from armilu.models.inputs import EncodedInput
from armilu.models.model import Prediction
from armilu.models.tagger.clause_decoding import decode_clauses
from armilu.models.tagger.confidence import act_probabilities
from armilu.models.tagger.config import TaggerConfig
from armilu.models.tagger.crf import TagPath, log_partition, viterbi
from armilu.models.tagger.labels import LabelEncoder, Logits, Targets, soft_maximum
from armilu.notation import Meaning

#: Runs the network, and returns the logits of each input with one row for each token.
type Engine = Callable[[Sequence[EncodedInput]], Iterable[Logits]]

#: The largest penalty, in log odds, for an intent that has none of its slots. A very likely intent outweighs it.
_NO_SLOT_PENALTY = -3.0


class Tagger:
    """The `Model` that tags the words of a turn and labels the whole turn."""

    def __init__(self, config: TaggerConfig, engine: Engine) -> None:
        self.decoder, self.engine = Decoder(config), engine

    def predict(self, inputs: Sequence[EncodedInput]) -> list[Prediction]:
        """Return one prediction for each input, in order."""
        pairs = zip(inputs, self.engine(inputs), strict=True)
        return [self.decoder.decode(source, logits) for source, logits in pairs]

    def favour_latency(self) -> None:
        """Give a lone input more than one core. torch does so by itself."""
        if share := getattr(self.engine, "share_lone_inputs", None):
            share()

    def oracle(self, source: EncodedInput, meaning: Meaning) -> Meaning:
        """Return what is left of a meaning after encoding it as this tagger's outputs and decoding it again."""
        outputs = self.decoder.outputs
        return outputs.decode(source, *outputs.encode_parts(source, meaning))


class Decoder:
    """Decides from the logits which of a tagger's outputs are switched on."""

    def __init__(self, config: TaggerConfig) -> None:
        self.outputs, self._config = LabelEncoder(config), config
        self._threshold_logit = math.log(config.threshold / (1 - config.threshold))

    def decode(self, source: EncodedInput, logits: Logits) -> Prediction:
        """Return the most likely meaning for an input's logits, with its probability."""
        outputs, split = self.outputs, self.outputs.tag_count
        words = logits[(edges := source.word_edges())[:-1], :split].astype(float)
        for word, output, bonus in outputs.evidence(source):
            words[word, output] += bonus
        if self._config.pooling == "clauses":
            return decode_clauses(outputs, source, logits, words, self._config.one_intent)
        if self._config.pooling == "cls":
            labels = logits[source.cls_position, split:].astype(float)
        else:
            labels = soft_maximum(logits[source.turn_start : edges[-1], split:])
        choose = self._decode_jointly if self._config.joint_decoding else self._decode_independently
        tags, chosen, tags_log_probability = choose(words, labels)
        confidence = math.exp(min(0, tags_log_probability + labels[chosen].sum() - np.logaddexp(0, labels).sum()))
        part, intents = Targets(tags, [split + n for n in chosen]), np.exp(-np.logaddexp(0, -labels)).tolist()
        acts = dict(act_probabilities(outputs, source, part, words, labels, intents))
        return Prediction(outputs.decode(source, part), confidence, acts, intents[: outputs.intent_count])

    def _decode_independently(self, words: Logits, labels: Logits) -> tuple[list[tuple[int, int]], list[int], float]:
        """Decode as the paper does, by taking each tag and each label whose probability is above the threshold.

        Returns the tags, the labels, and the log probability of the tags.
        """
        begins, insides = words[:, ::2], words[:, 1::2]
        odds = np.logaddexp(begins, insides)
        on = odds > self._threshold_logit
        tags = [(word, 2 * tag + int(insides[word, tag] > begins[word, tag])) for word, tag in np.argwhere(on).tolist()]
        return (
            tags,
            np.flatnonzero(labels > self._threshold_logit).tolist(),
            odds[on].sum() - np.logaddexp(0, odds).sum(),
        )

    def _decode_jointly(self, words: Logits, labels: Logits) -> tuple[list[tuple[int, int]], list[int], float]:
        """Take each intent whose log odds, added to those of its best slots, are above the threshold.

        Returns the tags, the labels, and the log probability of the tags.
        """
        outputs, overlaps = self.outputs, self._config.overlaps
        likely = np.flatnonzero(words.max(0).reshape(-1, 2).max(1) > self._threshold_logit).tolist()
        rows, odds = (words - self._threshold_logit).tolist() if likely else [], labels - self._threshold_logit
        constants = [n for n in np.flatnonzero(odds > 0).tolist() if n >= outputs.intent_count]

        def paths(intents: list[int]) -> list[TagPath]:
            """Find the best tags for some intents. Unless a word may have several tags, they compete for the words."""
            tags = [tag for tag in likely if outputs.tag_intents[tag] in intents]
            return [viterbi(rows, group) for group in ([[tag] for tag in tags] if overlaps else [tags])]

        tag_scores = np.zeros(outputs.intent_count)
        for intent in {outputs.tag_intents[tag] for tag in likely}:
            tag_scores[intent] = sum(path.score for path in paths([intent]))
        intent_scores, no_slot = self._intent_scores(odds, constants)
        totals = intent_scores + np.where(tag_scores > 0, tag_scores, no_slot)
        intents = [int(totals.argmax())] if self._config.one_intent else np.flatnonzero(totals > 0).tolist()
        if not overlaps:
            intents = _drop_outcompeted(
                intents, lambda some: self._joint_score(some, paths(some)[0], intent_scores, no_slot)
            )
        found = paths(intents)
        tags = [tag for path in found for tag in path.tags]
        weight = sum(path.score for path in found) + len(tags) * self._threshold_logit
        normaliser = log_partition(words if outputs.tag_count else (), overlaps, np.logaddexp, np.logaddexp.reduce)
        return tags, intents + [n for n in constants if outputs.label_intents[n] in intents], weight - normaliser

    def _intent_scores(self, odds: Logits, constants: list[int]) -> tuple[Logits, Logits]:
        """Return each intent's log odds, its constants' included, and its penalty if it gets no tagged words."""
        intent_scores, no_slot = odds[: self.outputs.intent_count].copy(), np.zeros(self.outputs.intent_count)
        for intent, label in self.outputs.no_slot_labels.items():
            no_slot[intent] = _NO_SLOT_PENALTY if label is None else max(_NO_SLOT_PENALTY, odds[label])
        for constant in constants:
            intent_scores[intent := self.outputs.label_intents[constant]] += odds[constant]
            no_slot[intent] = 0
        return intent_scores, no_slot

    def _joint_score(self, intents: list[int], path: TagPath, intent_scores: Logits, no_slot: Logits) -> float:
        """Return the log odds of several intents together, when `path` divides the turn's words among them."""
        tagged = {self.outputs.tag_intents[output // 2] for _, output in path.tags}
        return path.score + sum(intent_scores[intent] + no_slot[intent] * (intent not in tagged) for intent in intents)


def _drop_outcompeted(intents: list[int], joint_score: Callable[[list[int]], float]) -> list[int]:
    """Drop intents one at a time while that does not lower the joint score.

    This removes an intent that was chosen only for words which another intent has since won.
    """
    while len(intents) > 1:
        fewer = max(([other for other in intents if other != intent] for intent in intents), key=joint_score)
        if joint_score(fewer) < joint_score(intents):
            break
        intents = fewer
    return intents
