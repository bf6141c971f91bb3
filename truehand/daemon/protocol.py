"""The control socket's protocol: one call for each connection, in length-prefixed JSON.

The caller sends `{"method", "arguments"}`. The service answers with any number of `{"event"}` and
`{"alive"}` messages, then `{"result"}` or `{"error"}`. Closing the connection cancels the call.
"""

from __future__ import annotations

import asyncio
import json

from truehand.model.errors import BadInput, DisplayUnavailable, TruehandError
from truehand.model.outcome import Json

HEARTBEAT_SECONDS = 5.0
_LARGEST = 256 * 2**20
_ERRORS = (BadInput, DisplayUnavailable, TruehandError)


async def send(writer: asyncio.StreamWriter, message: Json) -> None:
    body = json.dumps(message, default=str).encode()
    writer.write(len(body).to_bytes(4, "big") + body)
    await writer.drain()


async def receive(reader: asyncio.StreamReader) -> Json:
    """Raises `ConnectionError` if the other side has gone, or speaks something else."""
    try:
        size = int.from_bytes(await reader.readexactly(4), "big")
        message = json.loads(await reader.readexactly(size)) if size <= _LARGEST else None
    except (EOFError, ValueError, RecursionError) as error:
        raise ConnectionError("the connection was closed") from error
    if not isinstance(message, dict):
        raise ConnectionError("this is not a message of the control protocol")
    return message


def pack_error(error: TruehandError) -> Json:
    kind = next(kind for kind in _ERRORS if isinstance(error, kind))
    told = {"reason": error.reason, "message": error.message, "suggestion": error.suggestion}
    return {"kind": kind.__name__, **told}


def unpack_error(packed: Json) -> TruehandError:
    kind = next((kind for kind in _ERRORS if kind.__name__ == packed["kind"]), TruehandError)
    error = kind(packed["message"], packed["suggestion"])
    error.reason = packed.get("reason", error.reason)  # A daemon of the last release sends none.
    return error
