"""Read a folder with the files `seq.in`, `seq.out` and `label`, which is how SNIPS and ATIS are distributed."""

import re
from itertools import zip_longest

from armilu.data.archives import File, folder_of
from armilu.data.corpus import ReaderOutput, Record, Warnings
from armilu.data.slot_assignment import UNASSIGNED, unassigned_meaning
from armilu.data.text_files import at_place, stripped_lines
from armilu.errors import DataError
from armilu.notation import Turn
from armilu.notation.bio import read_tags, tag_name

CREDIT = (
    "The source has the layout of SNIPS (Coucke et al., 2018) and ATIS (Hemphill et al., 1990). "
    "If its turns are from one of them, that corpus's terms apply."
)
NAMES = ("seq.in", "seq.out", "label")

TAG = re.compile(r"O|([BI])-(\S+)")


def recognises(path: File, head: str) -> bool:
    """Tell whether a file is `seq.in`, which stands for all three files."""
    return path.name == NAMES[0]


def companions(path: File) -> list[File]:
    """List the files of tags and of intents."""
    return [folder_of(path) / name for name in NAMES[1:]]


def read(path: File) -> ReaderOutput:
    """Yield a turn for each line of the three files."""
    for row in zip_longest(*(stripped_lines(folder_of(path) / name) for name in NAMES), fillvalue=("", "")):
        (_, text), (tags_place, tags), (label_place, label) = row
        if not (places := [place for place, line in row if line]):
            continue
        if blank := [name for name, (_, line) in zip(NAMES, row, strict=True) if not line]:
            raise DataError(f"{places[0]}: {blank[0]} has nothing on this line; each turn needs a line in all three")
        with at_place(tags_place if all(label.split("#")) else label_place):
            yield tagged_record(text.split(), tags.split(), label)


def tagged_record(tokens: list[str], tags: list[str], label: str) -> Record:
    """Build a turn from tokens that have one BIO tag each, and from a label in which `#` joins the intents."""
    if len(tokens) != len(tags):
        raise DataError(f"there are {len(tokens)} tokens but {len(tags)} tags")
    text, ours = " ".join(tokens), []
    warnings: Warnings = []
    for before, tag in zip(["O", *tags], tags, strict=False):
        if not (match := TAG.fullmatch(tag)):
            raise DataError(f"{tag!r:.60} is not O, B-slot or I-slot")
        if match[1] == "I" and before[2:] != match[2]:
            warnings.append(("I tag that continues nothing, read as B", tag))
        ours.append([f"{match[1]}-{tag_name(UNASSIGNED, match[2])}"] if match[1] else [])
    slots = read_tags(ours, [], text, [token.span() for token in re.finditer(r"\S+", text)])
    meaning = unassigned_meaning(label.split("#"), slots)
    return Record(Turn(text, meaning, annotation={"tokens": tokens, "tags": tags, "label": label}), warnings)
