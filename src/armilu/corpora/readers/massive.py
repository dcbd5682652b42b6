"""Read MASSIVE, in any of its languages."""

import re
from pathlib import Path

from armilu.corpora.corpus import Found, Notes, Reading
from armilu.corpora.marks import unmarked
from armilu.corpora.owners import UNKNOWN, loose_meaning
from armilu.corpora.records import at_place, records
from armilu.corpora.spans import located, moved
from armilu.corpora.splits import named_split
from armilu.notation import Act, Turn

CREDIT = (
    "The source has the layout of MASSIVE (FitzGerald et al., 2022). "
    "If its turns are from that corpus, its CC BY 4.0 licence applies."
)
_MARK = re.compile(r"\[\s*(?P<slot>[^\s\[\]:]+)\s*:\s*(?P<words>[^\[\]]*?\S)\s*\]")


def recognises(path: Path, head: str) -> bool:
    """Records have `annot_utt`."""
    return bool(re.search(r'"annot_utt"\s*:', head))


def read(path: Path) -> Reading:
    """A turn for each record, in the split that it names."""
    for place, record in records(path):
        with at_place(place):
            notes: Notes = []
            text = record["utt"]
            plain, marks = unmarked(record["annot_utt"], _MARK, r"\[\w+ : ")
            slots = [Act(UNKNOWN, mark["slot"], mark["words"], None, *span) for mark, span in marks]
            meaning = located(moved(loose_meaning([record["intent"]], slots), plain, text), text, notes)
            name = f"{record['locale']}-{record['id']}" if record.keys() >= {"locale", "id"} else ""
            split = named_split(record["partition"]) if "partition" in record else None
            yield Found(Turn(text, meaning, dialogue_id=name, annotation=record), notes, split)
