"""Gather the turns of a source's files into one corpus, with ids and splits."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from armilu.corpora.corpus import SPLITS, Corpus, Found, Oddity, Synonym
from armilu.corpora.owners import Owners
from armilu.corpora.readers import multiwoz
from armilu.corpora.source import Source
from armilu.corpora.spellings import respelt, with_synonyms
from armilu.corpora.splits import seeded_splits
from armilu.errors import DataError

_NAMED_FILES = 5
_TYPED_BY_HAND = ("table", "rasa")


def read_corpus(source: Source) -> Corpus:
    """Every turn of a source, by split."""
    corpus = _described(source)
    read = [(file, item) for file in source.files for item in source.reader.read(file)]
    corpus.oddities = [item for _, item in read if isinstance(item, Oddity)]
    found = _once([(file, item) for file, item in read if isinstance(item, Found)], corpus.remarks)
    if source.layout in _TYPED_BY_HAND:
        items = with_synonyms([item for _, item in found], [item for _, item in read if isinstance(item, Synonym)])
        found = list(zip((file for file, _ in found), respelt(items), strict=True))
    if not found:
        raise DataError(f"{source.path}: there is no labelled user turn in it")
    owners = Owners(item.turn for _, item in found)
    names, splits = _dialogue_ids(source, found), _splits(source, found, corpus.remarks)
    corpus.splits = {split: [] for split in SPLITS if split in splits}
    for (_, item), name, split in zip(found, names, splits, strict=True):
        corpus.splits[split].append(replace(owners.settle(item.turn), dialogue_id=name))
        corpus.oddities += item.oddities(name)
    if unread := [str(source.name_of(file)) for file in source.unread]:
        corpus.remarks.append(f"Not read as {source.layout}: {_listing(unread)}.")
    return corpus


def _once(found: list[tuple[Path, Found]], remarks: list[str]) -> list[tuple[Path, Found]]:
    """Leave out the turns that an earlier file has too, id and all, as when an archive lies beside its content."""
    homes: dict[object, Path] = {}
    kept = [
        (file, item)
        for file, item in found
        if not (item.split and item.turn.dialogue_id)
        or homes.setdefault((item.split, item.turn.dialogue_id, item.turn.number, item.turn.text), file) == file
    ]
    if repeats := len(found) - len(kept):
        remarks.append(f"{repeats:,} turns stand in two files, and were read once.")
    return kept


def _splits(source: Source, found: list[tuple[Path, Found]], remarks: list[str]) -> list[str]:
    """A dialogue's own split wins over its file's. If nothing names a split, they are drawn with a seed."""
    named = {(file, item.turn.dialogue_id): item.split for file, item in found if item.split and item.turn.dialogue_id}
    own = [item.split or named.get((file, item.turn.dialogue_id)) for file, item in found]
    files = dict.fromkeys(file for (file, _), split in zip(found, own, strict=True) if not split)
    by_name = {file: source.split_of(file) for file in files}
    if any(by_name.values()):
        listing = _listing([f"{source.name_of(file)} is {split or 'train'}" for file, split in by_name.items()])
        remarks.append(f"By name, {listing}.")
    if any(own) or any(by_name.values()):
        return [split or by_name[file] or "train" for (file, _), split in zip(found, own, strict=True)]
    splits = seeded_splits([item.turn for _, item in found])
    held = len(splits) - splits.count("train")
    remarks.append(f"The source names no split, so {held:,} of its turns were drawn for validation and test.")
    return splits


def _described(source: Source) -> Corpus:
    if source.layout == "multiwoz" and (official := multiwoz.official(source.files[0])):
        return official
    path = source.path.resolve()
    generic = path.is_file() and path.stem in ("data", "seq", "label", "dummy_data")
    return Corpus(
        path.parent.name if generic else path.stem if path.is_file() else path.name, source.reader.CREDIT, path
    )


def _dialogue_ids(source: Source, found: list[tuple[Path, Found]]) -> list[str]:
    """The source's own ids, after the file's name if several files use one. A turn without any gets its number."""
    files = Counter(name for _, name in {(file, item.turn.dialogue_id) for file, item in found})
    return [
        f"#{number}" if not name else name if files[name] == 1 else f"{source.name_of(file).as_posix()}:{name}"
        for number, (file, name) in enumerate(((file, item.turn.dialogue_id) for file, item in found), 1)
    ]


def _listing(items: list[str]) -> str:
    more = len(items) - _NAMED_FILES
    return ", ".join(items[:_NAMED_FILES]) + (f" and {more:,} more" if more > 0 else "")
