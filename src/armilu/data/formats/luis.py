"""Read the JSON export of a LUIS app."""

import re
from collections.abc import Iterator
from typing import Any

from armilu.data.archives import File
from armilu.data.corpus import DataWarning, ReaderOutput, Record, Warnings, example_text, left_out
from armilu.data.entities import entity_acts, entity_record
from armilu.data.json_records import JsonObject, json_document
from armilu.data.slot_assignment import UNASSIGNED, unassigned_meaning
from armilu.data.text_files import at_place
from armilu.notation import Act, Meaning, Turn
from armilu.notation.frame import fold
from armilu.notation.text import split_words
from armilu.values.schema import Schema, SlotSchema

CREDIT = ""

_TYPES = {"number": "number", "ordinal": "number", "ordinalV2": "number", "money": "money"}
_TYPES |= {"datetime": "datetime", "datetimeV2": "datetime"}
_UNUSED = {
    "patterns": "template of an utterance",
    "phraselists": "phrase list",
    "model_features": "phrase list",
    "patternAnyEntities": "Pattern.any entity",
}
#: The most words that a listed value may have, to be found in an utterance.
_MAX_WORDS = 12


def recognises(path: File, head: str) -> bool:
    """Tell whether a file has one of the keys that only LUIS uses."""
    return bool(re.search(r'"(luis_schema_version|closedLists)"\s*:', head))


def read(path: File) -> ReaderOutput:
    """Yield each utterance, and the entities for the schema. An utterance of the intent `None` has no intent."""
    app = json_document(path)
    with at_place(str(path)):
        utterances, slots = list(app["utterances"]), _declared_entities(app)
        features = dict(_features(app.get("entities") or (), ""))
        yield Schema(str(app.get("culture", "")), slots=slots)
        yield from (
            Schema(slots={slot: slots[name]}) for slot, names in features.items() for name in names if name in slots
        )
        yield from (
            left_out(what, item.get("name") or item.get("pattern"))
            for key, what in _UNUSED.items()
            for item in app.get(key) or ()
        )
        used = {"None", *(utterance.get("intent") for utterance in utterances)}
        yield from (
            left_out("intent without examples", i["name"]) for i in app.get("intents", ()) if i["name"] not in used
        )
        unlabelled = (name for name, slot in slots.items() if slot.type or slot.patterns)
        yield from (
            DataWarning("entity that LUIS finds by itself, in the schema only", "", None, n) for n in unlabelled
        )
        # LUIS finds the values of a list by itself, so they are not labelled. A list that is a feature only helps.
        helpers = {name for names in features.values() for name in names}
        lists = [entity["name"] for entity in app.get("closedLists") or () if entity["name"] not in helpers]
        listed = {key: name for name in reversed(lists) for key in (*slots[name].listed, *slots[name].canonical)}
    for number, utterance in enumerate(utterances, 1):
        with at_place(f"{path}, utterance {number}"):
            text, intent, warnings = example_text(utterance["text"]), utterance["intent"], Warnings()
            acts = entity_acts(utterance.get("entities") or [], text, warnings)
            annotation = {"intent": intent, "entities": entity_record(acts)}
            if intent == "None":
                warnings += [("entity in a turn with no intent, left out", act[1:3]) for act in acts]
            meaning = (
                Meaning()
                if intent == "None"
                else unassigned_meaning([intent], [*acts, *_listed_values(text, listed, acts)])
            )
            yield Record(Turn(text, meaning, annotation=annotation), warnings)


def _declared_entities(app: JsonObject) -> dict[str, SlotSchema]:
    """Return the list, regular expression and prebuilt entities, by name."""
    slots = {}
    for entity in app.get("closedLists") or ():
        slots[entity["name"]] = slot = SlotSchema()
        for entry in entity["subLists"]:
            slot.add(entry["canonicalForm"], entry.get("list") or ())
    for entity in (*(app.get("regex_entities") or ()), *(app.get("regex_features") or ())):
        slots.setdefault(entity["name"], SlotSchema()).patterns.append(entity.get("regexPattern") or entity["pattern"])
    prebuilt = [*(entity["name"] for entity in app.get("prebuiltEntities") or ()), *(app.get("bing_entities") or ())]
    return slots | {name: SlotSchema(type=_TYPES.get(name, f"builtin.{name}")) for name in prebuilt}


def _features(entities: Any, parent: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the slot of each learnt entity, with the names of the other entities that describe its values."""
    for entity in (entity for entity in entities if isinstance(entity, dict)):
        names = [feature.get("modelName") for feature in entity.get("features") or ()] + [entity.get("instanceOf")]
        yield parent + entity["name"], list(filter(None, names))
        yield from _features(entity.get("children") or (), f"{parent}{entity['name']}.")


def _listed_values(text: str, listed: dict[str, str], labelled: list[Act]) -> Iterator[Act]:
    """Find the values of lists in a text, outside the labelled entities. Of two that overlap, the longer counts."""
    words = split_words(text) if listed else []
    spans = ((start, end) for n, (start, _) in enumerate(words) for _, end in words[n : n + _MAX_WORDS])
    taken = {n for act in labelled for n in range(act.start or 0, act.end or 0)}
    for start, end in sorted((span for span in spans if fold(text[slice(*span)]) in listed), key=lambda s: s[0] - s[1]):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            yield Act(UNASSIGNED, listed[fold(text[start:end])], text[start:end], None, start, end)
