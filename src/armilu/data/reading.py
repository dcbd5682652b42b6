"""Read all the files of some sources into one corpus, giving each turn a dialogue id and a split."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from armilu.data.consistency import contradictions, report_overlap, report_unseen_intents
from armilu.data.copies import RecordsByFile, without_project_copies, without_repeated_ids
from armilu.data.corpus import SPLITS, Corpus, DataWarning, Record, listing
from armilu.data.formats import ASSISTANT_FORMATS, multiwoz
from armilu.data.normalisation import apply_synonyms, respell_labels
from armilu.data.placement import place_typed_values
from armilu.data.schema_file import read_schema_file
from armilu.data.slot_assignment import SlotAssigner
from armilu.data.source import Source
from armilu.data.splits import draw_splits, why_not_drawn
from armilu.data.text_files import at_place
from armilu.data.typos import check_typos
from armilu.errors import DataError
from armilu.values.schema import Schema


def read_corpus(*sources: Source) -> Corpus:
    """Read every turn of some sources.

    Raises DataError if a file is malformed, a source has no labelled turn, or a typed row seems to have a mistake.
    """
    corpus = _empty_corpus(sources)
    own_schemas = [
        read_schema_file(file, corpus.notes) for file in dict.fromkeys(f for s in sources for f in s.schemas)
    ]
    schemas = [corpus.schema]
    by_file = {file: found for source in sources for file, found in _read_source(source, corpus, schemas).items()}
    by_file = without_project_copies(by_file, sources, corpus.notes)
    prefixes = [f"{number}/" * (len(sources) > 1) for number in range(1, len(sources) + 1)]
    names = {file: prefix + s.name_of(file) for prefix, s in zip(prefixes, sources, strict=True) for file in s.files}
    origins = [names[file] for file, found in by_file.items() for _ in found]
    if not (records := [record for found in by_file.values() for record in found]):
        raise DataError(f"{sources[0].path}: there is no labelled user turn in it")
    corpus.schema = Schema.merged([*own_schemas, *schemas])
    if len({schema.locale[:2].lower() for schema in schemas if schema.locale}) > 1:  # No one language is the data's.
        corpus.schema.locale = Schema.merged(own_schemas).locale
    for conflict in corpus.schema.conflicts():
        detail = json.dumps(conflict, ensure_ascii=False)
        corpus.warnings.append(DataWarning("synonym of two values, given to the first", "", None, detail))

    own_data = all(source.format in (*ASSISTANT_FORMATS, "table") for source in sources)
    records = place_typed_values(respell_labels(records, unify=own_data))
    check_typos(records, corpus.schema)
    _add_turns(corpus, apply_synonyms(records, corpus.schema), origins)
    if own_data:
        corpus.warnings += contradictions(corpus.turns)
    report_unseen_intents(corpus)
    report_overlap(corpus)
    return corpus


def _empty_corpus(sources: Sequence[Source]) -> Corpus:
    """Create the corpus with its name and credit. Neither has anything from the path above a source."""
    with_turns = [source for source in sources if source.files]
    paths = [source.path.resolve() for source in sources]
    if [source.format for source in with_turns] == ["multiwoz"] and (
        official := multiwoz.official_corpus(with_turns[0].files[0])
    ):
        return official
    names = dict.fromkeys(s.path.stem if s.path.is_file() else s.path.resolve().name for s in with_turns)
    credits = dict.fromkeys(filter(None, (source.reader.CREDIT for source in with_turns)))
    return Corpus(" + ".join(names), " ".join(credits), paths)


def _read_source(source: Source, corpus: Corpus, schemas: list[Schema]) -> RecordsByFile:
    """Return the records of each file, with the splits that the source names.

    Warnings and notes are added to `corpus`, and the parts of the schema to `schemas`.
    """
    records: RecordsByFile = {file: [] for file in source.files}
    for file, found in records.items():
        for item in source.reader.read(file):
            if isinstance(item, Record):
                found.append(item)
            elif isinstance(item, Schema):
                with at_place(str(file)):  # Another tool's lists get the same checks as a schema.yml.
                    schemas.append(Schema.from_dict(item.to_dict()))
            else:
                corpus.warnings.append(item)
    if source.files and not any(records.values()) and source.format != "rasa":  # A Rasa file may hold only synonyms.
        raise DataError(f"{source.path}: there is no labelled user turn in it")
    records = _with_named_splits(source, without_repeated_ids(records, corpus.notes), corpus.notes)
    corpus.notes += source.unread_notes()
    return records


def _with_named_splits(source: Source, records: RecordsByFile, notes: list[str]) -> RecordsByFile:
    """Give each record that has no split the one that its dialogue names, or else the one in the name of its file."""
    by_name = source.named_splits({file: _intents(found) for file, found in records.items()})
    named: RecordsByFile = {}
    used = {}
    for file, found in records.items():
        of_dialogue = {record.turn.dialogue_id: record.split for record in found if record.split} | {"": None}
        named[file] = []
        for record in found:
            if not (split := record.split or of_dialogue.get(record.turn.dialogue_id)):
                split = used[file] = by_name[file]
            named[file].append(record if split == record.split else replace(record, split=split))
    if any(used.values()):
        names = (f"{source.name_of(file)} is {split or 'train'}" for file, split in used.items())
        notes.append(f"By name, {listing(names)}.")
    return named


def _intents(records: list[Record]) -> set[str]:
    return {frame.intent for record in records for frame in record.turn.meaning.frames}


def _add_turns(corpus: Corpus, records: list[Record], origins: list[str]) -> None:
    """Add each record's turn to its split, and its warnings to the corpus. `origins` names the file of each record."""
    assigner = SlotAssigner(record.turn for record in records)
    turns = [assigner.assign(record.turn) for record in records]
    corpus.drawn = not any(record.split for record in records)
    splits = draw_splits(turns) if corpus.drawn else [record.split or "train" for record in records]
    corpus.splits = {split: [] for split in SPLITS if split in splits}
    for record, turn, name, split in zip(records, turns, _dialogue_ids(records, origins), splits, strict=True):
        corpus.turns.append(turn := replace(turn, dialogue_id=name))
        corpus.splits[split].append(turn)
        corpus.warnings += record.placed_warnings(name)
    if corpus.drawn and (held := len(splits) - splits.count("train")):
        corpus.notes.append(f"The source names no split, so {held:,} of its turns were drawn for validation and test.")
    if missing := [split for split in SPLITS[1:] if split not in corpus.splits]:
        cause = why_not_drawn(turns) if corpus.drawn else f"the source names only {' and '.join(corpus.splits)}"
        corpus.notes.append(f"There is no {' or '.join(missing)} split, because {cause}.")


def _dialogue_ids(records: list[Record], origins: list[str]) -> Iterator[str]:
    """Yield each record's dialogue id. An id that several files use is prefixed with the name of its file.

    A turn that has no id gets `#` and its position in the sources.
    """
    ids = [(origin, record.turn.dialogue_id) for origin, record in zip(origins, records, strict=True)]
    files = Counter(name for _, name in set(ids))
    for number, (origin, name) in enumerate(ids, 1):
        yield f"#{number}" if not name else name if files[name] == 1 else f"{origin}:{name}"
