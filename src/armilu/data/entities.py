"""Read a list of `entities` with character offsets, as Rasa, LUIS and most annotation tools write it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from armilu.data.corpus import Warnings
from armilu.data.slot_assignment import UNASSIGNED
from armilu.data.spans import with_span
from armilu.errors import DataError
from armilu.notation import Act
from armilu.notation.frame import Span, fold, gap
from armilu.notation.locate import find_occurrences

_NAME_KEYS = ("entity", "label", "type", "slot")
_QUOTES = "\"'\u201c\u201d\u2018\u2019"


def entity_acts(entities: Any, text: str, warnings: Warnings, need_offsets: bool = True) -> list[Act]:
    """Convert entities to acts whose intent is still unassigned. An entity's `value` becomes the canonical value."""
    if not isinstance(entities, list):
        raise DataError("`entities` must be a list")
    acts = []
    for act in _acts(entities, text, ""):
        if act.start is None or act.end is None:
            if need_offsets:
                raise DataError(f"the entity {act.slot!r:.60} has no offsets")
        elif (span := _repaired(act.value or "", text, act.start, act.end)) != (act.start, act.end):
            warnings.append(("span cuts a word and misses its value, moved to the value", act[1:]))
            act = Act(*act[:4], *span)
        acts.append(with_span(act, text, warnings))
    return acts


def entity_record(acts: list[Act]) -> list[dict[str, Any]]:
    """Describe what was read of some entities, for the `raw` config. Keys that were not read are not in it."""
    return [
        {"entity": act.slot, "value": act.canonical or act.value, "start": act.start, "end": act.end} for act in acts
    ]


def _repaired(value: str, text: str, start: int, end: int) -> Span:
    """Return the place of a value if its offsets are a little off, as when a tool counts an emoji as two characters."""
    if fold(text[start:end]) == fold(value) or not any(
        re.fullmatch(r"\w\w", text[n - 1 : n + 1]) for n in (start, end)
    ):
        return start, end
    near = (span for span in find_occurrences(value, text, whole=True) if gap(span, (start, end)) < 0)
    return next(near, (start, end))


def _acts(entities: list[Any], text: str, parent: str) -> Iterator[Act]:
    for entity in entities:
        if isinstance(entity, list) and len(entity) == 3:  # spaCy's form.
            entity = dict(zip(("start", "end", "entity"), entity, strict=True))
        if not isinstance(entity, dict):
            raise DataError(f"an entity must be an object, not {entity!r:.60}")
        name, value, span = parent + _slot_name(entity), entity.get("value"), _span(entity)
        if not isinstance(value, str | int | float):  # Some tools put a resolved value here, such as an interval.
            value = entity.get("text")
        if span:
            yield Act(UNASSIGNED, name, text[slice(*span)] if value is None else str(value), None, *span)
        elif value is None:
            raise DataError(f"an entity needs `start` and `end`, or a `value`: {entity!r:.60}")
        else:
            yield Act(UNASSIGNED, name, str(value))
        yield from _acts(entity.get("children") or [], text, f"{name}.")


def _span(entity: Mapping[str, Any]) -> Span | None:
    """Return an entity's offsets, if it has them. pandas may have written them as `4.0`."""
    inclusive = "startPos" in entity  # LUIS's `endPos` is the last character, and not the one after it.
    offsets = [entity.get(key) for key in (("startPos", "endPos") if inclusive else ("start", "end"))]
    if None in offsets:
        return None
    if not all(re.fullmatch(r"-?\d{1,9}(\.0)?", str(offset)) for offset in offsets):
        raise DataError(f"an entity's offsets must be whole numbers, not {offsets!r:.60}")
    start, end = (int(float(str(offset))) for offset in offsets)
    return start, end + inclusive


def _slot_name(entity: Mapping[str, Any]) -> str:
    """Return `entity`, `entity.role` or `entity.role.group`, without any quotes round the parts."""
    name = next((entity[key] for key in _NAME_KEYS if entity.get(key)), "")
    parts = [str(part or "").strip().strip(_QUOTES).strip() for part in (name, entity.get("role"), entity.get("group"))]
    if not parts[0]:
        raise DataError(f"an entity has no name under `entity`: {entity!r:.60}")
    return ".".join(filter(None, parts))
