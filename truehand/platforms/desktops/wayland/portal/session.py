"""One remote desktop session, from asking for consent until the desktop ends it."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from dbus_fast import Variant

from truehand.model.errors import DisplayUnavailable
from truehand.model.geometry import Rect
from truehand.platforms.desktops.wayland.lifeline import Lifeline
from truehand.platforms.desktops.wayland.portal.bus import Bus, Declined, new_token
from truehand.platforms.desktops.wayland.portal.consent import Consent
from truehand.platforms.desktops.wayland.portal.streams import Stream, place

PATIENCE = 120.0
"""Seconds that the person has for the dialog."""
REMEMBERS_FROM = 2
"""The version of the RemoteDesktop portal that first took a restore token."""
_KEYBOARD_AND_POINTER, _MONITORS, _UNTIL_REVOKED = 3, 1, 2
_CURSOR_HIDDEN, _CURSOR_AS_DATA = 1, 4
_CAUSE_SHOWS = 1.0


async def portal_version(bus: Bus) -> int:
    version = await bus.portal_property("RemoteDesktop", "version")
    if version is None or await bus.portal_property("ScreenCast", "version") is None:
        raise DisplayUnavailable(
            "This Wayland desktop offers neither wlroots' protocols nor the RemoteDesktop portal.",
            "Install xdg-desktop-portal and its back end for GNOME or KDE. XWayland is not used instead, "
            "because it shows only some of the windows; `desktop: x11` accepts that.",
        )
    return int(version)


class Session:
    """`other_cause` says why the desktop may have ended the session, if not at the person's wish."""

    def __init__(
        self, bus: Bus, lifeline: Lifeline, consent: Consent, other_cause: Callable[[], Awaitable[str | None]]
    ) -> None:
        self.streams: list[Stream] = []
        self._bus, self._lifeline, self._consent, self._other_cause = bus, lifeline, consent, other_cause
        self._path = ""
        self._closed = False
        self._ending: asyncio.Task[None] | None = None

    async def start(self, monitors: Callable[[], Sequence[Rect]], *, one_stream: bool = False) -> None:
        """Leaving the bus ends the session, and takes down a dialog that is still up."""
        self._consent.check()
        try:
            await self._describe(one_stream)
        except (Declined, TimeoutError) as error:
            why = str(error) or "it did not answer"
            raise DisplayUnavailable(f"The desktop portal would not begin a session: {why}.") from None
        try:
            code, results = await self._bus.request(
                "RemoteDesktop.Start", "os", self._path, "", patience=PATIENCE
            )
        except Declined as error:
            raise self._consent.refused(f"The desktop portal would not ask for consent: {error}.") from None
        except TimeoutError:
            message = f"Nobody answered the desktop's request for consent within {PATIENCE:g} s."
            raise self._consent.refused(message) from None
        if code:
            raise self._consent.refused("Consent to see and control the desktop was refused.")
        if results.get("devices", 0) & _KEYBOARD_AND_POINTER != _KEYBOARD_AND_POINTER:
            raise self._consent.refused(
                "Consent was given to see the desktop, but not to use its pointer and keys."
            )
        if not results.get("streams"):
            raise self._consent.refused("Consent was given without a monitor to see.")
        if not (streams := place(results["streams"], monitors())):
            raise self._consent.refused("The desktop portal does not say which monitor it shares.")
        self._consent.keep(results.get("restore_token"))
        self.streams = streams

    async def close(self) -> None:
        if self._ending:
            await asyncio.wait([self._ending])

    async def open_pipewire(self) -> int:
        try:
            reply = await self._bus.call("ScreenCast.OpenPipeWireRemote", "oa{sv}", self._path, {})
        except Declined as error:
            raise DisplayUnavailable(
                f"The desktop portal cannot reach PipeWire: {error}.", "Start PipeWire and WirePlumber."
            ) from None
        return int(reply.unix_fds[reply.body[0]])

    async def notify(self, what: str, signature: str, *body: object) -> None:
        await self.check()
        try:
            await self._bus.call(f"RemoteDesktop.Notify{what}", f"oa{{sv}}{signature}", self._path, {}, *body)
        except Declined as error:
            self.end(f"The desktop portal refused input: {error}.")
            await self.check()

    async def check(self) -> None:
        if self._ending:
            await asyncio.shield(self._ending)
        self._lifeline.check()

    def end(self, symptom: str) -> None:
        """Symptoms come before their cause is known, and in any order."""
        if self._ending is None and not self._lifeline.lost:
            self._ending = asyncio.create_task(self._explain(symptom))
            self._lifeline.stirred.set()

    async def _explain(self, symptom: str) -> None:
        await asyncio.sleep(_CAUSE_SHOWS)
        with suppress(DisplayUnavailable):
            if cause := await self._other_cause():
                self._lifeline.lose(cause)
            elif self._closed:
                refusal = self._consent.refused("Consent to see and control the desktop was withdrawn.")
                self._lifeline.lose(refusal.message, refusal.suggestion)
        self._lifeline.lose(symptom)

    def _note_closed(self, *_: object) -> None:
        self._closed = True
        if self.streams:
            self.end("The desktop ended the session.")

    async def _describe(self, one_stream: bool) -> None:
        remembers = await portal_version(self._bus) >= REMEMBERS_FROM
        created = await self._step("RemoteDesktop.CreateSession", session_handle_token=new_token())
        self._path = created["session_handle"]
        self._bus.listen(self._path, "Closed", self._note_closed)
        devices = {"types": Variant("u", _KEYBOARD_AND_POINTER)}
        if remembers:
            devices["persist_mode"] = Variant("u", _UNTIL_REVOKED)
        try:
            token = self._consent.token() if remembers else None
            restore = {"restore_token": Variant("s", token)} if token else {}
            await self._step("RemoteDesktop.SelectDevices", **devices, **restore)
        except Declined:
            self._consent.keep(None)  # A damaged token would fail every later attempt too.
            raise
        modes = await self._bus.portal_property("ScreenCast", "AvailableCursorModes") or 0
        sources = {"types": Variant("u", _MONITORS), "multiple": Variant("b", not one_stream)}
        if cursor := modes & _CURSOR_AS_DATA or modes & _CURSOR_HIDDEN:
            sources["cursor_mode"] = Variant("u", cursor)
        await self._step("ScreenCast.SelectSources", **sources)

    async def _step(self, method: str, **options: Any) -> dict[str, Any]:
        session = ("o", self._path) if self._path else ("",)
        code, results = await self._bus.request(method, *session, **options)
        if code:
            raise Declined(f"{method} failed")
        return results
