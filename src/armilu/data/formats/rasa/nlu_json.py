"""Read Rasa's JSON training data, which lies under the key `rasa_nlu_data`."""

import re

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput, Warnings, example_text, left_out
from armilu.data.entities import entity_acts, entity_record
from armilu.data.formats.rasa.examples import declaration, read_example
from armilu.data.formats.rasa.project import find_lookup_file, read_lookup_file
from armilu.data.json_records import json_document
from armilu.data.text_files import at_place

#: The last two are from Rasa's earliest releases.
_EXAMPLE_LISTS = ("common_examples", "intent_examples", "entity_examples")


def recognises(path: File, head: str) -> bool:
    """Tell whether a file has the key `rasa_nlu_data`."""
    return bool(re.search(r'"rasa_nlu_data"\s*:', head))


def lookup_files(path: File) -> list[File]:
    """List the text files that the file's lookup tables name."""
    document = json_document(path)
    with at_place(str(path)):
        tables = (table["elements"] for table in document["rasa_nlu_data"].get("lookup_tables") or ())
        return [file for name in tables if isinstance(name, str) for file in find_lookup_file(name, path)]


def read(path: File) -> ReaderOutput:
    """Yield the turns and the declarations of a file."""
    document = json_document(path)
    with at_place(str(path)):
        data = document["rasa_nlu_data"]
        examples = [example for key in _EXAMPLE_LISTS for example in data.get(key) or ()]
        for synonym in data.get("entity_synonyms") or ():
            yield declaration("synonym", str(synonym["value"]), synonym["synonyms"])
        for regex in data.get("regex_features") or ():
            yield declaration("regex", regex["name"], [regex["pattern"]])
        for table in data.get("lookup_tables") or ():
            if isinstance(elements := table["elements"], str):
                yield from read_lookup_file(table["name"], elements, path)
            else:
                yield declaration("lookup", table["name"], elements)
    for number, example in enumerate(examples, 1):
        with at_place(f"{path}, example {number}"):
            text, entities = example_text(example["text"]), example.get("entities") or []
            if intent := example.get("intent"):
                slots = entity_acts(entities, text, warnings := Warnings())
                yield from read_example(text, intent, slots, {"entities": entity_record(slots)}, warnings)
            else:
                yield left_out("example without an intent", f"{path.name}, example {number}")
