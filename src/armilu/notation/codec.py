"""Convert between meanings and Penman text.

Reading does not use the `penman` library's parser. That parser accepts trailing text and repeated variables, and keeps
no positions, whereas a metric has to notice such faults and say where they are.
"""

import json
import re
from itertools import islice
from typing import NoReturn

import penman

from armilu.errors import GraphError
from armilu.notation.escape import unescape_label, unescape_value
from armilu.notation.frame import MAX_DEPTH, Frame, Slot, Words
from armilu.notation.meaning import Dialogue, Meaning
from armilu.notation.tree import dialogue_tree, turn_tree

MAX_CHARACTERS = 1_000_000

_SYMBOL = r'[^\s"()/:~]++'
#: One match is a whole edge, `:role` with its target, or a closing bracket, a comment or a stray character.
_ITEM = re.compile(
    rf"""(?::({_SYMBOL})\s*+)?
         (?:\(\s*+({_SYMBOL})\s*+/\s*+({_SYMBOL}) | ("(?:[^"\\\n]++|\\.)*+") | \#.* | ({_SYMBOL}))
         | (\S)""",
    re.VERBOSE,
)
_BARE_CONSTANT = re.compile(r"[-+]|-?\d+(\.\d+)?")
_OPERAND = re.compile(r"op\d+")
_STRAY = {
    "(": "a node must open with a variable and a concept: (v / Concept",
    ")": "this bracket closes nothing",
    ":": "a role needs a name and then a value",
    '"': "this quote is never closed",
}

# An edge is (role, quoted string or bare symbol, index of its item). A node is (concept, edges, index).
type _Edge = tuple[str, str, int]
type _Node = tuple[str, list[_Edge], int]


def dumps(meaning: Meaning | Dialogue, indent: int | None = None) -> str:
    """Write a meaning or a dialogue as a Penman graph. This is the inverse of `loads` and `loads_dialogue`.

    Args:
        meaning: What to write.
        indent: The number of spaces by which to indent each level. By default the graph is on one line.

    Raises:
        DataError: Intents are nested more than 50 deep.

    Example:
        >>> dumps(Meaning((Frame("Hotel-Inform", (Slot("Parking", "yes"),)),)))
        '(h / Hotel-Inform :Parking "yes")'
    """
    if isinstance(meaning, Dialogue):
        return penman.format(dialogue_tree(turn.frames for turn in meaning.turns), indent=indent)
    return penman.format(turn_tree(meaning.frames), indent=indent)


def loads(text: str) -> Meaning:
    """Read the Penman graph of one turn. This is the inverse of `dumps`.

    Args:
        text: The graph, with any variable names, layout and order.

    Raises:
        GraphError: The graph is malformed. The error gives the line and the column.

    Example:
        >>> loads('(x / Hotel-Inform :Parking "yes")').acts()[0][:3]
        ('Hotel-Inform', 'Parking', 'yes')
        >>> loads('(x / Hotel-Inform :Area y)')
        Traceback (most recent call last):
        armilu.errors.GraphError: line 1, column 19: variable y is not defined; a constant needs quotes
    """
    return _Parser(text).graph(of_dialogue=False)[0]


def loads_dialogue(text: str) -> Dialogue:
    """Read the Penman graph of a whole dialogue. This is the inverse of `dumps`.

    Args:
        text: The graph, whose root is `dialogue`.

    Raises:
        GraphError: The graph is malformed, or is that of a single turn.

    Example:
        >>> len(loads_dialogue("(d / dialogue :op1 (g / greet) :op2 (b / bye))").turns)
        2
    """
    return Dialogue(_Parser(text).graph(of_dialogue=True))


class _Parser:
    """Parses one graph. Each method that reads a rule of the grammar has that rule as its docstring."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise GraphError(f"a graph may have at most {MAX_CHARACTERS:,} characters", 1, 1)
        self.text = text
        self.nodes: dict[str, _Node] = {}
        self.words_of: dict[str, Words | None] = {}
        self.frames_read: set[str] = set()

    def graph(self, of_dialogue: bool) -> tuple[Meaning, ...]:
        """graph := turn | (v / dialogue :op1 turn :op2 turn ...)"""
        self.scan()
        top = next(iter(self.nodes))
        concept, edges, at = self.nodes[top]
        if not of_dialogue:
            turns = [self.turn(top, at)]
        elif concept == "dialogue":
            self.frames_read.add(top)
            turns = [self.turn(target, at) for _, target, at in self.operands(edges)]
        else:
            self.fail(f"expected the concept dialogue, found {concept}", at)
        if len(self.frames_read) + len(self.words_of) < len(self.nodes):
            lost = next(name for name in self.nodes if name not in self.frames_read and name not in self.words_of)
            self.fail(f"no slot leads to {lost}", self.nodes[lost][2])
        return tuple(turns)

    def turn(self, variable: str, at: int) -> Meaning:
        """turn := frame | (v / and :op1 frame :op2 frame ...)"""
        if variable not in self.nodes or self.nodes[variable][0] != "and" or variable in self.frames_read:
            return Meaning((self.frame(variable, at, 1),))
        self.frames_read.add(variable)
        return Meaning(tuple([self.frame(target, at, 1) for _, target, at in self.operands(self.nodes[variable][1])]))

    def scan(self) -> None:
        """Check the brackets and variables, and collect each node's edges."""
        nodes = self.nodes
        path: list[str] = []
        inverted: list[tuple[str, _Edge]] = []
        for at, (role, variable, concept, string, symbol, other) in enumerate(_ITEM.findall(self.text)):
            target = variable or string or symbol
            if role and target and path:
                if role.endswith("-of"):
                    inverted.append((target, (role[:-3], path[-1], at)))
                else:
                    nodes[path[-1]][1].append((role, target, at))
            elif other == ")" and path:
                path.pop()
            elif (role or other or target) and (role or nodes or not variable):
                self.fail(self.misplaced(other, target, bool(path)), at)
            if variable in nodes:
                self.fail(f"variable {variable} is defined twice", at)
            if variable:
                nodes[variable] = (concept, [], at)
                path.append(variable)
        if path or not nodes:
            self.fail(f"the bracket of {path[-1]} is never closed" if path else "there is no graph", None)
        for source, edge in inverted:
            self.invert(source, edge)

    def invert(self, source: str, edge: _Edge) -> None:
        """Attach an inverted edge to its real source: in Penman, `(a :Role-of b)` means `(b :Role a)`."""
        if source not in self.nodes:
            self.fail(f"the inverted role :{edge[0]}-of needs a node; in a slot's name write %2Dof", edge[2])
        self.nodes[source][1].append(edge)

    def misplaced(self, stray: str, target: str, inside: bool) -> str:
        """Explain why an item cannot stand where it does."""
        if stray and (inside or stray != "(" or not self.nodes):
            return _STRAY.get(stray, f"unexpected {stray!r}")
        if inside:
            return "a value needs a role before it" if target else _STRAY[":"]
        return "text follows the graph" if self.nodes else "a graph opens with a bracket"

    def frame(self, variable: str, at: int, depth: int) -> Frame:
        """frame := (v / Intent :Slot value ...)"""
        if variable not in self.nodes:
            self.fail(f"expected an intent, found {variable}", at)
        if variable in self.frames_read:
            self.fail(f"intent {variable} is used twice; only words can be shared", at)
        if depth > MAX_DEPTH:
            self.fail(f"intents are nested more than {MAX_DEPTH} deep", at)
        self.frames_read.add(variable)
        concept, edges, _ = self.nodes[variable]
        if concept in ("and", "dialogue"):
            self.fail(f"expected an intent, found the reserved concept {concept}", at)
        slots = []
        for role, target, at in edges:
            if role == "ref" or _OPERAND.fullmatch(role):
                self.fail(f":{role} belongs to words, not to the intent {concept}", at)
            slots.append(Slot(self.label(role, at), self.value(target, at, depth)))
        return Frame(self.label(concept, at), tuple(slots))

    def value(self, target: str, at: int, depth: int) -> Words | str | Frame:
        """value := constant | words | frame"""
        if target not in self.nodes:
            return self.constant(target, at)
        for role, _, _ in self.nodes[target][1]:
            if role == "op1" and self.nodes[target][0] != "and":
                return self.words(target, at, depth)
        return self.frame(target, at, depth + 1)

    def words(self, variable: str, at: int, depth: int) -> Words:
        """words := (v / Type :op1 constant :op2 constant ... [:ref constant | words])"""
        if variable in self.words_of:
            return self.words_of[variable] or self.fail(f"{variable} refers to itself", at)
        self.words_of[variable] = None
        concept, edges, _ = self.nodes[variable]
        links = [edge for edge in edges if edge[0] == "ref"]
        ref = None
        if links:
            edges = [edge for edge in edges if edge is not links[0]]
            ref = self.referent(links[0], depth)
        tokens = tuple([self.constant(target, at) for _, target, at in self.operands(edges)])
        words = self.words_of[variable] = Words(self.label(concept, at), tokens, ref)
        return words

    def referent(self, link: _Edge, depth: int) -> Words | str:
        _, target, at = link
        if depth > MAX_DEPTH:
            self.fail(f":ref links are chained more than {MAX_DEPTH} deep", at)
        value = self.value(target, at, depth + 1)
        return self.fail(":ref needs words or a constant", at) if isinstance(value, Frame) else value

    def constant(self, target: str, at: int) -> str:
        """constant := "quoted" | number | - | +"""
        if target[0] != '"':
            if target in self.nodes:
                self.fail(f"expected a quoted token, found the node {target}", at)
            if not _BARE_CONSTANT.fullmatch(target):
                self.fail(f"variable {target} is not defined; a constant needs quotes", at)
            return target
        try:
            return unescape_value(json.loads(target, strict=False) if "\\" in target else target[1:-1])
        except ValueError:
            self.fail(f"{target} holds a broken escape", at)

    def label(self, text: str, at: int) -> str:
        try:
            return unescape_label(text)
        except ValueError:
            self.fail(f"{text} holds a broken escape", at)

    def operands(self, edges: list[_Edge]) -> list[_Edge]:
        """Sort the edges :op1 to :opN into that order. Any other edge, a gap or a repeat is an error."""
        if len(edges) > 1:
            edges = sorted(edges, key=lambda edge: (edge[0][:2] != "op", len(edge[0]), edge[0]))
        for number, (role, _, at) in enumerate(edges, 1):
            if role != f"op{number}":
                self.fail(f"expected :op{number}, found :{role}", at)
        return edges

    def fail(self, cause: str, at: int | None) -> NoReturn:
        """Raise a GraphError at the item with index `at`, or at the end of the text if that is None.

        The line and column are worked out only here, so that reading a well-formed graph spends no time on them.
        """
        offset = len(self.text) if at is None else next(islice(_ITEM.finditer(self.text), at, None)).start()
        line_start = self.text.rfind("\n", 0, offset) + 1
        raise GraphError(cause, self.text.count("\n", 0, offset) + 1, offset - line_start + 1) from None
