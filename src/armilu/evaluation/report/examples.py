"""A labelled turn as a row that `armilu train` reads back unchanged."""

from dataclasses import replace
from typing import Any

from armilu.data.spans import transfer_offsets
from armilu.notation import Act, Meaning, Turn, dumps


def example_row(turn: Turn) -> dict[str, Any]:
    """Return a turn's `text`, `acts`, `context` and `id`, and its `penman` unless the acts alone give the same graph.

    Without `penman`, a person who wants other labels has only one cell to change.
    """
    acts = turn.meaning.acts(turn.text)
    has_constants = any(act.slot is not None and act.start is None for act in acts)
    graph = {"penman": dumps(turn.meaning)} if has_constants or Meaning.from_acts(acts) != turn.meaning else {}
    return {"text": turn.text, "acts": list(map(_act, acts)), "context": turn.context, "id": turn.id} | graph


def sheet_row(turn: Turn) -> dict[str, Any] | None:
    """Return the row for a spreadsheet, or None if `example_row` serves.

    A cell is read without the white space at its ends and with plain line breaks, which may move the offsets.
    """
    if (text := turn.text.replace("\r\n", "\n").strip()) == turn.text:
        return None
    return example_row(replace(turn, text=text, meaning=transfer_offsets(turn.meaning, turn.text, text)))


def _act(act: Act) -> dict[str, Any]:
    """Leave out the empty fields, except `start`: it tells the reader not to look for typing mistakes in the row."""
    return {key: value for key, value in act._asdict().items() if value is not None or key == "start"}
