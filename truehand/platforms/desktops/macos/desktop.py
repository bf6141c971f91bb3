"""Puts the macOS ports together."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress

from truehand.model.abilities import Ability
from truehand.model.errors import DisplayUnavailable
from truehand.model.ports import Desktop
from truehand.platforms.desktops.macos import permissions
from truehand.platforms.desktops.macos.accessibility import MacAccessibility
from truehand.platforms.desktops.macos.capture import MacCapture
from truehand.platforms.desktops.macos.elements import Elements
from truehand.platforms.desktops.macos.frameworks import Mac, Worker
from truehand.platforms.desktops.macos.input import MacInput
from truehand.platforms.desktops.macos.person import MacPerson
from truehand.platforms.desktops.macos.windows import MacWindows


@asynccontextmanager
async def open_macos(load: Callable[[], Mac]) -> AsyncIterator[Desktop]:
    mac = await asyncio.to_thread(load)
    async with AsyncExitStack() as stack:
        # Input shares the window list's thread, so that a press follows its check at once.
        eyes, hands, tree = (
            stack.enter_context(closing(Worker(mac, name))) for name in ("capture", "input", "accessibility")
        )
        await hands.call(mac.obstacle)
        await hands.call(permissions.ask, mac)
        await hands.call(permissions.require, mac)
        elements = await hands.call(Elements, mac)
        windows = MacWindows(mac, elements, hands)
        person = stack.enter_context(closing(MacPerson(mac)))
        lacks: dict[Ability, str] = {"selection": "macOS gives a field's text through its tree instead."}
        if not await person.start():
            lacks["person"] = "The Input Monitoring permission is missing."
        sender = MacInput(mac, hands, windows.read_stack)
        try:
            yield Desktop(
                "macos",
                MacCapture(mac, eyes),
                sender,
                windows,
                MacAccessibility(elements, windows.element_of, tree, mac.last_input),
                person=None if "person" in lacks else person,
                lacks=lacks,
                select_all=("super", "a"),
            )
        finally:
            with suppress(DisplayUnavailable):
                await sender.release_all()
