"""Count each turn's matches once. Every score is a sum over this table."""

from collections.abc import Iterable
from typing import NamedTuple

from armilu.errors import DataError, GraphError, MalformedReferenceError
from armilu.notation.meaning import NO_SLOT, Frame, Meaning, Words, fold
from armilu.notation.reader import loads

Graph = str | Meaning
_Triple = tuple[str, str, str]


class Matches(NamedTuple):
    """How many items were in both sets, in the prediction and in the reference."""

    right: int
    predicted: int
    support: int


class Counts(NamedTuple):
    """One turn's row of the table."""

    intent: Matches
    slot: Matches
    intent_slot: Matches
    coreference: Matches
    exact: bool
    malformed: bool


class _Sets(NamedTuple):
    intent: set[str]
    slot: set[tuple[str, str]]
    intent_slot: set[_Triple]
    coreference: set[_Triple]
    structure: frozenset[object]


def count_turns(predictions: Iterable[Graph | None], references: Iterable[Graph]) -> list[Counts]:
    """A row for each turn. A malformed prediction is a wrong turn with no acts."""
    if isinstance(predictions, Graph) or isinstance(references, Graph):
        raise DataError("predictions and references are lists of graphs, one for each turn")
    predictions, references = list(predictions), list(references)
    if len(predictions) != len(references):
        raise DataError(f"there are {len(predictions)} predictions but {len(references)} references")
    table = []
    for row, (prediction, reference) in enumerate(zip(predictions, references, strict=True), 1):
        try:
            gold = _sets(reference)
        except GraphError as error:
            raise MalformedReferenceError(row, error) from None
        try:
            guess, malformed = gold if prediction == reference else _sets(prediction), False
        except GraphError:
            guess, malformed = _sets(Meaning()), True
        table.append(
            Counts(
                _matches(guess.intent, gold.intent),
                _matches(guess.slot, gold.slot),
                _matches(guess.intent_slot, gold.intent_slot),
                _matches(guess.coreference, gold.coreference),
                exact=not malformed and guess.structure == gold.structure,
                malformed=malformed,
            )
        )
    return table


def _matches(guess: set, gold: set) -> Matches:
    return Matches(len(guess & gold), len(guess), len(gold))


def _sets(graph: Graph | None) -> _Sets:
    if not isinstance(graph, Graph):
        raise GraphError(f"expected a graph's text, found {type(graph).__name__}", 1, 1)
    meaning = loads(graph) if isinstance(graph, str) else graph
    triples: set[_Triple] = set()
    links: set[_Triple] = set()
    structure = _structure(meaning.frames, triples, links)
    return _Sets({t[0] for t in triples}, {t[1:] for t in triples}, triples, links, structure)


def _structure(frames: Iterable[Frame], triples: set[_Triple], links: set[_Triple]) -> frozenset[object]:
    """These frames as a set, inner frames as inner sets. Adds to `triples` and `links` on the way."""
    parts: list[object] = []
    for frame in frames:
        intent = fold(frame.intent)
        for slot in frame.slots or (NO_SLOT,):
            name, value = fold(slot.name), slot.value
            if isinstance(value, Frame):
                triples.add((intent, name, fold(value.intent)))
                parts.append((intent, name, _structure([value], triples, links)))
                continue
            triples.add(triple := (intent, name, fold(str(value))))
            parts.append(triple)
            if isinstance(value, Words) and value.ref is not None:
                links.add((intent, name, fold(str(value.ref))))
    return frozenset(parts)
