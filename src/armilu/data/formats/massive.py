"""Read MASSIVE, in any of its languages."""

import re

from armilu.data.archives import File
from armilu.data.corpus import ReaderOutput, Record, Warnings
from armilu.data.json_records import json_objects
from armilu.data.slot_assignment import UNASSIGNED, unassigned_meaning
from armilu.data.spans import locate_or_keep_as_constant, strip_markup, transfer_offsets
from armilu.data.splits import named_split
from armilu.data.text_files import at_place
from armilu.errors import DataError
from armilu.notation import Act, Turn
from armilu.values.schema import Schema

CREDIT = (
    "The source has the layout of MASSIVE (FitzGerald et al., 2022). "
    "If its turns are from that corpus, its CC BY 4.0 licence applies."
)
#: The keys of MASSIVE's own records. Any other key is someone's addition, and is not kept in the `raw` config.
_KEYS = {"id", "locale", "partition", "scenario", "intent", "utt", "annot_utt", "worker_id", "slot_method", "judgments"}
_MARK = re.compile(r"\[\s*(?P<slot>[^\s\[\]:]+)\s*:\s*(?P<words>[^\[\]]*?\S)\s*\]")


def recognises(path: File, head: str) -> bool:
    """Tell whether a file's records have the key `annot_utt`."""
    return bool(re.search(r'"annot_utt"\s*:', head))


def read(path: File) -> ReaderOutput:
    """Yield a turn for each record, in the split that its `partition` names. A file in one locale declares it."""
    locales = set()
    for place, record in json_objects(path):
        with at_place(place):
            warnings: Warnings = []
            text = record["utt"]
            plain, marks = strip_markup(record["annot_utt"], _MARK)
            if slip := re.search(r"\[\w+ : .{0,30}", plain):
                raise DataError(f"the brackets of the mark at {slip[0]!r} do not pair up")
            slots = [Act(UNASSIGNED, mark["slot"], mark["words"], None, *span) for mark, span in marks]
            meaning = locate_or_keep_as_constant(
                transfer_offsets(unassigned_meaning([record["intent"]], slots), plain, text), text, warnings
            )
            name = f"{record['locale']}-{record['id']}" if record.keys() >= {"locale", "id"} else ""
            split = named_split(record["partition"]) if "partition" in record else None
            annotation = {key: value for key, value in record.items() if key in _KEYS}
            locales.add(str(record.get("locale", "")))
            yield Record(Turn(text, meaning, dialogue_id=name, annotation=annotation), warnings, split)
    if len(locales) == 1:
        yield Schema(locales.pop())
