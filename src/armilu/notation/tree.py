"""Lay frames out as a tree of the `penman` library, with a variable for each node."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import penman

from armilu.errors import DataError
from armilu.notation.escape import escape_label, escape_value
from armilu.notation.frame import MAX_DEPTH, Frame, Words

type _Node = tuple[str, list[tuple[str, Any]]]


def turn_tree(frames: Sequence[Frame]) -> penman.Tree:
    """Build the tree of one turn. A single intent is the root; any other number of them hang under `and`."""
    return penman.Tree(_TreeBuilder().turn(frames))


def dialogue_tree(turns: Iterable[Sequence[Frame]]) -> penman.Tree:
    """Build one tree for the frames of several turns, under a `dialogue` node. Variables are shared across turns."""
    builder = _TreeBuilder()
    variable, edges = builder.node("dialogue")
    edges += [(f":op{n}", builder.turn(frames)) for n, frames in enumerate(turns, 1)]
    return penman.Tree((variable, edges))


class _TreeBuilder:
    def __init__(self) -> None:
        self.initials: Counter[str] = Counter()
        self.variables: dict[int, str] = {}

    def turn(self, frames: Sequence[Frame]) -> _Node:
        if len(frames) == 1:
            return self.frame(frames[0], 1)
        node = self.node("and")
        node[1].extend((f":op{n}", self.frame(frame, 1)) for n, frame in enumerate(frames, 1))
        return node

    def frame(self, frame: Frame, depth: int) -> _Node:
        if depth > MAX_DEPTH:
            raise DataError(f"intents are nested more than {MAX_DEPTH} deep")
        node = self.node(escape_label(frame.intent))
        node[1].extend((f":{escape_label(slot.name)}", self.value(slot.value, depth)) for slot in frame.slots)
        return node

    def value(self, value: Words | str | Frame, depth: int) -> _Node | str:
        if isinstance(value, str):
            return f'"{escape_value(value)}"'
        if isinstance(value, Frame):
            return self.frame(value, depth + 1)
        if id(value) in self.variables:
            return self.variables[id(value)]
        variable, edges = self.node(escape_label(value.type))
        self.variables[id(value)] = variable
        edges += [(f":op{n}", self.value(token, depth)) for n, token in enumerate(value.tokens, 1)]
        if value.ref is not None:
            edges.append((":ref", self.value(value.ref, depth)))
        return variable, edges

    def node(self, concept: str) -> _Node:
        """Create a node. As in AMR, its variable is the concept's initial with a running number: h, h2, h3."""
        initial = concept[0].lower() if concept[0].isascii() and concept[0].isalpha() else "x"
        self.initials[initial] += 1
        count = self.initials[initial]
        return initial if count == 1 else f"{initial}{count}", [("/", concept)]
