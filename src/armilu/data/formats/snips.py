"""Read a dataset of Snips NLU, or a file of its benchmark, which maps each intent straight to its utterances."""

import re

from armilu.data.archives import File
from armilu.data.chunks import chunk_record, join_chunks, slot_schemas
from armilu.data.corpus import ReaderOutput, Record, Warnings, left_out
from armilu.data.json_records import JsonObject, json_document
from armilu.data.slot_assignment import UNASSIGNED, unassigned_meaning
from armilu.data.spans import with_span
from armilu.data.text_files import at_place
from armilu.notation import Act, Turn
from armilu.values.schema import Schema, SlotSchema

CREDIT = ""

_TYPES = {
    **dict.fromkeys(("snips/number", "snips/ordinal"), "number"),
    **dict.fromkeys(("snips/datePeriod", "snips/timePeriod"), "interval"),
    "snips/date": "date",
    "snips/time": "time",
    "snips/datetime": "datetime",
    "snips/duration": "duration",
    "snips/amountOfMoney": "money",
}
_SIGNS = re.compile(
    r'"(?:automatically_extensible|use_synonyms)"\s*:'
    r'|:\s*\[\s*\{\s*"data"\s*:\s*\[\s*\{\s*"(?:text|entity|slot_name)"'
)


def recognises(path: File, head: str) -> bool:
    """Tell whether a file is an object with Snips's entities, or with lists of utterances that are made of chunks."""
    return head.startswith("{") and bool(_SIGNS.search(head))


def read(path: File) -> ReaderOutput:
    """Yield each utterance, and the entities for the schema. A slot is named by its `slot_name`."""
    dataset = json_document(path)
    with at_place(str(path)):
        if "intents" not in dataset:
            dataset = {"intents": {name: {"utterances": utterances} for name, utterances in dataset.items()}}
        intents = {name: list(intent["utterances"]) for name, intent in dataset["intents"].items()}
        entities = {name: _declared(name, entity) for name, entity in dataset.get("entities", {}).items()}
    slot_types: dict[tuple[str, str], None] = {}
    for intent, utterances in intents.items():
        if not utterances:
            yield left_out("intent without examples", intent)
        for number, utterance in enumerate(utterances, 1):
            with at_place(f"{path}, intent {intent!r:.60}, utterance {number}"):
                (text, chunks), slots, warnings = join_chunks(utterance["data"]), [], Warnings()
                for chunk, span in chunks:
                    if slot := chunk.get("slot_name") or chunk.get("entity"):
                        slot_types[slot, chunk.get("entity", "")] = None
                        slots.append(with_span(Act(UNASSIGNED, slot, chunk["text"], None, *span), text, warnings))
                data = chunk_record(utterance["data"], ("text", "slot_name", "entity"))
                turn = Turn(text, unassigned_meaning([intent], slots), annotation={"intent": intent, "data": data})
                yield Record(turn, warnings)
    yield from slot_schemas(slot_types, entities, lambda kind: _declared(kind, {}))
    yield Schema(str(dataset.get("language", "")))


def _declared(name: str, entity: JsonObject) -> SlotSchema:
    slot = SlotSchema(type=_TYPES.get(name, name) if name.startswith("snips/") else "")
    for entry in entity.get("data") or ():
        # Snips ignores the synonyms of an entity that has them switched off.
        slot.add(entry["value"], entry.get("synonyms") or () if entity.get("use_synonyms", True) else ())
    return slot
