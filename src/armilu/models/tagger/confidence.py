"""The probability of each act of a tagger's prediction."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from armilu.models.inputs import EncodedInput
from armilu.models.model import ActKey, act_key
from armilu.models.tagger.labels import LabelEncoder, Logits, Targets
from armilu.notation import Act


def act_probabilities(
    outputs: LabelEncoder,
    source: EncodedInput,
    part: Targets,
    words: Logits,
    labels: Logits,
    intents: Mapping[int, float] | Sequence[float],
) -> Iterator[tuple[ActKey, float]]:
    """Yield the probability of each act of `part`: that of its intent, times that of its value given the intent.

    `words` has the logits of each word's tags, `labels` those of the labels, and `intents` the intents' probabilities.
    """
    for label in (output - outputs.tag_count for output in part.labels):
        constant = 1 if label < outputs.intent_count else np.exp(-np.logaddexp(0, -labels[label]))
        yield act_key(outputs.label_acts[label]), intents[outputs.label_intents[label]] * constant
    values: list[list[int]] = []
    for word, output in sorted(part.tags, key=lambda tagged: (tagged[1] // 2, tagged[0])):
        if output % 2 and values and values[-1][::2] == [output // 2, word]:
            values[-1][2] += 1
        else:
            values.append([output // 2, word, word + 1])
    for tag, first, stop in values:
        intent, slot, *_ = outputs.tag_acts[tag]
        start, end = source.turn.offsets(first, stop)
        key = act_key(outputs.trimmed(Act(intent, slot, source.turn.text[start:end], None, start, end)))
        yield key, intents[outputs.tag_intents[tag]] * _value_probability(outputs, words, tag, first, stop)


def _value_probability(outputs: LabelEncoder, words: Logits, tag: int, first: int, stop: int) -> float:
    """Estimate the probability that exactly the words from `first` up to `stop` have a tag.

    That is the probability of its least certain word, against O and the intent's other tags, unless it is less certain
    that the value does not run on into a neighbour.
    """
    rivals = [n for n, intent in enumerate(outputs.tag_intents) if intent == outputs.tag_intents[tag]]
    odds = np.logaddexp(words[first:stop, ::2], words[first:stop, 1::2])
    shares = odds[:, tag] - np.logaddexp(0, np.logaddexp.reduce(odds[:, rivals], 1))
    longer = [words[stop, 2 * tag + 1] - max(0, words[stop, 2 * tag])] if stop < len(words) else []
    longer += [words[first - 1, 2 * tag] + words[first, 2 * tag + 1] - words[first, 2 * tag]] if first else []
    return float(np.exp(min([shares.min(), *-np.logaddexp(0, longer)])))
