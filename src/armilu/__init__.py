"""ARMILU parses a dialogue turn into a Penman graph of intents, slots and values.

>>> import armilu
>>> armilu.load().parse("I need a cheap restaurant").penman
'(r / Restaurant-Inform :Price (p / Price :op1 "cheap"))'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from armilu.errors import ArmiluError, DataError, GraphError, HubError, MissingExtraError, ModelError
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
from armilu.notation.frame import ParsedAct
from armilu.scoring import score
from armilu.version import __version__

if TYPE_CHECKING:
    from armilu.api import build, compare, evaluate, export, load_dataset, push, reproduce, train
    from armilu.models.loading import load
    from armilu.models.parser import DialogueParse, Parse, Parser
    from armilu.results import BuildResult, Comparison, Evaluation, ModelResult, PushResult, StudyResult
    from armilu.values.resolution.resolver import resolve

# These names are imported on first use, so that a command loads only what it needs.
_LAZY = {
    **dict.fromkeys(("build", "compare", "evaluate", "export", "load_dataset", "push", "reproduce", "train"), "api"),
    **dict.fromkeys(("BuildResult", "Comparison", "Evaluation", "ModelResult", "PushResult", "StudyResult"), "results"),
    **dict.fromkeys(("DialogueParse", "Parse", "Parser"), "models.parser"),
    "load": "models.loading",
    "resolve": "values.resolution.resolver",
}

__all__ = [
    "Act",
    "ArmiluError",
    "Bio",
    "BuildResult",
    "Comparison",
    "DataError",
    "Dialogue",
    "DialogueParse",
    "Evaluation",
    "Frame",
    "GraphError",
    "HubError",
    "Meaning",
    "MissingExtraError",
    "ModelError",
    "ModelResult",
    "Parse",
    "ParsedAct",
    "Parser",
    "PushResult",
    "Slot",
    "StudyResult",
    "Words",
    "__version__",
    "build",
    "compare",
    "dumps",
    "evaluate",
    "export",
    "from_bio",
    "load",
    "load_dataset",
    "loads",
    "loads_dialogue",
    "locate",
    "push",
    "reproduce",
    "resolve",
    "score",
    "to_bio",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'armilu' has no attribute {name!r}")
    return getattr(import_module(f"armilu.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
