"""A turn whose tokens have one BIO tag each, and whose intents are joined by `#`."""

import re

from armilu.corpora.corpus import Found, Notes
from armilu.corpora.owners import UNKNOWN, loose_meaning
from armilu.errors import DataError
from armilu.notation import Turn
from armilu.notation.bio import read_tags, tag_name

TAG = re.compile(r"O|([BI])-(\S+)")


def tagged_turn(tokens: list[str], tags: list[str], label: str) -> Found:
    """The turn's text is its tokens, joined by spaces."""
    if len(tokens) != len(tags):
        raise DataError(f"there are {len(tokens)} tokens but {len(tags)} tags")
    text, ours = " ".join(tokens), []
    notes: Notes = []
    for before, tag in zip(["O", *tags], tags, strict=False):
        if not (match := TAG.fullmatch(tag)):
            raise DataError(f"{tag!r:.60} is not O, B-slot or I-slot")
        if match[1] == "I" and before[2:] != match[2]:
            notes.append(("I tag that continues nothing, read as B", tag))
        ours.append([f"{match[1]}-{tag_name(UNKNOWN, match[2])}"] if match[1] else [])
    slots = read_tags(ours, [], text, [token.span() for token in re.finditer(r"\S+", text)])
    meaning = loose_meaning(label.split("#"), slots)
    return Found(Turn(text, meaning, annotation={"tokens": tokens, "tags": tags, "label": label}), notes)
