"""Write a study's results as Markdown tables, beside the paper's figures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from armilu.evaluation.predictions import SystemOutput
from armilu.evaluation.systems import compare_outputs
from armilu.hub.cards import plain
from armilu.notation import Turn
from armilu.scoring import Scores
from armilu.scoring.breakdown import PARTITIONS
from armilu.scoring.tables import HEADLINES, Table, percent
from armilu.training.card import TrainingRecord

#: The figures of Abrougui, Damnati, Heinecke and Béchet (ICASSP 2023), in percent, on the test split of MultiWOZ 2.3:
#: intent F1, (slot, value) F1, intent(slot, value) F1 and turn accuracy.
_PAPER_SCORES = {
    "BERTNLU, rerun": (95.5, 94.6, 94.1, 86.6),
    "BIO mBERT": (96.1, 94.6, 93.9, 86.3),
    "BIO mT5 encoder": (95.2, 94.0, 93.1, 84.7),
    "ARMILU mT5": (96.2, 94.7, 94.1, 87.5),
}
#: The turns in each partition, in the order of `PARTITIONS`, and turn accuracy in and out of each.
_PAPER_SIZES = (470, 574, 1499, 3417)
_PAPER_PARTITIONS = {
    "BIO mBERT": ((62.3, 88.2), (55.7, 91.4), (76.3, 89.1), (80.0, 92.1)),
    "BIO mT5 encoder": ((56.0, 86.6), (48.4, 90.6), (71.8, 88.0), (77.9, 90.7)),
    "ARMILU mT5": ((68.3, 89.0), (59.4, 91.9), (78.9, 89.9), (81.7, 93.2)),
}

_COREFERENCE_NOTE = "Of the systems that write links. A link to a turn outside a model's context counts as missed."


def leads(turns: Sequence[Turn], outputs: Mapping[str, Sequence[SystemOutput]]) -> dict[str, dict[str, Any]]:
    """Test each system's lead in turn accuracy over the first one, on all the turns and in each partition."""
    first, *others = outputs
    tests = {name: compare_outputs(turns, outputs[first], outputs[name]) for name in others}
    return {name: {"all": test["turn_accuracy"]} | test["partitions"] for name, test in tests.items()}


def markdown(
    data: str,
    official: bool,
    scores: Mapping[str, Scores],
    tests: Mapping[str, Any],
    records: Mapping[str, TrainingRecord],
) -> str:
    """Return the page of results: the paper's two tables, the paired tests, and how each model was trained.

    The paper's own rows go in the same tables only if the data is `official`. Otherwise they are set apart.
    """
    first = next(iter(scores))
    titles = ("Scores", "Turn accuracy in / out of each partition")
    study_tables, paper_tables = _study_tables(scores), _paper_tables()
    parts = [
        f"# The study on {plain(data)}",
        f"In percent, on {scores[first]['turns']:,} test turns, with 95% intervals.",
    ]
    for title, table, (_, *rows) in zip(titles, study_tables, paper_tables, strict=True):
        parts += [f"## {title}", _markdown_table(table + rows if official else table)]
    header = ["System", "All turns", *PARTITIONS.values()]
    tested = [[plain(name), *map(_lead, row.values())] for name, row in tests.items()]
    if tests:
        parts += [f"## Lead in turn accuracy over {plain(first)}", _markdown_table([header, *tested])]
    if scores[first]["coreference_support"]:
        parts += ["## Coreference", _COREFERENCE_NOTE, _markdown_table(_coreference(scores, records))]
    if records:
        parts += ["## Training", _markdown_table(_training(records))]
    if not official:
        parts += ["## The paper's figures", "They are on MultiWOZ 2.3, and cannot be compared with those above."]
        parts += map(_markdown_table, paper_tables)
    return "\n\n".join(parts) + "\n"


def _study_tables(scores: Mapping[str, Scores]) -> tuple[Table, Table]:
    main, parts = _headers()
    sides = next(iter(scores.values()))["partitions"].values()
    parts.append(["Turns in", *(f"{side['in']['turns']:,}" for side in sides)])
    for name, found in scores.items():
        main.append([plain(name), *(percent(found[key], found.get(f"{key}_interval")) for key in HEADLINES)])
        parts.append([plain(name), *map(_in_and_out, found["partitions"].values())])
    return main, parts


def _paper_tables() -> tuple[Table, Table]:
    main, parts = _headers()
    main += [[f"The paper: {name}", *map(str, figures)] for name, figures in _PAPER_SCORES.items()]
    parts.append(["The paper: turns in", *(f"{size:,}" for size in _PAPER_SIZES)])
    parts += [[f"The paper: {name}", *(f"{a} / {b}" for a, b in pairs)] for name, pairs in _PAPER_PARTITIONS.items()]
    return main, parts


def _headers() -> tuple[Table, Table]:
    return [["System", *HEADLINES.values()]], [["System", *PARTITIONS.values()]]


def _coreference(scores: Mapping[str, Scores], records: Mapping[str, TrainingRecord]) -> Table:
    table = [["System", "Context turns", "F1"]]
    for name, found in scores.items():
        recipe = records[name].recipe if name in records else {}
        if found["coreference_f1"] or recipe.get("coreference"):
            table.append([plain(name), str(recipe.get("context_turns", "-")), percent(found["coreference_f1"])])
    return table


def _training(records: Mapping[str, TrainingRecord]) -> Table:
    table = [["System", "Recipe", "Base", "Epochs allowed", "Turns a step", "Steps to the best checkpoint"]]
    for name, run in records.items():
        numbers = run.recipe["epochs"], run.recipe["batch_size"] * run.processes, run.steps
        table.append([*map(plain, (name, run.recipe_name, run.recipe["base"])), *(f"{n:,}" for n in numbers)])
    return table


def _in_and_out(sides: Mapping[str, Any]) -> str:
    return " / ".join(percent(sides[side]["turn_accuracy"], sides[side]["interval"]) for side in ("in", "out"))


def _lead(test: Mapping[str, Any] | None) -> str:
    return f"{percent(test['difference'], test['interval'], '+')}, p = {test['p']:.2g}" if test else "-"


def _markdown_table(table: Iterable[Sequence[str]]) -> str:
    header, *rows = table
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
