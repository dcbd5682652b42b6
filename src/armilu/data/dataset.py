"""A built dataset on disk: a Parquet file for each config and split, a card and a manifest."""

from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from armilu.data.card import dataset_card
from armilu.data.corpus import Corpus
from armilu.data.rows import CONFIGS, turn_from_row
from armilu.errors import DataError, GraphError, reason
from armilu.files import check_version, read_json, require_vacant, staged, write_json
from armilu.hub.download import find_folder, sha256
from armilu.notation import Turn

FORMAT_VERSION = 1
MANIFEST = "build.json"
WARNINGS_FILE = "oddities.json"

_ROWS_PER_GROUP = 10_000


class Dataset(NamedTuple):
    """A dataset that `armilu build` wrote, ready to read."""

    folder: Path
    name: str
    sizes: dict[str, int]
    credit: str
    #: Stands for the turns that training reads.
    digest: str

    def turns(self, split: str) -> list[Turn]:
        """The turns of one split."""
        if split not in self.sizes:
            raise DataError(f"{self.name} has no {split} split; it has {', '.join(self.sizes)}")
        path = self.folder / _file_name("armilu", split)
        try:
            rows = pq.ParquetFile(path).read().to_pylist()
        except pa.ArrowException as error:
            raise DataError(f"{path}: {reason(error)}; build the dataset again") from None
        turns = []
        for number, row in enumerate(rows, 1):
            try:
                turns.append(turn_from_row(row))
            except GraphError as error:
                raise DataError(f"{path}, row {number}: {error}") from None
        return turns


def open_dataset(name: str | Path) -> Dataset:
    """Open a built dataset by its folder or Hub id."""
    folder = find_folder(name, "dataset", [MANIFEST, _file_name("armilu", "*")])
    if not (folder / MANIFEST).is_file():
        raise DataError(f"{name} is not a dataset from `armilu build`: it has no {MANIFEST}")
    manifest = read_json(folder / MANIFEST)
    check_version(manifest, FORMAT_VERSION, folder / MANIFEST)
    try:
        name, sizes, credit = manifest["name"], manifest["sizes"], manifest["credit"]
    except KeyError as error:
        raise DataError(f"{folder / MANIFEST}: it has no {error}; build the dataset again") from None
    files = (folder / _file_name("armilu", split) for split in ("train", "validation") if split in sizes)
    return Dataset(folder, str(name), sizes, credit, sha256(b"".join(map(Path.read_bytes, files)))[:16])


def write_dataset(corpus: Corpus, out: Path) -> None:
    """Write every config of a corpus. `out` must be empty, or an untouched build of the same source."""
    source = sha256(bytes(corpus.source.resolve()))[:16]
    earlier = _earlier_build(out, source)
    with staged(out, last=MANIFEST) as draft:
        draft.mkdir()
        files = {name: {split: _file_name(name, split) for split in corpus.splits} for name in CONFIGS}
        for name, config in CONFIGS.items():
            for split, turns in corpus.splits.items():
                with pq.ParquetWriter(draft / files[name][split], config.schema) as writer:
                    for start in range(0, len(turns), _ROWS_PER_GROUP):
                        rows = [config.row(turn) for turn in turns[start : start + _ROWS_PER_GROUP]]
                        writer.write_table(pa.Table.from_pylist(rows, config.schema))
        digest = sha256(str(_digests(draft)).encode())[:16]
        card = dataset_card(corpus, files, digest, out.resolve().name)
        (draft / "README.md").write_text(card, encoding="utf-8")
        write_json(draft / WARNINGS_FILE, [warning._asdict() for warning in corpus.warnings])
        manifest: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "name": corpus.name,
            "credit": corpus.credit,
            "source": source,
            "sizes": {split: len(turns) for split, turns in corpus.splits.items()},
            "files": _digests(draft),
        }
        write_json(draft / MANIFEST, manifest)
    for stale in earlier - manifest["files"].keys():
        (out / stale).unlink()


def _earlier_build(out: Path, source: str) -> set[str]:
    """The files that this build may replace."""
    if (out / MANIFEST).is_file():
        manifest = read_json(out / MANIFEST)
        if isinstance(manifest, dict) and (manifest.get("source"), manifest.get("files")) == (source, _digests(out)):
            return set(manifest["files"])
    require_vacant(out)
    return set()


def _digests(folder: Path) -> dict[str, str]:
    files = (path for path in sorted(folder.iterdir()) if path.name != MANIFEST and path.is_file())
    return {path.name: sha256(path.read_bytes()) for path in files}


def _file_name(config: str, split: str) -> str:
    return f"{config}-{split}.parquet"
