"""A turn's text, cut where its values begin and end."""

from itertools import pairwise

from armilu.notation.meaning import Meaning


def marked(text: str, meaning: Meaning) -> list[tuple[str, str | None]]:
    """Each piece of the text, with the slots that it fills, if any.

    >>> from armilu.notation import Act
    >>> marked("go north now", Meaning.from_acts([Act("Find", "Area", "north", None, 3, 8)]))
    [('go ', None), ('north', 'Area'), (' now', None)]
    """
    values = [(act.start, act.end, act.slot or "") for act in meaning.acts() if act.start is not None and act.end]
    edges = sorted({0, len(text), *(edge for start, end, _ in values for edge in (start, end))})
    return [
        (text[left:right], ", ".join(dict.fromkeys(slot for start, end, slot in values if start <= left < end)) or None)
        for left, right in pairwise(edges)
    ]
