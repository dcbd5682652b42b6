"""Read zip archives in place, within a limit on their unpacked size. Nothing is ever unpacked to the disk."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import cast

from armilu.errors import DataError, reason

MAX_UNPACKED_BYTES = 2**30

#: A file or a folder, on the disk or in an archive.
type File = Path | zipfile.Path


def folder_of(file: File) -> File:
    """Return the folder that holds a file or a folder. It has a name and a parent even if the path is only a name."""
    if isinstance(file, Path):
        return file.parent if file.parent.name not in ("", "..") else file.absolute().parent.resolve()
    return cast(File, file.parent)


def entries(folder: File) -> list[File]:
    """List what a folder holds, by name."""
    found = folder.iterdir() if isinstance(folder, Path) else _contents(folder.root)[folder.at]
    return [folder / name for name in sorted(entry.name for entry in found)]


@lru_cache(maxsize=1)
def _contents(archive: zipfile.ZipFile) -> dict[str, list[PurePosixPath]]:
    """Group the members of an archive by folder. `zipfile.Path` would go through all of them for each folder."""
    contents = defaultdict(list)
    for member in archive.namelist():
        folder, slash, _ = member.rstrip("/").rpartition("/")
        if (path := PurePosixPath(member)).name not in ("", ".."):
            contents[folder + slash].append(path)
    return contents


def open_archive(path: Path) -> zipfile.Path:
    """Return the top of an archive as a folder. Raises DataError if it is damaged, or too large once unpacked."""
    with unpacking(path):
        archive = zipfile.ZipFile(path)
    if odd := next((name for name in archive.namelist() if "\n" in name), None):
        raise DataError(f"{path}: the name {odd!r:.60} in it has a line break, so it seems damaged; get a fresh copy")
    check_unpacked_size(archive, path)
    return zipfile.Path(archive)


def archive_members(path: File, name: str) -> list[zipfile.Path]:
    """List the files of an archive that have the given name, in any folder. An archive inside another has none."""
    if not isinstance(path, Path):
        return []
    top = open_archive(path)
    return [top / member for member in top.root.namelist() if PurePosixPath(member).name == name]


def check_unpacked_size(archive: zipfile.ZipFile, name: object, limit: int = MAX_UNPACKED_BYTES) -> None:
    """Raise DataError if the files of an archive take more than `limit` bytes in all."""
    if (size := sum(member.file_size for member in archive.infolist())) > limit:
        raise DataError(f"{name}: unpacked, it takes {size:,} bytes; the limit is {limit:,}")


def read_member(member: zipfile.Path, most: int = MAX_UNPACKED_BYTES) -> bytes:
    """Return the content of a file in an archive, or its first `most` bytes."""
    with unpacking(member), member.open("rb") as file:
        # With no size, a member that lies about its own would be unpacked whole.
        return file.read(min(most, member.root.getinfo(member.at).file_size + 1))


@contextmanager
def unpacking(name: object) -> Iterator[None]:
    """Turn the errors that a damaged or encrypted archive causes inside the block into a DataError."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise DataError(f"{name}: cannot be read whole ({reason(error)}); get a fresh copy") from None
