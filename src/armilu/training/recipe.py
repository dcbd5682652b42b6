"""A recipe: the settings of a training run, as data."""

import math
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from armilu.errors import DataError
from armilu.files import named_toml, toml_names

_FOLDER = Path(__file__).parent / "recipes"
NAMES = toml_names(_FOLDER)


def _setting(default: object, about: str, **rule: object) -> Any:
    return field(default=default, metadata={"help": about, **rule})


@dataclass(frozen=True)
class Recipe:
    """Each setting is a key of a recipe file and an option of `armilu train`."""

    kind: str = _setting("tagger", "the kind of model", choices=("tagger", "generator"))
    base: str = _setting("", "the pretrained model to start from: a Hub id or a folder")
    spelling: str = _setting("compact", "how a generator writes a meaning", choices=("compact", "penman"))
    decoder_layers: int = _setting(0, "how many of the base model's decoder layers a generator keeps; 0 keeps all")
    context_turns: int = _setting(2, "how many earlier turns the model sees")
    max_length: int = _setting(100, "input tokens; the oldest context is dropped to fit", least=16)
    lowercase: bool = _setting(False, "hide letter case from the model")
    epochs: int = _setting(10, "passes over the training turns", least=1)
    min_steps: int = _setting(0, "repeat a small corpus within each epoch, so that a run has this many steps")
    max_steps: int = _setting(0, "stop after this many steps at the latest; 0 sets no limit")
    batch_size: int = _setting(32, "turns in a step, for each process", least=1)
    learning_rate: float = _setting(1e-4, "the peak rate for pretrained weights")
    new_learning_rate: float = _setting(2e-3, "the peak rate for new outputs and tokens")
    warmup: float = _setting(0.06, "the share of steps over which the rate rises", most=1)
    weight_decay: float = _setting(0.01, "AdamW's weight decay")
    dropout: float = _setting(0.1, "the rate of every dropout in the network", most=0.9)
    freeze_embeddings: bool = _setting(False, "keep the pretrained token embeddings as they are")
    swap: float = _setting(0.0, "the share of turns that get other values of the same slots in each pass", most=1)
    invent: float = _setting(0.0, "the share of swapped names that are made up of random words", most=1)
    transcribe: float = _setting(0.0, "the share of turns that lose case and punctuation in each pass", most=1)
    off_topic: float = _setting(0.0, "made-up turns with no intent to add for each training turn", most=1)
    compose: float = _setting(0.0, "joined turns with several intents to add for each training turn", most=10)
    joiners: str = _setting(" and | and then | and also |, |. ", "what stands between joined turns, split by |")
    coreference: bool = _setting(True, "make a generator learn what words refer to, where the data says")
    whole_meaning: bool = _setting(True, "make a tagger weigh an intent and its slots together, not each label alone")
    one_intent: bool = _setting(False, "make a tagger give every turn exactly one intent")
    seed: int = _setting(0, "seeds new weights, dropout and the order of batches", most=2**32 - 1)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, kind, rule = getattr(self, setting.name), type(setting.default), setting.metadata
            if type(value) not in ((int, float) if kind is float else (kind,)):
                raise DataError(f"{setting.name} must be of type {kind.__name__}, not {value!r}")
            if value not in rule.get("choices", [value]):
                raise DataError(f"{setting.name} must be {' or '.join(rule['choices'])}, not {value!r}")
            least, most = rule.get("least", 0), rule.get("most", math.inf)
            if kind in (int, float) and not least <= value <= most:
                raise DataError(f"{setting.name} must be from {least} to {most}, not {value}")
        if self.one_intent and (self.compose or self.kind != "tagger" or not self.whole_meaning):
            raise DataError("one_intent is for a tagger with whole_meaning, and does not go with compose")
        if not self.base:
            raise DataError("the recipe names no base model; give --base")


def load_recipe(name: str, /, **overrides: Any) -> Recipe:
    """A shipped recipe by name, or a TOML file by path, with some settings replaced."""
    settings = named_toml(name, _FOLDER, "recipe") | overrides
    if unknown := settings.keys() - {setting.name for setting in fields(Recipe)}:
        raise DataError(f"{name}: there is no setting {min(unknown)!r}; `armilu train --help` lists them")
    return Recipe(**settings)
