"""Find the files of a Rasa project that lie outside its training data."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from armilu.data.archives import File, folder_of
from armilu.data.corpus import DataWarning, left_out
from armilu.data.text_files import read_source_text
from armilu.values.schema import Schema, SlotSchema

#: The files that mark a folder as a Rasa project.
PROJECT_FILES = ("config.yml", "config.yaml", "domain.yml", "domain.yaml", "endpoints.yml")
#: How far above a file of examples the top of its project may be, as for `data/nlu/banking/cards.yml`.
_MAX_DEPTH = 4


def config_of(path: File) -> list[File]:
    """Return, in a list, the `config.yml` of the project that a file of examples is in. The list is empty if none."""
    return [config for folder in _homes(path) if (config := folder / "config.yml").is_file()][:1]


def find_lookup_file(name: str, path: File) -> list[File]:
    """Return, in a list, the text file of a lookup table that the file `path` names. The list is empty if none.

    Rasa counts the name from the top of the project. Its values are published with a model, so it is looked for only
    there and below `path`'s own folder.
    """
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    if ".." in parts or ":" in name or not name.lower().endswith(".txt") or len(name) > 255:
        return []
    places = (folder / "/".join(parts[n:]) for folder in _homes(path) for n in range(len(parts)))
    return [file for file in places if file.is_file()][:1]


def read_lookup_file(slot: str, name: str, path: File) -> Iterator[Schema | DataWarning]:
    """Yield the values of a lookup table that is in a file of its own, or a warning if that file is missing."""
    if files := find_lookup_file(name, path):
        yield Schema(slots={slot: SlotSchema(values=read_source_text(files[0]).splitlines())})
    else:
        yield left_out("lookup table whose text file is not in the project", slot)


def _homes(path: File) -> list[File]:
    """Return a file's own folder and, if that is in a folder called `data`, the one above it: the project's top."""
    folder = own = folder_of(path)
    for _ in range(_MAX_DEPTH):
        if folder.name == "data":
            return [own, folder_of(folder)]
        folder = folder_of(folder)
    return [own]
