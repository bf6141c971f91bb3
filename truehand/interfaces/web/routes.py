"""Requests to tools, and their replies to responses."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import get_args

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from truehand.daemon.cloudevents import envelope
from truehand.daemon.tasks import cancel_and_wait, race
from truehand.engine.spec.base import did_you_mean
from truehand.interfaces.tools.decoding import strict_json
from truehand.interfaces.tools.tools import Toolbox
from truehand.interfaces.web.openapi import Operation, document, operations
from truehand.model.errors import BadInput
from truehand.model.events import EventKind
from truehand.model.outcome import Json

_LARGEST_BODY = 1_000_000
_PULSE_SECONDS = 15.0
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


def routes(toolbox: Toolbox, closing: asyncio.Event) -> list[Route]:
    """`closing` ends the event streams, which would otherwise keep the server up."""

    async def openapi(_: Request) -> Response:
        return json_response(document(toolbox))

    async def picture(request: Request) -> Response:
        try:
            png = await toolbox.observer.png(request.path_params["id"])
        except BadInput as error:
            raise HTTPException(404, error.message) from None
        return Response(png, media_type="image/png", headers=PRIVATE)

    async def events(request: Request) -> Response:
        kinds = {kind for given in request.query_params.getlist("kind") for kind in given.split(",")}
        for unknown in kinds - set(get_args(EventKind)):
            hint = did_you_mean(unknown, get_args(EventKind))
            raise HTTPException(400, f'There are no "{unknown}" events; {hint}')
        stream = _stream(toolbox, kinds, closing)
        return StreamingResponse(stream, media_type="text/event-stream", headers=PRIVATE)

    return [
        Route("/openapi.json", openapi),
        Route("/pictures/{id}", picture),
        Route("/events", events),
        *(Route(each.path, _endpoint(toolbox, each), methods=[each.method]) for each in operations(toolbox)),
    ]


def _endpoint(toolbox: Toolbox, operation: Operation) -> Callable[[Request], Awaitable[Response]]:
    async def answer(arguments: Json) -> Response:
        reply = await toolbox.call(operation.tool, arguments)
        # Never 200 for what is not proved, and never a 5xx, which clients repeat by themselves.
        return json_response(
            reply.data, 200 if reply.good else 400 if reply.data["reason"] == "bad_input" else 422
        )

    async def endpoint(request: Request) -> Response:
        arguments = await json_body(request) if operation.method == "POST" else _query(request)
        key = request.headers.get("idempotency-key")
        if key is not None and "idempotency_key" in toolbox.tools[operation.tool].schema["properties"]:
            arguments["idempotency_key"] = key
        return await race(answer(arguments | request.path_params), _departure(request))

    return endpoint


async def _departure(request: Request) -> Response:
    """A caller that hangs up cancels its run."""
    while (await request.receive())["type"] != "http.disconnect":
        pass
    return Response(status_code=400)


def _query(request: Request) -> Json:
    return {k: v.split(",") if k == "region" else v for k, v in request.query_params.items()}


async def json_body(request: Request) -> Json:
    if request.query_params:  # An ignored `?dry_run=true` would act.
        raise HTTPException(400, "A POST takes its arguments in the body, not in the query.")
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise HTTPException(413, f"The body is over {_LARGEST_BODY} bytes.")
    try:
        value = strict_json(body or b"{}")
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise HTTPException(400, "The body is not a JSON object.")
    return value


def json_response(data: Json, code: int = 200) -> Response:
    return Response(_encoded(data) + b"\n", code, PRIVATE, "application/json")


def _encoded(data: Json) -> bytes:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


async def _stream(toolbox: Toolbox, kinds: set[str], closing: asyncio.Event) -> AsyncIterator[bytes]:
    """Whatever the kinds, something is sent as soon as the stream is live."""
    mqtt = toolbox.session.configuration.mqtt
    async with contextlib.aclosing(toolbox.session.events()) as events:
        coming, closed = asyncio.ensure_future(anext(events)), asyncio.ensure_future(closing.wait())
        try:
            while not closed.done():
                await asyncio.wait([coming, closed], timeout=_PULSE_SECONDS, return_when="FIRST_COMPLETED")
                if not coming.done():
                    yield b": waiting\n\n"
                    continue
                event, coming = coming.result(), asyncio.ensure_future(anext(events))
                if not kinds or event.kind in kinds:
                    data = _encoded(envelope(event, mqtt.node if mqtt else "local"))
                    yield b"event: %b\nid: %b\ndata: %b\n\n" % (event.kind.encode(), event.id.encode(), data)
                elif event.kind == "state":
                    yield b": live\n\n"
        finally:
            await cancel_and_wait(coming, closed)
