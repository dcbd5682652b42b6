"""Find the files of a source, and recognise their format."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from armilu.data.formats import FORMATS, multiwoz_release, seq
from armilu.data.splits import split_in_name
from armilu.data.text_files import check_size, read_source_text
from armilu.errors import DataError
from armilu.files import StrPath

MAX_FILES = 10_000

_HEAD_CHARACTERS = 2**16
DATA_SUFFIXES = {".txt", ".tsv", ".csv", ".json", ".jsonl", ".ndjson", ".yml", ".yaml", ".zip", ".in", ".xlsx"}
#: These formats keep each split in its own folder, so the name of the folder gives the split of a single file too.
_IN_SPLIT_FOLDERS = ("seq", "sgd")


class Source(NamedTuple):
    """The path that the user gave, its format, the files to read, and the other data files that will not be read."""

    path: Path
    format: str
    files: list[Path]
    unread: list[Path]

    @property
    def reader(self) -> ModuleType:
        """The module in `formats` that reads these files."""
        return _reader(self.format)

    def inputs(self) -> list[Path]:
        """List every file that the turns depend on, including companions such as MultiWOZ's split lists."""
        if self.format == "multiwoz":
            return [path for file in self.files for path in (file, *multiwoz_release.split_lists(file).values())]
        return [
            file.with_name(name) for file in self.files for name in (seq.NAMES if self.format == "seq" else [file.name])
        ]

    def name_of(self, file: Path) -> Path:
        """Return a file's path relative to the source."""
        return file.relative_to(self.path) if self.path.is_dir() else Path(file.name)

    def split_of(self, file: Path) -> str | None:
        """Return the split that a file's name gives, or else the name of a folder that it is in, or None."""
        own = [file.resolve().parent.name] if self.format in _IN_SPLIT_FOLDERS else []
        folders = [*own, *self.name_of(file).parts[-2::-1]]
        return next(filter(None, map(split_in_name, [file.stem, *folders])), None)


def find_source(path: StrPath | None, format: str | None = None) -> Source:
    """Find the data files at a path, and recognise their format unless `format` names it.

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
        return _in_folder(path, format)
    if not path.is_file():
        raise DataError(f"{path}: no such file or folder")
    check_size(path)
    file = path.with_name(seq.NAMES[0]) if path.name in seq.NAMES else path
    if not (format := format or _format_of(file)):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise DataError(f"{path}: save the sheet as CSV in UTF-8, and build from that")
        cause = "its format is not known" if read_source_text(path).strip() else "it is empty"
        raise DataError(f"{path}: {cause}; --format takes {', '.join(FORMATS)}")
    return Source(path, format, [file], [])


def _in_folder(folder: Path, format: str | None) -> Source:
    formats = {file: _format_of(file) for file in _data_files(folder)}
    found = {name: file for file, name in formats.items() if name}
    # MultiWOZ's release has other files beside its dialogues, and may lie there unpacked too.
    if "multiwoz" in found and (format == "multiwoz" or not (format or "unified" in found)):
        releases = [file for file, name in formats.items() if name == "multiwoz" and file.parent == folder]
        if len(releases := [file for file in releases if file.name == "data.json"] or releases) == 1:
            return Source(folder, "multiwoz", releases, [])
    if not format and len(found) > 1:
        kinds = " and ".join(f"{name} ({file.relative_to(folder)})" for name, file in found.items())
        raise DataError(f"{folder}: it holds {kinds}; choose with --format, or name a file")
    format = format or next(iter(found), None)
    files = [file for file, name in formats.items() if name == format]
    if not format or not files:
        raise DataError(f"{folder}: no file in it has {f'the format {format}' if format else 'a known format'}")
    if format != "rasa":  # A test file that is too broken to recognise must stop the build, not go missing.
        suffixes = {file.suffix for file in files}
        files += [f for f, name in formats.items() if not name and f.suffix in suffixes and split_in_name(f.stem)]
    for file in files:
        check_size(file)
    return Source(folder, format, files, [file for file in formats if file not in files])


def _data_files(folder: Path) -> Iterator[Path]:
    """Yield the files under a folder that could hold data. Hidden files and ARMILU's own outputs are skipped."""
    waiting, seen = [folder], 0
    while waiting:
        paths = sorted(path for path in waiting.pop(0).iterdir() if not path.name.startswith((".", "~$", "__")))
        if (seen := seen + len(paths)) > MAX_FILES:
            raise DataError(f"{folder}: it holds more than {MAX_FILES:,} files; name the corpus's own folder")
        if not {"build.json", "armilu.json"} & {path.name for path in paths}:
            waiting += filter(Path.is_dir, paths)
            yield from (path for path in paths if path.is_file() and path.suffix.lower() in DATA_SUFFIXES)
            if any(path.name == "seq.out" for path in paths) and not (texts := paths[0].with_name("seq.in")).exists():
                raise DataError(f"{texts}: it is missing beside seq.out")


def _format_of(file: Path) -> str | None:
    with file.open(encoding="utf-8-sig", errors="replace") as opened:
        head = opened.read(_HEAD_CHARACTERS).lstrip()
    try:
        return next((name for name in FORMATS if _reader(name).recognises(file, head)), None)
    except DataError:
        if file.suffix.lower() == ".zip":  # A broken archive may have nothing to do with the corpus.
            return None
        raise


def _reader(format: str) -> ModuleType:
    return import_module(f"armilu.data.formats.{format}")
