"""The routes of the server."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware

from armilu.data.unlabelled import InputRow
from armilu.errors import DataError
from armilu.input_rows import output_row
from armilu.models.parser import Parse, Parser
from armilu.serving import openapi
from armilu.serving.batcher import MAX_WAITING, Batcher, OverloadedError
from armilu.serving.metrics import Metrics
from armilu.serving.rasa import RASA_VERSION, RasaWriter, payload_answer
from armilu.serving.requests import inference_rows, json_body, many_rows, one_row, require_client, require_token
from armilu.serving.uploads import Uploads, is_upload
from armilu.version import __version__

_MODEL_FAILED = "the model failed on this turn; the server's log says where"


def build_app(parser: Parser, name: str, token: str | None = None, origins: Sequence[str] = ()) -> FastAPI:
    """Build the ASGI app for a parser called `name`. Pages from `origins` may call it from a browser."""
    # A trace would hold the address of a request, and so perhaps the token.
    app = FastAPI(title="ARMILU", version=__version__, openapi_url=None, telemetry={"tracing": False})
    routes = Routes(parser, name, token)
    app.get("/health")(routes.health)
    app.post("/model/parse", openapi_extra=openapi.RASA)(routes.parse_for_rasa)  # It checks the token itself.
    guard: Any = [Depends(routes.guard), Depends(HTTPBearer(auto_error=False))] if token else []
    app.post("/parse", dependencies=guard, openapi_extra=openapi.PARSE)(routes.parse)
    app.post("/", dependencies=guard, openapi_extra=openapi.INFERENCE)(routes.inference)
    for route in (routes.version, routes.status, routes.metrics):
        app.get(f"/{route.__name__}", dependencies=guard)(route)
    app.get("/openapi.json", dependencies=guard, include_in_schema=False)(routes.description)
    app.exception_handler(HTTPException)(_refusal)
    app.exception_handler(OverloadedError)(_overloaded)
    app.add_middleware(routes.recorder.middleware)
    if origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"])
    return app


class Routes:
    """The functions behind the routes. Their docstrings go into the OpenAPI description."""

    def __init__(self, parser: Parser, name: str, token: str | None) -> None:
        self.recorder, self._name, self._token, self._kind = Metrics(), name, token, parser.config.kind
        self._batcher, self._as_rasa = Batcher(parser, self.recorder), RasaWriter(parser.config)
        self._uploads = Uploads(parser)

    async def guard(self, request: Request) -> None:
        """Refuse a request that lacks the token."""
        require_token(request, self._token)

    async def parse(self, request: Request) -> Response:
        """Parse a row, a list of rows, or an uploaded recording. In a list, a bad row gets `error` in its place."""
        if is_upload(request):
            return _json(await self._uploads.output_row(request))
        if isinstance(body := await json_body(request), list):
            return _json(await self._output_rows(request, many_rows(body)))
        return _json(output_row(row := one_row(body), await self._parse_one(request, row)))

    async def parse_for_rasa(self, request: Request) -> Response:
        """Parse a turn as Rasa's NLU server does."""
        body = await json_body(request)
        require_token(request, self._token, body.get("token") if isinstance(body, dict) else None)
        row = one_row(body)
        return _json(payload_answer(row.text) or self._as_rasa(await self._parse_one(request, row)))

    async def inference(self, request: Request) -> Response:
        """Parse the `inputs` of a Hugging Face inference request. The answer is a list, even for one text."""
        if is_upload(request):
            return _json([await self._uploads.output_row(request)])
        return _json(await self._output_rows(request, inference_rows(await json_body(request))))

    async def health(self) -> Response:
        """Say that the server is ready, and name its model. This needs no token."""
        return _json({"status": "ok", "model": self._name, "kind": self._kind, "version": __version__})

    async def version(self) -> Response:
        """Give the release of Rasa whose protocol `/model/parse` speaks, and that of ARMILU."""
        return _json({"version": RASA_VERSION, "minimum_compatible_version": "3.0.0", "armilu_version": __version__})

    async def status(self) -> Response:
        """Name the model, as Rasa's server does."""
        return _json({"model_file": self._name, "model_id": self._name, "num_active_training_jobs": 0})

    async def metrics(self) -> Response:
        """Give counts and latencies, for Prometheus."""
        return Response(self.recorder.report(), media_type=CONTENT_TYPE_LATEST)

    async def description(self, request: Request) -> Response:
        """Give the OpenAPI description."""
        return _json(request.app.openapi())

    async def _parse_one(self, request: Request, row: InputRow) -> Parse:
        (parse,) = await self._batcher.parse([row], partial(require_client, request))
        if not parse:
            raise HTTPException(500, _MODEL_FAILED)
        return parse

    async def _output_rows(self, request: Request, rows: list[InputRow | DataError]) -> list[dict[str, Any]]:
        good = [row for row in rows if isinstance(row, InputRow)]
        parses = iter(await self._batcher.parse(good, partial(require_client, request)))

        def outcome(row: InputRow | DataError) -> dict[str, Any]:
            if isinstance(row, DataError):
                return {"error": str(row)}
            return output_row(row, parse) if (parse := next(parses)) else {"error": _MODEL_FAILED}

        return list(map(outcome, rows))


def _json(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Write an answer as `armilu parse` prints it, in ASCII, so that a text with a cut emoji can be given back."""
    return Response(json.dumps(content), status, headers, "application/json")


async def _refusal(_: Request, error: HTTPException) -> Response:
    return _json({"error": error.detail}, error.status_code, error.headers)


async def _overloaded(*_: object) -> Response:
    return _json({"error": f"over {MAX_WAITING:,} turns would be waiting; try again"}, 503, {"Retry-After": "1"})
