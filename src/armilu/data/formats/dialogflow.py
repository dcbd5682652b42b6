"""Read the export of a Dialogflow ES agent: `agent.json`, beside the folders `intents` and `entities`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from armilu.data.archives import File, entries, folder_of
from armilu.data.chunks import chunk_record, join_chunks, slot_schemas
from armilu.data.corpus import DataWarning, ReaderOutput, Record, Warnings, left_out
from armilu.data.json_records import JsonObject, json_document, json_objects
from armilu.data.slot_assignment import UNASSIGNED, unassigned_meaning
from armilu.data.spans import with_span
from armilu.data.text_files import at_place
from armilu.errors import DataError
from armilu.notation import Act, Meaning, Turn
from armilu.values.schema import Schema, SlotSchema

CREDIT = ""

_TYPES = {
    **dict.fromkeys(("sys.number", "sys.number-integer", "sys.cardinal", "sys.ordinal"), "number"),
    **dict.fromkeys(("sys.date-period", "sys.time-period"), "interval"),
    "sys.date": "date",
    "sys.time": "time",
    "sys.date-time": "datetime",
    "sys.duration": "duration",
    "sys.unit-currency": "money",
}

type _Items = list[tuple[str, JsonObject]]


def recognises(path: File, head: str) -> bool:
    """Tell whether a file is the `agent.json` of an export, which stands for the whole agent."""
    return path.name == "agent.json" and "intents" in _folders(path)


def companions(path: File) -> list[File]:
    """List the agent's other files."""
    package = folder_of(path) / "package.json"
    return [file for files in _folders(path).values() for file in files] + [package] * package.is_file()


def read(path: File) -> ReaderOutput:
    """Yield the training phrases of every language. Those of a fallback intent are turns with no intent."""
    folders = _folders(path)
    if "intents" not in folders:
        raise DataError(f"{path}: a Dialogflow export has agent.json beside a folder called intents")
    slot_types: dict[tuple[str, str], None] = {}
    for file, intent, phrases in _with_items(folders["intents"], "usersays"):
        with at_place(str(file)):
            name, responses = intent["name"], intent.get("responses") or ()
            parameters = (parameter for response in responses for parameter in response.get("parameters") or ())
            slot_types |= {(p["name"], p["dataType"].lstrip("@")): None for p in parameters if p.get("dataType")}
            phrases = [*((str(file), phrase) for phrase in intent.get("userSays") or ()), *phrases]
            yield from _unused_parts(intent, bool(phrases))
        for place, phrase in phrases:
            with at_place(place):
                yield _phrase(phrase, name, bool(intent.get("fallbackIntent")), slot_types)
    entities: dict[str, SlotSchema] = {}
    for file, entity, items in _with_items(folders.get("entities", []), "entries"):
        with at_place(str(file)):
            entities[entity["name"]] = declared = SlotSchema()
            yield from _declare(declared, entity, [*entity.get("entries", ()), *(entry for _, entry in items)])
    yield from slot_schemas(slot_types, entities, _built_in)
    yield Schema(str(json_document(path).get("language", "")))


def _built_in(kind: str) -> SlotSchema:
    return SlotSchema(type=_TYPES.get(kind, kind) if kind.startswith("sys.") and kind != "sys.any" else "")


def _folders(path: File) -> dict[str, list[File]]:
    """Return the JSON files of `intents` and of `entities`, by the name of their folder if it exists."""
    folders = (entry for entry in entries(folder_of(path)) if entry.name in ("intents", "entities") and entry.is_dir())
    return {
        folder.name: [file for file in entries(folder) if file.suffix == ".json" and not file.name.startswith("._")]
        for folder in folders
    }


def _with_items(files: list[File], word: str) -> Iterator[tuple[File, JsonObject, _Items]]:
    """Yield each file `NAME.json` with its content, and with the items of every `NAME_word_LANGUAGE.json`."""
    owners, lists = {}, defaultdict(list)
    for file in files:
        if match := re.fullmatch(rf"(.*)_{word}_[\w-]+", file.stem):
            lists[match[1]].append(file)
        else:
            owners[file.stem] = file
    if orphans := sorted(lists.keys() - owners.keys()):
        raise DataError(f"{lists[orphans[0]][0]}: {orphans[0]}.json is missing beside it")
    for name, file in owners.items():
        yield file, json_document(file), [item for found in lists[name] for item in json_objects(found)]


def _unused_parts(intent: JsonObject, has_phrases: bool) -> Iterator[DataWarning]:
    if not has_phrases:
        yield left_out("intent without examples", intent["name"])
    elif intent.get("contexts"):
        yield left_out("input contexts of an intent", intent["name"])
    if any(response.get("messages") for response in intent.get("responses") or ()):
        yield left_out("responses of an intent", intent["name"])


def _phrase(
    phrase: JsonObject, intent: str, fallback: bool, slot_types: dict[tuple[str, str], None]
) -> Record | DataWarning:
    """Convert a training phrase to a turn, and add the entity type of each of its slots to `slot_types`."""
    text, chunks = join_chunks(phrase["data"])
    if phrase.get("isTemplate") or not text.strip():
        return left_out("training phrase that is a template or is empty", text)
    slots, warnings = [], Warnings()
    for chunk, span in chunks:
        if (kind := (chunk.get("meta") or "").lstrip("@")) and kind != "sys.ignore":
            slot_types[slot := chunk.get("alias") or kind.removeprefix("sys."), kind] = None
            slots.append(with_span(Act(UNASSIGNED, slot, chunk["text"], None, *span), text, warnings))
    data = chunk_record(phrase["data"], ("text", "alias", "meta"))
    meaning = Meaning() if fallback else unassigned_meaning([intent], slots)
    return Record(Turn(text, meaning, annotation={"intent": intent, "data": data}), warnings)


def _declare(slot: SlotSchema, entity: JsonObject, items: list[Any]) -> Iterator[DataWarning]:
    """Add the entries of an entity type to a slot's schema, and yield a warning for each that is made of others."""
    for entry in items:
        if entity.get("isRegexp"):
            slot.patterns.append(entry["value"])
        elif re.search(r"(?<!\S)@[\w.-]+", value := entry["value"]):
            yield left_out("entry of a composite entity", f"{entity['name']}: {value}")
        else:
            slot.add(value, entry.get("synonyms") or ())
