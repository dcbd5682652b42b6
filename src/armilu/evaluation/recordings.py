"""Evaluate a model on labelled recordings: rows that have `audio` in place of `text`."""

import sys
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from armilu.data.formats.table import SUFFIXES, row_meaning
from armilu.data.sheets import column_name
from armilu.data.source import Paths, as_list
from armilu.data.splits import named_split
from armilu.data.text_files import at_place, read_head
from armilu.data.unlabelled import InputRow, read_file
from armilu.data.workbooks import WORKBOOK_SUFFIXES
from armilu.errors import DataError
from armilu.evaluation.predictions import SystemOutput
from armilu.input_rows import parse_recording
from armilu.models.parser import Parser
from armilu.notation import Meaning, Slot, Turn, Words, locate
from armilu.notation.frame import fold

#: A row with a recording, and its reference.
type LabelledRecording = tuple[InputRow, Meaning]


def labelled_recordings(data: Paths, split: str) -> list[LabelledRecording] | None:
    """Read files of labelled recordings. Returns None if the data is anything else.

    Every row counts, unless it names another split. Raises DataError for a bad row, before any recording is heard.
    """
    files, found = list(map(Path, as_list(data))), []
    if not files or not all(map(_has_recordings, files)):
        return None
    for file in files:
        for number, row in enumerate(read_file(file, []), 1):
            if isinstance(row, DataError):
                raise row
            with at_place(f"{file}, turn {number}"):
                cells = {column_name(key): cell for key, cell in row.fields.items()}
                if row.audio is None:
                    raise DataError("it has `text` where the other rows have `audio`")
                if named_split(cells.get("split") or split) == named_split(split):
                    found.append((row.found_beside(file), row_meaning(cells)))
    if not found:
        raise DataError(f"no recording is in the split {split}")
    return found


def _has_recordings(file: Path) -> bool:
    """Tell whether a file's first turn is a recording."""
    is_table = file.is_file() and (suffix := file.suffix.lower()) in SUFFIXES
    # Most files need not be read to their end to know that they have no such column.
    if is_table and (suffix in WORKBOOK_SUFFIXES or "audio" in read_head(file).lower()):
        with suppress(DataError):
            return next((row.audio is not None for row in read_file(file, []) if isinstance(row, InputRow)), False)
    return False


def recording_outputs(parser: Parser, recordings: list[LabelledRecording]) -> tuple[list[Turn], list[SystemOutput]]:
    """Parse some recordings. Return them as turns whose texts are the transcripts, with the output for each.

    A bad recording is reported, and counts as wrong.
    """
    turns, outputs = [], []
    for row, reference in tqdm(recordings, unit=" turns", file=sys.stderr, disable=None, leave=False):
        try:
            parse = parse_recording(parser, row)
            text, output = parse.text, SystemOutput(_in_words_of(reference, parse.meaning), parse.confidence)
        except DataError as error:
            tqdm.write(f"armilu: {error}", file=sys.stderr)
            text, output = "", SystemOutput(None, 0.0)
        turns.append(Turn(text, locate(reference, text), tuple(row.context), Path(str(row.audio)).name))
        outputs.append(output)
    return turns, outputs


def _in_words_of(reference: Meaning, meaning: Meaning) -> Meaning:
    """Respell each value that the reference has under another spelling, since a label cannot know the transcript.

    That is so if the words or the canonical value of one are the words or the canonical value of the other.
    """
    labels = [(frame.intent, slot) for frame in reference.walk() for slot in frame.slots]

    def spellings(slot: Slot) -> set[str]:
        return {fold(text) for text in (str(slot.value), slot.canonical) if text}

    def respelt(intent: str, slot: Slot) -> Slot:
        same = (s for i, s in labels if (i, s.name) == (intent, slot.name) and spellings(s) & spellings(slot))
        label = next(same, slot).value
        if isinstance(label, Words) and isinstance(words := slot.value, Words):
            return Slot(slot.name, Words(words.type, label.tokens, words.ref, words.start, words.end), slot.canonical)
        return slot

    return meaning.map_slots(respelt)
