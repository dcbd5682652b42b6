"""Draw a meaning as SVG: a tree from left to right, in which a dashed line joins the uses of shared words."""

import html
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field

from armilu.notation.meaning import NO_SLOT, Frame, Meaning, Slot, Words, fold

#: In pixels: a character of the monospaced font, a row, and the room round a text.
_CHARACTER, _ROW, _MARGIN = 7.3, 32, 8
_MAX_LABEL = 60
_FILLS = {"intent": "#dbeafe", "words": "#fef3c7", "constant": "#e5e7eb"}
_INK, _LINE, _ALARM = "#111827", "#9ca3af", "#dc2626"


@dataclass(eq=False)
class _Node:
    kind: str
    label: str
    #: Each edge's label, whether it is marked as wrong, and its target.
    edges: list[tuple[str, bool, _Node]] = field(default_factory=list)
    wrong: bool = False
    #: The first use of the same words.
    twin: _Node | None = None
    x: float = 0
    y: float = 0

    @property
    def right(self) -> float:
        return self.x + _width(self.label) + 2 * _MARGIN


def draw(meaning: Meaning, wrong: Container[tuple[str, str, str]] = ()) -> str:
    """An SVG picture. Acts in `wrong`, which are folded (intent, slot, value), are red."""
    shared: dict[int, _Node] = {}
    roots = [_frame(frame, wrong, shared) for frame in meaning.frames]
    placed: list[_Node] = []
    rows = 0
    for root in roots or [_Node("constant", "no intent")]:
        rows += _place(root, _MARGIN, rows, placed)
    width, height = max(node.right for node in placed) + 3 * _MARGIN, rows * _ROW
    edges = [_edge(node, *edge) for node in placed for edge in node.edges]
    edges += [_tie(node, node.twin) for node in placed if node.twin]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" font-size="12">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(edges)}{"".join(map(_box, placed))}</svg>'
    )


def _frame(frame: Frame, wrong: Container[tuple[str, str, str]], shared: dict[int, _Node]) -> _Node:
    def is_wrong(slot: Slot) -> bool:
        value = slot.value.intent if isinstance(slot.value, Frame) else str(slot.value)
        return (fold(frame.intent), fold(slot.name), fold(value)) in wrong

    def target(value: Words | str | Frame) -> _Node:
        if isinstance(value, Frame):
            return _frame(value, wrong, shared)
        if isinstance(value, str):
            return _Node("constant", value)
        links = [] if value.ref is None else [("ref", False, target(value.ref))]
        node = _Node("words", str(value), links, twin=shared.get(id(value)))
        shared.setdefault(id(value), node)
        return node

    edges = [(slot.name, is_wrong(slot), target(slot.value)) for slot in frame.slots]
    for _, marked, node in edges:
        node.wrong |= marked
    return _Node("intent", frame.intent, edges, not edges and is_wrong(NO_SLOT))


def _place(node: _Node, x: float, top: int, placed: list[_Node]) -> int:
    """Give places to a node and its targets. Returns how many rows they take."""
    node.x, rows = x, 0
    placed.append(node)
    column = node.right + max((_width(label) for label, _, _ in node.edges), default=0) + 5 * _MARGIN
    for _, _, target in node.edges:
        rows += _place(target, column, top + rows, placed)
    node.y = (top + max(rows, 1) / 2) * _ROW
    return max(rows, 1)


def _edge(node: _Node, label: str, wrong: bool, target: _Node) -> str:
    bend = node.right + 3 * _MARGIN
    path = f"M{node.right:.0f} {node.y:.0f}L{bend:.0f} {target.y:.0f}H{target.x:.0f}"
    caption = _text(label, bend + 2, target.y - 4, _ALARM if wrong else _INK)
    return f'<path d="{path}" fill="none" stroke="{_ALARM if wrong else _LINE}"/>{caption}'


def _tie(node: _Node, twin: _Node) -> str:
    beyond = max(node.right, twin.right) + 2 * _MARGIN
    path = f"M{node.right:.0f} {node.y:.0f}H{beyond:.0f}V{twin.y:.0f}H{twin.right:.0f}"
    return f'<path d="{path}" fill="none" stroke="{_LINE}" stroke-dasharray="3"/>'


def _box(node: _Node) -> str:
    corner = f'x="{node.x:.0f}" y="{node.y - 11:.0f}" width="{node.right - node.x:.0f}" height="22" rx="6"'
    stroke = f'stroke="{_ALARM}" stroke-width="2"' if node.wrong else f'stroke="{_LINE}"'
    return (
        f'<rect {corner} fill="{_FILLS[node.kind]}" {stroke}/>{_text(node.label, node.x + _MARGIN, node.y + 4, _INK)}'
    )


def _text(label: str, x: float, y: float, colour: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}">{html.escape(_shown(label))}</text>'


def _shown(label: str) -> str:
    short = label if len(label) <= _MAX_LABEL else label[: _MAX_LABEL - 1] + "\u2026"
    return "".join(c if c.isprintable() else " " for c in short)


def _width(label: str) -> float:
    return _CHARACTER * sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in _shown(label))
