"""List the files of a folder or of an archive, without those that cannot be part of a source."""

import zipfile
from collections import deque
from collections.abc import Iterator

from armilu.data.archives import File, entries
from armilu.errors import DataError

MAX_FILES = 10_000

#: A folder with one of these files is an output of ARMILU or a virtual environment, and holds no source.
_NOT_SOURCES = {"build.json", "armilu.json", "pyvenv.cfg"}


def top_folder(archive: zipfile.Path) -> File:
    """Return the one folder that was zipped, if there is one, so that an archive reads as that folder does."""
    if len(archive.root.namelist()) > MAX_FILES:
        raise DataError(f"{archive.filename}: it holds more than {MAX_FILES:,} files")
    found = _visible(archive)
    return found[0] if len(found) == 1 and found[0].is_dir() else archive


def files_under(root: File) -> Iterator[File]:
    """Yield the files under a folder, the nearest first."""
    waiting, seen = deque([root]), 0
    while waiting:
        paths = _visible(folder := waiting.popleft())
        if (seen := seen + len(paths)) > MAX_FILES:
            raise DataError(f"{root}: it holds more than {MAX_FILES:,} files; name the corpus's own folder")
        if _NOT_SOURCES.isdisjoint(names := {path.name for path in paths}):
            waiting += (path for path in paths if path.is_dir() and path.name != "node_modules")
            yield from (path for path in paths if path.is_file())
            if "seq.out" in names and "seq.in" not in names:
                raise DataError(f"{folder / 'seq.in'}: it is missing beside seq.out")


def _visible(folder: File) -> list[File]:
    """List what a folder holds, without hidden files, Office's lock files, and the likes of `__MACOSX`."""
    return [path for path in entries(folder) if not path.name.startswith((".", "~$", "__"))]
