"""Show a meaning to people: as an SVG picture of its graph, or as highlights in the text of its turn."""

import html
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from armilu.notation.frame import Act, Frame, ParsedAct, Words

#: In pixels: the width of a character in the monospaced font, the height of a row, and the margin round a label.
_CHARACTER, _ROW, _MARGIN = 7.3, 32, 8
_MAX_LABEL = 60
#: The zero-width non-joiner and joiner, which are part of the spelling of Persian words and of some emoji.
_JOINERS = "\u200c\u200d"
_FILLS = {"intent": "#dbeafe", "words": "#fef3c7", "constant": "#e5e7eb"}
_INK, _LINE = "#111827", "#9ca3af"


@dataclass(eq=False)
class _Node:
    kind: str
    label: str
    #: Each edge's label and its target.
    edges: list[tuple[str, _Node]] = field(default_factory=list)
    #: The node at which the same words were first drawn, if they are shared.
    first_use: _Node | None = None
    x: float = 0
    y: float = 0

    @property
    def right(self) -> float:
        return self.x + _width(self.label) + 2 * _MARGIN


def draw(frames: Iterable[Frame], narrow: bool = False) -> str:
    """Draw a meaning's frames as an SVG tree that grows from left to right. A dashed line joins shared words.

    A `narrow` tree has each slot on a row under its intent, to fit a phone. A page can restyle the picture, whose class
    is `drawing`, by the classes of its parts: `paper`, `intent`, `words` and `constant`.
    """
    shared: dict[int, _Node] = {}
    roots = [_tree(frame, shared) for frame in frames]
    placed: list[_Node] = []
    rows = 0
    for root in roots or [_Node("constant", "no intent")]:
        rows += (_lay_out_narrow if narrow else _lay_out)(root, _MARGIN, rows, placed)
    width, height = max(node.right for node in placed) + 3 * _MARGIN, rows * _ROW
    edges = [_edge(node, *edge, narrow) for node in placed for edge in node.edges]
    edges += [_sharing_line(node, node.first_use) for node in placed if node.first_use]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="drawing" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" font-size="12" text-anchor="middle">'
        '<rect class="paper" width="100%" height="100%" fill="#fff"/>'
        f"{''.join(edges)}{''.join(map(_box, placed))}</svg>"
    )


def _tree(value: Frame | Words | str, shared: dict[int, _Node]) -> _Node:
    """Build the nodes of a value. `shared` collects the first node of each `Words`, by its identity."""
    if isinstance(value, Frame):
        return _Node("intent", value.intent, [(slot.name, _tree(slot.value, shared)) for slot in value.slots])
    if isinstance(value, str):
        return _Node("constant", value)
    edges = [] if value.ref is None else [("ref", _tree(value.ref, shared))]
    node = _Node("words", str(value), edges, shared.get(id(value)))
    shared.setdefault(id(value), node)
    return node


def _lay_out(node: _Node, x: float, top: int, placed: list[_Node]) -> int:
    """Give coordinates to a node and all below it, add them to `placed`, and return how many rows they take."""
    node.x, rows = x, 0
    placed.append(node)
    column = node.right + max((_width(label) for label, _ in node.edges), default=0) + 5 * _MARGIN
    for _, target in node.edges:
        rows += _lay_out(target, column, top + rows, placed)
    node.y = (top + max(rows, 1) / 2) * _ROW
    return max(rows, 1)


def _lay_out_narrow(node: _Node, x: float, top: int, placed: list[_Node]) -> int:
    """Do as `_lay_out` does, but give each node a row of its own, and indent it by its edge's label."""
    node.x, node.y, rows = x, (top + 0.5) * _ROW, 1
    placed.append(node)
    for label, target in node.edges:
        rows += _lay_out_narrow(target, x + _width(label) + 3 * _MARGIN, top + rows, placed)
    return rows


def _edge(node: _Node, label: str, target: _Node, narrow: bool) -> str:
    start, bend = (node.x + _MARGIN,) * 2 if narrow else (node.right, node.right + 3 * _MARGIN)
    path = f"M{start:.0f} {node.y + 11 * narrow:.0f}L{bend:.0f} {target.y:.0f}H{target.x:.0f}"
    return f'<path d="{path}" fill="none" stroke="{_LINE}"/>{_text(label, bend + _MARGIN, target.y - 4)}'


def _sharing_line(node: _Node, first_use: _Node) -> str:
    beyond = max(node.right, first_use.right) + 2 * _MARGIN
    path = f"M{node.right:.0f} {node.y:.0f}H{beyond:.0f}V{first_use.y:.0f}H{first_use.right:.0f}"
    return f'<path d="{path}" fill="none" stroke="{_LINE}" stroke-dasharray="3"/>'


def _box(node: _Node) -> str:
    corner = f'x="{node.x:.0f}" y="{node.y - 11:.0f}" width="{node.right - node.x:.0f}" height="22" rx="6"'
    look = f'class="{node.kind}" fill="{_FILLS[node.kind]}" stroke="{_LINE}"'
    return f"<rect {corner} {look}/>{_text(node.label, node.x + _MARGIN, node.y + 4)}"


def _text(label: str, left: float, y: float) -> str:
    """Write a label in its own direction. It is anchored at its middle, which is the same in both directions."""
    place = f'x="{left + _width(label) / 2:.0f}" y="{y:.0f}" unicode-bidi="plaintext"'
    return f'<text {place} fill="{_INK}">{html.escape(_printable(label))}</text>'


def _printable(label: str) -> str:
    short = label if len(label) <= _MAX_LABEL else label[: _MAX_LABEL - 1] + "\u2026"
    return "".join(c if c.isprintable() or c in _JOINERS else " " for c in short)


def _width(label: str) -> float:
    return _CHARACTER * sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in _printable(label))


def highlight_values(text: str, acts: Iterable[Act | ParsedAct]) -> list[tuple[str, str | None]]:
    """Split a text at the edges of its values. Each piece comes with the names of the slots it fills, or None.

    >>> highlight_values("go north now", [Act("Find", "Area", "north", None, 3, 8)])
    [('go ', None), ('north', 'Area'), (' now', None)]
    """
    values = [(act.start, act.end, act.slot or "") for act in acts if act.start is not None and act.end]
    edges = sorted({0, len(text), *(edge for start, end, _ in values for edge in (start, end))})
    return [
        (text[left:right], ", ".join(dict.fromkeys(slot for start, end, slot in values if start <= left < end)) or None)
        for left, right in pairwise(edges)
    ]
