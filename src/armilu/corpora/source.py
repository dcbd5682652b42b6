"""Find the files of a source, and recognise their layout."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from armilu.corpora.readers import LAYOUTS, multiwoz_files, seq
from armilu.corpora.records import check_size, text_of
from armilu.corpora.splits import split_in_name
from armilu.errors import DataError

MAX_FILES = 10_000

_HEAD_CHARACTERS = 2**16
_SUFFIXES = {".txt", ".tsv", ".csv", ".json", ".jsonl", ".ndjson", ".yml", ".yaml", ".zip", ".in", ".xlsx"}
#: These keep each split in a folder, so a lone folder or file takes its split from the folder's name.
_IN_SPLIT_FOLDERS = ("seq", "sgd")


class Source(NamedTuple):
    """The path that the user gave, the files to read, and the data files beside them that will not be read."""

    path: Path
    layout: str
    files: list[Path]
    unread: list[Path]

    @property
    def reader(self) -> ModuleType:
        """The module that reads the files."""
        return _reader(self.layout)

    def inputs(self) -> list[Path]:
        """Every file that the turns depend on."""
        if self.layout == "multiwoz":
            return [path for file in self.files for path in (file, *multiwoz_files.split_lists(file).values())]
        return [
            file.with_name(name) for file in self.files for name in (seq.NAMES if self.layout == "seq" else [file.name])
        ]

    def name_of(self, file: Path) -> Path:
        """A file's path within the source."""
        return file.relative_to(self.path) if self.path.is_dir() else Path(file.name)

    def split_of(self, file: Path) -> str | None:
        """The split that a file's name gives, or else the name of a folder that it is in."""
        own = [file.resolve().parent.name] if self.layout in _IN_SPLIT_FOLDERS else []
        folders = [*own, *self.name_of(file).parts[-2::-1]]
        return next(filter(None, map(split_in_name, [file.stem, *folders])), None)


def find_source(path: str | Path | None, layout: str | None = None) -> Source:
    """The files at a path, or with no path the archive of MultiWOZ 2.3, downloaded once."""
    if layout not in (None, *LAYOUTS):
        raise DataError(f"there is no format {layout!r}; choose from {', '.join(LAYOUTS)}")
    if path is None:
        if layout not in (None, "multiwoz"):
            raise DataError(f"the format {layout} needs a --source")
        path = multiwoz_files.download()
    if (path := Path(path)).is_dir():
        return _in_folder(path, layout)
    if not path.is_file():
        raise DataError(f"{path}: no such file or folder")
    check_size(path)
    file = path.with_name(seq.NAMES[0]) if path.name in seq.NAMES else path
    if not (layout := layout or _layout_of(file)):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise DataError(f"{path}: save the sheet as CSV in UTF-8, and build from that")
        cause = "its layout is not known" if text_of(path).strip() else "it is empty"
        raise DataError(f"{path}: {cause}; --format takes {', '.join(LAYOUTS)}")
    return Source(path, layout, [file], [])


def _in_folder(folder: Path, layout: str | None) -> Source:
    layouts = {file: _layout_of(file) for file in _data_files(folder)}
    found = {name: file for file, name in layouts.items() if name}
    # MultiWOZ's release has other files beside its dialogues, and may lie there unpacked too.
    if "multiwoz" in found and (layout == "multiwoz" or not (layout or "unified" in found)):
        releases = [file for file, name in layouts.items() if name == "multiwoz" and file.parent == folder]
        if len(releases := [file for file in releases if file.name == "data.json"] or releases) == 1:
            return Source(folder, "multiwoz", releases, [])
    if not layout and len(found) > 1:
        kinds = " and ".join(f"{name} ({file.relative_to(folder)})" for name, file in found.items())
        raise DataError(f"{folder}: it holds {kinds}; choose with --format, or name a file")
    layout = layout or next(iter(found), None)
    files = [file for file, name in layouts.items() if name == layout]
    if not layout or not files:
        raise DataError(f"{folder}: no file in it has {f'the layout {layout}' if layout else 'a known layout'}")
    if layout != "rasa":  # A test file that is too broken to recognise must stop the build, not go missing.
        suffixes = {file.suffix for file in files}
        files += [f for f, name in layouts.items() if not name and f.suffix in suffixes and split_in_name(f.stem)]
    for file in files:
        check_size(file)
    return Source(folder, layout, files, [file for file in layouts if file not in files])


def _data_files(folder: Path) -> Iterator[Path]:
    """Hidden files are passed over, and so are the datasets and models that ARMILU wrote."""
    waiting, seen = [folder], 0
    while waiting:
        paths = sorted(path for path in waiting.pop(0).iterdir() if not path.name.startswith((".", "~$", "__")))
        if (seen := seen + len(paths)) > MAX_FILES:
            raise DataError(f"{folder}: it holds more than {MAX_FILES:,} files; name the corpus's own folder")
        if not {"build.json", "armilu.json"} & {path.name for path in paths}:
            waiting += filter(Path.is_dir, paths)
            yield from (path for path in paths if path.is_file() and path.suffix.lower() in _SUFFIXES)
            if any(path.name == "seq.out" for path in paths) and not (texts := paths[0].with_name("seq.in")).exists():
                raise DataError(f"{texts}: it is missing beside seq.out")


def _layout_of(file: Path) -> str | None:
    with file.open(encoding="utf-8-sig", errors="replace") as opened:
        head = opened.read(_HEAD_CHARACTERS).lstrip()
    try:
        return next((name for name in LAYOUTS if _reader(name).recognises(file, head)), None)
    except DataError:
        if file.suffix.lower() == ".zip":  # A broken archive may have nothing to do with the corpus.
            return None
        raise


def _reader(layout: str) -> ModuleType:
    return import_module(f"armilu.corpora.readers.{layout}")
