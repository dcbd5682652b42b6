"""The report: one self-contained HTML page that shows where a system fails."""

import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2

from armilu.errors import DataError
from armilu.evaluation.predictions import SystemOutput
from armilu.files import require_writable, staged
from armilu.notation import Turn
from armilu.notation.drawing import draw, highlight_values
from armilu.scoring import Scores
from armilu.scoring.breakdown import PARTITIONS, partitions_of
from armilu.scoring.flatten import flatten
from armilu.scoring.metric import COLUMNS, count_turns
from armilu.scoring.tables import HEADLINES, percent, score_tables, summary_lines

#: A browser slows down with more than this many drawn turns.
MAX_WRONG_TURNS = 5000

_OPENING = b'<!doctype html>\n<html lang="en" data-generator="armilu">'
_CONTEXT_SHOWN = 2


def require_replaceable(path: Path) -> None:
    """Raise DataError if a path cannot be written, or holds anything other than an earlier report."""
    if path.exists() and not (path.is_file() and path.read_bytes().startswith(_OPENING)):
        raise DataError(f"{path} already exists and is not one of ARMILU's reports; choose another name")
    require_writable(path.parent)


def write_report(
    path: Path, title: str, turns: Sequence[Turn], outputs: Sequence[SystemOutput], scores: Scores
) -> None:
    """Write the report of a system's outputs. `scores` is what `summarise` returned for them."""
    require_replaceable(path)
    loader = jinja2.PackageLoader("armilu.evaluation", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.globals |= {
        "draw": draw,
        "highlight_values": highlight_values,
        "percent": percent,
        "PARTITIONS": PARTITIONS,
    }
    wrong = list(_wrong_turns(turns, outputs))
    page = environment.get_template("report.html").render(
        title=title,
        scores=scores,
        tables=score_tables(scores),
        remarks=summary_lines(scores),
        headlines=HEADLINES,
        wrong=wrong[:MAX_WRONG_TURNS],
        wrong_count=len(wrong),
        nonce=secrets.token_hex(16),
    )
    with staged(path) as draft:
        draft.write_bytes(_OPENING + page.encode(errors="replace"))


def _wrong_turns(turns: Sequence[Turn], outputs: Sequence[SystemOutput]) -> Iterator[dict[str, Any]]:
    counts = count_turns([output.graph for output in outputs], [turn.meaning for turn in turns])
    for turn, output, row, partitions in zip(turns, outputs, counts, partitions_of(turns), strict=True):
        facts = dict(zip(COLUMNS, row, strict=True))
        if facts["exact"]:
            continue
        guess = output.meaning(turn.text)
        (_, _, gold, *_), (_, _, found, *_) = flatten(turn.meaning), flatten(guess)
        speakers = ("User" if (len(turn.context) - n) % 2 == 0 else "System" for n in range(len(turn.context)))
        context = list(zip(speakers, turn.context, strict=True))
        yield {
            "turn": turn,
            "older": context[:-_CONTEXT_SHOWN],
            "latest": context[-_CONTEXT_SHOWN:],
            "confidence": output.confidence,
            "malformed": (output.graph or "") if facts["malformed"] else None,
            "sides": [("Reference", turn.meaning, gold - found), ("Prediction", guess, found - gold)],
            "partitions": sorted(partitions),
            "intents": sorted({frame.intent for meaning in (turn.meaning, guess) for frame in meaning.walk()}),
        }
