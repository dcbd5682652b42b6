"""Read a list of `entities` with character offsets, as Rasa, LUIS and most annotation tools write it."""

from collections.abc import Iterator, Mapping
from typing import Any

from armilu.data.corpus import Warnings
from armilu.data.slot_assignment import UNASSIGNED
from armilu.data.spans import NOT_IN_TEXT, with_span
from armilu.errors import DataError
from armilu.notation import Act
from armilu.notation.locate import choose_occurrence, find_occurrences

_NAME_KEYS = ("entity", "label", "type", "slot")
_QUOTES = "\"'\u201c\u201d\u2018\u2019"


def entity_acts(entities: Any, text: str, warnings: Warnings) -> list[Act]:
    """Convert entities to acts whose intent is still unassigned. An entity's `value` becomes the canonical value."""
    if not isinstance(entities, list):
        raise DataError("`entities` must be a list")
    acts: list[Act] = []
    for act in _acts(entities, text, ""):
        if act.start is None:
            taken = [(other.start, other.end or 0) for other in acts if other.start is not None]
            if found := find_occurrences(act.value or "", text, whole=True):
                act = Act(*act[:4], *choose_occurrence(found, taken))
            else:
                warnings.append((NOT_IN_TEXT, act[1:3]))
        acts.append(with_span(act, text, warnings))
    return acts


def entity_record(acts: list[Act]) -> list[dict[str, Any]]:
    """Describe what was read of some entities, for the `raw` config. Keys that were not read are not in it."""
    return [
        {"entity": act.slot, "value": act.canonical or act.value, "start": act.start, "end": act.end} for act in acts
    ]


def _acts(entities: list[Any], text: str, parent: str) -> Iterator[Act]:
    for entity in entities:
        if isinstance(entity, list) and len(entity) == 3:  # spaCy's form.
            entity = dict(zip(("start", "end", "entity"), entity, strict=True))
        if not isinstance(entity, dict):
            raise DataError(f"an entity must be an object, not {entity!r:.60}")
        # LUIS's `endPos` is the last character, and not the one after it.
        start, end = (
            (entity["startPos"], entity["endPos"] + 1)
            if "startPos" in entity
            else (entity.get("start"), entity.get("end"))
        )
        name, value = parent + _slot_name(entity), entity.get("value")
        if not isinstance(value, str | int | float):  # Some tools put a resolved value here, such as an interval.
            value = entity.get("text")
        if start is None or end is None:
            if value is None:
                raise DataError(f"an entity needs `start` and `end`, or a `value`: {entity!r:.60}")
            yield Act(UNASSIGNED, name, str(value))
        else:
            yield Act(UNASSIGNED, name, text[start:end] if value is None else str(value), None, start, end)
        yield from _acts(entity.get("children") or [], text, f"{name}.")


def _slot_name(entity: Mapping[str, Any]) -> str:
    """Return `entity`, `entity.role` or `entity.role.group`, without any quotes round the parts."""
    name = next((entity[key] for key in _NAME_KEYS if entity.get(key)), "")
    parts = [str(part or "").strip().strip(_QUOTES).strip() for part in (name, entity.get("role"), entity.get("group"))]
    if not parts[0]:
        raise DataError(f"an entity has no name under `entity`: {entity!r:.60}")
    return ".".join(filter(None, parts))
