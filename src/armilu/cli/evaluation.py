"""The commands that measure systems: `armilu evaluate`, `armilu compare` and `armilu score`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import armilu
from armilu.cli.options import (
    DATA_HELP,
    MODEL_HELP,
    Command,
    add_format,
    add_hardware,
    add_json,
    add_model,
    add_recogniser,
    arguments,
    print_scores,
)


def evaluate(options: Namespace) -> None:
    """Score a model, or a file of predictions, on one split of some labelled turns."""
    evaluation = armilu.evaluate(**arguments(options))
    print_scores(evaluation.scores, evaluation, options)
    if evaluation.report:
        print(f"Wrote the report to {evaluation.report.resolve()}; open it in a browser.", file=sys.stderr)


def _evaluate_options(parser: ArgumentParser) -> None:
    _add_split(parser)
    add_model(parser)
    parser.add_argument("--audio", action="store_true", help="score the rows' recordings even if they have a text too")
    add_recogniser(parser)
    about = "in place of a model: JSON Lines with `penman`, or ConvLab's output"
    parser.add_argument("--predictions", metavar="FILE", help=about)
    parser.add_argument("--report", metavar="FILE.html", help="write a page that leads from each error to its turns")
    about = "cross-validate: train N models, with the settings of --model if given, each scored on turns it did not see"
    parser.add_argument("--folds", type=int, metavar="N", help=about)
    add_json(parser)


def compare(options: Namespace) -> None:
    """Test whether two systems differ by more than chance on one split of some labelled turns."""
    comparison = armilu.compare(**arguments(options))
    print_scores(comparison.scores, comparison, options)


def _compare_options(parser: ArgumentParser) -> None:
    parser.add_argument("first", help=f"{MODEL_HELP}, or a file of predictions")
    parser.add_argument("second", help="the same; each difference is this system's lead over the first")
    _add_split(parser)
    add_hardware(parser)
    add_json(parser)


def score(options: Namespace) -> None:
    """Score a file of predicted graphs against a file of references."""
    from armilu.evaluation.predictions import score_files
    from armilu.scoring.tables import format_scores

    scores = score_files(options.predictions, options.references)
    print_scores(scores, format_scores(scores), options)


def _score_options(parser: ArgumentParser) -> None:
    for name, part in (("--predictions", "predicted"), ("--references", "golden")):
        about = f"JSON Lines with `penman`, or ConvLab's output for its {part} acts"
        parser.add_argument(name, type=Path, required=True, metavar="FILE", help=about)
    add_json(parser)


def _add_split(parser: ArgumentParser) -> None:
    parser.add_argument("--data", action="append", required=True, help=DATA_HELP)
    add_format(parser)
    parser.add_argument("--split", default="test", help="train, validation or test; default: test")


EVALUATE = Command(evaluate, _evaluate_options)
COMPARE = Command(compare, _compare_options)
SCORE = Command(score, _score_options)
