"""Read what Dialogflow and Snips have in common: turns that are made of chunks, and slots that have entity types."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from armilu.errors import DataError
from armilu.notation.frame import Span
from armilu.values.schema import Schema, SlotSchema


def join_chunks(chunks: Sequence[Mapping[str, Any]]) -> tuple[str, list[tuple[Mapping[str, Any], Span]]]:
    """Join the `text` of a turn's chunks. Return it, and each chunk's span."""
    if wrong := [chunk["text"] for chunk in chunks if not isinstance(chunk["text"], str)]:
        raise DataError(f"`text` must be some text, not {wrong[0]!r:.60}")
    offsets = accumulate((len(chunk["text"]) for chunk in chunks), initial=0)
    return "".join(chunk["text"] for chunk in chunks), list(zip(chunks, pairwise(offsets), strict=True))


def chunk_record(chunks: Sequence[Mapping[str, Any]], keys: Sequence[str]) -> list[dict[str, Any]]:
    """Return the chunks with only the keys that were read, for the `raw` config."""
    return [{key: chunk[key] for key in keys if key in chunk} for chunk in chunks]


def slot_schemas(
    slot_types: Collection[tuple[str, str]], entities: Mapping[str, SlotSchema], built_in: Callable[[str], SlotSchema]
) -> Iterator[Schema]:
    """Yield, for each pair of a slot and an entity type, what is declared or `built_in` for that type.

    An entity type that no slot has is kept under its own name.
    """
    yield from (Schema(slots={slot: entities.get(kind) or built_in(kind)}) for slot, kind in slot_types)
    used = {kind for _, kind in slot_types}
    yield Schema(slots={name: declared for name, declared in entities.items() if name not in used})
