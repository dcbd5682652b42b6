"""The interface of a kind of model, and the registry in which the rest of the package finds the kinds.

A kind is a folder in `armilu.models` whose `__init__` has a `ModelKind` called `KIND`. The registry imports every such
folder, even for `armilu --help`, so a kind imports its heavy libraries only inside its methods.
"""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from armilu.errors import DataError, ModelError
from armilu.files import check_version, read_json
from armilu.models.config import CONFIG_FILE, FORMAT_VERSION, ModelConfig
from armilu.models.options import ModelOptions
from armilu.notation import Turn
from armilu.values.schema import Schema

if TYPE_CHECKING:
    from armilu.models.learner import Learner
    from armilu.models.model import Model
    from armilu.models.tokenizer import Tokenizer


class ModelKind[Options: ModelOptions, Config: ModelConfig](ABC):
    """Everything that loading, training, exporting and cards need to know about one kind of model."""

    #: The settings that a recipe may give to this kind, and those that its checkpoints store.
    options_class: type[Options]
    config_class: type[Config]
    #: The task under which the Hub lists this kind's scores.
    hub_task: str
    #: What this kind cannot do, as sentences for a model's card.
    limits: Sequence[str] = ()

    @abstractmethod
    def load(self, folder: Path, config: Config, tokenizer: Tokenizer, device: str | None, precision: str) -> Model:
        """Load the weights of a checkpoint, ready to predict."""

    @abstractmethod
    def learner(self, options: Options, turns: Sequence[Turn], schema: Schema) -> Learner[Config]:
        """Create an untrained model for the labels of some training turns, and for what their schema declares."""

    def output_names(self, config: Config) -> list[str]:
        """Name each output of the exported network, for programs that run it without ARMILU."""
        return []

    def export(self, source: Path, config: Config, out: Path) -> None:
        """Write the network of the checkpoint in `source` to the file `out`, as int8 ONNX."""
        raise ModelError(f"{source}: a {config.kind} cannot be exported")


@cache
def model_kinds() -> dict[str, ModelKind[Any, Any]]:
    """Return every kind of model, by name."""
    package = import_module("armilu.models")
    folders = (module.name for module in pkgutil.iter_modules(package.__path__) if module.ispkg)
    return {name: import_module(f"{package.__name__}.{name}").KIND for name in folders}


def model_kind(name: object) -> ModelKind[Any, Any]:
    """Return the kind of model with this name. Raises DataError if there is none."""
    if not isinstance(name, str) or name not in model_kinds():
        raise DataError(f"kind must be {' or '.join(model_kinds())}, not {name!r:.60}")
    return model_kinds()[name]


def read_config(folder: Path) -> ModelConfig:
    """Read a checkpoint's `armilu.json` as the config class of its kind."""
    stored = read_json(path := folder / CONFIG_FILE)
    check_version(stored, FORMAT_VERSION, path)
    try:
        return model_kind(stored["kind"]).config_class.from_dict(stored)
    except (TypeError, KeyError, AttributeError, DataError) as error:
        raise ModelError(f"{path}: it is not the config of a model that this release knows ({error!r})") from None
