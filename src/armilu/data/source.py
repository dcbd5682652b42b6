"""Find the files of a source, and recognise their format."""

import os
import zipfile
from collections.abc import Collection, Iterator, Sequence
from importlib import import_module
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import NamedTuple

from armilu.data.archives import File, folder_of, open_archive
from armilu.data.formats import FORMATS, multiwoz_release, rasa, seq, table
from armilu.data.schema_file import SCHEMA_FILES
from armilu.data.splits import split_in_name
from armilu.data.text_files import check_size, read_head, read_source_text
from armilu.data.workbooks import WORKBOOK_SUFFIXES
from armilu.errors import DataError
from armilu.files import StrPath

MAX_FILES = 10_000

DATA_SUFFIXES = {".txt", ".in", ".md", ".yml", ".yaml", ".zip", *table.SUFFIXES}
#: These formats keep each split in its own folder, so the name of the folder gives the split of a single file too.
_IN_SPLIT_FOLDERS = ("seq", "sgd", "multiwoz22")
#: A folder with one of these files is an output of ARMILU or a virtual environment, and holds no source.
_NOT_SOURCES = {"build.json", "armilu.json", "pyvenv.cfg"}

#: A path, or several.
type Paths = StrPath | Sequence[StrPath]


class Source(NamedTuple):
    """A path that the user gave, with its format and its files."""

    path: Path
    format: str
    #: The files that go to the reader, and the other data files, which will not be read.
    files: list[File]
    unread: list[File]
    #: The `schema.yml` files that apply.
    schemas: list[File]
    #: The folder that the path is, or that its archive holds. A single file has none.
    root: File | None = None
    #: Whether the folder is a Rasa project, as opposed to some files in Rasa's format.
    is_project: bool = False

    @property
    def reader(self) -> ModuleType:
        """The module in `formats` that reads these files."""
        return _reader(self.format)

    def inputs(self) -> list[File]:
        """List every file that the turns depend on, including companions such as MultiWOZ's split lists."""
        return [*self.schemas, *(path for file in self.files for path in (file, *_companions(self.format, file)))]

    def name_of(self, file: File) -> str:
        """Return a file's path within the source."""
        return Path(os.path.relpath(str(file), str(self.root))).as_posix() if self.root else file.name

    def split_of(self, file: File, intents: Collection[str]) -> str | None:
        """Return the split that the name of a file with these intents gives, or else that of a folder that it is in."""
        own = [folder_of(file).name] if self.format in _IN_SPLIT_FOLDERS else []
        names = [file.stem, *own, *PurePosixPath(self.name_of(file)).parts[-2::-1]]
        return next(filter(None, (split_in_name(name, intents) for name in names)), None)


def find_sources(paths: Paths | None, format: str | None = None) -> list[Source]:
    """Find the files of one source or of several, as `find_source` does. A file that two of them have is read once."""
    sources: list[Source] = []
    seen: set[str] = set()
    for source in [find_source(path, format) for path in as_list(paths)] or [find_source(None, format)]:
        files = {file: os.path.realpath(str(file)) for file in source.files}
        sources.append(source._replace(files=[file for file, real in files.items() if real not in seen]))
        seen.update(files.values())
    return sources


def as_list(paths: Paths | None) -> list[StrPath]:
    """Return a path, several paths or None as a list."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def find_source(path: StrPath | None, format: str | None = None) -> Source:
    """Find the data files in a file, a folder or a zip archive, and recognise their format unless `format` names it.

    With no path, the source is the MultiWOZ 2.3 archive, which is downloaded once. Raises DataError if the path is
    missing or its format is unclear.
    """
    if format not in (None, *FORMATS):
        raise DataError(f"there is no format {format!r}; choose from {', '.join(FORMATS)}")
    if path is None:
        if format not in (None, "multiwoz"):
            raise DataError(f"the format {format} needs a --source")
        path = multiwoz_release.download()
    if (path := Path(path)).is_dir():
        return _in_folder(path, path, format)
    if not path.is_file():
        raise DataError(f"{path}: no such file or folder")
    check_size(path)
    if path.name in SCHEMA_FILES:
        return Source(path, "table", [], [], [path])
    file = path.with_name(seq.NAMES[0]) if path.name in seq.NAMES else path
    if path.suffix.lower() == ".zip" and (format or format_of(file)) not in ("multiwoz", "unified"):
        return _in_folder(path, _top_folder(open_archive(path)), format)
    if not (format := format or format_of(file)):
        raise DataError(f"{path}: {_why_unknown(path)}")
    return Source(path, format, [file], [], _schemas_in(path.parent))


def format_of(file: File) -> str | None:
    """Recognise the format of a file by its name and its start. Returns None if it has none that is known."""
    suffix, head = file.suffix.lower(), read_head(file)
    if suffix in WORKBOOK_SUFFIXES or (table.recognises(file, head) and table.has_text_column(head)):
        return "table"
    try:
        return next(
            (name for name in (["rasa"] if suffix == ".md" else FORMATS) if _reader(name).recognises(file, head)), None
        )
    except DataError:
        if suffix == ".zip":  # A broken archive may have nothing to do with the corpus.
            return None
        raise


def _why_unknown(path: Path) -> str:
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        return "save the sheet as .xlsx, or as CSV in UTF-8, and use that"
    if "_usersays_" in path.name:
        return "it is one file of a Dialogflow agent; give the agent's folder or its zip"
    cause = "its format is not known" if read_source_text(path).strip() else "it is empty"
    return f"{cause}; --format takes {', '.join(FORMATS)}"


def _top_folder(archive: zipfile.Path) -> File:
    """Return the one folder that was zipped, if there is one, so that an archive reads as that folder does."""
    if len(archive.root.namelist()) > MAX_FILES:
        raise DataError(f"{archive.filename}: it holds more than {MAX_FILES:,} files")
    entries = _visible(archive)
    return entries[0] if len(entries) == 1 and entries[0].is_dir() else archive


def _in_folder(path: Path, root: File, format: str | None) -> Source:
    everything = list(_data_files(root))
    formats = _formats([file for file in everything if file.name not in SCHEMA_FILES])
    source = Source(path, "", [], [], _schemas_in(root), root, any(map(rasa.is_project_file, everything)))
    found = {name: file for file, name in formats.items() if name}
    # MultiWOZ's release has other files beside its dialogues, and may lie there unpacked too.
    if "multiwoz" in found and (format == "multiwoz" or not (format or "unified" in found)):
        releases = [file for file, name in formats.items() if name == "multiwoz" and file.parent == root]
        if len(releases := [file for file in releases if file.name == "data.json"] or releases) == 1:
            return source._replace(format="multiwoz", files=releases)
    format = format or _main_format(source, formats)
    if not (files := [file for file, name in formats.items() if name == format and not _has_csv_copy(file)]):
        raise DataError(f"{path}: no file in it has the format {format}")
    if format != "rasa":  # A test file that is too broken to recognise must stop the build, not go missing.
        suffixes = {file.suffix for file in files}
        files += [f for f, name in formats.items() if not name and f.suffix in suffixes and split_in_name(f.stem)]
    for file in files:
        check_size(file)
    schemas = [file for file in everything if file.name in SCHEMA_FILES]
    read = set((source := source._replace(format=format, files=files, schemas=schemas)).inputs())
    return source._replace(unread=[file for file in everything if file not in read and file.name != "README.md"])


def _formats(files: list[File]) -> dict[File, str | None]:
    """Recognise the format of each file, leaving out those that are read as the companion of another."""
    formats: dict[File, str | None] = {}
    companions: set[File] = set()
    for file in files:
        if file not in companions:
            formats[file] = name = format_of(file)
            companions.update(_companions(name, file) if name else ())
    return {file: name for file, name in formats.items() if file not in companions}


def _main_format(source: Source, formats: dict[File, str | None]) -> str:
    """Return the format that a folder is read in. Raises DataError if it has none, or if two could be meant."""
    if source.is_project and "rasa" in formats.values():
        return "rasa"
    found = {name: file for file, name in formats.items() if name}
    # Logs and reports often look like rows, so a table that is only JSON or a workbook gives way to any other format.
    tables = (file.suffix.lower() for file, name in formats.items() if name == "table")
    if len(found) > 1 and all(suffix in (".json", *WORKBOOK_SUFFIXES) for suffix in tables):
        found.pop("table", None)
    if len(found) > 1:
        kinds = " and ".join(f"{name} ({source.name_of(file)})" for name, file in found.items())
        raise DataError(f"{source.path}: it holds {kinds}; choose with --format, or give each its own --source")
    if not found:
        raise DataError(f"{source.path}: no file in it has a known format")
    return next(iter(found))


def _has_csv_copy(file: File) -> bool:
    return file.suffix.lower() in WORKBOOK_SUFFIXES and (folder_of(file) / f"{file.stem}.csv").exists()


def _schemas_in(folder: File) -> list[File]:
    return [file for name in SCHEMA_FILES if (file := folder / name).is_file()]


def _data_files(root: File) -> Iterator[File]:
    """Yield the files under a folder that could hold data, the nearest first."""
    waiting, seen = [root], 0
    while waiting:
        paths = _visible(folder := waiting.pop(0))
        if (seen := seen + len(paths)) > MAX_FILES:
            raise DataError(f"{root}: it holds more than {MAX_FILES:,} files; name the corpus's own folder")
        if _NOT_SOURCES.isdisjoint(names := {path.name for path in paths}):
            waiting += (path for path in paths if path.is_dir() and path.name != "node_modules")
            yield from (path for path in paths if path.is_file() and path.suffix.lower() in DATA_SUFFIXES)
            if "seq.out" in names and "seq.in" not in names:
                raise DataError(f"{folder / 'seq.in'}: it is missing beside seq.out")


def _visible(folder: File) -> list[File]:
    """List what a folder holds, without hidden files, Office's lock files, and the likes of `__MACOSX`."""
    entries: list[File] = [path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__"))]
    return sorted(entries, key=lambda path: path.name)


def _companions(format: str, file: File) -> list[File]:
    reader = _reader(format)
    return reader.companions(file) if hasattr(reader, "companions") else []


def _reader(format: str) -> ModuleType:
    return import_module(f"armilu.data.formats.{format}")
