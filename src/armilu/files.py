"""Read users' files, and write outputs so that they appear whole or not at all."""

import hashlib
import io
import json
import os
import shutil
import tempfile
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from armilu.errors import ArmiluError, DataError, reason

#: A path as users may give it.
type StrPath = str | os.PathLike[str]

#: The folder of the model that comes with the package.
STARTER = Path(__file__).parent / "starter"
#: The name of the pretrained base that ships in the package, and its folder.
BASE_NAME, BASE = "armilu-base", Path(__file__).parent / "base"

#: The start of the name of every scratch folder, and of the lock file.
_SCRATCH = ".armilu-"


def bundled(name: str) -> Path:
    """Return the path of a file from the top of the repository. An installed package has its own copy."""
    package = Path(__file__).parent
    return (package / "bundled" if (package / "bundled").is_dir() else package.parents[1]) / name


def read_text(path: Path) -> str:
    """Read a UTF-8 file. Raises DataError, with the line, if it is in another encoding."""
    return decoded(path.read_bytes(), path)


def decoded(content: bytes, path: object) -> str:
    """Decode a file's bytes as UTF-8, dropping any byte-order mark and turning every kind of line end into `\\n`."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_json(path: Path) -> Any:
    """Read a JSON file. Raises DataError if it is malformed."""
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: not JSON ({reason(error)})") from None


def toml_names(folder: Path) -> list[str]:
    """List the TOML files in a folder, by their names without the suffix."""
    return sorted(path.stem for path in folder.glob("*.toml"))


def named_toml(name: str, folder: Path, kind: str) -> dict[str, Any]:
    """Read the TOML file called `name` in `folder`, or else the one at the path `name`.

    `kind` is what an error message calls such a file, for example `recipe`.
    """
    shipped = toml_names(folder)
    if not (path := folder / f"{name}.toml" if name in shipped else Path(name)).is_file():
        raise DataError(f"there is no {kind} {name!r}; give a TOML file or one of {', '.join(shipped)}")
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(f"{path}: not TOML ({reason(error)})") from None


def file_sha256(path: Path) -> str:
    """Return the SHA-256 digest of a file of any size, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, content: object) -> None:
    """Write a JSON file, indented and in UTF-8 so that people can read it."""
    path.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def require_vacant(out: Path, but: Collection[str] = ()) -> None:
    """Raise DataError if an output folder cannot be written, or holds anything except the names in `but`."""
    held = (path for path in out.glob("*") if path.name not in but and not path.name.startswith(_SCRATCH))
    if out.is_file() or any(held):
        raise DataError(f"{out} already exists and is not an empty folder; choose another --out or remove it")
    require_writable(out)


def require_writable(out: Path) -> None:
    """Raise DataError if a folder could not be created or written to."""
    nearest = next(folder for folder in (out.resolve(), *out.resolve().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise DataError(f"{out} cannot be written: {nearest} is not a folder that you may write to")


@contextmanager
def locked(folder: Path, doing: str = "writing") -> Iterator[None]:
    """Keep other processes out of an output folder, and remove the scratch files that a killed one left there.

    The lock ends with its process, however that ends. A folder that was made for it is removed if it is still empty.
    """
    from filelock import FileLock, Timeout

    require_writable(folder)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(lock_file := folder / f"{_SCRATCH}lock").acquire(blocking=False)
    except Timeout:
        raise DataError(f"{folder}: another process is {doing} there") from None
    with lock:
        try:
            for scratch in filter(Path.is_dir, folder.glob(f"{_SCRATCH}*")):
                shutil.rmtree(scratch)
            yield
        finally:
            with suppress(OSError):  # A folder that is not empty stays. Windows removes the lock's file by itself.
                lock_file.unlink()
                for path in made:
                    path.rmdir()


@contextmanager
def staged(target: Path, last: str = "", whole: bool = False) -> Iterator[Path]:
    """Give a scratch path at which to write a file or a folder of files, and move it to `target` if the block succeeds.

    If `target` is a folder that exists, the files move into it one by one. The file called `last` moves last, so it
    should be the one that marks the folder as complete. With `whole`, an older `last` is removed first, so that a
    process that is killed halfway never leaves a mix of old and new files that looks complete.
    """
    with _writing(target):
        yield from _staged(target.resolve(), last, whole)


def _staged(target: Path, last: str, whole: bool) -> Iterator[Path]:
    home = target if target.is_dir() else target.parent
    home.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=home))
    try:
        draft = scratch / "draft"
        yield draft
        for file in draft.iterdir() if draft.is_dir() else [draft]:
            with file.open("rb+") as written:  # Otherwise a power cut could leave the new name on an empty file.
                os.fsync(written.fileno())
        if target.is_dir():
            if whole:
                (target / last).unlink(missing_ok=True)
            for file in sorted(draft.iterdir(), key=lambda file: file.name == last):
                file.replace(target / file.name)
        else:
            draft.replace(target)
    finally:
        shutil.rmtree(scratch)


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into a DataError.

    Libraries that are written in Rust do not raise OSError, so their errors are recognised by their text.
    """
    try:
        yield
    except ArmiluError:
        raise
    except Exception as error:
        if not isinstance(error, OSError) and "os error" not in str(error):
            raise
        cause = getattr(error, "strerror", None) or reason(error)
        raise DataError(f"{target} could not be written ({cause}); what it held before is kept") from None


def check_version(content: object, newest: int, path: Path) -> None:
    """Raise DataError unless a stored file has a `format_version` that is at most `newest`."""
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise DataError(f"{path}: it has no format_version, so ARMILU did not write it")
    if version > newest:
        raise DataError(f"{path}: format {version} needs a newer release of ARMILU; this one reads up to {newest}")
