"""Show a meaning to people: as an SVG picture of its graph, or as highlights in the text of its turn."""

import html
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from armilu.notation.frame import NO_SLOT, Act, Frame, ParsedAct, Slot, Words, fold

#: In pixels: the width of a character in the monospaced font, the height of a row, and the margin round a label.
_CHARACTER, _ROW, _MARGIN = 7.3, 32, 8
_MAX_LABEL = 60
#: The zero-width non-joiner and joiner, which are part of the spelling of Persian words and of some emoji.
_JOINERS = "\u200c\u200d"
_FILLS = {"intent": "#dbeafe", "words": "#fef3c7", "constant": "#e5e7eb"}
_INK, _LINE, _ALARM = "#111827", "#9ca3af", "#dc2626"


@dataclass(eq=False)
class _Node:
    kind: str
    label: str
    #: Each edge's label, whether it is marked as wrong, and its target.
    edges: list[tuple[str, bool, _Node]] = field(default_factory=list)
    wrong: bool = False
    #: The node at which the same words were first drawn, if they are shared.
    first_use: _Node | None = None
    x: float = 0
    y: float = 0

    @property
    def right(self) -> float:
        return self.x + _width(self.label) + 2 * _MARGIN


def draw(frames: Iterable[Frame], wrong: Container[tuple[str, str, str]] = (), narrow: bool = False) -> str:
    """Draw a meaning's frames as an SVG tree that grows from left to right. A dashed line joins shared words.

    The acts in `wrong`, given as folded (intent, slot, value), are drawn in red. A `narrow` tree has each slot on
    a row under its intent, to fit a phone.

    A page can restyle the picture, whose class is `drawing`, by the classes of its parts: `paper`, `intent`, `words`,
    `constant` and `wrong`.
    """
    shared: dict[int, _Node] = {}
    roots = [_frame(frame, wrong, shared) for frame in frames]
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
        node = _Node("words", str(value), links, first_use=shared.get(id(value)))
        shared.setdefault(id(value), node)
        return node

    edges = [(slot.name, is_wrong(slot), target(slot.value)) for slot in frame.slots]
    for _, marked, node in edges:
        node.wrong |= marked
    return _Node("intent", frame.intent, edges, not edges and is_wrong(NO_SLOT))


def _lay_out(node: _Node, x: float, top: int, placed: list[_Node]) -> int:
    """Give coordinates to a node and all below it, add them to `placed`, and return how many rows they take."""
    node.x, rows = x, 0
    placed.append(node)
    column = node.right + max((_width(label) for label, _, _ in node.edges), default=0) + 5 * _MARGIN
    for _, _, target in node.edges:
        rows += _lay_out(target, column, top + rows, placed)
    node.y = (top + max(rows, 1) / 2) * _ROW
    return max(rows, 1)


def _lay_out_narrow(node: _Node, x: float, top: int, placed: list[_Node]) -> int:
    """Do as `_lay_out` does, but give each node a row of its own, and indent it by its edge's label."""
    node.x, node.y, rows = x, (top + 0.5) * _ROW, 1
    placed.append(node)
    for label, _, target in node.edges:
        rows += _lay_out_narrow(target, x + _width(label) + 3 * _MARGIN, top + rows, placed)
    return rows


def _edge(node: _Node, label: str, wrong: bool, target: _Node, narrow: bool) -> str:
    start, bend = (node.x + _MARGIN,) * 2 if narrow else (node.right, node.right + 3 * _MARGIN)
    path = f"M{start:.0f} {node.y + 11 * narrow:.0f}L{bend:.0f} {target.y:.0f}H{target.x:.0f}"
    stroke = f'class="wrong" stroke="{_ALARM}"' if wrong else f'stroke="{_LINE}"'
    return f'<path d="{path}" fill="none" {stroke}/>{_text(label, bend + _MARGIN, target.y - 4, wrong)}'


def _sharing_line(node: _Node, first_use: _Node) -> str:
    beyond = max(node.right, first_use.right) + 2 * _MARGIN
    path = f"M{node.right:.0f} {node.y:.0f}H{beyond:.0f}V{first_use.y:.0f}H{first_use.right:.0f}"
    return f'<path d="{path}" fill="none" stroke="{_LINE}" stroke-dasharray="3"/>'


def _box(node: _Node) -> str:
    corner = f'x="{node.x:.0f}" y="{node.y - 11:.0f}" width="{node.right - node.x:.0f}" height="22" rx="6"'
    stroke = f'stroke="{_ALARM}" stroke-width="2"' if node.wrong else f'stroke="{_LINE}"'
    look = f'class="{node.kind}{" wrong" * node.wrong}" fill="{_FILLS[node.kind]}" {stroke}'
    return f"<rect {corner} {look}/>{_text(node.label, node.x + _MARGIN, node.y + 4)}"


def _text(label: str, left: float, y: float, wrong: bool = False) -> str:
    """Write a label in its own direction. It is anchored at its middle, which is the same in both directions."""
    place = f'x="{left + _width(label) / 2:.0f}" y="{y:.0f}" unicode-bidi="plaintext"'
    fill = f'class="wrong" fill="{_ALARM}"' if wrong else f'fill="{_INK}"'
    return f"<text {place} {fill}>{html.escape(_printable(label))}</text>"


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
