"""Scores as a table for people."""

from armilu.scoring.result import Scores

_TITLES = {
    "intent": "intent",
    "slot": "(slot, value)",
    "intent_slot": "intent(slot, value)",
    "coreference": "coreference",
}


def report(scores: Scores) -> str:
    """The scores in percent. A level that no reference has, such as coreference, is left out."""
    lines = [f"{'':<20}{'F1':>7}{'precision':>11}{'recall':>8}{'support':>9}"]
    for level, title in _TITLES.items():
        if support := scores[f"{level}_support"]:
            f1, precision, recall = (100 * scores[f"{level}_{key}"] for key in ("f1", "precision", "recall"))
            lines.append(f"{title:<20}{f1:>7.1f}{precision:>11.1f}{recall:>8.1f}{support:>9,}")
    low, high = (100 * bound for bound in scores["turn_accuracy_interval"])
    lines.append(
        f"{'turn accuracy':<20}{100 * scores['turn_accuracy']:>7.1f}"
        f"   95% interval {low:.1f} to {high:.1f}, {scores['turns']:,} turns"
    )
    if scores["malformed"]:
        lines.append(f"malformed predictions, scored as wrong: {scores['malformed']:,}")
    if "inexpressible" in scores:
        lines.append(f"references that this model cannot express: {scores['inexpressible']:.1%}")
    return "\n".join([*lines, scores["signature"]])
