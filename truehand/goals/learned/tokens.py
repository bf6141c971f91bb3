"""The token of `/verify`. The HTTP API's drives the desktop, so it is not sent to whoever has this port."""

from __future__ import annotations

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from truehand.model.errors import BadInput
from truehand.platforms.hosts.folders import private_folder

TOKEN_VARIABLE = "TRUEHAND_VERIFIER_TOKEN"


def token_file() -> Path:
    """One for the user, as a server answers for any configuration."""
    return user_state_path("truehand", False) / "verifier-token"


def token_to_send(host: str | None) -> str | None:
    """The file's never leaves this machine."""
    given = os.environ.get(TOKEN_VARIABLE)
    if not given and host in ("127.0.0.1", "localhost", "::1"):
        with suppress(FileNotFoundError):
            return token_file().read_text("ascii", "replace").strip()
    return given


def token_to_demand() -> tuple[str, str]:
    """With where it is."""
    source = TOKEN_VARIABLE if os.environ.get(TOKEN_VARIABLE) else str(token_file())
    if source != TOKEN_VARIABLE:
        private_folder(token_file().parent)
        with suppress(FileExistsError):
            token_file().touch(0o600, exist_ok=False)
            token_file().write_text(secrets.token_urlsafe(32) + "\n")
    token = token_to_send("localhost") or ""
    if not re.fullmatch(r"[!-~]{16,}", token):
        raise BadInput(f"The token in {source} is too short, or not plain.", "Remove it to have one made.")
    return token, source
