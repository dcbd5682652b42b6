"""A study's results as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from armilu.evaluation.outputs import Output
from armilu.hub.cards import plain
from armilu.notation import Turn
from armilu.scoring import Scores
from armilu.scoring.breakdown import PARTITIONS
from armilu.scoring.metric import count_turns
from armilu.scoring.significance import compare_systems
from armilu.scoring.tables import HEADLINES, Table, percent
from armilu.study import paper
from armilu.training.card import Record

_OUT_OF_REACH = "Of the systems that write links. A link to a turn outside a model's context counts as missed."


def leads(turns: Sequence[Turn], outputs: Mapping[str, Sequence[Output]]) -> dict[str, dict[str, Any]]:
    """Each system's lead in turn accuracy over the first one, on all turns and in each partition that has any."""
    references = [turn.meaning for turn in turns]
    counts = {name: count_turns([output.graph for output in some], references) for name, some in outputs.items()}
    first, *others = counts
    tests = {name: compare_systems(counts[first], counts[name], turns) for name in others}
    return {name: {"all": test["turn_accuracy"]} | test["partitions"] for name, test in tests.items()}


def markdown(
    data: str, official: bool, scores: Mapping[str, Scores], tests: Mapping[str, Any], records: Mapping[str, Record]
) -> str:
    """The paper's two tables, the paired tests and what was trained. On other data, the paper's rows stand apart."""
    first = next(iter(scores))
    titles = ("Scores", "Turn accuracy in / out of each partition")
    ours, theirs = _ours(scores), _theirs()
    parts = [
        f"# The study on {plain(data)}",
        f"In percent, on {scores[first]['turns']:,} test turns, with 95% intervals.",
    ]
    for title, table, (_, *rows) in zip(titles, ours, theirs, strict=True):
        parts += [f"## {title}", _written(table + rows if official else table)]
    header = ["System", "All turns", *PARTITIONS.values()]
    tested = [[plain(name), *map(_lead, row.values())] for name, row in tests.items()]
    if tests:
        parts += [f"## Lead in turn accuracy over {plain(first)}", _written([header, *tested])]
    if scores[first]["coreference_support"]:
        parts += ["## Coreference", _OUT_OF_REACH, _written(_coreference(scores, records))]
    if records:
        parts += ["## Training", _written(_training(records))]
    if not official:
        parts += ["## The paper's figures", "They are on MultiWOZ 2.3, and cannot be compared with those above."]
        parts += map(_written, theirs)
    return "\n\n".join(parts) + "\n"


def _ours(scores: Mapping[str, Scores]) -> tuple[Table, Table]:
    main, parts = _headers()
    sides = next(iter(scores.values()))["partitions"].values()
    parts.append(["Turns in", *(f"{side['in']['turns']:,}" for side in sides)])
    for name, found in scores.items():
        main.append([plain(name), *(percent(found[key], found.get(f"{key}_interval")) for key in HEADLINES)])
        parts.append([plain(name), *map(_in_and_out, found["partitions"].values())])
    return main, parts


def _theirs() -> tuple[Table, Table]:
    main, parts = _headers()
    main += [[f"The paper: {name}", *map(str, figures)] for name, figures in paper.SCORES.items()]
    parts.append(["The paper: turns in", *(f"{size:,}" for size in paper.SIZES)])
    parts += [[f"The paper: {name}", *(f"{a} / {b}" for a, b in pairs)] for name, pairs in paper.PARTITIONED.items()]
    return main, parts


def _headers() -> tuple[Table, Table]:
    return [["System", *HEADLINES.values()]], [["System", *PARTITIONS.values()]]


def _coreference(scores: Mapping[str, Scores], records: Mapping[str, Record]) -> Table:
    table = [["System", "Context turns", "F1"]]
    for name, found in scores.items():
        recipe = records[name].recipe if name in records else {}
        if found["coreference_f1"] or (recipe.get("kind") == "generator" and recipe.get("coreference")):
            table.append([plain(name), str(recipe.get("context_turns", "-")), percent(found["coreference_f1"])])
    return table


def _training(records: Mapping[str, Record]) -> Table:
    table = [["System", "Recipe", "Base", "Epochs allowed", "Turns a step", "Steps to the best checkpoint"]]
    for name, run in records.items():
        numbers = run.recipe["epochs"], run.recipe["batch_size"] * run.processes, run.steps
        table.append([*map(plain, (name, run.recipe_name, run.recipe["base"])), *(f"{n:,}" for n in numbers)])
    return table


def _in_and_out(sides: Mapping[str, Any]) -> str:
    return " / ".join(percent(sides[side]["turn_accuracy"], sides[side]["interval"]) for side in ("in", "out"))


def _lead(test: Mapping[str, Any] | None) -> str:
    return f"{percent(test['difference'], test['interval'], '+')}, p = {test['p']:.2g}" if test else "-"


def _written(table: Iterable[Sequence[str]]) -> str:
    header, *rows = table
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
