"""Texts whose values are marked in place, such as `[nine](time)`."""

import re

from armilu.errors import DataError
from armilu.notation.bio import Span


def unmarked(marked: str, mark: re.Pattern[str], broken: str) -> tuple[str, list[tuple[re.Match[str], Span]]]:
    """The text with each mark replaced by its group `words`, and each mark with the place of those words.

    What matches `broken` in the text that is left is a mark with a slip in it.
    """
    text, marks, read = "", [], 0
    for match in mark.finditer(marked):
        text += marked[read : match.start()]
        marks.append((match, (len(text), len(text) + len(match["words"]))))
        text, read = text + match["words"], match.end()
    text += marked[read:]
    if slip := re.search(broken, text):
        raise DataError(f"the brackets of the mark at {text[slip.start() :][:30]!r} do not pair up")
    return text, marks
