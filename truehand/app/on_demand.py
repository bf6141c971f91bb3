"""A service for clients that stay open when no daemon is up. It ends once the last of them has gone.

It has a process of its own, so that they can share the desktop and so that one that is killed
in the middle of a gesture leaves nothing pressed.
"""

from __future__ import annotations

import asyncio
import contextlib
import sys
from pathlib import Path

from truehand.app.wiring import open_service
from truehand.config import Configuration, load
from truehand.daemon.addresses import Addresses, OnDemand, reach
from truehand.daemon.service import Service
from truehand.daemon.tasks import race
from truehand.model.errors import TruehandError
from truehand.platforms.hosts.locks import Lock
from truehand.platforms.hosts.services import on_termination
from truehand.platforms.hosts.sockets import listening

_FIRST_HOLDER_SECONDS = 15.0
_POLL = 0.5


class _Holders:
    """A client holds the service by keeping a connection open. It is sent one byte once that counts."""

    def __init__(self) -> None:
        self._count = 0
        self._came = False
        self._left = asyncio.Event()
        self._service: Service | None = None

    async def hold(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._service is None:
            return
        self._count, self._came = self._count + 1, True
        try:
            writer.write(b"+")
            await reader.read()
        finally:
            self._count -= 1
            self._left.set()
        if not self._count and self._service and not self._service.dispatcher.active:
            await asyncio.Future()  # The last to leave is hung up on only when the display is free again.

    async def until_unwanted(self, service: Service, daemon: Path) -> None:
        """A daemon that starts meanwhile takes over."""
        self._service, clock = service, asyncio.get_running_loop().time
        patience = clock() + _FIRST_HOLDER_SECONDS
        try:
            while True:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._left.wait(), _POLL)
                self._left.clear()
                if successor := await reach(daemon):
                    successor[1].close()
                unheld = not self._count and (self._came or clock() > patience)
                if (unheld or successor) and not service.dispatcher.active:
                    return
        finally:
            self._service = None


async def _serve(configuration: Configuration) -> None:
    place, holders, ended = OnDemand.of(configuration), _Holders(), asyncio.Event()
    lock = Lock(place.lock)
    if not lock.try_acquire():
        return
    with on_termination(ended.set), contextlib.ExitStack() as stack:
        stack.callback(lock.release)
        async with (
            listening(place.holders, holders.hold),
            open_service(configuration, socket=place.socket) as service,
        ):
            await race(holders.until_unwanted(service, Addresses.of(configuration).daemon), ended.wait())


if __name__ == "__main__":
    try:
        asyncio.run(_serve(load(Path(sys.argv[1])) if sys.argv[1:] else Configuration()))
    except TruehandError as error:
        sys.exit(f"{error.message} {error.suggestion or ''}")
