"""Turn the logits of a tagger that pools over clauses into a meaning: first each clause's intent, then its slots."""

import math

import numpy as np

from armilu.models.inputs import EncodedInput
from armilu.models.model import ActKey, Prediction
from armilu.models.tagger.clauses import Clause, ClauseScorer
from armilu.models.tagger.confidence import act_probabilities
from armilu.models.tagger.crf import log_partition, viterbi
from armilu.models.tagger.labels import LabelEncoder, Logits, Targets, soft_maximum


def decode_clauses(
    outputs: LabelEncoder, source: EncodedInput, logits: Logits, words: Logits, one_intent: bool
) -> Prediction:
    """Return the most likely meaning. `words` has the logits of each word's tags, with the schema's evidence."""
    scorer, edges = ClauseScorer(outputs, source, logits), source.word_edges()
    clauses, confidence, intents = scorer.single() if one_intent else scorer.best()
    parts: list[Targets] = []
    acts: dict[ActKey, float] = {}
    for clause in clauses:
        labels = soft_maximum(logits[edges[clause.first] : edges[clause.stop], outputs.label_range])
        part, log_probability = _slots(outputs, clause, words, labels)
        confidence *= math.exp(min(0, log_probability))
        acts.update(act_probabilities(outputs, source, part, words, labels, intents))
        _add_part(outputs, parts, part)
    as_one_clause = scorer.probabilities(0, len(words))[:-1].tolist()
    return Prediction(outputs.decode(source, *parts), float(confidence), acts, as_one_clause)


def _slots(outputs: LabelEncoder, clause: Clause, words: Logits, labels: Logits) -> tuple[Targets, float]:
    """Return the best tags and constants of a clause, and their log probability given its intent."""
    first, stop, intent = clause
    constants = [n for n, owner in enumerate(outputs.label_intents) if owner == intent != n]
    chosen = [outputs.tag_count + n for n in (intent, *(n for n in constants if labels[n] > 0))]
    log_probability = -float(np.logaddexp(0, -abs(labels[constants])).sum())
    if not (tags := [n for n, owner in enumerate(outputs.tag_intents) if owner == intent]):
        return Targets([], chosen), log_probability
    own = words[first:stop, 2 * tags[0] : 2 * tags[-1] + 2]  # The tags of one intent lie side by side.
    path = viterbi(own.tolist(), np.flatnonzero(own.max(0).reshape(-1, 2).max(1) > 0).tolist())
    log_probability += path.score - log_partition(own, False, np.logaddexp, np.logaddexp.reduce)
    return Targets([(first + word, 2 * tags[0] + output) for word, output in path.tags], chosen), log_probability


def _add_part(outputs: LabelEncoder, parts: list[Targets], part: Targets) -> None:
    """Add a clause's targets to the latest part of its intent or, if that has one of its slots, as a new part."""
    earlier = next((other for other in reversed(parts) if other.labels[0] == part.labels[0]), None)
    if earlier and _filled(outputs, earlier).isdisjoint(_filled(outputs, part)):
        earlier.tags.extend(part.tags)
        earlier.labels.extend(part.labels[1:])
    else:
        parts.append(part)


def _filled(outputs: LabelEncoder, part: Targets) -> set[str | None]:
    constants = {outputs.label_acts[label - outputs.tag_count].slot for label in part.labels[1:]}
    return constants | {outputs.tag_acts[output // 2].slot for _, output in part.tags}
