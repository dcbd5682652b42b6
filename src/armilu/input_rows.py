"""Parse input rows into output rows, as both `armilu parse --input` and `armilu serve` give them."""

from collections.abc import Sequence
from typing import Any

from armilu.data.unlabelled import InputRow
from armilu.models.columns import kept_names
from armilu.models.parser import Parse, Parser


def parse_rows(parser: Parser, rows: Sequence[InputRow]) -> list[Parse]:
    """Parse some rows as one batch, each with its own context, `now` and `locale`."""
    texts, contexts = [row.text for row in rows], [row.context for row in rows]
    return parser.parse(texts, contexts, now=[row.now for row in rows], locale=[row.locale for row in rows])


def parse_recording(parser: Parser, row: InputRow) -> Parse:
    """Parse a row that has a recording. Raises DataError if the recording is bad."""
    return parser.parse_audio(row.audio, row.context, now=row.now, locale=row.locale)


def output_row(row: InputRow, parse: Parse) -> dict[str, Any]:
    """Return a row's own fields, followed by those of its parse. A field that the parse would overwrite is renamed."""
    kept = kept_names(row.fields)
    transcript = {} if row.audio is None else {"text": parse.text}
    return {kept.get(key, key): value for key, value in row.fields.items()} | transcript | parse.output_fields()
