"""Files of a system's outputs: JSON Lines with `penman`, or ConvLab's `output.json` or `predictions.json`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from armilu.data.formats.unified import convert_act
from armilu.data.json_records import json_objects
from armilu.data.text_files import at_place
from armilu.errors import DataError
from armilu.evaluation.outputs import Output
from armilu.files import staged
from armilu.notation import Act, Meaning, Turn, dumps
from armilu.notation.frame import fold
from armilu.scoring import Graph

#: Golden acts may follow other labels than the references, so of this many rows on end, only half must agree.
_STRETCH = 40
_ALIKE = "take the same split, and sort both alike"


class Entry(NamedTuple):
    """An output in a file, with its place and whatever tells which turn it is for."""

    place: str
    output: Output
    id: str | None
    text: str | None
    #: ConvLab's copy of the reference.
    golden: Meaning | None = None


def read_predictions(path: Path, turns: Sequence[Turn]) -> list[Output]:
    """The outputs in a file, which must have one for each turn, in order."""
    entries = read_entries(path)
    check_order(entries, [Entry("", Output(turn.meaning), turn.id, turn.text) for turn in turns])
    if len(entries) != len(turns):
        raise DataError(f"{path}: it has {len(entries):,} predictions, but the split has {len(turns):,} turns")
    return [entry.output for entry in entries]


def write_predictions(path: Path, turns: Sequence[Turn], outputs: Sequence[Output]) -> None:
    """The inverse of `read_predictions`."""
    rows = (
        {"id": turn.id, "penman": dumps(graph) if isinstance(graph, Meaning) else graph, "confidence": confidence}
        for turn, (graph, confidence) in zip(turns, outputs, strict=True)
    )
    with staged(path) as draft:
        draft.write_text("".join(json.dumps(row) + "\n" for row in rows))


def read_entries(path: Path) -> list[Entry]:
    """Each row of a file."""
    entries = []
    for place, row in json_objects(path):
        with at_place(place):
            confidence = row.get("confidence")
            if confidence is not None and not (isinstance(confidence, int | float) and 0 <= confidence <= 1):
                raise DataError(f"`confidence` must be a number from 0 to 1, not {confidence!r:.60}")
            names = row.get("id"), row.get("text", row.get("utterance"))
            name, text = (None if part is None else str(part) for part in names)
            graph, golden = _graphs(row)
            entries.append(Entry(place, Output(graph, confidence), name, text, golden))
    return entries


def read_references(path: Path) -> list[Entry]:
    """Each row of a file. ConvLab's output holds its references beside its predictions."""
    return [row if row.golden is None else row._replace(output=Output(row.golden)) for row in read_entries(path)]


def check_order(entries: Sequence[Entry], references: Sequence[Entry]) -> None:
    """Refuse entries that belong to other turns."""
    places, astray = [], []
    for entry, reference in zip(entries, references, strict=False):
        for ours, theirs, kind in ((entry.id, reference.id, "id"), (entry.text, reference.text, "text")):
            if ours is not None and theirs is not None and fold(ours) != fold(theirs):
                raise DataError(f"{entry.place}: {kind} {ours!r:.60} meets reference {theirs!r:.60}; {_ALIKE}")
        if entry.golden and entry.golden.frames:
            places.append(entry.place)
            astray.append(_intents(entry.golden).isdisjoint(_intents(reference.output.meaning(""))))
    for first in range(max(0, len(astray) - _STRETCH) + 1):
        if 2 * sum(stretch := astray[first : first + _STRETCH]) > len(stretch):
            place = places[astray.index(True, first)]
            raise DataError(f"{place}: from here on, most golden acts have none of the reference's intents; {_ALIKE}")


def _intents(meaning: Meaning) -> set[str]:
    return {fold(frame.intent) for frame in meaning.frames}


def _graphs(row: dict[str, Any]) -> tuple[Graph | None, Meaning | None]:
    """A row's prediction, and ConvLab's copy of the reference."""
    if "penman" in row or not row.keys() & {"predict", "predictions"}:
        return row["penman"] if isinstance(row["penman"], str) else None, None
    acts = row["predict"] if "predict" in row else row["predictions"]["dialogue_acts"]
    golden = row.get("golden", row.get("dialogue_acts"))
    return _convlab_meaning(acts), None if golden is None else _convlab_meaning(golden)


def _convlab_meaning(acts: Any) -> Meaning:
    acts = [act for kind in acts.values() for act in kind] if isinstance(acts, dict) else acts
    return Meaning.from_acts(map(_convlab_act, acts))


def _convlab_act(act: Any) -> Act:
    """ConvLab-2 writes `[intent, slot, value]`. ConvLab-3 writes objects or four parts, with "" for no value."""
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
