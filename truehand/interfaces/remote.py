"""Calls to another Truehand process, over its control socket."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

from truehand.daemon.addresses import reach
from truehand.daemon.protocol import HEARTBEAT_SECONDS, receive, send, unpack_error
from truehand.model.errors import TruehandError
from truehand.model.events import Event, Publish
from truehand.model.serial import from_json

_SILENCE_SECONDS = 6 * HEARTBEAT_SECONDS


class NotListening(Exception):
    """Nothing listens on the socket, so the call was certainly not made."""


class ConnectionLost(TruehandError):
    """The call was made, and no answer came."""

    reason = "connection_lost"


async def call(socket: Path, method: str, on_event: Publish | None = None, /, **arguments: object) -> Any:
    connection = await reach(socket)
    if connection is None:
        raise NotListening
    reader, writer = connection
    try:
        await send(writer, {"method": method, "arguments": arguments})
        while True:
            async with asyncio.timeout(None if on_event else _SILENCE_SECONDS):
                message = await receive(reader)
            if "result" in message:
                return message["result"]
            if "error" in message:
                raise unpack_error(message["error"])
            if "event" in message and on_event:
                on_event(from_json(Event, message["event"]))
    except (ConnectionError, TimeoutError) as error:
        what = "stopped answering" if isinstance(error, TimeoutError) else "went away before it answered"
        raise ConnectionLost(f"The running Truehand {what}.", "Its log may say why.") from None
    finally:
        writer.close()
