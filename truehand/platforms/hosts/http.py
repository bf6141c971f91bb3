"""Posting to another server, with the client that the MCP and model SDKs use too."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Mapping

_LARGEST_REPLY = 64 * 1024


class Unreachable(Exception):
    """Its text never has the URL, which is often a webhook's password."""


async def post(url: str, body: bytes, headers: Mapping[str, str], *, by_proxy: bool) -> tuple[int, bytes]:
    """The status and the start of the reply. No redirect is followed, and the caller sets the deadline."""
    # Most daemons never post, and need not hold the library in memory.
    httpx2 = await asyncio.to_thread(importlib.import_module, "httpx2")
    reply = b""
    try:
        async with (
            httpx2.AsyncClient(trust_env=by_proxy, timeout=None) as client,
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            async for chunk in response.aiter_bytes():
                if len(reply := reply + chunk) >= _LARGEST_REPLY:
                    break
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        cause = str(error) if isinstance(error, httpx2.NetworkError) else ""
        raise Unreachable(cause or type(error).__name__) from None
    return response.status_code, reply
