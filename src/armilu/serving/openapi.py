"""The shapes of the bodies, for the OpenAPI description. Rows are checked as `armilu parse` checks them."""

from typing import Any

from armilu.notation.turn import MAX_TURN_CHARACTERS
from armilu.serving.requests import MAX_ROWS

type JsonSchema = dict[str, Any]


def _object(required: str, **properties: JsonSchema) -> JsonSchema:
    return {"type": "object", "required": required.split(), "properties": properties}


def _list(items: JsonSchema) -> JsonSchema:
    return {"type": "array", "items": items}


def _or_null(type: str, about: str) -> JsonSchema:
    return {"type": [type, "null"], "description": about}


_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}
_TURN = _TEXT | {"maxLength": MAX_TURN_CHARACTERS}
_OPTIONS = {
    "context": _list(_TURN) | {"description": "The earlier turns, oldest first and ending with the system's"},
    "now": _TEXT | {"description": "The time from which dates are resolved", "examples": ["2027-03-01T09:00"]},
    "locale": _TEXT | {"description": "The language and region of values", "examples": ["en-GB"]},
}
_ROW = _object("text", text=_TURN, **_OPTIONS) | {"description": "Any other fields come back in the answer"}
_ACT = _object(
    "intent slot value canonical start end confidence resolved",
    intent=_TEXT,
    slot=_or_null("string", "Null for an intent without slots"),
    value=_or_null("string", "The value's words, or its constant"),
    canonical=_or_null("string", "The value as a database has it"),
    start=_or_null("integer", "The offset of the words, in Unicode code points; null for a constant"),
    end=_or_null("integer", "The offset just after the words"),
    confidence=_NUMBER,
    resolved=_or_null("object", "For a typed slot: `type`, `value`, and any `alternatives`"),
)
_PARSED = _object("text penman confidence acts", text=_TEXT, penman=_TEXT, confidence=_NUMBER, acts=_list(_ACT))
_ERROR = _object("error", error=_TEXT)
_OUTCOMES = _list({"anyOf": [_PARSED, _ERROR]})
_INTENT, _INPUT = _object("name confidence", name=_TEXT, confidence=_NUMBER), {"anyOf": [_TURN, _ROW]}
_ENTITY = _object("entity value", entity=_TEXT, role=_TEXT, value={}, start=_NUMBER, end=_NUMBER)


def _operation(body: JsonSchema, answer: JsonSchema) -> dict[str, Any]:
    def content(schema: JsonSchema) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schema}}}

    refusals = {"4XX": "The request is at fault", "503": "Too many turns are waiting; try again"}
    responses = {status: {"description": about, **content(_ERROR)} for status, about in refusals.items()}
    return {"requestBody": {"required": True, **content(body)}, "responses": {"200": content(answer)} | responses}


PARSE = _operation({"anyOf": [_ROW, _list(_ROW) | {"maxItems": MAX_ROWS}]}, {"anyOf": [_PARSED, _OUTCOMES]})
_RECORDING = _TEXT | {"format": "binary", "description": "A recording of one turn. The query may have its options"}
PARSE["requestBody"]["content"] |= {
    "audio/*": {"schema": _RECORDING},
    "multipart/form-data": {"schema": _object("audio", audio=_RECORDING, **_OPTIONS)},
}
INFERENCE = _operation(
    _object("inputs", inputs={"anyOf": [_INPUT, _list(_INPUT)]}, parameters=_object("", **_OPTIONS)), _OUTCOMES
)
RASA = _operation(
    _object("text", text=_TURN, token=_or_null("string", "The server's token"), **_OPTIONS),
    _object("text intent entities", text=_TEXT, intent=_INTENT, entities=_list(_ENTITY), intent_ranking=_list(_INTENT)),
)
