"""Serving the dashboard. Its key is made for one start and is never stored, so no agent's token opens it."""

from __future__ import annotations

import asyncio
import contextlib
import hmac
import inspect
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from string import Template

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from truehand.config import Configuration
from truehand.interfaces.web import assets
from truehand.interfaces.web.access import AccessControl
from truehand.interfaces.web.dashboard.api import Commands, Queries
from truehand.interfaces.web.dashboard.state import DashboardState, open_state
from truehand.interfaces.web.report import render
from truehand.interfaces.web.routes import PRIVATE, json_body, json_response
from truehand.interfaces.web.server import host
from truehand.interfaces.web.traces import read_picture, trace_of
from truehand.model.errors import BadInput, TruehandError
from truehand.model.outcome import Json

Endpoint = Callable[[Request], Awaitable[Response]]

_IMPORTS = assets.import_map(assets.modules(), "/static/{}".format)
_PAGE_HEADERS = PRIVATE | {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self' {assets.digest(_IMPORTS)}; style-src 'self'; "
        "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Frame-Options": "DENY",
}
_ENTRANCE = "/api/enter"


async def serve(configuration: Configuration, port: int, ready: Callable[[str, str], None]) -> None:
    """`ready` is given the link, and one that works once: other users can read a browser's command line."""
    key, tickets = secrets.token_urlsafe(32), [secrets.token_urlsafe(32)]

    async def enter(request: Request) -> Response:
        given = str((await json_body(request)).get("ticket"))
        if not (tickets and hmac.compare_digest(given.encode(), tickets[0].encode())):
            raise HTTPException(401, "This link has been used already.")
        tickets.clear()
        return json_response({"key": key})

    @contextlib.asynccontextmanager
    async def application(port: int, _: asyncio.Event) -> AsyncIterator[ASGIApp]:
        pages = list(_pages())
        async with open_state(configuration) as state:
            app = Starlette(
                routes=[*pages, Route(_ENTRANCE, enter, methods=["POST"]), *_api(state)],
                exception_handlers={HTTPException: _mistake, TruehandError: _mistake},
            )
            yield AccessControl(app, key, port, public={_ENTRANCE, *(page.path for page in pages)})

    await host(application, port, lambda url: ready(f"{url}/#key={key}", f"{url}/#ticket={tickets[0]}"))


def _pages() -> Iterator[Route]:
    """They hold no data, so they alone need no key."""

    def page(content: bytes, media_type: str) -> Endpoint:
        async def endpoint(_: Request) -> Response:
            return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

        return endpoint

    index = Template((assets.STATIC / "index.html").read_text("utf-8")).substitute(imports=_IMPORTS)
    yield Route("/", page(index.encode(), "text/html"))
    yield Route("/static/icon.svg", page((assets.STATIC / "icon.svg").read_bytes(), "image/svg+xml"))
    yield Route("/static/dashboard.css", page(assets.style("dashboard.css").encode(), "text/css"))
    for name in assets.modules():
        yield Route(f"/static/{name}", page((assets.STATIC / name).read_bytes(), "text/javascript"))


def _api(state: DashboardState) -> Iterator[Route]:
    evidence = state.journal.evidence.folder

    async def picture(request: Request) -> Response:
        if png := await asyncio.to_thread(read_picture, evidence, **request.path_params):
            return Response(png, headers=PRIVATE, media_type="image/png")
        raise HTTPException(404, "This picture is no longer kept.")

    async def report(request: Request) -> Response:
        page = await asyncio.to_thread(
            render, await trace_of(state.journal, request.path_params["run"]), evidence
        )
        return Response(page, headers=PRIVATE, media_type="application/octet-stream")

    yield Route("/api/pictures/{run_id}/{name}", picture)
    yield Route("/api/reports/{run}", report)
    for verb, answers in (("GET", Queries(state)), ("POST", Commands(state))):
        for name, method in inspect.getmembers(answers, inspect.iscoroutinefunction):
            if not name.startswith("_"):
                yield Route(f"/api/{name}", _endpoint(validate_call(method)), methods=[verb])


def _endpoint(answer: Callable[..., Awaitable[Json]]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        arguments = await json_body(request) if request.method == "POST" else dict(request.query_params)
        try:
            return json_response(await answer(**arguments))
        except ValidationError as error:
            first = error.errors()[0]
            raise BadInput(f"{'/'.join(map(str, first['loc']))}: {first['msg']}.") from None

    return endpoint


async def _mistake(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return json_response({"message": error.detail, "suggestion": None}, error.status_code)
    assert isinstance(error, TruehandError)
    code = 400 if isinstance(error, BadInput) else 503
    return json_response({"message": error.message, "suggestion": error.suggestion}, code)
