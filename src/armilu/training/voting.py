"""Choose a turn's label from the parses of several teachers."""

from collections.abc import Sequence, Set

from armilu.models.model import Prediction
from armilu.notation import Act, Meaning, Turn, locate
from armilu.notation.frame import fold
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


def completed(label: Prediction, turn: Turn) -> Prediction:
    """Add the acts of a turn's evidence that its label lacks, and give that label full support.

    The label loses any act that competes with one of those, for a slot or for words. If it shares no intent with the
    evidence, it is another reading of the turn, and loses them all.
    """
    acts, hints = label.meaning.acts(turn.text), locate(turn.meaning, turn.text).acts(turn.text)
    known = {key for act in acts for key in (_key(act), (act.intent, None, ""))}
    if not (missing := [hint for hint in hints if _key(hint) not in known]):
        return Prediction(label.meaning, 1.0) if hints else label
    if turn.meaning.nested or label.meaning.nested or {act.intent for act in acts}.isdisjoint(h.intent for h in hints):
        return Prediction(locate(turn.meaning, turn.text), 1.0)
    kept = [act for act in acts if not any(_compete(act, hint) for hint in missing)]
    return Prediction(Meaning.from_acts(kept + missing), 1.0)


def _key(act: Act) -> tuple[str, str | None, str]:
    return act.intent, act.slot, fold(act.value or "")


def _compete(act: Act, hint: Act) -> bool:
    overlap = (act.start or 0) < (hint.end or 0) and (hint.start or 0) < (act.end or 0)
    return overlap or (act.intent == hint.intent and act.slot in (None, hint.slot))


def _acts(sets: Sets) -> Set[object]:
    _intents, _pairs, triples, *_ = sets
    return triples


def _f1(one: Set[object], other: Set[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0
