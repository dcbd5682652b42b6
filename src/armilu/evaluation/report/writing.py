"""Fill in the page's template, inline its style and its scripts, and write it."""

import secrets
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from armilu.errors import DataError
from armilu.evaluation.predictions import SystemOutput
from armilu.evaluation.report.advice import ENOUGH_EXAMPLES, ENOUGH_RECALL, needy_intents, suspect_labels
from armilu.evaluation.report.mistakes import KINDS, MISLABELLED, Mistake, errors_by_kind, find_mistakes, index_mistakes
from armilu.evaluation.report.payload import data_blocks
from armilu.files import require_writable, staged
from armilu.notation import Turn
from armilu.scoring import Scores
from armilu.scoring.breakdown import PARTITIONS, reliability
from armilu.scoring.tables import HEADLINES, percent, score_tables, summary_lines

#: How the reports of every release begin.
_OPENING = b'<!doctype html>\n<html lang="en" data-generator="armilu">'


def require_replaceable(path: Path) -> None:
    """Raise DataError if a path cannot be written, or holds anything other than an earlier report."""
    if path.exists() and not _is_report(path):
        raise DataError(f"{path} already exists and is not one of ARMILU's reports; choose another name")
    require_writable(path.parent)


def write_report(
    path: Path, title: str, turns: Sequence[Turn], outputs: Sequence[SystemOutput], scores: Scores
) -> None:
    """Write the report of a system's outputs. `scores` is what `summarise` returned for them."""
    require_replaceable(path)
    mistakes, is_cross_validated = find_mistakes(turns, outputs), "folds" in scores
    suspects = suspect_labels(turns, outputs, mistakes) if is_cross_validated else []
    filters = index_mistakes(mistakes, {suspect.position for suspect in suspects})
    page = _template().render(
        title=title,
        scores=scores,
        tables=score_tables(scores),
        remarks=summary_lines(scores),
        calibration=_calibration(outputs, mistakes),
        wrong=len(mistakes),
        filters=filters,
        errors=errors_by_kind(mistakes, filters),
        needy=needy_intents(scores) if is_cross_validated else [],
        suspects=suspects,
        blocks=data_blocks(mistakes, filters),
        nonce=secrets.token_hex(16),
    )
    with staged(path) as draft:
        draft.write_bytes(_OPENING + page.encode(errors="replace"))


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING


def _calibration(outputs: Sequence[SystemOutput], mistakes: Sequence[Mistake]) -> dict[str, Any] | None:
    """Measure calibration on the turns that have a confidence, and count them as `turns`. None if there are none."""
    wrong = {mistake.position for mistake in mistakes}
    rated = {n: output.confidence for n, output in enumerate(outputs) if output.confidence is not None}
    return reliability([*rated.values()], [n not in wrong for n in rated]) | {"turns": len(rated)} if rated else None


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("armilu.evaluation.report", "page")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"percent": percent, "thousands": "{:,}".format}
    environment.globals |= {
        "source": lambda name: loader.get_source(environment, name)[0],
        "ENOUGH_EXAMPLES": ENOUGH_EXAMPLES,
        "ENOUGH_RECALL": ENOUGH_RECALL,
        "HEADLINES": HEADLINES,
        "KINDS": KINDS,
        "MISLABELLED": MISLABELLED,
        "PARTITIONS": PARTITIONS,
    }
    return environment.get_template("report.html")
