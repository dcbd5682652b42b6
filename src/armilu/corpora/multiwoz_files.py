"""Where MultiWOZ's files are: beside a local source, or at their pinned addresses."""

from pathlib import Path
from typing import NamedTuple

from armilu.corpora.download import Pinned, fetch, git_blob_id, sha256
from armilu.errors import DataError

_GITHUB = "https://raw.githubusercontent.com"
_CONVLAB = f"{_GITHUB}/thu-coai/ConvLab-2/b014b81fcb1ff74f54681917eee39c14c87af3e5/data/multiwoz"

ARCHIVE = Pinned(
    f"{_GITHUB}/lexmen318/MultiWOZ-coref/3f53c94c4a81e428b4c1c32e735f36b60d6aed48/MultiWOZ2_3.zip",
    git_blob_id,
    "b1e35eb63e07da9116940ae52adff79f9900da79",
)
LISTS = {
    "validation": Pinned(
        f"{_CONVLAB}/valListFile", sha256, "94980a8563da8bc02047cf994aa5b8001b4df083f3fbe284c64be1dfcfb264b6"
    ),
    "test": Pinned(
        f"{_CONVLAB}/testListFile", sha256, "7051d16cb64f620ecb341f8a1708635cd914c2613b2497c23209498ac5e4e033"
    ),
}
_LIST_NAMES = {"validation": "valListFile", "test": "testListFile"}
_ADVICE = "put MultiWOZ2_3.zip, valListFile and testListFile in one folder and pass the archive as --source"


class Files(NamedTuple):
    """The archive or `data.json`, each split's list of dialogues, and whether this is the 2.3 release."""

    data: Path
    lists: dict[str, Path]
    official: bool


def find_files(source: str | Path | None) -> Files:
    """The files of a local source, or with no source those of MultiWOZ 2.3, downloaded once."""
    data = fetch(ARCHIVE, _ADVICE) if source is None else _data_file(Path(source))
    official = data.suffix.lower() == ".zip" and ARCHIVE.matches(data)
    lists = {}
    for split, name in _LIST_NAMES.items():
        beside = [data.with_name(name + suffix) for suffix in ("", ".txt", ".json")]
        if found := next(filter(Path.is_file, beside), None):
            lists[split] = found
        elif official:
            lists[split] = fetch(LISTS[split], _ADVICE)
    return Files(data, lists, official)


def _data_file(source: Path) -> Path:
    if source.is_file():
        return source
    if not source.is_dir():
        raise DataError(f"{source}: no such file or folder")
    found = list(source.glob("data.json")) or list(source.glob("*.zip"))
    if len(found) != 1:
        raise DataError(f"{source}: expected data.json or one .zip archive in this folder; name the file")
    return found[0]
