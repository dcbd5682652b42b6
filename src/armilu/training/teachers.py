"""The teachers of a run: the runs that train them, and the labels that they give to the unlabelled turns."""

import sys
from dataclasses import replace
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

from accelerate import Accelerator
from accelerate.utils import gather_object
from tqdm import tqdm

from armilu.data.rows import turn_from_row
from armilu.files import read_json, staged, write_json
from armilu.hub.download import sha256
from armilu.models.config import weight_checksums
from armilu.models.loading import load
from armilu.models.model import Prediction
from armilu.models.parser import CHUNK_SIZE
from armilu.models.trained_turns import hashes_of, not_among, read_hashes
from armilu.notation import Turn
from armilu.notation.frame import fold
from armilu.training.processes import on_main_process
from armilu.training.recipe import SELF_TRAINING_KEYS, TrainingOptions
from armilu.training.run_folder import RunFolder
from armilu.training.unlabelled import Unlabelled
from armilu.training.validation import ValidationSet
from armilu.training.voting import completed, vote


def teacher_runs(folder: RunFolder) -> list[RunFolder]:
    """Return the runs that train a run's teachers. There are none without unlabelled turns, or with given teachers.

    Each has the run's recipe with another seed. None learns a turn that the run holds out.
    """
    if not folder.unlabelled or folder.unlabelled.teachers:
        return []
    dataset, held_out, options = folder.dataset, set(folder.held_out_dialogues), folder.recipe.training
    rows = {split: dataset.read_rows(split) for split in dataset.sizes if split != "test"}
    if held_out:
        rows["validation"] = [row for row in rows["train"] if row["dialogue_id"] in held_out]
        rows["train"] = [row for row in rows["train"] if row["dialogue_id"] not in held_out]
    sizes = {split: len(found) for split, found in rows.items()}
    dataset = replace(dataset, sizes=sizes, read_rows=rows.__getitem__, drawn=False)
    # A teacher's run is the same whatever is later done with its votes.
    plain = replace(options, **{key: getattr(TrainingOptions, key) for key in SELF_TRAINING_KEYS})
    seeds = ((options.seed + n) % 2**32 for n in range(1, options.teachers + 1))
    recipes = (replace(folder.recipe, training=replace(plain, seed=seed)) for seed in seeds)
    return [
        RunFolder(folder.scratch / f"teacher-{n}", recipe, dataset, folder.processes, folder.precision)
        for n, recipe in enumerate(recipes, 1)
    ]


def learnt_by_teachers(folder: RunFolder, training: list[Turn], validation: ValidationSet) -> int:
    """Count the validation and test turns that a given teacher learnt, and that are not among the `training` turns."""
    if not folder.unlabelled or not folder.unlabelled.teachers:
        return 0
    scored = [*validation.turns, *(folder.dataset.turns("test") if "test" in folder.dataset.sizes else ())]
    learnt = set[str]().union(*map(read_hashes, folder.unlabelled.teachers)) - hashes_of(training)
    return len(scored) - len(not_among(scored, learnt))


def pseudo_labelled(folder: RunFolder, validation: ValidationSet, accelerator: Accelerator) -> list[Turn]:
    """Label a run's unlabelled turns by its teachers' vote, and return those whose label has enough support.

    One with the text of a validation turn is left out, since a run may hold out some of its training split.
    """
    if not (unlabelled := folder.unlabelled):
        return []
    teachers = unlabelled.teachers or [run.path for run in teacher_runs(folder)]
    held_out = {fold(turn.text) for turn in validation.turns if validation.held_out}
    votes = zip(*(_predictions(teacher, unlabelled, folder.scratch, accelerator) for teacher in teachers), strict=True)
    labels = ((turn, vote(its, turn.meaning)) for turn, its in zip(unlabelled.turns, votes, strict=True))
    if folder.recipe.training.trust_evidence:
        labels = ((turn, completed(label, turn)) for turn, label in labels)
    least = folder.recipe.training.min_support
    kept = ((turn, label) for turn, label in labels if label.confidence >= least and fold(turn.text) not in held_out)
    return [replace(turn, meaning=label.meaning) for turn, label in kept]


def _predictions(teacher: Path, unlabelled: Unlabelled, scratch: Path, accelerator: Accelerator) -> list[Prediction]:
    """Return a teacher's parse of each turn. They are stored, so that a resumed run learns the same labels."""
    name = sha256(repr((unlabelled.digest, weight_checksums(teacher))).encode())[:16]
    if not on_main_process(accelerator, (path := scratch / f"parses-{name}.json").exists):
        rows = _parse(teacher, unlabelled.turns, accelerator)
        on_main_process(accelerator, partial(_store, path, rows))
    return [
        Prediction(turn_from_row(row | {"text": turn.text}).meaning, row["confidence"])
        for turn, row in zip(unlabelled.turns, read_json(path)["parses"], strict=True)
    ]


def _parse(teacher: Path, turns: list[Turn], accelerator: Accelerator) -> list[dict[str, Any]]:
    """Parse some turns, of which each process takes a share."""
    parser, rows = load(teacher, str(accelerator.device)), []
    hidden = None if accelerator.is_main_process else True
    with accelerator.split_between_processes(turns) as share:
        for chunk in batched(tqdm(share, unit=" turns", file=sys.stderr, disable=hidden), CHUNK_SIZE, strict=False):
            parses = parser.parse([turn.text for turn in chunk], [turn.context for turn in chunk])
            rows += [Turn(p.text, p.meaning).labels() | {"confidence": p.confidence} for p in parses]
    return gather_object(rows)[: len(turns)]


def _store(path: Path, rows: list[dict[str, Any]]) -> None:
    with staged(path) as draft:
        write_json(draft, {"parses": rows})
