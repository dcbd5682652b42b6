"""Find the files of the MultiWOZ 2.3 release: beside a local source, or at their pinned addresses."""

from pathlib import Path

from armilu.data.archives import File, folder_of
from armilu.hub.download import PinnedFile, fetch, git_blob_id, sha256

_GITHUB = "https://raw.githubusercontent.com"
_CONVLAB = f"{_GITHUB}/thu-coai/ConvLab-2/b014b81fcb1ff74f54681917eee39c14c87af3e5/data"

ARCHIVE = PinnedFile(
    f"{_GITHUB}/lexmen318/MultiWOZ-coref/3f53c94c4a81e428b4c1c32e735f36b60d6aed48/MultiWOZ2_3.zip",
    git_blob_id,
    "b1e35eb63e07da9116940ae52adff79f9900da79",
    mirrors=(f"{_CONVLAB}/multiwoz2.3/MultiWOZ2_3.zip",),
)
LISTS = {
    "validation": PinnedFile(
        f"{_CONVLAB}/multiwoz/valListFile", sha256, "94980a8563da8bc02047cf994aa5b8001b4df083f3fbe284c64be1dfcfb264b6"
    ),
    "test": PinnedFile(
        f"{_CONVLAB}/multiwoz/testListFile", sha256, "7051d16cb64f620ecb341f8a1708635cd914c2613b2497c23209498ac5e4e033"
    ),
}
_LIST_NAMES = {"validation": "valListFile", "test": "testListFile"}
_ADVICE = "put MultiWOZ2_3.zip, valListFile and testListFile in one folder and pass the archive as --source"


def download() -> Path:
    """Return the path of the MultiWOZ 2.3 archive, downloading it unless it is in the cache."""
    return fetch(ARCHIVE, _ADVICE)


def is_official(data: Path) -> bool:
    """Tell by its checksum whether a file is the archive of the 2.3 release."""
    return data.suffix.lower() == ".zip" and ARCHIVE.matches(data)


def split_lists(data: File) -> dict[str, File]:
    """Find the file that lists each split's dialogues.

    It lies beside the data, or is downloaded for the 2.3 release.
    """
    lists: dict[str, File] = {}
    for split, name in _LIST_NAMES.items():
        beside = [folder_of(data) / (name + suffix) for suffix in ("", ".txt", ".json")]
        if found := next((file for file in beside if file.is_file()), None):
            lists[split] = found
        elif isinstance(data, Path) and is_official(data):
            lists[split] = fetch(LISTS[split], _ADVICE)
    return lists
