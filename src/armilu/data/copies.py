"""Read a turn once if a source holds it in two files. Turns that repeat in any other way are all kept."""

from collections import defaultdict
from collections.abc import Sequence

from armilu.data.archives import File
from armilu.data.corpus import Record
from armilu.data.source import Source

type RecordsByFile = dict[File, list[Record]]

#: Of several copies, the one whose split comes first here is kept, so that no held-out turn is also in train.
_PRECEDENCE = ("test", "validation", "train", None)


def without_repeated_ids(records: RecordsByFile, notes: list[str]) -> RecordsByFile:
    """Drop turns that an earlier file has with the same id and split, as when an archive lies beside its content."""
    first_files: dict[object, File] = {}

    def is_first(record: Record, file: File) -> bool:
        turn = record.turn
        key = record.split, turn.dialogue_id, turn.number, turn.text
        return not (record.split and turn.dialogue_id) or first_files.setdefault(key, file) == file

    return _counted(records, {file: [r for r in found if is_first(r, file)] for file, found in records.items()}, notes)


def without_project_copies(records: RecordsByFile, sources: Sequence[Source], notes: list[str]) -> RecordsByFile:
    """Keep each example of a Rasa assistant in only one of its files, as `rasa data split` and `convert` leave copies.

    Outside a project, files that all name their splits are a corpus, and keep every row.
    """
    assistants: dict[tuple[bool, object], RecordsByFile] = defaultdict(dict)
    for source in (source for source in sources if source.format == "rasa"):
        project = source.project()
        assistants[bool(project), project or source.path] |= {file: records[file] for file in source.files}
    for (is_project, _), files in assistants.items():
        if is_project or not all(record.split for found in files.values() for record in found):
            records = records | _one_copy_of_each(files, notes)
    return records


def _one_copy_of_each(records: RecordsByFile, notes: list[str]) -> RecordsByFile:
    holders = defaultdict(list)
    for file, found in records.items():
        for record in found:
            holders[record.turn.text, record.turn.meaning].append((record.split, file))
    homes = {key: min(places, key=lambda place: _PRECEDENCE.index(place[0]))[1] for key, places in holders.items()}
    kept = {file: [r for r in found if homes[r.turn.text, r.turn.meaning] == file] for file, found in records.items()}
    return _counted(records, kept, notes)


def _counted(records: RecordsByFile, kept: RecordsByFile, notes: list[str]) -> RecordsByFile:
    if copies := sum(map(len, records.values())) - sum(map(len, kept.values())):
        notes.append(f"{copies:,} turns stand in two files, and were read once.")
    return kept
