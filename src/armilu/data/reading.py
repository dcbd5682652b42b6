"""Read all the files of a source into one corpus, giving each turn a dialogue id and a split."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from armilu.data.corpus import SPLITS, Corpus, DataWarning, Record, Synonym
from armilu.data.formats import multiwoz
from armilu.data.normalisation import apply_synonyms, unify_label_spellings
from armilu.data.slot_assignment import SlotAssigner
from armilu.data.source import Source
from armilu.data.splits import draw_splits
from armilu.errors import DataError

_MAX_LISTED_FILES = 5
_HAND_WRITTEN_FORMATS = ("table", "rasa")


def read_corpus(source: Source) -> Corpus:
    """Read every turn of a source. Raises DataError if a file is malformed or there is no labelled turn."""
    corpus = _empty_corpus(source)
    read = [(file, item) for file in source.files for item in source.reader.read(file)]
    corpus.warnings = [item for _, item in read if isinstance(item, DataWarning)]
    records = _without_duplicates([(file, item) for file, item in read if isinstance(item, Record)], corpus.notes)
    if source.format in _HAND_WRITTEN_FORMATS:
        items = apply_synonyms([item for _, item in records], [item for _, item in read if isinstance(item, Synonym)])
        records = list(zip((file for file, _ in records), unify_label_spellings(items), strict=True))
    if not records:
        raise DataError(f"{source.path}: there is no labelled user turn in it")
    assigner = SlotAssigner(item.turn for _, item in records)
    names, splits = _dialogue_ids(source, records), _assign_splits(source, records, corpus.notes)
    corpus.splits = {split: [] for split in SPLITS if split in splits}
    for (_, item), name, split in zip(records, names, splits, strict=True):
        corpus.splits[split].append(replace(assigner.assign(item.turn), dialogue_id=name))
        corpus.warnings += item.placed_warnings(name)
    if unread := [str(source.name_of(file)) for file in source.unread]:
        corpus.notes.append(f"Not read as {source.format}: {_listing(unread)}.")
    return corpus


def _without_duplicates(records: list[tuple[Path, Record]], notes: list[str]) -> list[tuple[Path, Record]]:
    """Drop turns that an earlier file has with the same id and split, as when an archive lies beside its content."""
    first_files: dict[object, Path] = {}
    kept = [
        (file, item)
        for file, item in records
        if not (item.split and item.turn.dialogue_id)
        or first_files.setdefault((item.split, item.turn.dialogue_id, item.turn.number, item.turn.text), file) == file
    ]
    if repeats := len(records) - len(kept):
        notes.append(f"{repeats:,} turns stand in two files, and were read once.")
    return kept


def _assign_splits(source: Source, records: list[tuple[Path, Record]], notes: list[str]) -> list[str]:
    """Return each record's split. One that its dialogue names comes before one in the name of its file.

    If nothing in the source names a split, the splits are drawn with a fixed seed.
    """
    named = {
        (file, item.turn.dialogue_id): item.split for file, item in records if item.split and item.turn.dialogue_id
    }
    own = [item.split or named.get((file, item.turn.dialogue_id)) for file, item in records]
    files = dict.fromkeys(file for (file, _), split in zip(records, own, strict=True) if not split)
    by_name = {file: source.split_of(file) for file in files}
    if any(by_name.values()):
        listing = _listing([f"{source.name_of(file)} is {split or 'train'}" for file, split in by_name.items()])
        notes.append(f"By name, {listing}.")
    if any(own) or any(by_name.values()):
        return [split or by_name[file] or "train" for (file, _), split in zip(records, own, strict=True)]
    splits = draw_splits([item.turn for _, item in records])
    held = len(splits) - splits.count("train")
    notes.append(f"The source names no split, so {held:,} of its turns were drawn for validation and test.")
    return splits


def _empty_corpus(source: Source) -> Corpus:
    """Create the corpus with its name and credit, before any turn has been added."""
    if source.format == "multiwoz" and (official := multiwoz.official_corpus(source.files[0])):
        return official
    path = source.path.resolve()
    generic = path.is_file() and path.stem in ("data", "seq", "label", "dummy_data")
    return Corpus(
        path.parent.name if generic else path.stem if path.is_file() else path.name, source.reader.CREDIT, path
    )


def _dialogue_ids(source: Source, records: list[tuple[Path, Record]]) -> list[str]:
    """Return each record's dialogue id. An id that several files use is prefixed with the name of its file.

    A turn that has no id gets `#` and its position in the source.
    """
    files = Counter(name for _, name in {(file, item.turn.dialogue_id) for file, item in records})
    return [
        f"#{number}" if not name else name if files[name] == 1 else f"{source.name_of(file).as_posix()}:{name}"
        for number, (file, name) in enumerate(((file, item.turn.dialogue_id) for file, item in records), 1)
    ]


def _listing(items: list[str]) -> str:
    more = len(items) - _MAX_LISTED_FILES
    return ", ".join(items[:_MAX_LISTED_FILES]) + (f" and {more:,} more" if more > 0 else "")
