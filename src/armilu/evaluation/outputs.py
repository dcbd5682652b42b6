"""What a system said of each turn."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from armilu.errors import GraphError
from armilu.notation import Meaning, Turn, loads, locate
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


def parsed(parser: Parser, turns: Sequence[Turn]) -> list[Output]:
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
