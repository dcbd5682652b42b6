"""Read a tree such as `[IN:GET_EVENT any [SL:DATE_TIME today ] ]`."""

import re

from armilu.corpora.corpus import Notes
from armilu.errors import DataError
from armilu.notation import Frame, Meaning, Slot, Words
from armilu.notation.meaning import MAX_DEPTH

_TOKEN = re.compile(r"\[(?:IN|SL):[^\s\[\]]+|\]|[^\s\]]+")


def read_tree(tree: str, notes: Notes) -> tuple[Meaning, str]:
    """The meaning, and the tree's words as the text that its offsets count in.

    >>> meaning, text = read_tree("[IN:GET_EVENT any [SL:DATE_TIME today ] ]", [])
    >>> meaning.acts(text)
    [Act(intent='GET_EVENT', slot='DATE_TIME', value='today', canonical='today', start=4, end=9)]
    """
    reader = _Reader(tree, notes)
    frames = []
    for token in reader.tokens:
        if not token.startswith("[IN:"):
            raise DataError(f"{token!r:.60} stands outside every intent of the tree")
        frames.append(reader.frame(token[4:], 1))
    return Meaning(tuple(frames)), reader.text


class _Reader:
    def __init__(self, tree: str, notes: Notes) -> None:
        self.tokens, self.notes, self.text = iter(_TOKEN.findall(tree)), notes, ""

    def frame(self, intent: str, depth: int) -> Frame:
        """frame := [IN:name (word | slot)* ]"""
        if depth > MAX_DEPTH:
            raise DataError(f"intents are nested more than {MAX_DEPTH} deep")
        slots = []
        while (token := self.next(intent, "[IN:")) != "]":
            if token.startswith("[SL:"):
                slots += self.slot(token[4:], depth)
            else:
                self.text += f"{token} "
        return Frame(intent, tuple(slots))

    def slot(self, name: str, depth: int) -> list[Slot]:
        """slot := [SL:name (word | frame)* ], where each frame and each run of words is a value"""
        values: list[Words | Frame] = []
        token = self.next(name, "[SL:")
        while token != "]":
            start = len(self.text)
            while token != "]" and not token.startswith("[IN:"):
                self.text += f"{token} "
                token = self.next(name, "[SL:")
            if words := self.text[start:].split():
                values.append(Words(name, tuple(words), None, start, len(self.text) - 1))
            if token != "]":
                values.append(self.frame(token[4:], depth + 1))
                token = self.next(name, "[SL:")
        if len(values) != 1:
            self.notes.append(("slot with several values or none, each kept as a slot", name))
        return [Slot(name, value) for value in values] or [Slot(name, "")]

    def next(self, inside: str, wrong: str) -> str:
        if (token := next(self.tokens, None)) is None:
            raise DataError(f"the bracket of {inside:.60} is never closed")
        if token.startswith(wrong):
            raise DataError(f"{token:.60} cannot stand directly inside {inside:.60}")
        return token
