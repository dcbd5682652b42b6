"""A preset lists the systems of a study. It is a TOML file with a table for each: a `recipe`, and any overrides."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from armilu.errors import DataError
from armilu.files import named_toml, toml_names
from armilu.training.recipe import Recipe, load_recipe

_FOLDER = Path(__file__).parent / "presets"
PRESETS = toml_names(_FOLDER)

#: A system's name becomes a folder and the end of a Hub id, so it may not clash with the study's own folders.
_NAME = re.compile(r"(?!(data|metric|reports|predictions)$)[A-Za-z0-9]+([-_][A-Za-z0-9]+)*")


class System(NamedTuple):
    """A model that a study trains: its name, its recipe's name, and the settings that override that recipe."""

    name: str
    recipe_name: str
    overrides: dict[str, Any]

    def recipe(self) -> Recipe:
        """Load the system's recipe, with its overrides."""
        return load_recipe(self.recipe_name, **self.overrides)


def check_name(name: str) -> str:
    """Return the name of a system unchanged, or raise DataError if it cannot be a folder and part of a Hub id."""
    if not _NAME.fullmatch(name):
        raise DataError(f"{name!r:.60} cannot name a system; use letters, digits and hyphens, and not data or metric")
    return name


def load_preset(preset: str, bases: Mapping[str, str]) -> list[System]:
    """Load a shipped preset by its name, or a TOML file by its path. `bases` maps base models to their replacements."""
    systems, unused = [], set(bases)
    for name, settings in named_toml(preset, _FOLDER, "preset").items():
        if not isinstance(settings, dict) or not isinstance(settings.get("recipe"), str):
            raise DataError(f"{preset}: [{name}] must be a table with a `recipe`")
        system = System(check_name(name), settings.pop("recipe"), settings)
        unused.discard(base := system.recipe().model.base)
        systems.append(system._replace(overrides=settings | {"base": bases.get(base, base)}))
    if unused:
        raise DataError(f"no system of the preset {preset} has the base {min(unused)}")
    return systems
