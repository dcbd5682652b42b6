"""Read Rasa's training data, in any of its three formats: YAML, Markdown and JSON."""

import re

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput
from armilu.data.formats.rasa import nlu_json, nlu_markdown, nlu_yaml
from armilu.data.formats.rasa.project import PROJECT_FILES, config_of
from armilu.data.text_files import read_source_text
from armilu.data.yaml_files import YAML_SUFFIXES
from armilu.values.schema import Schema

__all__ = ["CREDIT", "PROJECT_FILES", "companions", "read", "recognises"]

CREDIT = ""

_READERS = {".md": nlu_markdown, ".json": nlu_json} | dict.fromkeys(YAML_SUFFIXES, nlu_yaml)


def recognises(path: File, head: str) -> bool:
    """Tell whether a file holds training examples, as opposed to a project's stories, domain or settings."""
    return (reader := _READERS.get(path.suffix.lower())) is not None and reader.recognises(path, head)


def companions(path: File) -> list[File]:
    """List the project's `config.yml`, and the files of any lookup tables."""
    reader = _READERS.get(path.suffix.lower(), nlu_yaml)
    return [*config_of(path), *(reader.lookup_files(path) if reader is not nlu_yaml else ())]


def read(path: File) -> ReaderOutput:
    """Yield a turn for each example, and the synonyms, lookup tables, patterns and language for the schema."""
    yield from _READERS.get(path.suffix.lower(), nlu_yaml).read(path)
    for config in config_of(path):
        if language := re.search(r"""^language\s*:\s*["']?([a-zA-Z-]+)""", read_source_text(config), re.MULTILINE):
            yield Schema("" if language[1] == "null" else language[1])
