"""Read the unlabelled turns of a run, and name the teachers that will label them."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from armilu.data.dataset import Dataset
from armilu.data.unlabelled import InputRow, read_file
from armilu.errors import DataError, GraphError
from armilu.files import STARTER, StrPath
from armilu.hub.download import sha256
from armilu.models.config import weight_checksums
from armilu.models.integrity import check_model
from armilu.models.kinds import read_config
from armilu.models.loading import model_folder
from armilu.models.trained_turns import has_whole_record
from armilu.notation import Meaning, Turn, dumps, loads
from armilu.notation.frame import fold


@dataclass(frozen=True)
class Unlabelled:
    """Unlabelled turns, and the folders of any teachers that were given. A turn's meaning is only evidence."""

    turns: list[Turn]
    teachers: list[Path]

    @cached_property
    def digest(self) -> str:
        """A checksum of the turns and of the teachers' weights, by which a resumed run recognises them."""
        turns = [(turn.text, turn.context, dumps(turn.meaning)) for turn in self.turns]
        return sha256(json.dumps([turns, list(map(weight_checksums, self.teachers))]).encode())[:16]


def read_unlabelled(files: Sequence[StrPath], teachers: Sequence[StrPath], dataset: Dataset) -> Unlabelled:
    """Read files of turns as `armilu parse --input` does, and say how many turns are left out.

    Those are the repeats, the turns of the training split, and any whose text a held-out turn has, so that scores stay
    honest. Raises DataError for a bad line, if no turn is left, or if a teacher knows none of the data's intents,
    and ModelError if a teacher is damaged.
    """
    training, notes = dataset.turns("train"), list[str]()
    held_out = {fold(turn.text) for split in dataset.sizes if split != "train" for turn in dataset.turns(split)}
    found = [turn for file in files for turn in _turns(read_file(Path(file), notes), Path(file))]
    new = {_key(turn): turn for turn in found if fold(turn.text) and fold(turn.text) not in held_out}
    for turn in training:
        new.pop(_key(turn), None)
    if not new:
        raise DataError(f"--unlabelled has {len(found):,} turns, and none that the labelled data lacks")
    if left_out := len(found) - len(new):
        notes.append(f"Left out {left_out:,} unlabelled turns, which are repeats or are in the labelled data.")
    intents, folders = {frame.intent for turn in training for frame in turn.meaning.frames}, []
    for teacher in teachers:
        folders.append(folder := model_folder(teacher))
        if intents.isdisjoint(read_config(folder).ontology.top):
            raise DataError(f"the teacher {teacher} knows none of the intents of {dataset.name}")
        check_model(folder)
        if folder != STARTER and not has_whole_record(folder):
            notes.append(
                f"The teacher {teacher} has no record of some turns that it learnt, so scores may be too high."
            )
    for note in notes:
        print(note, file=sys.stderr)
    return Unlabelled(list(new.values()), folders)


def _turns(rows: Iterable[InputRow | DataError], file: Path) -> Iterator[Turn]:
    for number, row in enumerate(rows, 1):
        if isinstance(row, DataError):
            raise row
        if row.audio:
            raise DataError(f"{file}: turn {number} is a recording; `armilu parse --input` gives rows with transcripts")
        try:
            evidence = loads(str(graph)) if (graph := row.fields.get("penman")) else Meaning()
        except GraphError as error:
            raise DataError(f"{file}, the `penman` of turn {number}: {error}") from None
        yield Turn(row.text, evidence, tuple(row.context))


def _key(turn: Turn) -> tuple[str, ...]:
    return tuple(map(fold, (*turn.context, turn.text)))
