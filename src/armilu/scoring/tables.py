"""Format scores as tables for people to read."""

from collections.abc import Iterable, Sequence
from typing import Any

from armilu.scoring.breakdown import PARTITIONS
from armilu.scoring.metric import Scores

#: The paper's four scores.
HEADLINES = {
    "intent_f1": "Intent F1",
    "slot_f1": "(Slot, value) F1",
    "intent_slot_f1": "Intent(slot, value) F1",
    "turn_accuracy": "Turn accuracy",
}

#: Rows of cells. The first is the header.
type Table = list[list[str]]

_LEVELS = {
    "intent": "intent",
    "slot": "(slot, value)",
    "intent_slot": "intent(slot, value)",
    "coreference": "coreference",
}
_PARTS = ("f1", "precision", "recall", "support")


def percent(share: float | None, interval: Sequence[float] | None = None, sign: str = "") -> str:
    """Format a fraction in percent, followed by its interval if one is given. `sign="+"` shows the sign.

    >>> percent(0.775, [0.761, 0.788]), percent(None)
    ('77.5 (76.1 to 78.8)', '-')
    """
    if share is None:
        return "-"
    bounds = f" ({percent(interval[0], sign=sign)} to {percent(interval[1], sign=sign)})" if interval else ""
    return f"{100 * share:{sign}.1f}{bounds}"


def score_tables(scores: Scores) -> dict[str, Table]:
    """Build the tables that the given scores can fill, by name. Levels that no reference has are left out."""
    levels = {title: {part: scores[f"{level}_{part}"] for part in _PARTS} for level, title in _LEVELS.items()}
    tables = {"scores": _f1_table("", {title: parts for title, parts in levels.items() if parts["support"]})}
    if "partitions" in scores:
        tables["partitions"] = [["turn accuracy", "turns in", "in (95% interval)", "turns out", "out (95% interval)"]]
        for name, sides in scores["partitions"].items():
            cells = (
                (f"{side['turns']:,}", percent(side["turn_accuracy"], side["interval"])) for side in sides.values()
            )
            tables["partitions"].append([PARTITIONS[name], *(cell for pair in cells for cell in pair)])
        tables |= {level: _f1_table(f"by {level}", scores[f"by_{level}"]) for level in ("intent", "slot")}
    return tables


def summary_lines(scores: Scores) -> list[str]:
    """Return the lines that go under the first table: turn accuracy, any other totals, and the signature."""
    accuracy, (low, high) = percent(scores["turn_accuracy"]), map(percent, scores["turn_accuracy_interval"])
    lines = [f"turn accuracy {accuracy}, 95% interval {low} to {high}, {scores['turns']:,} turns"]
    lines += overlap_lines(scores)
    if scores["malformed"]:
        lines.append(f"malformed predictions, scored as wrong: {scores['malformed']:,}")
    if "inexpressible" in scores:
        lines.append(f"references that this model cannot express: {scores['inexpressible']:.1%}")
    if "calibration" in scores:
        lines.append(f"calibration error: {scores['calibration']['error']:.3f}")
    return [*lines, scores["signature"]]


def overlap_lines(scores: Scores) -> list[str]:
    """Return the lines that say how a split's turns were kept apart from training, if anything needs saying."""
    lines = []
    if scores.get("left_out"):
        lines.append(f"turns left out because a model trained on them: {scores['left_out']:,}")
    elif scores.get("trained_on"):
        lines.append(f"scored turns that are not held out, because a model trained on them: {scores['trained_on']:,}")
    if scores.get("before_final_fit"):
        lines.append(
            f"turns scored as they were parsed before the final fit learnt them: {scores['before_final_fit']:,}"
        )
        lines.append("for a steadier figure, cross-validate with `armilu evaluate --folds 5`")
    if scores.get("folds"):
        lines.append(
            f"cross-validated in {scores['folds']} folds: each turn was parsed by a model that had not seen it"
        )
    return lines


def format_scores(scores: Scores) -> str:
    """Format all the tables of some scores as plain text, in percent."""
    first, *others = map(format_table, score_tables(scores).values())
    return "\n\n".join(["\n".join([first, *summary_lines(scores)]), *others])


def comparison_table(scores: dict[str, dict[str, Any]]) -> Table:
    """Build the table of a paired test. Empty partitions are left out, as is coreference if neither system has any."""
    titles = HEADLINES | ({"coreference_f1": "Coreference F1"} if _found_links(scores["coreference_f1"]) else {})
    table = [["", "first", "second", "difference (95% interval)", "p", "significant"]]
    rows = {title: scores[key] for key, title in titles.items()}
    rows |= {f"Turn accuracy in {PARTITIONS[key]}": row for key, row in scores["partitions"].items() if row}
    for title, row in rows.items():
        shares = percent(row["first"]), percent(row["second"]), percent(row["difference"], row["interval"], "+")
        table.append([title, *shares, f"{row['p']:.4f}", "yes" if row["p"] < 0.05 else "no"])
    return table


def format_table(table: Iterable[Sequence[str]]) -> str:
    """Align a table's columns as text. Labels with control characters are escaped, to protect the terminal."""
    rows = [[cell if cell.isprintable() else ascii(cell) for cell in row] for row in table]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ([name.ljust(first), *map(str.rjust, cells, widths, strict=True)] for name, *cells in rows)
    return "\n".join(map("  ".join, lines))


def _f1_table(title: str, rows: dict[str, dict[str, float]]) -> Table:
    cells = ([name, *(percent(row[part]) for part in _PARTS[:3]), f"{row['support']:,}"] for name, row in rows.items())
    return [[title, "F1", *_PARTS[1:]], *cells]


def _found_links(row: dict[str, Any]) -> bool:
    return bool(row["first"] or row["second"])
