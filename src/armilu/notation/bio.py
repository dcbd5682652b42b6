"""Multi-label BIO: each token holds a list of tags, and the turn holds a list of labels."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from armilu.errors import DataError
from armilu.notation.escape import escape_label, escape_value, unescape_label, unescape_value
from armilu.notation.locate import locate
from armilu.notation.meaning import NO_SLOT, Act, Frame, Meaning, Words

Span = tuple[int, int]

_TAG = re.compile(r"([BI])-(([^+#]+)\+([^+#]+)(?:#\d+)?)")
_LABEL = re.compile(r"([^+=]+)(?:\+([^+=]+)=(.*))?")


class Bio(NamedTuple):
    """A turn as BIO. A tag is `B-Intent+Slot`; a label is `Intent` or `Intent+Slot=constant`."""

    tokens: list[str]
    tags: list[list[str]]
    labels: list[str]


def to_bio(meaning: Meaning, text: str) -> Bio:
    """Tag a turn, split at white space and at the edges of its values. The inverse of `from_bio`.

    >>> from armilu.notation import loads
    >>> to_bio(loads('(h / Find :Area (a / Area :op1 "north") :Parking "yes")'), "north, with parking")[1:]
    ([['B-Find+Area'], [], [], []], ['Find', 'Find+Parking=yes'])
    """
    if inner := [s.name for frame in meaning.frames for s in frame.slots if isinstance(s.value, Frame)]:
        raise DataError(f"BIO cannot hold the intent inside slot {inner[0]}")
    if _unplaced(meaning):
        meaning = locate(meaning, text)
        if missing := _unplaced(meaning):
            raise DataError(f"the words {str(missing[0])!r} are not in the text")
    acts = meaning.acts()
    edges = sorted({edge for act in acts for edge in (act.start, act.end) if edge is not None})
    spans = [
        (start, end)
        for left, right in (match.span() for match in re.finditer(r"\S+", text))
        for start, end in pairwise([left, *(edge for edge in edges if left < edge < right), right])
    ]
    return Bio([text[start:end] for start, end in spans], *write_tags(acts, spans))


def from_bio(bio: Bio, text: str | None = None) -> Meaning:
    """Read tags and labels as a meaning. Offsets count in `text`, or else in the tokens joined by spaces."""
    if len(bio.tags) != len(bio.tokens):
        raise DataError(f"there are {len(bio.tokens)} tokens but {len(bio.tags)} lists of tags")
    text = " ".join(bio.tokens) if text is None else text
    spans, end = [], 0
    for token in bio.tokens:
        if (start := text.find(token, end)) < 0:
            raise DataError(f"the token {token!r} is not in the text")
        spans.append((start, end := start + len(token)))
    return Meaning.from_acts(read_tags(bio.tags, bio.labels, text, spans))


def write_tags(acts: Sequence[Act], spans: Sequence[Span]) -> tuple[list[list[str]], list[str]]:
    """The tags of the tokens at `spans`, and the turn's labels. A value takes each token that it touches.

    Where two values of one slot overlap, the later one's tags end in `#2`, the next in `#3`.
    """
    tags: list[list[str]] = [[] for _ in spans]
    labels = [escape_label(act.intent) for act in acts]
    for act in acts:
        name = tag_name(act.intent, NO_SLOT.name if act.slot is None else act.slot)
        if act.start is not None and act.end is not None:
            covered = [tags[n] for n, (start, end) in enumerate(spans) if start < act.end and act.start < end]
            used = {tag[2:] for token in covered for tag in token}
            layers = (name if n == 1 else f"{name}#{n}" for n in count(1))
            name = next(layer for layer in layers if layer not in used)
            for n, token in enumerate(covered):
                token.append(f"{'I' if n else 'B'}-{name}")
        elif act.value is not None:
            labels.append(f"{name}={escape_value(act.value)}")
        elif any(other.intent == act.intent and other.slot is not None for other in acts):
            labels.append(f"{name}={NO_SLOT.value}")
    return tags, list(dict.fromkeys(labels))


def read_tags(tags: Sequence[Sequence[str]], labels: Sequence[str], text: str, spans: Sequence[Span]) -> list[Act]:
    """The inverse of `write_tags`. An `I` that continues nothing opens a value, as a `B` would."""
    acts = [
        Act(intent, slot, text[spans[first][0] : spans[last][1]], None, spans[first][0], spans[last][1])
        for intent, slot, first, last in _runs(tags)
    ]
    intents = []
    for label in labels:
        if not (match := _LABEL.fullmatch(label)):
            raise DataError(f"{label!r} is neither Intent nor Intent+Slot=constant")
        if match[2] is None:
            intents.append(unescape_label(match[1]))
        else:
            acts.append(Act(unescape_label(match[1]), unescape_label(match[2]), unescape_value(match[3])))
    with_slots = {act.intent for act in acts}
    return acts + [Act(intent) for intent in intents if intent not in with_slots]


def tag_name(intent: str, slot: str) -> str:
    """What follows `B-` or `I-` in a tag."""
    return f"{escape_label(intent)}+{escape_label(slot)}"


def _runs(tags: Sequence[Sequence[str]]) -> Iterator[tuple[str, str, int, int]]:
    """Each value as (intent, slot, first token, last token)."""
    running: dict[str, tuple[str, str, int]] = {}
    for position, token in enumerate([*tags, ()]):
        going_on = {}
        for tag in token:
            if not (match := _TAG.fullmatch(tag)):
                raise DataError(f"{tag!r} is neither B-Intent+Slot nor I-Intent+Slot")
            prefix, name, intent, slot = match.groups()
            if prefix == "I" and name in running:
                going_on[name] = running.pop(name)
            else:
                going_on[name] = unescape_label(intent), unescape_label(slot), position
        yield from ((*run, position - 1) for run in running.values())
        running = going_on


def _unplaced(meaning: Meaning) -> list[Words]:
    values = (slot.value for frame in meaning.frames for slot in frame.slots)
    return [value for value in values if isinstance(value, Words) and value.start is None]
