"""Flatten a graph to the sets of items that the scores compare.

A corpus has many values but few shapes of graph. So each shape is parsed only once, into a template with numbered
placeholders for its values, and flattening a graph only has to fill in its template.
"""

import re
from collections.abc import Iterable, Set
from functools import lru_cache
from typing import NamedTuple

from armilu.errors import GraphError
from armilu.notation.codec import MAX_CHARACTERS, dumps, loads
from armilu.notation.escape import unescape_value
from armilu.notation.frame import NO_SLOT, Frame, Words, fold
from armilu.notation.meaning import Meaning

Graph = str | Meaning
type Triple = tuple[str, str, str]
#: Intents, (slot, value) pairs, triples, `:ref` triples, and the whole structure.
type Sets = tuple[Set[str], Set[tuple[str, str]], Set[Triple], Set[Triple], Set[object]]

#: Without these, and with no line break inside quotes, a graph's values are exactly the text between its quotes.
_SPECIAL = re.compile(r"[\\#%]")
_NONE: frozenset[Triple] = frozenset()


class _Template(NamedTuple):
    """A flattened graph whose values are format strings. `tree` is set only if the graph has nested intents."""

    intents: frozenset[str]
    triples: list[Triple]
    links: list[Triple]
    tree: _Tree | None


type _Tree = list[tuple[str, str, str | _Tree]]


def flatten(graph: Graph | None) -> Sets:
    """Return the sets that a graph is scored on, with every string folded. Raises GraphError if it is malformed."""
    if isinstance(graph, str):
        plain = len(graph) <= MAX_CHARACTERS and not _SPECIAL.search(graph)
        plain = plain and ("\n" not in graph or "\n" not in "".join(graph.split('"')[1::2]))
        text = graph if plain else dumps(loads(graph))
    elif isinstance(graph, Meaning):
        plain, text = False, dumps(graph)
    else:
        raise GraphError(f"expected a graph's text, found {type(graph).__name__}", 1, 1)
    parts = text.split('"')
    try:
        intents, placeholders, links, tree = _template('"'.join(parts[::2]), len(parts) // 2)
    except GraphError:
        loads(text)  # The same fault, at its place in the real text.
        raise
    values = parts[1::2] if plain else [unescape_value(value) for value in parts[1::2]]
    pairs, triples = set(), set()
    for intent, slot, placeholder in placeholders:
        pairs.add((slot, value := fold(placeholder.format(*values))))
        triples.add((intent, slot, value))
    filled = (
        {(intent, slot, fold(placeholder.format(*values))) for intent, slot, placeholder in links} if links else _NONE
    )
    return intents, pairs, triples, filled, _structure(tree, values) if tree else triples


@lru_cache(maxsize=20_000)
def _template(outline: str, size: int) -> _Template:
    """Parse a shape of graph. In `outline`, a single quote mark stands for each of the `size` quoted values."""
    first, *rest = outline.split('"')
    unclosed = '"' * (size - len(rest))
    meaning = loads(first + "".join(f'"{{{n}}}"{text}' for n, text in enumerate(rest)) + unclosed)
    triples, links, nested = [], [], False
    for frame in meaning.walk():
        for slot in frame.slots or (NO_SLOT,):
            key, value = (fold(frame.intent), fold(slot.name)), slot.value
            nested |= isinstance(value, Frame)
            triples.append((*key, _literal(value.intent) if isinstance(value, Frame) else str(value)))
            if isinstance(value, Words) and value.ref is not None:
                links.append((*key, str(value.ref)))
    return _Template(
        frozenset(triple[0] for triple in triples), triples, links, _tree(meaning.frames) if nested else None
    )


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _tree(frames: Iterable[Frame]) -> _Tree:
    return [
        (fold(frame.intent), fold(slot.name), _tree([slot.value]) if isinstance(slot.value, Frame) else str(slot.value))
        for frame in frames
        for slot in frame.slots or (NO_SLOT,)
    ]


def _structure(tree: _Tree, values: list[str]) -> frozenset[object]:
    return frozenset(
        (intent, slot, fold(value.format(*values)) if isinstance(value, str) else _structure(value, values))
        for intent, slot, value in tree
    )
