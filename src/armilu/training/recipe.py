"""A recipe: all the settings of a training run, in typed groups.

A recipe file and the options of `armilu train` list the same settings flat, by their keys.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

from armilu.errors import DataError
from armilu.files import named_toml, toml_names
from armilu.models.kinds import model_kind, model_kinds
from armilu.models.options import LARGE_DATA, ModelOptions, OptionGroup, option

_FOLDER = Path(__file__).parent / "recipes"
RECIPE_NAMES = toml_names(_FOLDER)
#: The kind of model in a recipe file that names none.
_DEFAULT_KIND = "tagger"
#: The settings that matter only to a run with unlabelled turns.
SELF_TRAINING_KEYS = ("teachers", "min_support", "trust_evidence", "unlabelled_epochs")
#: The room that is added to the input for each further turn of context.
_TOKENS_PER_TURN = 20


@dataclass(frozen=True, kw_only=True)
class TrainingOptions(OptionGroup):
    """How long the model trains, and the settings of its optimiser."""

    epochs: int = option(10, "passes over the training turns", least=1)
    min_steps: int = option(0, "repeat a small corpus within each epoch, so that the run has at least this many steps")
    steps_per_label: int = option(0, "repeat a small corpus further, up to this many steps for each intent and slot")
    max_steps: int = option(0, "stop after this many steps at the latest; 0 sets no limit")
    batch_size: int = option(32, "turns in a step, for each process", least=1)
    learning_rate: float = option(1e-4, "the peak learning rate of pretrained weights")
    new_learning_rate: float = option(2e-3, "the peak learning rate of new outputs and new tokens")
    warmup: float = option(0.06, "the share of the steps over which the learning rate rises", most=1)
    weight_decay: float = option(0.01, "AdamW's weight decay")
    teachers: int = option(3, "how many teachers to train for --unlabelled, unless --teacher gives them", least=1)
    min_support: float = option(0.5, "the teachers' mean confidence that an unlabelled turn needs to be learnt", most=1)
    trust_evidence: bool = option(
        False, "learn the acts in an unlabelled row's `penman` even if the teachers miss them"
    )
    unlabelled_epochs: int = option(1, "epochs with the unlabelled turns, before those without them", least=1)
    seed: int = option(0, "the seed for new weights, dropout, augmentation and the order of batches", most=2**32 - 1)


@dataclass(frozen=True, kw_only=True)
class AugmentationOptions(OptionGroup):
    """Which synthetic turns are made from the training turns, afresh in each pass."""

    swap: float = option(0.0, "the share of turns whose values are swapped for others of the same slot", most=1)
    invent: float = option(0.0, "the share of swapped names that are made up from random words", most=1)
    listed: float = option(
        0.0,
        "the share of swapped values that come from the schema, or from the same or a like slot of any intent",
        most=1,
    )
    typed: float = option(0.0, "the share of swapped numbers, dates, times and amounts that are made up", most=1)
    typos: float = option(0.0, "the share of turns that get typing mistakes", most=1)
    everyday: float = option(
        0.0, "how many corrections, answers and joined turns to add for each training turn, up to 300 a pass", most=10
    )
    transcribe: float = option(0.0, "the share of turns that lose case and punctuation, like a transcript", most=1)
    off_topic: float = option(0.0, "how many off-topic turns to add for each training turn", most=1)
    compose: float = option(0.0, "how many joined turns with several intents to add for each training turn", most=10)
    joiners: str = option(" and | and then | and also |, |. ", "the texts to put between joined turns, split by |")


@dataclass(frozen=True)
class Recipe:
    """The settings of a training run. `model` is of the options class that belongs to `kind`."""

    kind: str
    model: ModelOptions
    training: TrainingOptions
    augmentation: AugmentationOptions
    #: The keys to which the user gave a value other than 0, as an option or in a recipe file of their own.
    given: frozenset[str] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        if self.model.single_intent and self.augmentation.compose:
            raise DataError("one_intent does not go with compose, which makes turns with several intents")

    def to_dict(self) -> dict[str, Any]:
        """Return every setting by its key, as a recipe file would list them."""
        return {"kind": self.kind} | self.model.to_dict() | self.training.to_dict() | self.augmentation.to_dict()

    def switched_off(self, has_unlabelled: bool = False, has_teachers: bool = False) -> dict[str, str]:
        """Return the settings that other settings or the run's inputs switch off, each with the cause."""
        cases = [
            ("new_learning_rate", not self.model.has_new_parameters, "this model has only pretrained weights"),
            ("off_topic", self.model.single_intent, "one_intent gives every turn an intent"),
            ("invent", not self.augmentation.swap, "swap is 0"),
            ("listed", not self.augmentation.swap, "swap is 0"),
            ("typed", not self.augmentation.swap, "swap is 0"),
            ("joiners", not self.augmentation.compose, "compose is 0"),
            ("teachers", has_teachers, "--teacher gives them"),
            *((key, not has_unlabelled, "there is no --unlabelled") for key in SELF_TRAINING_KEYS),
        ]
        return {key: cause for key, is_off, cause in cases if is_off}


def load_recipe(name: str, turns: int = 0, reach: Callable[[], int] | None = None, /, **overrides: Any) -> Recipe:
    """Load a shipped recipe by its name, or a TOML file by its path, and replace the settings in `overrides`.

    If there are `LARGE_DATA` training `turns` or more, the file's table `large_data` replaces its other settings first.
    If it has `max_context_turns`, its context grows up to that, to hold the data's links. Only then is `reach`
    asked how many turns back those go.
    Raises DataError for a setting that does not exist, has a wrong value, or belongs to another kind of model.
    """
    overrides = {key: _plain_value(value) for key, value in overrides.items()}
    stored = {"kind": overrides.get("kind", _DEFAULT_KIND)} | named_toml(name, _FOLDER, "recipe")
    if not isinstance(large := stored.pop("large_data", {}), dict):
        raise DataError(f"{name}: large_data must be a table of settings")
    _check_keys(large, stored["kind"], name)
    stored |= large if turns >= LARGE_DATA else {}
    _widen_context(stored, reach if "context_turns" not in overrides else None, name)
    # If `overrides` changes the kind, the file's settings for its own kind are simply left behind.
    settings = stored | overrides
    _check_keys(stored, stored["kind"], name)
    _check_keys(overrides, settings["kind"], name)
    model, training, augmentation = (group.from_dict(settings) for group in _groups(settings["kind"]))
    given = (key for key, value in (overrides if name in RECIPE_NAMES else settings).items() if value)
    return Recipe(settings["kind"], model, training, augmentation, frozenset(given))


def _widen_context(settings: dict[str, Any], reach: Callable[[], int] | None, name: str) -> None:
    """Replace a recipe file's `max_context_turns` with the context and the input length that some links need."""
    most = settings.pop("max_context_turns", 0)
    turns, length = (settings.get(key, getattr(ModelOptions, key)) for key in ("context_turns", "max_length"))
    if type(most) is not int:
        raise DataError(f"{name}: max_context_turns must be a whole number, not {most!r:.60}")
    if reach and most and type(turns) is type(length) is int and (more := min(reach(), most) - turns) > 0:
        settings |= {"context_turns": turns + more, "max_length": length + more * _TOKENS_PER_TURN}


def stored_recipe(settings: Mapping[str, Any]) -> Recipe:
    """Return the recipe that a run or a checkpoint stored. A setting that is newer than it takes its default."""
    return Recipe(settings["kind"], *(group.from_dict(settings) for group in _groups(settings["kind"])))


def applicable_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of a recipe's settings that its kind of model has. Release 0.1 stored those of every kind."""
    keys = _keys(settings["kind"])
    return {key: value for key, value in settings.items() if key in keys}


def _plain_value(value: Any) -> Any:
    """Convert a path, or a NumPy number from a sweep, to the built-in type that a recipe file would give."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, Real) and hasattr(value, "item") else value


def _groups(kind: str) -> tuple[Any, ...]:
    return model_kind(kind).options_class, TrainingOptions, AugmentationOptions


def _keys(kind: str) -> set[str]:
    return {"kind", *(key for group in _groups(kind) for key in group.fields_by_key())}


def _check_keys(settings: Mapping[str, Any], kind: str, name: str) -> None:
    for key in sorted(settings.keys() - _keys(kind)):
        if owners := [other for other in model_kinds() if key in _keys(other)]:
            raise DataError(f"{name}: {key} applies to a {' or a '.join(owners)}, not to a {kind}; leave it out")
        raise DataError(f"{name}: there is no setting {key!r:.60}; `armilu train --help` lists them")
