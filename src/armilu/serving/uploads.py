"""Take recordings that clients upload, and parse them one at a time, apart from the turns that are text."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from armilu.data.unlabelled import InputRow
from armilu.errors import ArmiluError, DataError, MissingExtraError
from armilu.input_rows import output_row, parse_recording
from armilu.models.parser import ROW_OPTIONS, Parser
from armilu.serving.batcher import logger
from armilu.serving.requests import one_row, require_client, whole_body

#: The longest recording takes 35 MB as stereo WAV at 48 kHz.
MAX_UPLOAD_BYTES = 36_000_000
#: The most recordings that may be arriving, waiting or being parsed.
MAX_RECORDINGS = 16
_FORM = "multipart/form-data"


def is_upload(request: Request) -> bool:
    """Tell from its content type whether a request has a recording, as its body or in a form."""
    return request.headers.get("content-type", "").lower().startswith(("audio/", "video/", "application/ogg", _FORM))


class Uploads:
    """Parses the recordings of many requests, in the order in which they arrive."""

    def __init__(self, parser: Parser) -> None:
        self._parser, self._pool, self._turn, self._count = parser, ThreadPoolExecutor(1), asyncio.Lock(), 0

    async def output_row(self, request: Request) -> dict[str, Any]:
        """Return the output row of a request's recording. Each refusal is an HTTP error with one line."""
        if self._count >= MAX_RECORDINGS:
            raise HTTPException(
                503, f"{MAX_RECORDINGS} recordings are waiting already; try again", {"Retry-After": "1"}
            )
        self._count += 1
        try:
            row = await _uploaded_row(request)
            async with self._turn:
                await require_client(request)
                parse = await asyncio.get_running_loop().run_in_executor(self._pool, parse_recording, self._parser, row)
            return output_row(row, parse)
        except DataError as error:
            raise HTTPException(422, str(error)) from None
        except ArmiluError as error:  # Its message may name the server's folders.
            logger.error("%s", error)
            status = 501 if isinstance(error, MissingExtraError) else 500
            raise HTTPException(status, "this server cannot parse recordings; its log says why") from None
        finally:
            self._count -= 1


async def _uploaded_row(request: Request) -> InputRow:
    """Read a recording, and the row's options from the query or the form. `context` is repeated for each turn."""
    audio, given = await whole_body(request, MAX_UPLOAD_BYTES), request.query_params.multi_items()
    if request.headers["content-type"].lower().startswith(_FORM):
        audio, texts = await _form_parts(request, audio)
        given += texts
    fields: dict[str, Any] = {key: value for key, value in given if key in ROW_OPTIONS}
    if len(context := [value for key, value in given if key == "context"]) > 1:
        fields["context"] = context
    row = one_row({"text": ""} | fields)
    return row._replace(audio=audio, fields=row.fields | ({"context": row.context} if context else {}))


async def _form_parts(request: Request, body: bytes) -> tuple[bytes, list[tuple[str, str]]]:
    """Return the one file of a form, and its other fields."""

    async def chunks() -> AsyncGenerator[bytes]:
        yield body

    reader = MultiPartParser(request.headers, chunks(), max_files=1)
    reader.spool_max_size = MAX_UPLOAD_BYTES  # A user's voice is never written to the disk.
    try:
        parts = (await reader.parse()).multi_items()
    except (MultiPartException, ValueError) as error:
        raise HTTPException(400, f"the form cannot be read ({getattr(error, 'message', 'it is malformed')})") from None
    if not (file := next((value for _, value in parts if isinstance(value, UploadFile)), None)):
        raise HTTPException(422, "the form has no file; with curl, write -F audio=@FILE")
    return await file.read(), [(key, value) for key, value in parts if isinstance(value, str)]
