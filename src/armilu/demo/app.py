"""The demo's routes: a Gradio server with a page of its own, which keeps the conversation and sends each turn."""

import warnings
from collections.abc import Awaitable, Callable
from typing import Any

import numpy as np

from armilu.errors import ArmiluError, DataError
from armilu.extras import needs_extra
from armilu.models.loading import public_name
from armilu.models.parser import Parse, Parser

with needs_extra("demo", "the demo"):
    import gradio
    from fastapi import Request, Response
    from fastapi.exceptions import FastAPIDeprecationWarning
    from fastapi.responses import HTMLResponse, JSONResponse
    from pydantic import Base64Bytes, BaseModel
    from starlette.middleware.body_limit import RequestBodyLimitMiddleware
    from starlette.staticfiles import StaticFiles

    from armilu.demo.views import PAGE, Views

#: Room for the longest recording that the page makes.
_MAX_BODY_BYTES = 2**23
#: The routes of Gradio's own that it needs in order to start. The others upload, read and fetch files.
_GRADIO_ROUTES = ("/config", "/gradio_api/startup-events")
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; base-uri 'none'"


class _Turn(BaseModel):
    context: list[str]
    #: The visitor's local time.
    now: str


class _TypedTurn(_Turn):
    text: str


class _SpokenTurn(_Turn):
    """A recording as bare 32-bit samples. It is neither a path nor a file, so the server opens nothing for it."""

    samples: Base64Bytes
    sampling_rate: int


def build_app(parser: Parser, model: str | None, microphone: bool) -> gradio.Server:
    """Build the app for a parser. `model` is the name that it was loaded by, or None for the starter.

    A `microphone` needs the speech extra. The recogniser is loaded on the first recording.
    """
    # Gradio gives FastAPI deprecated arguments, both here and at launch. A user can do nothing about that.
    warnings.filterwarnings("ignore", category=FastAPIDeprecationWarning, module="gradio")
    views = Views(parser.config)
    app, index = gradio.Server(openapi_url=None), views.page(public_name(model), microphone)

    @app.api_route("/", methods=["GET", "HEAD"])
    def page() -> Response:
        return HTMLResponse(index, headers={"Content-Security-Policy": _POLICY})

    def answer(found: Parse) -> dict[str, Any]:
        return {"row": found.to_dict(), "turn": views.turn(found), "result": views.result(found)}

    @app.post("/parse")
    def parse(turn: _TypedTurn) -> dict[str, Any]:
        return answer(parser.parse(turn.text, turn.context, now=turn.now))

    def listen(turn: _SpokenTurn) -> dict[str, Any]:
        if len(turn.samples) % 4:
            raise DataError("a recording must be a series of 32-bit samples")
        audio = {"array": np.frombuffer(turn.samples, "<f4"), "sampling_rate": turn.sampling_rate}
        if not (found := parser.parse_audio(audio, turn.context, now=turn.now)).text:
            raise DataError("no words were heard; try again, nearer the microphone")
        return answer(found)

    if microphone:
        app.post("/listen")(listen)
    app.mount("/page", StaticFiles(directory=PAGE))
    app.add_exception_handler(ArmiluError, lambda _, error: JSONResponse({"error": str(error)}, 400))
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=_MAX_BODY_BYTES)
    app.middleware("http")(_only_the_pages_routes)
    return app


async def _only_the_pages_routes(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    path = request.scope["path"]
    if path in ("/", "/parse", "/listen", *_GRADIO_ROUTES) or path.startswith("/page/"):
        return await answer(request)
    return Response(status_code=404)
