"""Evaluate a model on labelled recordings: rows that have `audio` in place of `text`."""

import sys
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from armilu.data.corpus import listing
from armilu.data.formats.table import SUFFIXES, row_meaning
from armilu.data.sheets import column_name
from armilu.data.source import Paths, as_list
from armilu.data.splits import named_split, split_in_name
from armilu.data.text_files import at_place, read_head
from armilu.data.unlabelled import InputRow, read_file
from armilu.data.workbooks import WORKBOOK_SUFFIXES
from armilu.errors import DataError
from armilu.evaluation.predictions import SystemOutput
from armilu.input_rows import parse_recording
from armilu.models.parser import ROW_OPTIONS, Parser
from armilu.notation import Meaning, Slot, Turn, Words, locate
from armilu.notation.frame import fold

_KNOWN_COLUMNS = ("audio", "text", "split", "id", "dialogue_id", *ROW_OPTIONS)

#: A row with a recording, and its reference.
type LabelledRecording = tuple[InputRow, Meaning]


def labelled_recordings(data: Paths, split: str, always: bool) -> list[LabelledRecording] | None:
    """Read files of labelled recordings, or folders of such files. Returns None if the data is anything else.

    Rows that have a text too count as recordings only with `always`. Every row is read, unless it or its file in a
    folder names another split. Raises DataError for a bad row, before any recording is heard.
    """
    files, found = [file for path in map(Path, as_list(data)) for file in _tables(path, split)], []
    if not always and not (files and all(map(_has_recordings, files))):
        return None
    unread: dict[str, None] = {}
    for file in files:
        for number, row in enumerate(read_file(file, []), 1):
            if isinstance(row, DataError):
                raise row
            with at_place(f"{file}, turn {number}"):
                cells = {column_name(key): cell for key, cell in row.fields.items()}
                if not isinstance(audio := cells.get("audio"), str) or not audio:
                    raise DataError("it has no `audio`")
                if named_split(cells.get("split") or split) == named_split(split):
                    meaning, labels = row_meaning(cells)
                    found.append((row._replace(audio=audio).found_beside(file), meaning))
                    unread |= dict.fromkeys(key for key in cells if key not in (*labels, *_KNOWN_COLUMNS))
    if not found:
        raise DataError(f"the data has no recording in the split {split}")
    if unread:
        print(f"Not part of the labels: the columns {listing(unread)}.", file=sys.stderr)
    return found


def _tables(path: Path, split: str) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else []
    files = (file for file in sorted(path.iterdir()) if file.suffix.lower() in SUFFIXES)
    return [file for file in files if split_in_name(file.stem) in (None, named_split(split))]


def _has_recordings(file: Path) -> bool:
    """Tell whether a file's first turn is a recording. Most need not be read to know that they have no such column."""
    with suppress(DataError):
        suffix = file.suffix.lower()
        if suffix in WORKBOOK_SUFFIXES or (suffix in SUFFIXES and "audio" in read_head(file).lower()):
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
