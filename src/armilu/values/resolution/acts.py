"""Resolve the acts of a parsed turn."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from armilu.notation import Act
from armilu.notation.frame import fold
from armilu.values.resolution.locales import is_english
from armilu.values.resolution.reference import Reference
from armilu.values.resolution.resolver import as_plain_data, readings_of
from armilu.values.resolution.widening import whole_expression
from armilu.values.schema import Schema, usual_hours

#: Only this many acts of a turn are resolved, so that no turn can be slow.
MAX_ACTS = 50


def resolve_acts(
    text: str, acts: Sequence[Act], types: Mapping[str, str], schema: Schema, now: datetime, locale: str
) -> list[dict[str, Any] | None]:
    """Return the `resolved` of each act. `types` has the type of each slot that has one.

    A synonym that the schema declares is resolved as its value. Other words are resolved with any round them that
    belong to the same expression. If that gives nothing, the canonical value may, as for `the same day`.
    """
    spans = {(act.start, act.end) for act in acts if act.start is not None and act.end}

    def resolved(act: Act) -> dict[str, Any] | None:
        if not (slot := act.slot) or slot not in types or not (value := act.value):
            return None
        hours = usual_hours(schema.declared(slot, "hours"))
        reference, type = Reference(now, locale, schema.declared(slot, "direction"), hours), types[slot]
        words = schema.synonym(slot, value) or value
        if words == value and act.start is not None and act.end and is_english(locale):
            words = text[slice(*whole_expression(text, (act.start, act.end), spans, type, reference))]
        readings = readings_of(words, type, reference)
        if not readings and act.canonical and fold(act.canonical) != fold(value):
            readings = readings_of(act.canonical, type, reference)
        return as_plain_data(readings)

    return [resolved(act) if n < MAX_ACTS else None for n, act in enumerate(acts)]
