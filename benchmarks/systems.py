"""The systems that parse, as recipes that a fresh process can follow. Nothing heavy is imported until then."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import armilu
from armilu.notation import Turn
from benchmarks.full_size import hold_to_references
from benchmarks.peers import System


class Ours(NamedTuple):
    """One of our models. With `held`, it takes as many steps as the right output has, whatever its weights."""

    name: str
    folder: Path | None
    precision: str = "auto"
    held: bool = False

    def load(self, device: str, turns: Sequence[Turn]) -> System:
        """Load the model for these turns."""
        parser = armilu.load(self.folder, device, self.precision)
        if self.held:
            hold_to_references(parser, turns)
        return lambda some: [p.penman for p in parser.parse([t.text for t in some], [t.context for t in some])]


class Peer(NamedTuple):
    """A function in `benchmarks.peers`, as `module.function`, with the folders that it takes."""

    name: str
    function: str
    folders: tuple[Path, ...] = ()
    held: bool = False

    def load(self, device: str, turns: Sequence[Turn]) -> System:
        """Load the peer for these turns."""
        module, function = self.function.split(".")
        return getattr(import_module(f"benchmarks.peers.{module}"), function)(
            *self.folders, device, *[turns] * self.held
        )
