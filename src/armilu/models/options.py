"""Typed groups of a recipe's settings, and the group that every kind of model has."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, Self

from armilu.errors import DataError
from armilu.files import BASE, BASE_NAME

#: This many training turns, or more, are large data.
LARGE_DATA = 2000


@dataclass(frozen=True, kw_only=True)
class Keyed:
    """A dataclass that files store as a flat table. A field's key is its name, unless its metadata has a `key`."""

    @classmethod
    def fields_by_key(cls) -> dict[str, Field[Any]]:
        """Return the fields of this class by the keys under which they are stored."""
        return {member.metadata.get("key") or member.name: member for member in fields(cls)}

    @classmethod
    def from_dict(cls, table: Mapping[str, Any]) -> Self:
        """Create an instance from those entries of a table that belong to this class."""
        return cls(**{member.name: table[key] for key, member in cls.fields_by_key().items() if key in table})

    def to_dict(self) -> dict[str, Any]:
        """Return the values of the fields by their keys. This is the inverse of `from_dict`."""
        return {key: getattr(self, member.name) for key, member in self.fields_by_key().items()}


def option[T](
    default: T, about: str, *, key: str = "", least: float = 0, most: float = math.inf, choices: Sequence[str] = ()
) -> T:
    """Declare a field of an `OptionGroup`, with its line of `--help` and the values that it accepts."""
    metadata = {"help": about, "key": key, "least": least, "most": most, "choices": choices}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class OptionGroup(Keyed):
    """Settings that belong together. Each is a key of a recipe file and an option of `armilu train`.

    Creating a group raises DataError if a value has the wrong type or is out of range.
    """

    def __post_init__(self) -> None:
        for key, member in self.fields_by_key().items():
            value, expected, rule = getattr(self, member.name), type(member.default), member.metadata
            if type(value) not in ((int, float) if expected is float else (expected,)):
                raise DataError(f"{key} must be of type {expected.__name__}, not {value!r}")
            if rule["choices"] and value not in rule["choices"]:
                raise DataError(f"{key} must be {' or '.join(rule['choices'])}, not {value!r}")
            if expected in (int, float) and not rule["least"] <= value <= rule["most"]:
                raise DataError(f"{key} must be from {rule['least']} to {rule['most']}, not {value}")


@dataclass(frozen=True, kw_only=True)
class ModelOptions(OptionGroup):
    """The settings that every kind of model has. A kind adds its own in a subclass."""

    base: str = option("", "the pretrained model to start from: a Hub id, a folder, or armilu-base")
    context_turns: int = option(2, "how many earlier turns the model sees")
    max_length: int = option(100, "the most input tokens; the oldest context is dropped to fit", least=16)
    lowercase: bool = option(False, "hide letter case from the model")
    read_symbols: bool = option(False, "read an email or web address as one word, and an emoji by its name")
    dropout: float = option(0.1, "the rate of every dropout layer in the network", most=0.9)
    freeze_embeddings: bool = option(False, "do not train the pretrained token embeddings")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.base:
            raise DataError("the recipe names no base model; give --base")

    @property
    def base_location(self) -> str:
        """The folder or the Hub id of the base."""
        return str(BASE) if self.base == BASE_NAME else self.base

    def input_settings(self) -> dict[str, Any]:
        """Return the settings that say how an input is encoded, which a checkpoint stores under the same names."""
        return {name: getattr(self, name) for name in ("context_turns", "max_length", "lowercase", "read_symbols")}

    @property
    def single_intent(self) -> bool:
        """Whether the model gives every turn exactly one intent, so that it cannot learn turns with none or several."""
        return False

    @property
    def has_final_fit(self) -> bool:
        """Whether a run ends by training again, on the turns that ARMILU held out as well."""
        return False

    @property
    def has_new_parameters(self) -> bool:
        """Whether the model has parameters that were not pretrained, which learn at `new_learning_rate`."""
        return True
