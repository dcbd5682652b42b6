"""Reading users' files, and writing outputs that appear whole or not at all."""

import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from armilu.errors import DataError

_SCRATCH = ".armilu-"


def bundled(name: str) -> Path:
    """A file from the top of the repository. A wheel carries its copy inside the package."""
    package = Path(__file__).parent
    return (package / "bundled" if (package / "bundled").is_dir() else package.parents[1]) / name


def read_text(path: Path) -> str:
    """A UTF-8 file's text."""
    return decoded(path.read_bytes(), path)


def decoded(content: bytes, path: Path) -> str:
    """UTF-8 as text, without a byte-order mark, and with any kind of line end as `\\n`."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def read_json(path: Path) -> Any:
    """A JSON file's content."""
    text = read_text(path)
    try:
        return json.loads(text)
    except ValueError as error:
        raise DataError(f"{path}: not JSON ({error})") from None


def write_json(path: Path, content: object) -> None:
    """Write JSON that people can read."""
    path.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines file, with its place for messages. Blank lines are passed over."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            place = f"{path}, line {number}"
            try:
                if not (text := line.decode("utf-8-sig").strip()):
                    continue
                row = json.loads(text)
            except UnicodeDecodeError:
                raise DataError(f"{place}: not UTF-8 text; save the file as UTF-8") from None
            except (ValueError, RecursionError) as error:
                raise DataError(f"{place}: not JSON ({getattr(error, 'msg', error)})") from None
            if not isinstance(row, dict):
                raise DataError(f"{place}: expected a JSON object, found {type(row).__name__}")
            yield place, row


def require_vacant(out: Path, but: str = "") -> None:
    """Refuse an output folder that already holds something, or that cannot be written. It may hold `but`."""
    held = (path for path in out.glob("*") if path.name != but and not path.name.startswith(_SCRATCH))
    if out.is_file() or any(held):
        raise DataError(f"{out} already exists and is not an empty folder; choose another --out or remove it")
    nearest = next(folder for folder in (out.resolve(), *out.resolve().parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise DataError(f"{out} cannot be written: {nearest} is not a folder that you may write to")


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path at which to write a file or a folder of files. They move to `target` if the block succeeds."""
    target = target.resolve()
    home = target if target.is_dir() else target.parent
    home.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=home))
    try:
        draft = scratch / "draft"
        yield draft
        if target.is_dir():
            for file in draft.iterdir():
                file.replace(target / file.name)
        else:
            draft.replace(target)
    finally:
        shutil.rmtree(scratch)


def check_version(content: object, newest: int, path: Path) -> None:
    """Refuse a stored format that this release does not know."""
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise DataError(f"{path}: it has no format_version, so ARMILU did not write it")
    if version > newest:
        raise DataError(f"{path}: format {version} is newer than this release reads ({newest}); upgrade armilu")
