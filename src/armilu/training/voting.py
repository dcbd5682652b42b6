"""Choose a turn's label from the parses of several teachers."""

from collections.abc import Sequence, Set

from armilu.models.model import Prediction
from armilu.notation import Meaning
from armilu.scoring.flatten import Sets, flatten


def vote(votes: Sequence[Prediction], evidence: Meaning) -> Prediction:
    """Return the teacher's meaning that is closest to all the votes, with the support that it has.

    A vote weighs as much as its confidence. The `evidence` is a label that may lack some acts, so a meaning gets up to
    one more vote for the share of those acts that it has. Support is the mean confidence that the teachers give to that
    very meaning. Any evidence counts as one more teacher, who is for the meaning if that has all its acts.
    """
    sets, hints = [flatten(found.meaning) for found in votes], _acts(flatten(evidence))

    def agreement(n: int) -> float:
        acts = _acts(sets[n])
        closeness = sum(found.confidence * _f1(acts, _acts(other)) for found, other in zip(votes, sets, strict=True))
        return closeness + (len(acts & hints) / len(hints) if hints else 0)

    best = max(range(len(votes)), key=lambda n: (agreement(n), votes[n].confidence))
    support = [found.confidence * (other == sets[best]) for found, other in zip(votes, sets, strict=True)]
    support += [float(hints <= _acts(sets[best]))] if hints else []
    return Prediction(votes[best].meaning, sum(support) / len(support))


def _acts(sets: Sets) -> Set[object]:
    _intents, _pairs, triples, *_ = sets
    return triples


def _f1(one: Set[object], other: Set[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0
