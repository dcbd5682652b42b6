"""Write a meaning as Penman text."""

from collections import Counter
from typing import Any

import penman

from armilu.errors import DataError
from armilu.notation.dialogue import Dialogue
from armilu.notation.escape import escape_label, escape_value
from armilu.notation.meaning import MAX_DEPTH, Frame, Meaning, Words

_Node = tuple[str, list[tuple[str, Any]]]


def dumps(meaning: Meaning | Dialogue, indent: int | None = None) -> str:
    """Write a graph, on one line unless `indent` is given. The inverse of `loads` and of `loads_dialogue`.

    >>> from armilu.notation import Slot
    >>> dumps(Meaning((Frame("Hotel-Inform", (Slot("Parking", "yes"),)),)))
    '(h / Hotel-Inform :Parking "yes")'
    """
    return penman.format(penman.Tree(_Writer().root(meaning)), indent=indent)


def to_graph(meaning: Meaning) -> penman.Graph:
    """The graph that `dumps` writes, as triples."""
    return penman.interpret(penman.Tree(_Writer().root(meaning)))


class _Writer:
    def __init__(self) -> None:
        self.initials: Counter[str] = Counter()
        self.variables: dict[int, str] = {}

    def root(self, meaning: Meaning | Dialogue) -> _Node:
        if isinstance(meaning, Dialogue):
            node = self.node("dialogue")
            node[1].extend((f":op{n}", self.root(turn)) for n, turn in enumerate(meaning.turns, 1))
            return node
        if len(meaning.frames) == 1:
            return self.frame(meaning.frames[0], 1)
        node = self.node("and")
        node[1].extend((f":op{n}", self.frame(frame, 1)) for n, frame in enumerate(meaning.frames, 1))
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
        """A new node, named by its concept's initial as in AMR: h, h2, h3."""
        initial = concept[0].lower() if concept[0].isascii() and concept[0].isalpha() else "x"
        self.initials[initial] += 1
        count = self.initials[initial]
        return initial if count == 1 else f"{initial}{count}", [("/", concept)]
