"""Cross-validation: every turn is parsed by a model that was trained on the other folds."""

import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from accelerate.utils import patch_environment

from armilu.data.dataset import Dataset
from armilu.errors import DataError
from armilu.files import STARTER
from armilu.models.hardware import choose_device
from armilu.models.loading import load
from armilu.models.parser import Parser
from armilu.notation import Turn
from armilu.training.card import TrainingRecord
from armilu.training.recipe import Recipe, load_recipe, stored_recipe
from armilu.training.run import train_model
from armilu.training.run_folder import RunFolder


def draw_folds(turns: Sequence[Turn], count: int) -> list[int]:
    """Deal turns into folds, and return each turn's. A dialogue stays in one fold, and an intent is spread over all.

    Raises DataError unless there are at least two folds, and a dialogue for each.
    """
    dialogues = defaultdict(list)
    for turn in turns:
        dialogues[turn.dialogue_key].append(turn)
    if not 2 <= count <= len(dialogues):
        raise DataError(f"--folds must be from 2 to the number of different turns or dialogues, {len(dialogues):,}")
    keys = random.Random(0).sample(list(dialogues), len(dialogues))
    keys.sort(key=lambda key: sorted(frame.intent for frame in dialogues[key][0].meaning.frames))
    folds = {key: n % count for n, key in enumerate(keys)}
    return [folds[turn.dialogue_key] for turn in turns]


def recipe_of(model: Path | None, dataset: Dataset) -> Recipe:
    """Return the recipe that the model in a folder was trained with. No model, or the starter, stands for the default.

    Raises DataError if its base was a folder that cannot be found, or was an earlier model that may know the turns.
    """
    if model is None or model == STARTER:
        return load_recipe("starter", dataset.sizes.get("train", 0))
    recipe = stored_recipe((record := TrainingRecord.load(model)).recipe)
    if record.first_base:
        cause = f"its base, {recipe.model.base}, is a trained model, which may have learnt the turns of every fold"
        raise DataError(f"{model}: {cause}; run --folds with a model whose base is a pretrained one")
    if not record.base_on_hub and not Path(recipe.model.base_location).is_dir():
        cause = f"its base was a folder called {recipe.model.base}, whose path a model does not keep"
        raise DataError(f"{model}: {cause}; run --folds in the folder that holds that one")
    return recipe


def fold_parsers(
    dataset: Dataset, recipe: Recipe, count: int, device: str | None, precision: str
) -> Iterator[tuple[list[Turn], Parser]]:
    """Yield the turns of each fold, with a parser that was trained on the others. Both happen on `device`.

    A validation or test split that the source names is in no fold.
    """
    splits = list(dataset.sizes) if dataset.drawn else ["train"]
    turns = [turn for split in splits for turn in dataset.turns(split)]
    rows, folds = [row for split in splits for row in dataset.read_rows(split)], draw_folds(turns, count)
    placement = {"accelerate_torch_device": choose_device(device)} if device else {}
    for fold in range(count):
        print(f"Fold {fold + 1} of {count}.", file=sys.stderr)
        others = {"train": [row for row, its in zip(rows, folds, strict=True) if its != fold]}
        part = replace(dataset, sizes={"train": len(others["train"])}, read_rows=others.__getitem__, drawn=False)
        with tempfile.TemporaryDirectory() as scratch:
            with patch_environment(**placement):  # Accelerate takes a device from nowhere else.
                train_model(RunFolder(out := Path(scratch, "model"), recipe, part, 1, precision), "folds", (), 0)
            yield [turn for turn, its in zip(turns, folds, strict=True) if its == fold], load(out, device, precision)
