"""Who may ask: a program of this user's that has the token, and no web page from elsewhere."""

from __future__ import annotations

import hmac
import os
import re
import secrets
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from truehand.interfaces.tools.results import of_refusal
from truehand.model.errors import BadInput
from truehand.platforms.hosts.folders import private_folder

VARIABLE = "TRUEHAND_HTTP_TOKEN"
_SOUND = re.compile(r"[!-~]{16,}")


def token(state_dir: Path) -> tuple[str, str]:
    """The token and where it is. The file is made once, and only its owner can read it."""
    if value := os.environ.get(VARIABLE):
        source = VARIABLE
    else:
        path = private_folder(state_dir) / "http-token"
        with tempfile.NamedTemporaryFile("w", dir=state_dir) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(32), file=draft, flush=True)
            path.hardlink_to(draft.name)
        value, source = path.read_text("ascii", "replace").strip(), str(path)
    if not _SOUND.fullmatch(value):
        advice = "Remove it, and Truehand makes one."
        raise BadInput(f"The token in {source} is not 16 or more plain characters without spaces.", advice)
    return value, source


class AccessControl:
    """The Host check stops a name that is rebound to this machine; the Origin check stops any other page."""

    def __init__(self, app: ASGIApp, token: str, port: int, public: Collection[str]) -> None:
        self._app, self._token, self._public = app, token.encode(), public
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(scope) or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return refusal(403, "wrong_host", "The Host header does not name this server.", "Use 127.0.0.1.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(
                403, "wrong_origin", "Pages from elsewhere are not served.", "Call from a program."
            )
        scheme, _, given = headers.get("authorization", "").partition(" ")
        known = scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self._token)
        if known or scope["path"] in self._public:
            return None
        response = refusal(
            401, "no_token", "The token is missing or wrong.", "Send Authorization: Bearer TOKEN."
        )
        response.headers["WWW-Authenticate"] = "Bearer"
        return response


def refusal(code: int, reason: str, message: str, suggestion: str) -> Response:
    return JSONResponse(of_refusal(reason, message, suggestion), code)
