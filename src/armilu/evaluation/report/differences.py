"""Turn a meaning into a tree to show, and mark where it differs from another meaning."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from armilu.notation import Frame, Slot, Words
from armilu.notation.frame import NO_SLOT, fold


class Node(NamedTuple):
    """A part of a graph. Its `kind` is `intent`, `slot`, `words`, `constant`, or `ref` for what words refer to."""

    kind: str
    label: str
    #: Whether the other graph lacks it at this place.
    differs: bool
    children: Sequence[Node] = ()

    def walk(self) -> Iterator[Node]:
        """Yield this node and every node below it."""
        yield self
        for child in self.children:
            yield from child.walk()


def marked_tree(frames: Sequence[Frame], others: Sequence[Frame]) -> list[Node]:
    """Return a tree for each frame, marking what the other frames lack at the same depth.

    As in the metric, the slots of frames with the same intent count together. The slots of an intent that the others
    lack are compared with those of the intents that they have instead, so that a swap marks only the intent.

    >>> from armilu.notation import loads
    >>> one, other = loads('(t / Taxi :To "Ely" :Day "monday")'), loads('(t / Train :To "Ely")')
    >>> [node.label for node in marked_tree(one.frames, other.frames)[0].walk() if node.differs]
    ['Taxi', 'Day', 'monday']
    """
    intents = {fold(frame.intent) for frame in frames}
    instead = [other for other in others if fold(other.intent) not in intents]
    nodes = []
    for frame in frames:
        namesakes = _with_intent(others, frame.intent)
        own, theirs = _slots(_with_intent(frames, frame.intent)), _slots(namesakes or instead)
        stray = not frame.slots and NO_SLOT not in theirs and any(slot != NO_SLOT for slot in own)
        slots = [_slot_node(slot, own, theirs) for slot in frame.slots]
        nodes.append(Node("intent", frame.intent, not namesakes or stray, slots))
    return nodes


def labels_that_differ(tree: Iterable[Node]) -> Iterator[tuple[str, str]]:
    """Yield the kind and the name of each intent or slot that differs, or that holds something that does."""
    for node in (node for root in tree for node in root.walk() if node.kind in ("intent", "slot")):
        if any(below.differs for below in node.walk()):
            yield node.kind, node.label


def _slot_node(slot: Slot, own: list[Slot], theirs: list[Slot]) -> Node:
    """Compare a slot with `theirs`. Those that match one of its neighbours in `own` exactly cannot stand for it."""
    value = slot.value
    taken = set(map(_content, own))
    matches = [other for other in theirs if _content(other) == _content(slot)]
    candidates = matches or [other for other in theirs if _content(other) not in taken]
    namesakes = [other for other in candidates if fold(other.name) == fold(slot.name)]
    if isinstance(value, Frame):
        nested = [other.value for other in namesakes or candidates if isinstance(other.value, Frame)]
        trees = [marked_tree([value], [other])[0] for other in nested] or marked_tree([value], [])
        child = min(trees, key=lambda tree: sum(node.differs for node in tree.walk()))
    else:
        found = any(_content(other)[1] == _content(slot)[1] for other in namesakes or candidates)
        referent = [Node("ref", str(value.ref), False)] if isinstance(value, Words) and value.ref is not None else []
        child = Node("words" if isinstance(value, Words) else "constant", str(value), not found, referent)
    return Node("slot", slot.name, not namesakes, [child])


def _content(slot: Slot) -> tuple[str, object]:
    """Return what the metric compares of a slot: its name, and its value or the whole of its nested intent."""
    if isinstance(value := slot.value, Frame):
        return fold(slot.name), (fold(value.intent), frozenset(map(_content, _slots([value]))))
    return fold(slot.name), fold(str(value))


def _with_intent(frames: Iterable[Frame], intent: str) -> list[Frame]:
    return [frame for frame in frames if fold(frame.intent) == fold(intent)]


def _slots(frames: Iterable[Frame]) -> list[Slot]:
    return [slot for frame in frames for slot in frame.slots or (NO_SLOT,)]
