"""Serving on loopback."""

from __future__ import annotations

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Callable, Iterator

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from truehand.config import Configuration
from truehand.daemon.logs import ensure_logging
from truehand.interfaces.session import open_session
from truehand.interfaces.tools.tools import Toolbox
from truehand.interfaces.web.access import AccessControl, refusal
from truehand.interfaces.web.routes import routes
from truehand.model.errors import TruehandError
from truehand.platforms.hosts.services import on_termination

LOOPBACK = "127.0.0.1"
_MOST_CONNECTIONS = 128
_CLOSING_SECONDS = 3

Application = Callable[[int, asyncio.Event], contextlib.AbstractAsyncContextManager[ASGIApp]]
"""It is given the port, and an event that is set when the server is to close."""


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again at its end, before the session has closed."""
        yield


async def serve(configuration: Configuration, port: int, token: str, ready: Callable[[str], None]) -> None:
    """The agents' API."""

    @contextlib.asynccontextmanager
    async def application(port: int, closing: asyncio.Event) -> AsyncIterator[ASGIApp]:
        async with open_session(configuration, "http") as session:
            app = Starlette(
                routes=routes(Toolbox(session), closing), exception_handlers={HTTPException: _mistake}
            )
            yield AccessControl(app, token, port, public={"/openapi.json"})

    await host(application, port, ready)


async def host(application: Application, port: int, ready: Callable[[str], None]) -> None:
    """Until SIGTERM or SIGINT. `ready` is given the address once it takes connections."""
    ensure_logging()
    with _listen(port) as listener:
        port, closing = listener.getsockname()[1], asyncio.Event()
        async with application(port, closing) as app:
            options = uvicorn.Config(
                app,
                lifespan="off",
                ws="none",
                log_config=None,
                proxy_headers=False,
                limit_concurrency=_MOST_CONNECTIONS,
                timeout_graceful_shutdown=_CLOSING_SECONDS,
            )
            server = _Server(options)

            def close() -> None:
                server.should_exit = True
                closing.set()

            with on_termination(close):
                ready(f"http://{LOOPBACK}:{port}")
                await server.serve([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise TruehandError(
            f"Port {port} cannot be used: {error.strerror}.", "Give another --port."
        ) from None
    # Its connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _mistake(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = refusal(error.status_code, "bad_input", error.detail, "/openapi.json describes every request.")
    response.headers.update(error.headers or {})
    return response
