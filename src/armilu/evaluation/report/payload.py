"""Pack the wrong turns for the page's script, in compressed blocks that it unpacks only when it needs them."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

from armilu.evaluation.report.examples import example_row, sheet_row
from armilu.evaluation.report.mistakes import Error, Filters, Mistake
from armilu.notation.drawing import highlight_values

_TURNS_IN_A_BLOCK = 200


def data_blocks(mistakes: Sequence[Mistake], filters: Filters) -> Iterator[tuple[str, str]]:
    """Yield the name and the content of each block: the `index`, the `words` to search, and the turns.

    The content is JSON in gzip and Base64, so no text of a turn can be taken for markup.
    """
    confidences = [mistake.output.confidence for mistake in mistakes]
    yield "index", _packed({"filters": filters, "confidences": confidences, "blockSize": _TURNS_IN_A_BLOCK})
    yield "words", _packed(list(map(_searchable, mistakes)))
    for number, block in enumerate(batched(mistakes, _TURNS_IN_A_BLOCK, strict=False)):
        yield f"turns-{number}", _packed(list(map(_shown, block)))


def _searchable(mistake: Mistake) -> str:
    labels = dict.fromkeys(node.label for tree in mistake.trees for root in tree for node in root.walk())
    return " ".join([mistake.turn.id, mistake.turn.text, *labels])


def _shown(mistake: Mistake) -> dict[str, Any]:
    turn, meanings = mistake.turn, (mistake.turn.meaning, mistake.prediction)
    return {
        "row": example_row(turn),
        "sheetRow": sheet_row(turn),
        "confidence": mistake.output.confidence,
        "errors": list(map(str, mistake.errors)),
        "pieces": [highlight_values(turn.text, meaning.acts()) for meaning in meanings],
        "trees": mistake.trees,
        "malformed": (mistake.output.graph or "") if Error("malformed") in mistake.errors else None,
    }


def _packed(content: object) -> str:
    return base64.b64encode(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)).decode()
