"""Run a study: build its data, train and score each system, write its tables, and perhaps publish it all.

Each step leaves its result in the study's folder, so a study that is run again builds and trains nothing twice.
"""

import math
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from armilu.data.corpus import Corpus
from armilu.data.dataset import MANIFEST_FILE, Dataset, write_dataset
from armilu.data.reading import read_corpus
from armilu.data.source import Paths, find_sources
from armilu.errors import DataError, ModelError
from armilu.evaluation.predictions import SystemOutput, write_predictions
from armilu.evaluation.report import write_report
from armilu.evaluation.systems import summarise, system_outputs
from armilu.files import StrPath, bundled, require_vacant, staged, write_json
from armilu.hub.push import Repository
from armilu.notation import Meaning, Turn
from armilu.publishing import publish
from armilu.results import StudyResult
from armilu.scoring import Scores
from armilu.signals import handling_signals
from armilu.study.preset import System, check_name
from armilu.study.tables import leads, markdown
from armilu.training.card import TrainingRecord
from armilu.training.run_folder import RunFolder, finished_processes, recipe_for


def run_study(
    out: Path,
    source: Paths | None,
    systems: Sequence[System],
    also: Mapping[str, StrPath],
    processes: int,
    hub_prefix: str | None,
    public: bool,
) -> StudyResult:
    """Do whatever is left of a study. Every mistake in the arguments is found before any model is trained."""
    if processes < 1:
        raise DataError(f"--processes must be 1 or more, not {processes}")
    trained = [system.name for system in systems]
    names = trained + list(map(check_name, also))
    if not names or len(set(names)) < len(names):
        raise DataError("a study needs systems, each with a name of its own")
    if not (out / "data" / MANIFEST_FILE).is_file():
        require_vacant(out, but=["data"])
    corpus = read_corpus(*find_sources(source))
    earlier = _earlier_dataset(corpus, out)
    if not (turns := earlier.turns("test") if earlier else corpus.splits.get("test")):
        raise DataError(f"{corpus.name} has no test split")
    others = {name: system_outputs(system, turns) for name, system in also.items()}
    repositories = _linked_repositories(hub_prefix, trained, public) if hub_prefix else {}

    if not earlier:
        write_dataset(corpus, out / "data")
    dataset = Dataset.from_folder(out / "data")
    for system in systems:
        _train(system, dataset, out / system.name, processes)
    outputs = {name: system_outputs(out / name, turns) for name in trained} | others
    scores = {name: _evaluate(name, corpus.name, turns, outputs[name], out) for name in names}
    tests, records = leads(turns, outputs), {name: TrainingRecord.load(out / name) for name in trained}
    tables = markdown(dataset.name, bool(corpus.published_sizes), scores, tests, records)
    with staged(out) as draft:
        draft.mkdir()
        (draft / "results.md").write_text(tables, encoding="utf-8")
        write_json(draft / "results.json", {"scores": scores, "leads": tests})

    for name, repository in repositories.items():
        if name == "metric":
            repository.push_metric()
        else:
            publish(out / name, repository)
    return StudyResult(out, tables, scores, [repository.url for repository in repositories.values()])


def _linked_repositories(prefix: str, models: Iterable[str], public: bool) -> dict[str, Repository]:
    """Create `PREFIX-data`, `PREFIX-metric` and `PREFIX-name` for each model, with cards that link to each other."""
    types = {"data": "dataset", "metric": "space"} | dict.fromkeys(models, "model")
    repositories = {name: Repository(f"{prefix}-{name}", repo_type, public) for name, repo_type in types.items()}
    for repository in repositories.values():
        repository.related = [other for other in repositories.values() if other is not repository]
    return repositories


def _earlier_dataset(corpus: Corpus, out: Path) -> Dataset | None:
    """Open the dataset of a study that has begun, if there is one. Raises ModelError if it has other turns.

    If its splits were drawn, it keeps them, even if its release drew them in another way.
    """
    if not (out / "data" / MANIFEST_FILE).is_file():
        return None
    dataset = Dataset.from_folder(out / "data")
    if _content({split: dataset.turns(split) for split in dataset.sizes}, corpus.drawn) != _content(
        corpus.splits, corpus.drawn
    ):
        raise ModelError(f"{out} holds a study of other data; choose another --out")
    return dataset


def _train(system: System, dataset: Dataset, out: Path, processes: int) -> None:
    """Train a model in new processes, so that all its memory is given back afterwards.

    The recipe's batch size is divided among the processes, rounding up.
    """
    processes = finished_processes(out, dataset) or processes
    batch_size = math.ceil(system.recipe().training.batch_size / processes)
    system = system._replace(overrides=system.overrides | {"batch_size": batch_size})
    folder = RunFolder(out, recipe_for(system.recipe_name, out, dataset, system.overrides)[1], dataset, processes)
    if folder.finished():
        return
    print(f"Training {system.name}.", file=sys.stderr)
    launch = ["accelerate.commands.launch", "--config_file", str(bundled("accelerate_config.yaml"))]
    launch += ["--num_processes", str(processes), "--main_process_port", "0", "--module"]
    command = [sys.executable, "-m", *(launch if processes > 1 else []), "armilu", "train"]
    command += [f"--recipe={system.recipe_name}", f"--data={dataset.path}", f"--out={out}"]
    _run([*command, *map(_option, system.overrides.items())])
    if not folder.finished():
        remedy = "run the same command to resume it" if folder.state_file.exists() else "it had saved nothing"
        raise ModelError(f"the training of {system.name} stopped; {remedy}")


def _evaluate(name: str, data: str, turns: Sequence[Turn], outputs: Sequence[SystemOutput], out: Path) -> Scores:
    """Score a system's outputs, and write its predictions and its report into the study's folder."""
    write_predictions(out / "predictions" / f"{name}.jsonl", turns, outputs)
    scores = summarise(turns, outputs)
    write_report(out / "reports" / f"{name}.html", f"{name} on {data} (test)", turns, outputs, scores)
    return scores


def _run(command: list[str]) -> None:
    """Run a training command, and give it time to save if it is stopped.

    It gets Ctrl-C from the terminal directly, and SIGTERM is passed on to it from here.
    """
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL) as child,
        handling_signals([signal.SIGTERM], lambda *_: child.terminate()),
    ):
        try:
            child.wait()
        finally:
            child.wait()


def _content(splits: Mapping[str, Sequence[Turn]], drawn: bool) -> Counter[tuple[str | None, str, Meaning]]:
    return Counter((None if drawn else split, turn.text, turn.meaning) for split in splits for turn in splits[split])


def _option(setting: tuple[str, Any]) -> str:
    """Write a setting as an option of `armilu train`."""
    name, value = setting[0].replace("_", "-"), setting[1]
    return f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name}={value}"
