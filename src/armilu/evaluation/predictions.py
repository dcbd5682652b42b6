"""A system's outputs, and their files: JSON Lines with `penman`, or ConvLab's `output.json` or `predictions.json`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from armilu.data.formats.unified import convert_act
from armilu.data.json_records import json_objects
from armilu.data.text_files import at_place
from armilu.errors import DataError, GraphError, MalformedReferenceError
from armilu.files import staged
from armilu.notation import Act, Meaning, Turn, dumps, loads, locate
from armilu.notation.frame import fold
from armilu.scoring import Graph, score
from armilu.scoring.metric import Scores

#: ConvLab's golden acts may be labelled differently from the references, so in any window of this many rows, only half
#: have to agree with them.
_ORDER_WINDOW = 40
_ORDER_ADVICE = "take the same split, and sort both alike"


class SystemOutput(NamedTuple):
    """What a system gave for one turn: a graph, which may be malformed or missing, and perhaps a confidence."""

    graph: Graph | None
    confidence: float | None = None

    def meaning(self, text: str) -> Meaning:
        """Return the graph as a meaning whose values have their offsets in `text`. A malformed graph gives no acts."""
        try:
            return locate(loads(self.graph), text) if isinstance(self.graph, str) else self.graph or Meaning()
        except GraphError:
            return Meaning()


class Entry(NamedTuple):
    """A row of a file of outputs, with its place, and with the id and text of its turn if the row gives them."""

    place: str
    output: SystemOutput
    id: str | None
    text: str | None
    #: The reference that ConvLab stores beside its prediction.
    golden: Meaning | None = None


def score_files(predictions: Path, references: Path) -> Scores:
    """Score a file of predictions against a file of references, row by row."""
    predicted, expected = read_entries(predictions), read_references(references)
    check_order(predicted, expected)
    graphs: list[Any] = [[entry.output.graph for entry in entries] for entries in (predicted, expected)]
    try:
        return score(*graphs)
    except MalformedReferenceError as error:
        raise DataError(f"{expected[error.row - 1].place}: malformed graph at its {error.fault}") from None


def read_predictions(path: Path, turns: Sequence[Turn]) -> list[SystemOutput]:
    """Read a file's outputs. Raises DataError unless there is one for each of the turns, in the same order."""
    entries = read_entries(path)
    check_order(entries, [Entry("", SystemOutput(turn.meaning), turn.id, turn.text) for turn in turns])
    if len(entries) != len(turns):
        raise DataError(f"{path}: it has {len(entries):,} predictions, but the split has {len(turns):,} turns")
    return [entry.output for entry in entries]


def write_predictions(path: Path, turns: Sequence[Turn], outputs: Sequence[SystemOutput]) -> None:
    """Write outputs as JSON Lines, each with the id of its turn. This is the inverse of `read_predictions`."""
    rows = (
        {"id": turn.id, "penman": dumps(graph) if isinstance(graph, Meaning) else graph, "confidence": confidence}
        for turn, (graph, confidence) in zip(turns, outputs, strict=True)
    )
    with staged(path) as draft:
        draft.write_text("".join(json.dumps(row) + "\n" for row in rows))


def read_entries(path: Path) -> list[Entry]:
    """Read each row of a file of outputs."""
    entries = []
    for place, row in json_objects(path):
        with at_place(place):
            confidence = row.get("confidence")
            if confidence is not None and not (isinstance(confidence, int | float) and 0 <= confidence <= 1):
                raise DataError(f"`confidence` must be a number from 0 to 1, not {confidence!r:.60}")
            names = row.get("id"), row.get("text", row.get("utterance"))
            name, text = (None if part is None else str(part) for part in names)
            graph, golden = _graphs(row)
            entries.append(Entry(place, SystemOutput(graph, confidence), name, text, golden))
    return entries


def read_references(path: Path) -> list[Entry]:
    """Read each row of a file of references. From ConvLab's output, the golden acts are taken."""
    return [row if row.golden is None else row._replace(output=SystemOutput(row.golden)) for row in read_entries(path)]


def check_order(entries: Sequence[Entry], references: Sequence[Entry]) -> None:
    """Raise DataError if ids, texts or ConvLab's golden acts show that entries and references are for other turns."""
    places, mismatched = [], []
    for entry, reference in zip(entries, references, strict=False):
        for own, expected, kind in ((entry.id, reference.id, "id"), (entry.text, reference.text, "text")):
            if own is not None and expected is not None and fold(own) != fold(expected):
                raise DataError(f"{entry.place}: {kind} {own!r:.60} meets reference {expected!r:.60}; {_ORDER_ADVICE}")
        if entry.golden and entry.golden.frames:
            places.append(entry.place)
            mismatched.append(_intents(entry.golden).isdisjoint(_intents(reference.output.meaning(""))))
    for first in range(max(0, len(mismatched) - _ORDER_WINDOW) + 1):
        if 2 * sum(window := mismatched[first : first + _ORDER_WINDOW]) > len(window):
            place = places[mismatched.index(True, first)]
            raise DataError(
                f"{place}: from here on, most golden acts have none of the reference's intents; {_ORDER_ADVICE}"
            )


def _intents(meaning: Meaning) -> set[str]:
    return {fold(frame.intent) for frame in meaning.frames}


def _graphs(row: dict[str, Any]) -> tuple[Graph | None, Meaning | None]:
    """Return a row's prediction, and the reference that ConvLab stores beside it, if there is one."""
    if "penman" in row or not row.keys() & {"predict", "predictions"}:
        return row["penman"] if isinstance(row["penman"], str) else None, None
    acts = row["predict"] if "predict" in row else row["predictions"]["dialogue_acts"]
    golden = row.get("golden", row.get("dialogue_acts"))
    return _convlab_meaning(acts), None if golden is None else _convlab_meaning(golden)


def _convlab_meaning(acts: Any) -> Meaning:
    acts = [act for kind in acts.values() for act in kind] if isinstance(acts, dict) else acts
    return Meaning.from_acts(map(_convlab_act, acts))


def _convlab_act(act: Any) -> Act:
    """Convert an act of ConvLab-2, which is `[intent, slot, value]`, or of ConvLab-3, which adds a domain.

    ConvLab-3 writes either a list or an object, and uses the empty string for a missing value.
    """
    match act:
        case [str(intent), str(slot), str(value)]:
            return Act(intent, slot, value)
        case [str(intent), str(domain), str(slot), str(value)]:
            return _convlab_act({"intent": intent, "domain": domain, "slot": slot, "value": value})
        case {"intent": str(), "domain": str(), "slot": str()} if isinstance(value := act.get("value", ""), str):
            return convert_act(
                {key: act[key] for key in ("intent", "domain", "slot")} | ({"value": value} if value else {})
            )
    raise DataError(f"expected one of ConvLab's acts, found {act!r:.60}")
