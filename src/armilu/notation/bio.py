"""Multi-label BIO: each token holds a list of tags, and the turn holds a list of labels."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from armilu.errors import DataError
from armilu.notation.escape import escape_label, escape_value, unescape_label, unescape_value
from armilu.notation.frame import NO_SLOT, Act, Frame, Span, Words
from armilu.notation.locate import locate
from armilu.notation.meaning import Meaning

_TAG = re.compile(r"([BI])-(([^+#]+)\+([^+#]+)(?:#\d+)?)")
_LABEL = re.compile(r"([^+=]+)(?:\+([^+=]+)=(.*))?")


class Bio(NamedTuple):
    """A turn in multi-label BIO, as a named tuple.

    Attributes:
        tokens: The text, split at white space and at the edges of values.
        tags: For each token, a list of tags such as `B-Intent+Slot`. An empty list is O.
        labels: The labels of the whole turn: `Intent`, or `Intent+Slot=constant`.

    Example:
        >>> from_bio(Bio(["thanks"], [[]], ["thank"])).frames[0].intent
        'thank'
    """

    tokens: list[str]
    tags: list[list[str]]
    labels: list[str]


def to_bio(meaning: Meaning, text: str) -> Bio:
    """Convert a meaning to multi-label BIO. This is the inverse of `from_bio`, but `:ref` links are lost.

    Args:
        meaning: The turn's meaning. Words that have no offsets are looked up in the text.
        text: The turn's text.

    Raises:
        DataError: The meaning has a nested intent, or words that are not in the text.

    Example:
        >>> from armilu.notation import loads
        >>> to_bio(loads('(h / Find :Area (a / Area :op1 "north") :Parking "yes")'), "north, with parking")[1:]
        ([['B-Find+Area'], [], [], []], ['Find', 'Find+Parking=yes'])
    """
    if inner := [s.name for frame in meaning.frames for s in frame.slots if isinstance(s.value, Frame)]:
        raise DataError(f"BIO cannot hold the intent inside slot {inner[0]}")
    if _without_offsets(meaning):
        meaning = locate(meaning, text)
        if missing := _without_offsets(meaning):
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
    """Convert multi-label BIO to a meaning. This is the inverse of `to_bio`.

    Args:
        bio: The tokens, tags and labels. An `I` tag that continues nothing opens a value, as a `B` would.
        text: The text in which offsets are counted. By default it is the tokens joined by spaces.

    Raises:
        DataError: A tag or a label is malformed, or a token is not in the text.

    Example:
        >>> from_bio(Bio(["go", "north"], [[], ["B-Find+Area"]], ["Find"])).acts()
        [Act(intent='Find', slot='Area', value='north', canonical='north', start=3, end=8)]
    """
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
    """Encode acts as a list of tags for each token at `spans`, and a list of labels for the whole turn.

    A value tags every token that it touches. Where values of one slot overlap, the second one's tags end in `#2`, the
    third one's in `#3`, and so on.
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
    """Decode tags and labels into acts. This is the inverse of `write_tags`.

    An `I` tag that continues nothing opens a value, as a `B` would.
    """
    acts = [
        Act(intent, slot, text[spans[first][0] : spans[last][1]], None, spans[first][0], spans[last][1])
        for intent, slot, first, last in _tagged_spans(tags)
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
    """Return the part of a tag that follows `B-` or `I-`, such as `Hotel-Inform+Area`."""
    return f"{escape_label(intent)}+{escape_label(slot)}"


def _tagged_spans(tags: Sequence[Sequence[str]]) -> Iterator[tuple[str, str, int, int]]:
    """Yield each tagged value as (intent, slot, first token, last token)."""
    open_spans: dict[str, tuple[str, str, int]] = {}
    for position, token in enumerate([*tags, ()]):
        continued = {}
        for tag in token:
            if not (match := _TAG.fullmatch(tag)):
                raise DataError(f"{tag!r} is neither B-Intent+Slot nor I-Intent+Slot")
            prefix, name, intent, slot = match.groups()
            if prefix == "I" and name in open_spans:
                continued[name] = open_spans.pop(name)
            else:
                continued[name] = unescape_label(intent), unescape_label(slot), position
        yield from ((*run, position - 1) for run in open_spans.values())
        open_spans = continued


def _without_offsets(meaning: Meaning) -> list[Words]:
    values = (slot.value for frame in meaning.frames for slot in frame.slots)
    return [value for value in values if isinstance(value, Words) and value.start is None]
