"""Following the events of Truehand processes as they come and go."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable
from pathlib import Path

from truehand.daemon.addresses import Addresses
from truehand.daemon.bus import Bus
from truehand.daemon.logs import ensure_logging
from truehand.daemon.tasks import Tasks
from truehand.interfaces.remote import ConnectionLost, NotListening, call
from truehand.model.events import Event
from truehand.platforms.hosts.sockets import listening


async def follow(addresses: Addresses, services: Callable[[], list[Path]]) -> AsyncGenerator[Event, None]:
    """The events of every process that is running, and of each that starts and greets this one."""
    ensure_logging()
    bus = Bus()
    followed: dict[tuple[Path, int], asyncio.Event] = {}

    async def relay(key: tuple[Path, int], begun: asyncio.Event) -> None:
        def on_event(event: Event) -> None:
            begun.set()
            bus.publish(event)

        with contextlib.suppress(NotListening, ConnectionLost):
            await call(key[0], "events", on_event)
        del followed[key]
        begun.set()

    async def look_round(*_: object) -> None:
        for socket in services():
            with contextlib.suppress(OSError):
                key = (socket, socket.stat().st_mtime_ns)  # A restarted daemon has the same path.
                if key not in followed:
                    followed[key] = asyncio.Event()
                    relays.start("events", relay(key, followed[key]))
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(1):
                for begun in list(followed.values()):
                    await begun.wait()

    with bus.subscribe(capacity=10_000) as events:
        async with Tasks() as relays, listening(addresses.unused("watch"), look_round):
            await look_round()
            async for event in events:
                yield event
