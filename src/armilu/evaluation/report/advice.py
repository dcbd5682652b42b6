"""What cross-validation says about the training data: which intents need examples, and which labels look wrong."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from armilu.evaluation.predictions import SystemOutput
from armilu.evaluation.report.mistakes import Mistake
from armilu.notation import Meaning, Turn
from armilu.notation.frame import fold
from armilu.scoring import Scores

#: An intent needs more examples if its recall is below the first, or if it is ever missed with fewer than the second.
ENOUGH_RECALL, ENOUGH_EXAMPLES = 0.8, 10
#: An intent with fewer examples than this is missed for want of them, which says nothing about their labels.
_MIN_EXAMPLES_TO_DOUBT = 5

type _Intents = frozenset[str]


def needy_intents(scores: Scores) -> list[str]:
    """Return the intents that need more examples, from the lowest recall up."""
    rows = scores["by_intent"]
    needy = (
        name
        for name, row in rows.items()
        if row["support"] and row["recall"] < (ENOUGH_RECALL if row["support"] >= ENOUGH_EXAMPLES else 1)
    )
    return sorted(needy, key=lambda name: (rows[name]["recall"], rows[name]["support"]))


def suspect_labels(
    turns: Sequence[Turn], outputs: Sequence[SystemOutput], mistakes: Sequence[Mistake]
) -> list[Mistake]:
    """Return the mistakes whose reference may be the wrong one, with the most confident predictions first.

    Such a turn was given other intents, and either another example with the same text and context has those, or the
    model was at least as sure as it is on average when it gives them rightly. That bar needs no calibration.
    """
    wrong = {mistake.position for mistake in mistakes}
    examples: dict[_Intents, int] = defaultdict(int)
    when_right: dict[_Intents, list[float]] = defaultdict(list)
    labelled = set()
    for n, (turn, output) in enumerate(zip(turns, outputs, strict=True)):
        examples[intents := _intents(turn.meaning)] += 1
        labelled.add((_wording(turn), intents))
        if n not in wrong and output.confidence is not None:
            when_right[intents].append(output.confidence)
    bars = {intents: fmean(confidences) for intents, confidences in when_right.items()}

    def is_suspect(mistake: Mistake) -> bool:
        given, wanted = _intents(mistake.prediction), _intents(mistake.turn.meaning)
        sure = given in bars and (mistake.output.confidence or 0) >= bars[given]
        learnable = examples[wanted] >= _MIN_EXAMPLES_TO_DOUBT
        return not given <= wanted and ((sure and learnable) or (_wording(mistake.turn), given) in labelled)

    return sorted(filter(is_suspect, mistakes), key=lambda mistake: -(mistake.output.confidence or 0))


def _intents(meaning: Meaning) -> _Intents:
    return frozenset(fold(frame.intent) for frame in meaning.walk())


def _wording(turn: Turn) -> tuple[str, ...]:
    return tuple(map(fold, (*turn.context, turn.text)))
