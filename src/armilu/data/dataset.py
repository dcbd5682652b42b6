"""A dataset as training and evaluation read it, and the Parquet folder that `armilu build` writes."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import batched
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from armilu.data.card import dataset_card
from armilu.data.corpus import WARNINGS_FILE, Corpus, describe_warnings
from armilu.data.reading import read_corpus
from armilu.data.rows import CONFIGS, Config, Row, turn_from_row
from armilu.data.source import DATA_SUFFIXES, Paths, as_list, find_sources
from armilu.data.text_files import at_place
from armilu.errors import DataError, GraphError, reason
from armilu.files import check_version, file_sha256, locked, read_json, read_text, require_vacant, staged, write_json
from armilu.hub.download import find_folder, sha256
from armilu.notation import Turn
from armilu.values.schema import Schema

FORMAT_VERSION = 3
MANIFEST_FILE = "build.json"

_ROWS_PER_GROUP = 10_000


@dataclass(frozen=True)
class Dataset:
    """Labelled turns by split, from a built folder or straight from a source."""

    name: str
    credit: str
    #: The number of turns in each split.
    sizes: dict[str, int]
    #: The folder that holds the splits, or the source that they were read from.
    path: Path
    #: Returns the rows of a split in the `armilu` config.
    read_rows: Callable[[str], list[Row]]
    schema: Schema
    license: str
    #: Whether ARMILU drew the splits. A build of version 1 does not say, so its splits count as the source's own.
    drawn: bool

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """Open a folder that `armilu build` wrote."""
        if not (path := folder / MANIFEST_FILE).is_file():
            raise DataError(f"{folder} is not a dataset from `armilu build`: it has no {MANIFEST_FILE}")
        check_version(manifest := read_json(path), FORMAT_VERSION, path)
        try:
            name, credit, sizes = str(manifest["name"]), manifest["credit"], manifest["sizes"]
        except KeyError as error:
            raise DataError(f"{path}: it has no {error}; build the dataset again") from None
        with at_place(str(path)):
            schema = Schema.from_dict(manifest.get("schema"))
        license, drawn = manifest.get("license", ""), manifest.get("drawn_splits", False)
        return cls(name, credit, sizes, folder, partial(_read_rows, folder), schema, license, drawn)

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        """Build a dataset in memory. It has the same turns and the same digest as a folder built from the corpus."""

        def read_rows(split: str) -> list[Row]:
            return list(map(CONFIGS["armilu"].row, corpus.splits[split]))

        name, credit, path = corpus.name, corpus.credit, corpus.sources[0]
        return cls(name, credit, corpus.sizes, path, cache(read_rows), corpus.schema, corpus.license, corpus.drawn)

    @cached_property
    def digest(self) -> str:
        """A checksum of the rows and the schema that training may read, by which a resumed run recognises its data."""
        splits = (split for split in ("train", "validation", *["test"] * self.drawn) if split in self.sizes)
        return sha256(json.dumps([self.schema.to_dict(), *map(self.read_rows, splits)]).encode())[:16]

    def is_drawn_hold_out(self, split: str) -> bool:
        """Tell whether ARMILU set a split aside from training. One that the source names is always scored whole."""
        return self.drawn and split != "train"

    def turns(self, split: str) -> list[Turn]:
        """Read the turns of one split. Raises DataError if there is no such split, or its file is damaged."""
        if split not in self.sizes:
            raise DataError(f"{self.name} has no {split} split; it has {', '.join(self.sizes)}")
        turns = []
        for number, row in enumerate(self.read_rows(split), 1):
            try:
                turns.append(turn_from_row(row))
            except GraphError as error:
                raise DataError(f"{self.path}, row {number} of {split}: {error}") from None
        return turns


def open_dataset(names: Paths, format: str | None = None) -> Dataset:
    """Open a built dataset by its folder or Hub id, or read one or more sources as `armilu build` does.

    `format` names a source's format. What a build would say about a source is printed on standard error.
    """
    if not (paths := as_list(names)):
        raise DataError("give --data a dataset or a source")
    if len(paths) > 1 and any(_is_built(Path(name)) for name in paths):
        print("A built dataset cannot be joined to other data, so only the last --data is read.", file=sys.stderr)
        paths = paths[-1:]
    if _is_built(Path(name := paths[0])):
        if format:
            raise DataError(f"{os.fspath(name)}: --format is for a source, and this is a built dataset")
        return Dataset.from_folder(find_folder(name, "dataset", [MANIFEST_FILE, _file_name("armilu", "*")]))
    corpus = read_corpus(*find_sources(paths, format))
    listed = ["`armilu build` lists the place of each warning."] if corpus.warnings else []
    for line in (*corpus.notes, *describe_warnings(corpus.warnings), *listed):
        print(line, file=sys.stderr)
    return Dataset.from_corpus(corpus)


def write_dataset(corpus: Corpus, out: Path) -> None:
    """Write every config of a corpus, with a card and a manifest.

    `out` must be new, empty, or an unchanged earlier build of the same sources, which is then replaced.
    """
    source = sha256(b"\0".join(map(bytes, corpus.sources)))[:16]
    with locked(out):
        earlier = _replaceable_files(out, source)
        with staged(out, last=MANIFEST_FILE, whole=True) as draft:
            draft.mkdir()
            _write_configs(corpus, draft, out.resolve().name)
            write_json(draft / WARNINGS_FILE, [warning._asdict() for warning in corpus.warnings])
            manifest: dict[str, Any] = {
                "format_version": FORMAT_VERSION,
                "name": corpus.name,
                "credit": corpus.credit,
                "license": corpus.license,
                "source": source,
                "sizes": corpus.sizes,
                "drawn_splits": corpus.drawn,
                "files": _digests(draft),
                "schema": corpus.schema.to_dict(),
            }
            write_json(draft / MANIFEST_FILE, manifest)
        for stale in earlier - manifest["files"].keys():
            (out / stale).unlink()


def check_intact(folder: Path) -> None:
    """Raise DataError unless a built folder has every Parquet file of its build, unchanged, and no other.

    Its card may have been edited, but must still list those files, since that is how `datasets` finds them.
    """
    Dataset.from_folder(folder)
    with at_place(str(folder / MANIFEST_FILE)):
        built, found = dict(read_json(folder / MANIFEST_FILE)["files"]), _digests(folder)
    for name in sorted(built.keys() | found.keys()):
        if name.partition("-")[0] in CONFIGS and name.endswith(".parquet") and built.get(name) != found.get(name):
            fault = "it is not the file that the build wrote" if name in found else "it is missing"
            raise DataError(f"{folder / name}: {fault}; build the dataset again")
    header, end, _ = read_text(folder / "README.md").partition("\n---")
    if not end or any(name not in header for name in built if name.endswith(".parquet")):
        raise DataError(
            f"{folder / 'README.md'}: its header no longer lists the dataset's files; build the dataset again"
        )


def _is_built(path: Path) -> bool:
    """Tell whether a name stands for a built dataset, here or on the Hub, and not for a source."""
    is_source = path.exists() or path.suffix.lower() in DATA_SUFFIXES
    return (path / MANIFEST_FILE).is_file() or any(path.glob(_file_name("armilu", "*"))) or not is_source


def _write_configs(corpus: Corpus, folder: Path, folder_name: str) -> None:
    """Write a Parquet file for each config and split, and the card that lists them."""
    files = {name: {split: _file_name(name, split) for split in corpus.splits} for name in CONFIGS}
    for name, config in CONFIGS.items():
        for split, turns in corpus.splits.items():
            _write_parquet(folder / files[name][split], config, turns)
    digest = sha256(str(_digests(folder)).encode())[:16]
    (folder / "README.md").write_text(dataset_card(corpus, files, digest, folder_name), encoding="utf-8")


def _read_rows(folder: Path, split: str) -> list[Row]:
    try:
        return pq.ParquetFile(path := folder / _file_name("armilu", split)).read().to_pylist()
    except pa.ArrowException as error:
        raise DataError(f"{path}: {reason(error)}; build the dataset again") from None


def _write_parquet(file: Path, config: Config, turns: Sequence[Turn]) -> None:
    with pq.ParquetWriter(file, config.schema) as writer:
        for group in batched(turns, _ROWS_PER_GROUP, strict=False):
            writer.write_table(pa.Table.from_pylist(list(map(config.row, group)), config.schema))


def _replaceable_files(out: Path, source: str) -> set[str]:
    """Return the files of an unchanged earlier build of this source. Raises DataError if `out` holds anything else."""
    if (out / MANIFEST_FILE).is_file():
        manifest = read_json(out / MANIFEST_FILE)
        if isinstance(manifest, dict) and (manifest.get("source"), manifest.get("files")) == (source, _digests(out)):
            return set(manifest["files"])
    require_vacant(out)
    return set()


def _digests(folder: Path) -> dict[str, str]:
    files = (path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith("."))
    return {path.name: file_sha256(path) for path in files if path.name != MANIFEST_FILE}


def _file_name(config: str, split: str) -> str:
    return f"{config}-{split}.parquet"
