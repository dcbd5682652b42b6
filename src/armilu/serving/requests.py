"""Check a request: its token, its size, and the rows in its body. Each refusal is an HTTP error with one line."""

import hmac
import json
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from armilu.data.json_records import json_value
from armilu.data.text_files import at_place
from armilu.data.unlabelled import InputRow, input_row
from armilu.errors import DataError
from armilu.files import decoded
from armilu.models.parser import ROW_OPTIONS

MAX_BODY_BYTES = 4_000_000
MAX_ROWS = 1000
_HOW_TO_UPLOAD = "send a recording to /parse as the body, with a Content-Type such as audio/wav"


def require_token(request: Request, token: str | None, in_body: object = None) -> None:
    """Refuse a request that lacks the server's token, as a bearer header, as `?token=`, or as the value `in_body`."""
    if not token:
        return
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    bearer = bearer.strip().encode("latin-1").decode(errors="replace")  # Starlette reads a header's bytes as Latin-1.
    offers = (scheme.lower() == "bearer" and bearer, request.query_params.get("token"), in_body)
    given = (offer.encode(errors="replace") for offer in offers if isinstance(offer, str))
    if not any(hmac.compare_digest(offer, token.encode()) for offer in given):
        advice = "send it as the header `Authorization: Bearer TOKEN`"
        raise HTTPException(401, f"the token is missing or wrong; {advice}", {"WWW-Authenticate": "Bearer"})


async def require_client(request: Request) -> None:
    """Give up a request whose client has gone. 499 is the status that proxies log for that."""
    if await request.is_disconnected():
        raise HTTPException(499, "the client has gone")


async def whole_body(request: Request, limit: int) -> bytes:
    """Read a request's body, and refuse it as soon as it has more than `limit` bytes."""
    body, too_large = bytearray(), HTTPException(413, f"the body is too large; the limit is {limit:,} bytes")
    if int(request.headers.get("content-length", "0")) > limit:
        raise too_large
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut short") from None
    return bytes(body)


async def json_body(request: Request) -> Any:
    """Read a request's body as JSON in UTF-8, whatever its content type says."""
    body = await whole_body(request, MAX_BODY_BYTES)
    try:
        text = decoded(body, "the body")
        with at_place("the body"):
            return json_value(text)
    except DataError as error:
        raise HTTPException(400, f"{error}; {_HOW_TO_UPLOAD}" if b"\0" in body[:100] else str(error)) from None


def one_row(fields: Any) -> InputRow:
    """Check a body that is one row."""
    try:
        return _row(fields, "the row")
    except DataError as error:
        raise HTTPException(422, str(error)) from None


def many_rows(items: list[Any]) -> list[InputRow | DataError]:
    """Check a list of rows. A bad one gives its error, so that the others can still be parsed."""
    if len(items) > MAX_ROWS:
        raise HTTPException(413, f"the list has {len(items):,} rows; the limit is {MAX_ROWS:,}")
    rows: list[InputRow | DataError] = []
    for number, fields in enumerate(items, 1):
        try:
            rows.append(_row(fields, f"row {number}"))
        except DataError as error:
            rows.append(error)
    return rows


def inference_rows(body: Any) -> list[InputRow | DataError]:
    """Check the body of a Hugging Face inference request. Its `parameters` go into each of its rows."""
    parameters = body.get("parameters") or {} if isinstance(body, dict) and "inputs" in body else None
    if not isinstance(parameters, dict):
        raise HTTPException(422, 'expected an object such as {"inputs": "Hello", "parameters": {"context": []}}')
    shared = {key: parameters[key] for key in ROW_OPTIONS if key in parameters}

    def as_row(item: Any) -> Any:
        return shared | (item if isinstance(item, dict) else {"text": item})

    inputs = body["inputs"]
    return many_rows(list(map(as_row, inputs))) if isinstance(inputs, list) else [one_row(as_row(inputs))]


def is_finite(content: Any) -> bool:
    """Tell whether some data has only numbers that can be written as JSON."""
    with suppress(ValueError):
        return bool(json.dumps(content, allow_nan=False))
    return False


def _row(fields: Any, place: str) -> InputRow:
    if not isinstance(fields, dict):
        raise DataError(f'{place}: expected an object such as {{"text": "Hello"}}, not {json.dumps(fields):.20}')
    if not is_finite(fields):
        raise DataError(f"{place}: it holds NaN or an infinite number, which JSON cannot give back")
    if (row := input_row(place, fields)).audio is not None:
        raise DataError(f"{place}: the server opens no path; {_HOW_TO_UPLOAD}")
    return row
