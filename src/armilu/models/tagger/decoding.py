"""From a tagger's logits to a meaning, and the probability of that meaning."""

import math
from collections.abc import Callable

import numpy as np

from armilu.models.inputs import Input
from armilu.models.model import Prediction
from armilu.models.settings import Settings
from armilu.models.tagger.outputs import Logits, Outputs, Targets
from armilu.models.tagger.search import Path, best_path, log_total

#: The most that an intent loses, in log odds, for having none of its slots. One that is sure enough still stands.
_BARE = -3.0


class Decoder:
    """Chooses the outputs that are on."""

    def __init__(self, settings: Settings) -> None:
        assert settings.threshold is not None
        self.outputs, self._settings = Outputs(settings), settings
        self._cut = math.log(settings.threshold / (1 - settings.threshold))

    def decode(self, source: Input, logits: Logits) -> Prediction:
        """The meaning that an input's logits give."""
        split = self.outputs.tag_count
        words = logits[source.word_positions(), :split].astype(float)
        labels = logits[source.summary, split:].astype(float)
        choose = self._whole_meaning if self._settings.whole_meaning else self._each_alone
        tags, chosen, tags_log_probability = choose(words, labels)
        confidence = math.exp(min(0, tags_log_probability + labels[chosen].sum() - np.logaddexp(0, labels).sum()))
        return Prediction(self.outputs.meaning(source, Targets(tags, [split + n for n in chosen])), confidence)

    def _each_alone(self, words: Logits, labels: Logits) -> tuple[list[tuple[int, int]], list[int], float]:
        """The paper's way: each tag and label whose probability is above the threshold."""
        begins, insides = words[:, ::2], words[:, 1::2]
        odds = np.logaddexp(begins, insides)
        on = odds > self._cut
        tags = [(word, 2 * tag + int(insides[word, tag] > begins[word, tag])) for word, tag in np.argwhere(on).tolist()]
        return tags, np.flatnonzero(labels > self._cut).tolist(), odds[on].sum() - np.logaddexp(0, odds).sum()

    def _whole_meaning(self, words: Logits, labels: Logits) -> tuple[list[tuple[int, int]], list[int], float]:
        """The intents whose own odds and those of their slots are high enough, with those slots."""
        outputs, overlaps = self.outputs, self._settings.overlaps
        likely = np.flatnonzero(words.max(0).reshape(-1, 2).max(1) > self._cut).tolist()
        rows, odds = (words - self._cut).tolist() if likely else [], labels - self._cut
        constants = [n for n in np.flatnonzero(odds > 0).tolist() if n >= outputs.intent_count]

        def paths(intents: list[int]) -> list[Path]:
            """The best values of some intents. Unless words may have several tags, the tags compete for them."""
            tags = [tag for tag in likely if outputs.tag_intents[tag] in intents]
            return [best_path(rows, group) for group in ([[tag] for tag in tags] if overlaps else [tags])]

        gains = np.zeros(outputs.intent_count)
        for intent in {outputs.tag_intents[tag] for tag in likely}:
            gains[intent] = sum(path.gain for path in paths([intent]))
        own, bare = self._without_words(odds, constants)
        alone = own + np.where(gains > 0, gains, bare)
        intents = [int(alone.argmax())] if self._settings.one_intent else np.flatnonzero(alone > 0).tolist()
        if not overlaps:
            intents = _without_rivals(intents, lambda some: self._together(some, paths(some)[0], own, bare))
        found = paths(intents)
        tags = [tag for path in found for tag in path.tags]
        weight = sum(path.gain for path in found) + len(tags) * self._cut
        ways = log_total(words if outputs.tag_count else (), overlaps, np.logaddexp, np.logaddexp.reduce)
        return tags, intents + [n for n in constants if outputs.label_intents[n] in intents], weight - ways

    def _without_words(self, odds: Logits, constants: list[int]) -> tuple[Logits, Logits]:
        """Each intent's odds with those of its constants, and what it loses unless it gets words."""
        own, bare = odds[: self.outputs.intent_count].copy(), np.zeros(self.outputs.intent_count)
        for intent, label in self.outputs.bare_labels.items():
            bare[intent] = _BARE if label is None else max(_BARE, odds[label])
        for constant in constants:
            own[intent := self.outputs.label_intents[constant]] += odds[constant]
            bare[intent] = 0
        return own, bare

    def _together(self, intents: list[int], path: Path, own: Logits, bare: Logits) -> float:
        """The log odds of some intents that share the words of a turn out among them."""
        tagged = {self.outputs.tag_intents[output // 2] for _, output in path.tags}
        return path.gain + sum(own[intent] + bare[intent] * (intent not in tagged) for intent in intents)


def _without_rivals(intents: list[int], worth: Callable[[list[int]], float]) -> list[int]:
    """Drop, one by one, the intents that stood only by words that another one has won."""
    while len(intents) > 1:
        fewer = max(([other for other in intents if other != intent] for intent in intents), key=worth)
        if worth(fewer) < worth(intents):
            break
        intents = fewer
    return intents
