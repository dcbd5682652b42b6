"""What a system said of each turn, from a model or from a file of its predictions."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from armilu.corpora.readers.unified import act_of
from armilu.corpora.records import at_place, records
from armilu.errors import DataError, GraphError
from armilu.notation import Act, Meaning, Turn, loads, locate
from armilu.notation.meaning import fold
from armilu.scoring import Graph

if TYPE_CHECKING:
    from armilu.models.parser import Parser


class Output(NamedTuple):
    """A graph, which may be malformed, and the system's confidence in it if it gave any."""

    graph: Graph | None
    confidence: float | None = None

    def meaning(self, text: str) -> Meaning:
        """The meaning, with its values found in the text. A malformed graph has no acts."""
        try:
            return locate(loads(self.graph), text) if isinstance(self.graph, str) else self.graph or Meaning()
        except GraphError:
            return Meaning()


class Line(NamedTuple):
    """An output in a file, with its place and whatever names its turn."""

    place: str
    output: Output
    id: str | None
    text: str | None

    def check(self, id: str | None, text: str | None) -> None:
        """Refuse a line that belongs to another turn."""
        for ours, theirs, kind in ((self.id, id, "id"), (self.text, text, "text")):
            if ours is not None and theirs is not None and fold(ours) != fold(theirs):
                raise DataError(f"{self.place}: {kind} {ours!r:.60} meets reference {theirs!r:.60}; sort both alike")


def parsed(parser: "Parser", turns: Sequence[Turn]) -> list[Output]:
    """A model's outputs."""
    from tqdm import tqdm

    from armilu.models.parser import CHUNK

    outputs = []
    with tqdm(total=len(turns), unit=" turns", file=sys.stderr, disable=None, leave=False) as bar:
        for chunk in (turns[start : start + CHUNK] for start in range(0, len(turns), CHUNK)):
            parses = parser.parse([turn.text for turn in chunk], [turn.context for turn in chunk])
            outputs += [Output(parse.meaning, parse.confidence) for parse in parses]
            bar.update(len(chunk))
    return outputs


def stored(path: Path, turns: Sequence[Turn]) -> list[Output]:
    """The outputs in a file, which must have one for each turn, in order."""
    lines = read_lines(path)
    for line, turn in zip(lines, turns, strict=False):
        line.check(turn.id, turn.text)
    if len(lines) != len(turns):
        raise DataError(f"{path}: it has {len(lines):,} predictions, but the split has {len(turns):,} turns")
    return [line.output for line in lines]


def read_lines(path: Path) -> list[Line]:
    """JSON Lines with `penman`, or ConvLab's `output.json` or `predictions.json`."""
    lines = []
    for place, row in records(path):
        with at_place(place):
            confidence = row.get("confidence")
            if confidence is not None and not 0 <= confidence <= 1:
                raise DataError(f"`confidence` must be from 0 to 1, not {confidence}")
            name, text = (None if part is None else str(part) for part in (row.get("id"), row.get("text")))
            lines.append(Line(place, Output(_graph(row), confidence), name, text))
    return lines


def _graph(row: dict[str, Any]) -> Graph | None:
    if "penman" in row or not row.keys() & {"predict", "predictions"}:
        return row["penman"] if isinstance(row["penman"], str) else None
    acts = row["predict"] if "predict" in row else row["predictions"]["dialogue_acts"]
    acts = [act for kind in acts.values() for act in kind] if isinstance(acts, dict) else acts
    return Meaning.from_acts(map(_convlab_act, acts))


def _convlab_act(act: Any) -> Act:
    """ConvLab-2 writes `[intent, slot, value]`. ConvLab-3 writes objects, and T5NLU an empty value for none."""
    match act:
        case [str(intent), str(slot), str(value)]:
            return Act(intent, slot, value)
        case {"intent": str(), "domain": str(), "slot": str()} if isinstance(act.get("value", ""), str):
            return act_of({key: act[key] for key in ("intent", "domain", "slot", *["value"] * bool(act.get("value")))})
    raise DataError(f"expected one of ConvLab's acts, found {act!r:.60}")
