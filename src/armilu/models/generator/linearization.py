"""The two linearizations, which write a meaning's steps as tokens. Both are stored formats, since models learn them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from armilu.models.generator.steps import Action, Step
from armilu.models.ontology import Ontology
from armilu.models.tokenizer import Pieces, Tokenizer
from armilu.notation.escape import escape_label, escape_value

END_TOKEN = "</s>"

_COMPACT_LABELS = {Action.INTENT: "intent", Action.SLOT: "slot", Action.CONSTANT: "value"}
_COMPACT_MARKS = {Action.REF: "<ref>", Action.COPY: "<copy>", Action.CLOSE_INNER: "<close>", Action.END: END_TOKEN}
_PENMAN_MARKS = {
    Action.AND: "( and",
    Action.REF: ":ref",
    Action.END: END_TOKEN,
    **dict.fromkeys((Action.COPY, Action.END_COPY), '"'),
    **dict.fromkeys((Action.CLOSE, Action.CLOSE_INNER, Action.END_WORDS), ")"),
}


class CompactLinearization:
    """Writes one token for each intent, slot and constant, and a value's own words. Other steps take no token.

    For example: `<intent:Hotel-Inform> <slot:Price> cheap <slot:Parking> <value:yes>`
    """

    explicit = False

    def __init__(self, tokenizer: Tokenizer, ontology: Ontology) -> None:
        self._labels = {step: (tokenizer.token_to_id(symbol),) for step, symbol in compact_symbols(ontology)}

    def __call__(self, step: Step) -> Pieces:
        """Return the token ids of a step."""
        action, argument = step
        if action is Action.WORD or action is Action.COPY_WORD:
            return argument
        return () if action is Action.END_WORDS else self._labels.get(step, ())


def compact_symbols(ontology: Ontology) -> Iterator[tuple[Step, str]]:
    """Yield each step that has a token of its own in the compact linearization, with the text of that token."""
    steps: list[Step] = [(Action.INTENT, intent) for intent in ontology.slots]
    for slots in ontology.slots.values():
        for name, values in slots.items():
            steps += [(Action.SLOT, name), *((Action.CONSTANT, constant) for constant in values.constants)]
    for action, label in dict.fromkeys(steps):
        yield (action, label), f"<{_COMPACT_LABELS[action]}:{escape_label(label)}>"
    yield from (((action, None), mark) for action, mark in _COMPACT_MARKS.items())


class PenmanLinearization:
    """Writes the graph as Penman text, leaving out the variables that are used only once.

    For example: `( Hotel-Inform :Price ( Price :op1 " cheap " ) :Parking " yes " )`
    """

    explicit = True

    def __init__(self, tokenizer: Tokenizer, _: Ontology) -> None:
        self._ids = lru_cache(maxsize=None)(tokenizer.encode)

    def __call__(self, step: Step) -> Pieces:
        """Return the token ids of a step."""
        action, argument = step
        if action is Action.WORD:
            return self._ids('"') + argument + self._ids('"')
        return (
            argument
            if action is Action.COPY_WORD
            else self._ids(_PENMAN_MARKS.get(action) or _penman_text(action, argument))
        )


def _penman_text(action: Action, argument: Any) -> str:
    match action:
        case Action.OPERAND:
            return f":op{argument}"
        case Action.INTENT:
            return f"( {escape_label(argument)}"
        case Action.SLOT:
            return f":{escape_label(argument)}"
        case Action.CONSTANT:
            return f'" {escape_value(argument)} "'
        case Action.AGAIN:
            return f"v{argument}"
    name, variable = argument
    return f"( v{variable} / {escape_label(name)}" if variable else f"( {escape_label(name)}"


LINEARIZATIONS: dict[str, type[CompactLinearization | PenmanLinearization]] = {
    "compact": CompactLinearization,
    "penman": PenmanLinearization,
}
