"""Puts the portal's ports together."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from truehand.model.abilities import Ability
from truehand.model.checks import Check
from truehand.model.errors import DisplayUnavailable
from truehand.model.ports import Desktop
from truehand.platforms.desktops.request import Request
from truehand.platforms.desktops.wayland.address import session_bus, socket_path
from truehand.platforms.desktops.wayland.hands import Hands
from truehand.platforms.desktops.wayland.lifeline import Lifeline
from truehand.platforms.desktops.wayland.outputs import Outputs
from truehand.platforms.desktops.wayland.portal import libraries
from truehand.platforms.desktops.wayland.portal.bus import Bus, open_bus
from truehand.platforms.desktops.wayland.portal.consent import Consent
from truehand.platforms.desktops.wayland.portal.keyboard import PortalKeyboard
from truehand.platforms.desktops.wayland.portal.pointer import PortalPointer
from truehand.platforms.desktops.wayland.portal.quirks import quirks_of
from truehand.platforms.desktops.wayland.portal.screencast import ScreenCast
from truehand.platforms.desktops.wayland.portal.session import REMEMBERS_FROM, Session, portal_version
from truehand.platforms.desktops.wayland.wire import Wire

_LACKS: dict[Ability, str] = {
    "windows": "The desktop portal tells nothing about windows.",
    "accessibility": "Programs are not told where their windows are, so their controls cannot be placed.",
    "selection": "Only the focused window may read the selection.",
    "any_text": "The desktop portal presses only the keys of the current layout.",
}
_SCREEN_SAVERS = {
    "org.gnome.Shell.ScreenShield": "org.gnome.ScreenSaver",
    "org.freedesktop.ScreenSaver": "org.freedesktop.ScreenSaver",
}
_WHILE_LOCKED = "The screen is locked, and the desktop shares nothing until it is unlocked."
_MONITORS_CHANGED = "The monitors have changed, which ends the sharing of the screen."


@asynccontextmanager
async def open_portal(wire: Wire, outputs: Outputs, request: Request) -> AsyncIterator[Desktop]:
    env, lifeline, monitors = request.env, wire.lifeline, outputs.all()

    async def other_cause() -> str | None:
        await wire.roundtrip()
        if await _is_locked(bus):
            return _WHILE_LOCKED
        return _MONITORS_CHANGED if outputs.all() != monitors else None

    async def obstacle() -> str | None:
        return "the screen is locked" if await _is_locked(bus) else None

    async with AsyncExitStack() as stack:
        bus = await stack.enter_async_context(open_bus(session_bus(env), lifeline))
        await portal_version(bus)
        libraries.xkbcommon()  # Whatever would fail anyway fails before the person is asked.
        consent = Consent(socket_path(env), request.state_dir)
        session = Session(bus, lifeline, consent, other_cause)
        stack.push_async_callback(session.close)
        capture = ScreenCast(wire, session, obstacle)
        stack.push_async_callback(capture.close)
        if await _is_locked(bus):
            raise DisplayUnavailable(_WHILE_LOCKED)
        quirks = quirks_of(wire)
        await session.start(lambda: [each.bounds for each in outputs.all()], one_stream=quirks.one_stream)
        monitors = outputs.all()
        # A stream keeps the place and size that it was given at the start.
        outputs.on_change = lambda: None if outputs.all() == monitors else session.end(_MONITORS_CHANGED)
        try:
            await capture.start()
        except DisplayUnavailable as error:
            if outputs.all() == monitors and not consent.token():
                consent.ask_no_more(error.message)
            raise
        keyboard = PortalKeyboard(wire, bus, session)
        await keyboard.start()
        hands = Hands(lifeline, PortalPointer(session, capture, quirks), keyboard, None)
        stack.push_async_callback(hands.close)
        yield Desktop("wayland portal", capture, hands, lacks=_LACKS)


async def examine_portal(lifeline: Lifeline, request: Request) -> Check:
    async with open_bus(session_bus(request.env), lifeline) as bus:
        version = await portal_version(bus)
    if version < REMEMBERS_FROM:
        return Check(
            "wayland",
            "warning",
            "This desktop's portal cannot remember consent, so it asks at every start, and now.",
            "Run the daemon, which asks once for all its jobs.",
        )
    if Consent(socket_path(request.env), request.state_dir).token():
        return Check("wayland", "ok", "The desktop portal is used, and consent is remembered.")
    hint = "Allow every monitor and remote interaction, and let the desktop remember it."
    return Check("wayland", "warning", "The desktop portal is used, and will now ask for consent.", hint)


async def _is_locked(bus: Bus) -> bool:
    for name, interface in _SCREEN_SAVERS.items():
        if await bus.ask_aside(name, "/" + interface.replace(".", "/"), f"{interface}.GetActive") is True:
            return True
    return False
