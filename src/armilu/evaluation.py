"""Score a parser on labelled turns."""

import sys
from collections.abc import Sequence

from tqdm import tqdm

from armilu.models.parser import CHUNK, Parser
from armilu.notation import Turn
from armilu.scoring import Scores, score


def evaluate(parser: Parser, turns: Sequence[Turn]) -> Scores:
    """The scores, and as `inexpressible` the share of references that no output of this model could match."""
    predictions = []
    with tqdm(total=len(turns), unit=" turns", file=sys.stderr, disable=None, leave=False) as bar:
        for chunk in (turns[start : start + CHUNK] for start in range(0, len(turns), CHUNK)):
            parses = parser.parse([turn.text for turn in chunk], [turn.context for turn in chunk])
            predictions += [parse.meaning for parse in parses]
            bar.update(len(chunk))
    references = [turn.meaning for turn in turns]
    ceiling = score(map(parser.express, turns), references)["turn_accuracy"]
    return score(predictions, references) | {"inexpressible": 1 - ceiling}
