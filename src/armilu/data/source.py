"""Find the files of a source, and the splits that their names give."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import NamedTuple

from armilu.data.archives import File, folder_of, open_archive
from armilu.data.corpus import listing
from armilu.data.folders import files_under, top_folder
from armilu.data.formats import FORMATS, multiwoz_release, rasa, seq, table
from armilu.data.recognition import companions_of, format_of, formats_of, is_stray, main_format, reader_of, why_unknown
from armilu.data.schema_file import SCHEMA_FILES
from armilu.data.splits import is_only_a_split, split_in_name
from armilu.data.text_files import check_size
from armilu.data.workbooks import WORKBOOK_SUFFIXES
from armilu.errors import DataError
from armilu.files import StrPath

DATA_SUFFIXES = {".txt", ".in", ".md", ".yml", ".yaml", ".zip", *table.SUFFIXES}
#: These formats keep each split in its own folder, so the name of the folder gives the split of a single file too.
_IN_SPLIT_FOLDERS = ("seq", "sgd", "multiwoz22")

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
        return reader_of(self.format)

    def inputs(self) -> list[File]:
        """List every file that the turns depend on, including companions such as MultiWOZ's split lists."""
        return [*self.schemas, *(path for file in self.files for path in (file, *companions_of(self.format, file)))]

    def name_of(self, file: File) -> str:
        """Return a file's path within the source."""
        return Path(os.path.relpath(str(file), str(self.root))).as_posix() if self.root else file.name

    def unread_notes(self) -> list[str]:
        """Return a sentence that names the data files which will not be read, if there are any."""
        return [f"Not read as {self.format}: {listing(map(self.name_of, self.unread))}."] if self.unread else []

    def project(self) -> Path | None:
        """Return the Rasa project that the source is, or is a part of, or None."""
        if self.is_project:
            return self.path.resolve()
        above = self.path.resolve().parents[:2]
        return next((top for top in above if any((top / name).is_file() for name in rasa.PROJECT_FILES)), None)

    def named_splits(self, intents: Mapping[File, set[str]]) -> dict[File, str | None]:
        """Return the split that the name of each file gives, or else that of a folder that it is in, or None.

        An assistant's files are often named after topics, such as `covid_tests.yml`. So a Rasa file that shares no
        intent with the training files is held out only if a name says nothing but its split.
        """
        names = {file: self._names(file) for file in intents}
        splits = {f: next(filter(None, (split_in_name(name, intents[f]) for name in names[f])), None) for f in intents}
        trained = {intent for file, split in splits.items() if split in (None, "train") for intent in intents[file]}
        if self.format != "rasa" or not trained:
            return splits
        is_topic = {f: trained.isdisjoint(intents[f]) and not any(map(is_only_a_split, names[f])) for f in intents}
        return {file: None if is_topic[file] else split for file, split in splits.items()}

    def _names(self, file: File) -> list[str]:
        own = [folder_of(file).name] if self.format in _IN_SPLIT_FOLDERS else []
        return [file.stem, *own, *PurePosixPath(self.name_of(file)).parts[-2::-1]]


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
        return _in_folder(path, top_folder(open_archive(path)), format)
    if not (format := format or format_of(file)):
        raise DataError(f"{path}: {why_unknown(path)}")
    return Source(
        path, format, [file], [], [beside for name in SCHEMA_FILES if (beside := path.with_name(name)).is_file()]
    )


def _in_folder(path: Path, root: File, format: str | None) -> Source:
    everything = [file for file in files_under(root) if file.suffix.lower() in DATA_SUFFIXES]
    formats = formats_of([file for file in everything if file.name not in SCHEMA_FILES])
    is_project = any(file.name in rasa.PROJECT_FILES for file in everything)
    source = Source(path, "", [], [], [file for file in everything if file.name in SCHEMA_FILES], root, is_project)
    formats = {file: None if is_stray(file, source, formats) else name for file, name in formats.items()}
    found = {name: file for file, name in formats.items() if name}
    # MultiWOZ's release has other files beside its dialogues, and may lie there unpacked too.
    if "multiwoz" in found and (format == "multiwoz" or not (format or "unified" in found)):
        releases = [file for file, name in formats.items() if name == "multiwoz" and file.parent == root]
        if len(releases := [file for file in releases if file.name == "data.json"] or releases) == 1:
            return source._replace(format="multiwoz", files=releases)
    format = format or main_format(source, formats)
    if not (files := [file for file, name in formats.items() if name == format]):
        raise DataError(f"{path}: no file in it has the format {format}")
    if format != "rasa":  # A test file that is too broken to recognise must stop the build, not go missing.
        suffixes = {file.suffix for file in files}.difference(WORKBOOK_SUFFIXES)
        files += [f for f, name in formats.items() if not name and f.suffix in suffixes and split_in_name(f.stem)]
    for file in files:
        check_size(file)
    read = set((source := source._replace(format=format, files=files)).inputs())
    return source._replace(unread=[file for file in everything if file not in read and file.name != "README.md"])
