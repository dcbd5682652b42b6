"""Each command as a function, whose arguments are named after the command's options.

A function imports its libraries when it is called, so that `import armilu` stays quick and needs no extra.
"""

from __future__ import annotations  # Signatures name `Parser`, which is too slow to import here.

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from armilu.errors import DataError
from armilu.extras import needs_extra
from armilu.files import STARTER, StrPath
from armilu.results import BuildResult, Comparison, Evaluation, ModelResult, PushResult, StudyResult
from armilu.scoring.tables import HEADLINES

if TYPE_CHECKING:
    from armilu.data.dataset import Dataset
    from armilu.data.source import Paths
    from armilu.evaluation.predictions import SystemOutput
    from armilu.hub.push import Repository
    from armilu.models.parser import Parser
    from armilu.notation import Turn


@needs_extra("train", "building a dataset")
def build(
    source: Paths | None = None,
    *,
    out: StrPath,
    format: str | None = None,
    name: str | None = None,
    credit: str | None = None,
    license: str | None = None,
    push_to_hub: str | None = None,
    public: bool = False,
) -> BuildResult:
    """Build a Parquet dataset, with the configs `armilu`, `bio` and `raw`, from a corpus's own files.

    Args:
        source: A file, a folder or a zip archive, or a list of them. By default MultiWOZ 2.3 is downloaded.
        out: The folder to write. It must be new, empty, or an unchanged build of the same source.
        format: The source's format, such as `"rasa"`. By default it is recognised.
        name: What cards call the data. The default is the source's name.
        credit: Who made the data and on what terms, for cards.
        license: The Hub's id of the data's licence, such as `"cc-by-4.0"`, for its card and those of its models.
        push_to_hub: A repository to upload the dataset to, as `owner/name`.
        public: Whether that repository may be public.

    Raises:
        DataError: A source cannot be read or has a typing mistake, or `out` holds something else or is being written.
        HubError: The upload failed. The folder is kept.

    Example:
        >>> armilu.build("examples.csv", out="data/cafe").sizes
        {'train': 17, 'validation': 2, 'test': 1}
    """
    from armilu.data.dataset import write_dataset
    from armilu.data.reading import read_corpus
    from armilu.data.source import find_sources

    if license and not re.fullmatch(r"[a-z0-9.-]+", license):
        raise DataError(f"--license takes one of the Hub's ids, such as cc-by-4.0 or other, and not {license!r:.60}")
    corpus = read_corpus(*find_sources(source, format))
    corpus.name, corpus.credit, corpus.license = name or corpus.name, credit or corpus.credit, license or ""
    write_dataset(corpus, folder := Path(out))
    if nested := corpus.nested:
        corpus.notes.append(f"BIO cannot hold the nested intents of {nested:,} turns; their `bio` rows have no tags.")
    url = _push_folder(_repository(push_to_hub, "dataset", public), folder)
    return BuildResult(folder, corpus.name, corpus.sizes, corpus.published_sizes, corpus.notes, corpus.warnings, url)


@needs_extra("train", "training")
def train(
    data: Paths,
    out: StrPath,
    *,
    recipe: StrPath = "starter",
    format: str | None = None,
    unlabelled: Paths | None = None,
    teacher: Paths | None = None,
    precision: str = "auto",
    log_with: str | Sequence[str] | None = None,
    save_every: int = 0,
    push_to_hub: str | None = None,
    public: bool = False,
    **settings: Any,
) -> ModelResult:
    """Train a model, and keep the checkpoint that does best on validation.

    Calling it again with the same arguments resumes a run that was stopped, and does not repeat one that has finished.

    Args:
        data: A built dataset's folder or Hub id, or any source that `build` reads, or a list of sources.
        out: The model's folder. It must be new, empty, or this run's own.
        recipe: The name of a shipped recipe, or the path of a TOML file.
        format: The format of `data`, if it is a source whose format cannot be recognised.
        unlabelled: Turns to learn from by self-training: any input of `armilu parse`, or a list of them.
        teacher: A model that labels those turns, or a list of models that vote. By default teachers are trained first.
        precision: `"bf16"`, `"fp32"`, or `"auto"` for bf16 where the hardware has it. A resumed run keeps its own.
        log_with: Accelerate's trackers to log to, such as `"tensorboard"`.
        save_every: The number of steps between saves for resuming. By default there is one every 5 minutes.
        push_to_hub: A repository to upload the model to, as `owner/name`. It is checked before training starts.
        public: Whether that repository may be public.
        **settings: Settings that override the recipe's, by their keys, such as `epochs=3`.

    Raises:
        DataError: The data or a setting is wrong, a setting does not apply, or `out` holds something else.
        ModelError: The base model cannot be loaded, or training failed.
        HubError: The repository cannot be written to. A model that was trained is kept.

    Example:
        >>> model = armilu.train("examples.csv", "runs/cafe", epochs=10)
        >>> armilu.load(model).parse("Thank you very much").penman
        '(t / thank)'
    """
    from armilu.data.dataset import open_dataset
    from armilu.data.source import as_list
    from armilu.training.card import TrainingRecord
    from armilu.training.recipe import load_recipe
    from armilu.training.run_folder import RunFolder, is_main_process, launched_processes, recipe_for
    from armilu.training.unlabelled import read_unlabelled

    if save_every < 0:
        raise DataError(f"--save-every must be 0 or more, not {save_every}")
    if teacher and not unlabelled:
        raise DataError("--teacher labels the turns of --unlabelled, so give that too")
    load_recipe(os.fspath(recipe), **settings)  # A wrong setting is reported before the data is read.
    recipe, chosen = recipe_for(os.fspath(recipe), Path(out), dataset := open_dataset(data, format), settings)
    logs = read_unlabelled(as_list(unlabelled), as_list(teacher), dataset) if unlabelled else None
    folder = RunFolder(Path(out), chosen, dataset, launched_processes(), precision, logs)
    if finished := folder.finished():
        folder.check_finished_model()
    for key, cause in chosen.switched_off(bool(logs), bool(teacher)).items():
        if key in chosen.given and is_main_process():
            print(f"{key} has no effect, because {cause}.", file=sys.stderr)
    repository = _repository(push_to_hub if is_main_process() else None, "model", public)
    if finished:
        print(f"{folder.path} already holds this run, trained to its end.", file=sys.stderr)
        record = TrainingRecord.load(folder.path)
    else:
        from armilu.training.run import train_model

        trackers = [log_with] if isinstance(log_with, str) else log_with or ()
        record = train_model(folder, recipe, trackers, save_every)
    url = _push_folder(repository, folder.path)
    return ModelResult(folder.path, record.scores, record.validated_on, record.steps, url)


@needs_extra("train", "evaluation")
def evaluate(
    model: StrPath | Parser | None = None,
    *,
    data: Paths,
    split: str = "test",
    format: str | None = None,
    predictions: StrPath | None = None,
    report: StrPath | None = None,
    folds: int | None = None,
    device: str | None = None,
    precision: str = "auto",
    audio: bool = False,
    recogniser: StrPath | None = None,
) -> Evaluation:
    """Score a model, or a file of predictions, on one split of some labelled turns.

    Turns that the model trained on are counted as `trained_on`. If ARMILU drew the split, they are also left out.
    Turns that only a final fit learnt are scored as the model parsed them before it.

    Args:
        model: A parser, or anything that `load` takes. The default is the starter model.
        data: A built dataset's folder or Hub id, or any source that `build` reads, or a list of sources.
            It may also be labelled rows that have `audio`, the path of a recording, in place of `text`.
        split: `"train"`, `"validation"` or `"test"`.
        format: The format of `data`, if it is a source whose format cannot be recognised.
        predictions: In place of a model: a JSON Lines file with `penman`, or ConvLab's output.
        report: An HTML file to write, with the errors and their turns. It may replace an earlier report only.
        folds: Cross-validate in this many folds, in place of scoring a split. Each fold trains a model, with the
            settings of `model` if one is given, and otherwise with the default recipe.
        device: The device to run the model on, as for `load`. With `folds`, the models are also trained on it.
        precision: The model's number format, as for `load`.
        audio: Whether to score the rows' recordings even if they have a `text` too.
        recogniser: The Whisper model for recordings, as for `load`.

    Raises:
        DataError: The data has no such split, none of it is held out, or the predictions belong to other turns.
        ModelError: The model cannot be loaded.

    Example:
        >>> evaluation = armilu.evaluate("starter", data="examples.csv")
        >>> evaluation.turns, evaluation["by_intent"]["book"]["recall"]
        (1, 0.0)
    """
    from armilu.data.dataset import open_dataset
    from armilu.evaluation.predictions import read_predictions
    from armilu.evaluation.recordings import labelled_recordings, recording_outputs
    from armilu.evaluation.report import require_replaceable
    from armilu.evaluation.systems import held_out_outputs, inexpressible, model_outputs, summarise, system_name
    from armilu.models.loading import load
    from armilu.models.parser import Parser
    from armilu.models.trained_turns import find_held_out

    if model and predictions:
        raise DataError("give --model or --predictions, not both")
    if folds is not None and (predictions or split != "test"):
        raise DataError("--folds trains and scores its own models, so it does not go with --predictions or --split")
    if page := Path(report) if report else None:
        require_replaceable(page)

    def loaded() -> Parser:
        return model if isinstance(model, Parser) else load(model, device, precision, recogniser=recogniser)

    name = system_name(predictions or model)
    if recordings := labelled_recordings(data, split, audio):
        if predictions or folds is not None:
            raise DataError("the data has recordings, which go with --model and not with --predictions or --folds")
        turns, outputs = recording_outputs(loaded(), recordings)
        return _evaluation(f"{name} on {len(turns):,} recordings", turns, outputs, summarise(turns, outputs), page)
    dataset = open_dataset(data, format)
    if folds is not None:
        turns, outputs = _cross_validate(model, dataset, folds, device, precision)
        scores, name, split = summarise(turns, outputs) | {"folds": folds}, "Cross-validation", f"{folds} folds"
    elif predictions:
        outputs = read_predictions(Path(predictions), turns := dataset.turns(split))
        scores = summarise(turns, outputs)
    else:
        turns, parser = dataset.turns(split), loaded()
        held_out = find_held_out(turns, [parser.folder], dataset.is_drawn_hold_out(split))
        turns, outputs = held_out.of(turns), held_out_outputs(model_outputs(parser, turns), held_out)
        scores = summarise(turns, outputs) | {"inexpressible": inexpressible(parser, turns)} | held_out.counts
    return _evaluation(f"{name} on {dataset.name} ({split})", turns, outputs, scores, page)


def _evaluation(
    title: str, turns: list[Turn], outputs: list[SystemOutput], scores: dict[str, Any], page: Path | None
) -> Evaluation:
    """Write the report if one is wanted, and return the result of `evaluate`."""
    from armilu.evaluation.report import write_report

    if page:
        write_report(page, title, turns, outputs, scores)
    return Evaluation(**{key: scores[key] for key in (*HEADLINES, "turns")}, scores=scores, report=page)


@needs_extra("train", "comparing systems")
def compare(
    first: StrPath | Parser,
    second: StrPath | Parser,
    *,
    data: Paths,
    split: str = "test",
    format: str | None = None,
    device: str | None = None,
    precision: str = "auto",
) -> Comparison:
    """Test whether two systems differ by more than chance on one split of some labelled turns.

    Turns that either system trained on are counted or left out, as in `evaluate`.

    Args:
        first: A parser, anything that `load` takes, or a file of predictions.
        second: The same. Each difference is this system's lead over the first.
        data: A built dataset's folder or Hub id, or any source that `build` reads, or a list of sources.
        split: `"train"`, `"validation"` or `"test"`.
        format: The format of `data`, if it is a source whose format cannot be recognised.
        device: The device to run the models on, as for `load`.
        precision: The models' number format, as for `load`.

    Raises:
        DataError: The data has no such split, or some predictions belong to other turns.
        ModelError: A model cannot be loaded.

    Example:
        >>> comparison = armilu.compare("starter", "starter", data="examples.csv")
        >>> comparison.difference, comparison.p
        (0.0, 1.0)
    """
    from armilu.data.dataset import open_dataset
    from armilu.evaluation.systems import compare_outputs, held_out_outputs, system_folder, system_outputs
    from armilu.models.trained_turns import find_held_out
    from armilu.scoring.significance import DRAWS

    turns = (dataset := open_dataset(data, format)).turns(split)
    held_out = find_held_out(turns, map(system_folder, (first, second)), dataset.is_drawn_hold_out(split))
    outputs = [
        held_out_outputs(system_outputs(system, turns, device, precision), held_out, n)
        for n, system in enumerate((first, second))
    ]
    tests = compare_outputs(turns := held_out.of(turns), *outputs)
    sizes = {"turns": len(turns), "dialogues": len({turn.dialogue_id for turn in turns}), "draws": DRAWS}
    lead = tests["turn_accuracy"]
    return Comparison(lead["difference"], lead["interval"], lead["p"], tests | sizes | held_out.counts)


@needs_extra("train", "exporting a model")
def export(
    model: StrPath | Parser, out: StrPath, *, data: Paths | None = None, format: str | None = None
) -> ModelResult:
    """Export a tagger to int8 ONNX. The export is a quarter of the size, and parses without torch.

    Args:
        model: A parser, or anything that `load` takes. One that is already exported, such as `"starter"`, is copied.
        out: The folder to write. It must be new or empty.
        data: A dataset or a source, on whose validation split the export is scored. Without it, its card has no scores.
        format: The format of `data`, if it is a source whose format cannot be recognised.

    Raises:
        ModelError: The model cannot be loaded, or is of a kind that cannot be exported.
        DataError: `out` holds something, or the data has no validation split.

    Example:
        >>> armilu.load(armilu.export("starter", "runs/copy")).parse("Thank you!").penman
        '(g / general-thank)'
    """
    from armilu.data.dataset import open_dataset
    from armilu.models.loading import model_folder
    from armilu.models.parser import Parser
    from armilu.training.export import export_model

    source = model.folder if isinstance(model, Parser) else model
    record = export_model(model_folder(source), Path(out), open_dataset(data, format) if data else None)
    return ModelResult(Path(out), record.scores, record.validated_on, record.steps)


@needs_extra("train", "pushing to the Hub")
def push(what: StrPath, repo: str, *, public: bool = False) -> PushResult:
    """Upload a model, a built dataset or the metric to the Hugging Face Hub, in one commit.

    A model is loaded and tried first, and a dataset's files are checked, so nothing damaged is ever sent.

    Args:
        what: A folder from `train`, `export` or `build`, or the word `"starter"` or `"metric"`.
        repo: The repository, as `owner/name`. It is created if it does not exist.
        public: Whether the repository may be public. Without it, a new one is private and a public one is refused.

    Raises:
        DataError: `what` is not a folder that ARMILU wrote, or the dataset in it is damaged.
        ModelError: The model is damaged.
        HubError: The token is missing or cannot write, the repository holds something else, or the upload failed.

    Example:
        >>> armilu.push("starter", "me/travel-parser").repo_type
        'model'
    """
    from armilu.data.dataset import MANIFEST_FILE
    from armilu.hub.push import Repository
    from armilu.models.config import CONFIG_FILE
    from armilu.models.loading import is_starter
    from armilu.publishing import prepare

    folder = STARTER if is_starter(what) else Path(what)
    if (folder / CONFIG_FILE).is_file() or (folder / MANIFEST_FILE).is_file():
        changes = prepare(folder, repo_type := "model" if (folder / CONFIG_FILE).is_file() else "dataset", public)
        (repository := Repository(repo, repo_type, public)).push_folder(folder, changes)
    elif what == "metric":
        (repository := Repository(repo, "space", public)).push_metric()
    else:
        raise DataError(f"{folder} is not a folder from `armilu train`, `armilu export` or `armilu build`")
    return PushResult(repository.name, repository.repo_type, repository.url)


@needs_extra("train", "the study")
def reproduce(
    out: StrPath,
    *,
    source: Paths | None = None,
    preset: StrPath = "paper",
    base: Mapping[str, str] | None = None,
    also: Mapping[str, StrPath] | None = None,
    processes: int | None = None,
    push_to_hub: str | None = None,
    public: bool = False,
) -> StudyResult:
    """Run the paper's study: build the data, train and score each system, and write the tables.

    Calling it again resumes the study. A finished model is scored again, but is not trained again.

    Args:
        out: The study's folder.
        source: A corpus that has a test split. By default MultiWOZ 2.3 is downloaded.
        preset: The systems to train: `"paper"`, `"cpu"`, `"small"`, or the path of a TOML file.
        base: Replacements for the preset's base models, from the old name to the new one.
        also: More systems to score, by name. Each is a trained model or a file of test predictions.
        processes: The number of processes to train in. The default is one for each GPU.
        push_to_hub: A prefix, to upload `PREFIX-data`, `PREFIX-metric` and `PREFIX-SYSTEM` for each model.
        public: Whether those repositories may be public.

    Raises:
        DataError: The source, the preset or the name of a system is wrong.
        ModelError: `out` holds a study of other data, or the training of a system stopped.
        HubError: A repository cannot be written to.

    Example:
        >>> print(armilu.reproduce("study", preset="small").tables)  # doctest: +SKIP
    """
    import torch

    from armilu.study.preset import load_preset
    from armilu.study.steps import run_study

    processes = max(1, torch.cuda.device_count()) if processes is None else processes
    systems = load_preset(os.fspath(preset), base or {})
    return run_study(Path(out), source, systems, also or {}, processes, push_to_hub, public)


@needs_extra("train", "loading a dataset")
def load_dataset(config: str = "armilu", source: Paths | None = None, split: str | None = None) -> Any:
    """Load a corpus with the `datasets` library, without building a folder first.

    Args:
        config: `"armilu"` for graphs, `"bio"` for tags, or `"raw"` for the source's own annotation.
        source: Any source that `build` reads. By default MultiWOZ 2.3 is downloaded.
        split: One split to load. By default all are loaded.

    Returns:
        A `datasets.DatasetDict`, or a `datasets.Dataset` if `split` is given.

    Raises:
        DataError: There is no such config, or the source cannot be read.

    Example:
        >>> armilu.load_dataset("bio", "examples.csv", "train").column_names[-3:]
        ['tokens', 'tags', 'labels']
    """
    from armilu.data.rows import run_loading_script

    return run_loading_script(config, source, split)


def _cross_validate(
    model: StrPath | Parser | None, dataset: Dataset, folds: int, device: str | None, precision: str
) -> tuple[list[Turn], list[SystemOutput]]:
    """Return the turns of every fold, and for each the output of a model that was trained without it."""
    from armilu.evaluation.systems import model_outputs, system_folder
    from armilu.training.folds import fold_parsers, recipe_of

    recipe = recipe_of(system_folder(model) if model else None, dataset)
    turns, outputs = [], []
    for fold, parser in fold_parsers(dataset, recipe, folds, device, precision):
        turns += fold
        outputs += model_outputs(parser, fold)
    return turns, outputs


def _repository(name: str | None, repo_type: str, public: bool) -> Repository | None:
    """Create and check the repository that a `push_to_hub` argument names, if it names one."""
    if not name:
        return None
    from armilu.hub.push import Repository

    return Repository(name, repo_type, public)


def _push_folder(repository: Repository | None, folder: Path) -> str | None:
    """Upload a folder if there is a repository, and return its address."""
    if not repository:
        return None
    from armilu.publishing import publish

    return publish(folder, repository)
