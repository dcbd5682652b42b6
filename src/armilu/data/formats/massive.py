"""Read MASSIVE, in any of its languages."""

import re
from pathlib import Path

from armilu.data.corpus import ReaderOutput, Record, Warnings
from armilu.data.json_records import json_objects
from armilu.data.slot_assignment import UNASSIGNED, unassigned_meaning
from armilu.data.spans import locate_or_keep_as_constant, strip_markup, transfer_offsets
from armilu.data.splits import named_split
from armilu.data.text_files import at_place
from armilu.notation import Act, Turn

CREDIT = (
    "The source has the layout of MASSIVE (FitzGerald et al., 2022). "
    "If its turns are from that corpus, its CC BY 4.0 licence applies."
)
_MARK = re.compile(r"\[\s*(?P<slot>[^\s\[\]:]+)\s*:\s*(?P<words>[^\[\]]*?\S)\s*\]")


def recognises(path: Path, head: str) -> bool:
    """Tell whether a file's records have the key `annot_utt`."""
    return bool(re.search(r'"annot_utt"\s*:', head))


def read(path: Path) -> ReaderOutput:
    """Yield a turn for each record, in the split that its `partition` names."""
    for place, record in json_objects(path):
        with at_place(place):
            warnings: Warnings = []
            text = record["utt"]
            plain, marks = strip_markup(record["annot_utt"], _MARK, r"\[\w+ : ")
            slots = [Act(UNASSIGNED, mark["slot"], mark["words"], None, *span) for mark, span in marks]
            meaning = locate_or_keep_as_constant(
                transfer_offsets(unassigned_meaning([record["intent"]], slots), plain, text), text, warnings
            )
            name = f"{record['locale']}-{record['id']}" if record.keys() >= {"locale", "id"} else ""
            split = named_split(record["partition"]) if "partition" in record else None
            yield Record(Turn(text, meaning, dialogue_id=name, annotation=record), warnings, split)
