"""The systems of a study. A preset is a TOML file with a table for each: a `recipe`, and settings that override it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from armilu.errors import DataError
from armilu.files import named_toml, toml_names
from armilu.training.recipe import Recipe, load_recipe

_FOLDER = Path(__file__).parent / "presets"
PRESETS = toml_names(_FOLDER)

#: A name is also that of a folder and the end of a Hub id, beside those of the dataset and the metric.
_NAME = re.compile(r"(?!(data|metric|reports|predictions)$)[A-Za-z0-9]+([-_][A-Za-z0-9]+)*")


class System(NamedTuple):
    """A model to train."""

    name: str
    recipe_name: str
    recipe: Recipe


def check_name(name: str) -> str:
    """A name that a system may have."""
    if not _NAME.fullmatch(name):
        raise DataError(f"{name!r:.60} cannot name a system; use letters, digits and hyphens, and not data or metric")
    return name


def load_preset(preset: str, bases: Mapping[str, str]) -> list[System]:
    """A shipped preset by name, or a TOML file by path, with some base models replaced."""
    systems, unused = [], set(bases)
    for name, settings in named_toml(preset, _FOLDER, "preset").items():
        if not isinstance(settings, dict) or not isinstance(settings.get("recipe"), str):
            raise DataError(f"{preset}: [{name}] must be a table with a `recipe`")
        recipe = load_recipe(recipe_name := settings.pop("recipe"), **settings)
        unused.discard(recipe.base)
        recipe = replace(recipe, base=bases.get(recipe.base, recipe.base))
        systems.append(System(check_name(name), recipe_name, recipe))
    if unused:
        raise DataError(f"no system of the preset {preset} has the base {min(unused)}")
    return systems
