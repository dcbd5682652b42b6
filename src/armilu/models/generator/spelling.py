"""The two ways to write steps as tokens. Both are stored formats: a checkpoint has learnt one of them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from armilu.models.generator.steps import Do, Step
from armilu.models.ontology import Ontology
from armilu.models.tokenizer import Pieces, Tokenizer
from armilu.notation.escape import escape_label, escape_value

END_TOKEN = "</s>"

_COMPACT_LABELS = {Do.INTENT: "intent", Do.SLOT: "slot", Do.CONSTANT: "value"}
_COMPACT_MARKS = {Do.REF: "<ref>", Do.COPY: "<copy>", Do.CLOSE_INNER: "<close>", Do.END: END_TOKEN}
_PENMAN_MARKS = {
    Do.AND: "( and",
    Do.REF: ":ref",
    Do.END: END_TOKEN,
    **dict.fromkeys((Do.COPY, Do.END_COPY), '"'),
    **dict.fromkeys((Do.CLOSE, Do.CLOSE_INNER, Do.END_WORDS), ")"),
}


class Compact:
    """One token for each intent, slot and constant, then a value's words. Other steps take no token.

    `<intent:Hotel-Inform> <slot:Price> cheap <slot:Parking> <value:yes>`
    """

    explicit = False

    def __init__(self, tokenizer: Tokenizer, ontology: Ontology) -> None:
        self._labels = {step: (tokenizer.token_to_id(symbol),) for step, symbol in compact_symbols(ontology)}

    def __call__(self, step: Step) -> Pieces:
        """The token ids of a step."""
        do, argument = step
        if do is Do.WORD or do is Do.COPY_WORD:
            return argument
        return () if do is Do.END_WORDS else self._labels.get(step, ())


def compact_symbols(ontology: Ontology) -> Iterator[tuple[Step, str]]:
    """The steps that have a token of their own in the compact spelling, with that token."""
    steps: list[Step] = [(Do.INTENT, intent) for intent in ontology.slots]
    for slots in ontology.slots.values():
        for name, values in slots.items():
            steps += [(Do.SLOT, name), *((Do.CONSTANT, constant) for constant in values.constants)]
    for do, label in dict.fromkeys(steps):
        yield (do, label), f"<{_COMPACT_LABELS[do]}:{escape_label(label)}>"
    yield from (((do, None), mark) for do, mark in _COMPACT_MARKS.items())


class Penman:
    """The graph as text, without the variables that are used once.

    `( Hotel-Inform :Price ( Price :op1 " cheap " ) :Parking " yes " )`
    """

    explicit = True

    def __init__(self, tokenizer: Tokenizer, _: Ontology) -> None:
        self._ids = lru_cache(maxsize=None)(tokenizer.encode)

    def __call__(self, step: Step) -> Pieces:
        """The token ids of a step."""
        do, argument = step
        if do is Do.WORD:
            return self._ids('"') + argument + self._ids('"')
        return argument if do is Do.COPY_WORD else self._ids(_PENMAN_MARKS.get(do) or _penman_text(do, argument))


def _penman_text(do: Do, argument: Any) -> str:
    match do:
        case Do.OPERAND:
            return f":op{argument}"
        case Do.INTENT:
            return f"( {escape_label(argument)}"
        case Do.SLOT:
            return f":{escape_label(argument)}"
        case Do.CONSTANT:
            return f'" {escape_value(argument)} "'
        case Do.AGAIN:
            return f"v{argument}"
    name, variable = argument
    return f"( v{variable} / {escape_label(name)}" if variable else f"( {escape_label(name)}"


SPELLINGS: dict[str, type[Compact | Penman]] = {"compact": Compact, "penman": Penman}
