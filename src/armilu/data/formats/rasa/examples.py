"""Read what Rasa's formats have in common: examples with their marks, and named lists."""

import json
import re
from collections.abc import Iterable
from typing import Any

from armilu.data.corpus import ReaderOutput, Record, Warnings
from armilu.data.entities import entity_acts
from armilu.data.slot_assignment import unassigned_meaning
from armilu.data.spans import strip_markup
from armilu.notation import Act, Turn
from armilu.notation.frame import fold
from armilu.values.canonical import keeps_numbers
from armilu.values.schema import Schema, SlotSchema

#: The kinds of item in a file of training data.
KINDS = ("intent", "synonym", "regex", "lookup")

#: `[words](entity)`, `[words](entity:value)`, `[words]{...}` or `[words][{...}, {...}]`.
_MARK = re.compile(
    r"\[(?P<words>[^\[\]]+)\](?:\((?P<entity>[^():]+)(?::(?P<value>[^)]+))?\)|(?P<json>\{[^{}]+\}|\[\s*\{[^\[\]]+\]))"
)
_BROKEN_MARK = re.compile(r"\] ?[({]|\[[^\[\]({]*+[({][^\[\]]*+$")


def read_marked(example: str, intent: str) -> ReaderOutput:
    """Yield the turn of an example that has inline marks. As in Rasa, brackets that make no mark are plain text."""
    text, marks = strip_markup(example, _MARK)
    entities = []
    for mark, (start, end) in marks:
        found = json.loads(mark["json"]) if mark["json"] else {"entity": mark["entity"], "value": mark["value"]}
        entities += [
            entity | {"start": start, "end": end} for entity in (found if isinstance(found, list) else [found])
        ]
    warnings: Warnings = [("brackets that make no mark, read as plain text", text)] if _BROKEN_MARK.search(text) else []
    yield from read_example(text, intent, entity_acts(entities, text, warnings), {"example": example}, warnings)


def read_example(
    text: str, intent: str, slots: list[Act], annotation: dict[str, Any], warnings: Warnings
) -> ReaderOutput:
    """Yield the turn of an example, and a synonym for each entity whose `value` differs from its words.

    A value with other numbers than its words, such as `19:00` for `7`, holds for that example only.

    An intent called `a+b` is two intents. One such as `c++`, which would leave a part with no name, is one.
    """
    intents = parts if all(map(str.strip, parts := intent.split("+"))) else [intent]
    yield Record(Turn(text, unassigned_meaning(intents, slots), annotation={"intent": intent} | annotation), warnings)
    if len(intents) > 1:  # A Rasa domain knows the combination only under this very name.
        yield Schema(intents={intent: ""})
    for _, slot, words, value, start, _ in slots:
        if (
            slot
            and words
            and value
            and start is not None
            and fold(value) != fold(words)
            and keeps_numbers(words, value)
        ):
            yield Schema(slots={slot.partition(".")[0]: SlotSchema(synonyms={value: [words]})})


def declaration(kind: str, name: str, items: Iterable[str]) -> Schema:
    """Convert a list of synonyms, patterns or lookup values to a schema. Rasa names the last two after an entity."""
    if kind == "synonym":
        return Schema(synonyms={name: list(items)})
    return Schema(slots={name: SlotSchema(patterns=list(items)) if kind == "regex" else SlotSchema(values=list(items))})
