"""Choose a turn's label from the parses of several teachers."""

from collections.abc import Sequence, Set

from armilu.models.model import Prediction
from armilu.notation import Meaning
from armilu.scoring.flatten import flatten


def vote(votes: Sequence[Prediction], evidence: Meaning) -> Prediction:
    """Return the teacher's meaning that is closest to all the votes, with the support that it has.

    A vote weighs as much as its confidence. The `evidence` is a label that may lack some acts, so a meaning gets up to
    one more vote for the share of those acts that it has. Support is the mean confidence that the teachers give to that
    very meaning. If the meaning has all of the evidence, that counts as one more teacher, who is sure.
    """
    sets, hints = [flatten(found.meaning) for found in votes], flatten(evidence)[2]

    def agreement(n: int) -> float:
        acts = sets[n][2]
        closeness = sum(found.confidence * _f1(acts, other[2]) for found, other in zip(votes, sets, strict=True))
        return closeness + (len(acts & hints) / len(hints) if hints else 0)

    best = max(range(len(votes)), key=lambda n: (agreement(n), votes[n].confidence))
    support = [found.confidence * (other == sets[best]) for found, other in zip(votes, sets, strict=True)]
    support += [float(hints <= sets[best][2])] if hints else []
    return Prediction(votes[best].meaning, sum(support) / len(support))


def _f1(one: Set[object], other: Set[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0
