"""ARMILU parses a dialogue turn into a Penman graph of intents, slots and values.

>>> import armilu
>>> armilu.load().parse("I need a cheap restaurant").penman
'(r / Restaurant-Inform :Price (p / Price :op1 "cheap"))'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from armilu.errors import ArmiluError, DataError, GraphError, HubError, ModelError
from armilu.notation import (
    Act,
    Bio,
    Dialogue,
    Frame,
    Meaning,
    Slot,
    Words,
    dumps,
    from_bio,
    loads,
    loads_dialogue,
    locate,
    to_bio,
)
from armilu.scoring import score
from armilu.version import __version__

if TYPE_CHECKING:
    from armilu.data.rows import load_dataset
    from armilu.models.loading import load
    from armilu.models.parse import DialogueParse, Parse
    from armilu.models.parser import Parser

# These need NumPy or Arrow, so they are imported on first use.
_LAZY = {
    "load": "models.loading",
    "DialogueParse": "models.parse",
    "Parse": "models.parse",
    "Parser": "models.parser",
    "load_dataset": "data.rows",
}

__all__ = [
    "Act",
    "ArmiluError",
    "Bio",
    "DataError",
    "Dialogue",
    "DialogueParse",
    "Frame",
    "GraphError",
    "HubError",
    "Meaning",
    "ModelError",
    "Parse",
    "Parser",
    "Slot",
    "Words",
    "__version__",
    "dumps",
    "from_bio",
    "load",
    "load_dataset",
    "loads",
    "loads_dialogue",
    "locate",
    "score",
    "to_bio",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'armilu' has no attribute {name!r}")
    return getattr(import_module(f"armilu.{_LAZY[name]}"), name)
