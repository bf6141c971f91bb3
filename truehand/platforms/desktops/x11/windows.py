"""The windows port, and what the windows reveal about a locked or blanked screen."""

from __future__ import annotations

import asyncio
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field

from Xlib import X
from Xlib.ext import screensaver
from Xlib.protocol.event import ClientMessage

from truehand.model.errors import InputRefused
from truehand.model.screen import Window, WindowId, WindowKind
from truehand.platforms.desktops.x11.connection import XError, XEvent, XWindow
from truehand.platforms.desktops.x11.link import Link
from truehand.platforms.desktops.x11.lock import session_is_locked
from truehand.platforms.desktops.x11.monitors import read_layout
from truehand.platforms.desktops.x11.tree import WindowTree

_FROM_PAGER = 2  # Window managers obey a pager, where they would stop a program from stealing the focus.
_ALL_WORKSPACES = 0xFFFFFFFF


@dataclass(slots=True, eq=False)
class _Ping:
    # Answers are broadcast, so this must not match another asker's.
    token: int = field(default_factory=lambda: secrets.randbits(31))
    over: asyncio.Event = field(default_factory=asyncio.Event)
    window: int = 0
    answer: bool | None = False


class X11Windows:
    _tree: WindowTree

    def __init__(self, link: Link, stirred: asyncio.Event, bus_address: str | None) -> None:
        self._bus_address = bus_address
        self._link = link
        self._stirred = stirred
        self._pings: set[_Ping] = set()
        link.server.on_loss.append(self._end_pings)

    async def start(self) -> None:
        await self._link.call(self._subscribe)

    async def stack(self) -> tuple[Window, ...]:
        return await self._link.call(self._tree.stack)

    async def activate(self, window: WindowId) -> None:
        await self._link.call(self._activate, window)

    async def close(self, window: WindowId) -> None:
        await self._link.call(self._close, window)

    async def responds(self, window: WindowId, timeout: float) -> bool | None:
        ping = _Ping()
        self._pings.add(ping)
        try:
            if not await self._link.call(self._ping, window, ping):
                return None
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    await ping.over.wait()
            self._link.server.check()
            return ping.answer
        finally:
            self._pings.remove(ping)

    async def obstacle(self) -> str | None:
        grabbed, covered, blanked = await self._link.call(self._signs_of_a_lock)
        # Every lock screen holds the keyboard, which also shows that the session's lock is for this display.
        if grabbed and (covered or await session_is_locked(self._bus_address)):
            return "the screen is locked"
        return "the screen is blanked" if blanked else None

    def keyboard_holder(self) -> int | None:
        return self._tree.keyboard_holder

    def _end_pings(self) -> None:
        for ping in self._pings:
            ping.over.set()

    def _answered(self, token: int) -> None:
        for ping in self._pings:
            if ping.token == token:
                ping.answer = True
                ping.over.set()

    def _destroyed(self, window: int) -> None:
        """The input before a ping often closes the window, which then never answers."""
        for ping in self._pings:
            if ping.window == window and not ping.over.is_set():
                ping.answer = None
                ping.over.set()

    def _subscribe(self) -> None:
        x = self._link.x
        self._tree = WindowTree(x, self._link.pump)
        self._link.on_events = self._note
        if x.has_extension(screensaver.extname):
            x.root.screensaver_select_input(screensaver.NotifyMask)
        self._tree.stack()

    def _note(self, events: list[XEvent]) -> None:
        x, stirred = self._link.x, False
        for event in events:
            if event.type == X.ClientMessage and event.client_type == x.atom("WM_PROTOCOLS"):
                protocol, token = event.data[1][:2]
                if protocol == x.atom("_NET_WM_PING"):
                    self._link.server.soon(self._answered, token)
            elif event.type == X.DestroyNotify:
                self._link.server.soon(self._destroyed, event.window.id)
            stirred |= self._tree.note(event) or event.type == getattr(x.extension_event, "Notify", None)
        if stirred:
            self._link.server.soon(self._stirred.set)

    def _activate(self, identifier: WindowId) -> None:
        x = self._link.x
        window = x.window(identifier)
        with suppress(XError):
            if self._manager_offers("_NET_ACTIVE_WINDOW", window):
                workspace = x.numbers(window, "_NET_WM_DESKTOP")
                if workspace and workspace[0] not in (
                    _ALL_WORKSPACES,
                    *x.numbers(x.root, "_NET_CURRENT_DESKTOP"),
                ):
                    self._ask_manager(x.root, "_NET_CURRENT_DESKTOP", workspace[0])
                self._ask_manager(window, "_NET_ACTIVE_WINDOW", _FROM_PAGER)
            else:
                if x.read(window, "WM_STATE"):
                    window.map()
                window.configure(stack_mode=X.Above)
                window.set_input_focus(X.RevertToPointerRoot, X.CurrentTime)
        x.sync()

    def _close(self, identifier: WindowId) -> None:
        window = self._link.x.window(identifier)
        with suppress(XError):
            if not self._takes(window, "WM_DELETE_WINDOW"):
                # A window manager would kill the whole program, with whatever it has not saved.
                raise InputRefused(
                    "That window does not take requests to close.", "Use the program's own way out."
                )
            self._tell(window, "WM_DELETE_WINDOW", X.CurrentTime)
            self._link.x.sync()

    def _ping(self, identifier: WindowId, ping: _Ping) -> bool:
        x, stack = self._link.x, self._tree.stack()
        if not any(window.id == identifier for window in stack):
            return False
        # One connection's events are handled in order, so any of its windows can answer for a menu.
        siblings = [window.id for window in stack if x.creator(window.id) == x.creator(identifier)]
        for candidate in sorted(siblings, key=lambda sibling: sibling != identifier):
            with suppress(XError):
                if self._takes(x.window(candidate), "_NET_WM_PING") or self._is_tk(x.window(candidate)):
                    ping.window = candidate
                    self._tell(x.window(candidate), "_NET_WM_PING", ping.token, candidate)
                    return True
        return False

    def _is_tk(self, window: XWindow) -> bool:
        """Tk answers pings without saying so. Others must not be tried: some quit on any such message."""
        x = self._link.x
        registry = x.read(x.root, "InterpRegistry")
        if not registry or not self._takes(window, "WM_DELETE_WINDOW"):
            return False
        for listed in re.findall(rb"(?:^|\0)([0-9a-f]{1,8}) ", bytes(registry.value)):
            own = x.window(int(listed, 16))
            with suppress(XError):
                if x.creator(own.id) == x.creator(window.id) and x.read(own, "TK_APPLICATION"):
                    return True
        return False

    def _signs_of_a_lock(self) -> tuple[bool, bool, bool]:
        x = self._link.x
        grabbed = x.keyboard_is_grabbed()
        saver = x.root.screensaver_query_info().state if x.has_extension(screensaver.extname) else None
        return (
            grabbed,
            grabbed and self._all_covered(),
            saver in (screensaver.StateOn, screensaver.StateCycle),
        )

    def _all_covered(self) -> bool:
        covers = [w.outer for w in self._tree.stack() if w.visible and w.kind is WindowKind.MENU]
        monitors = read_layout(self._link.x).monitors
        return all(any(cover.encloses(monitor.bounds) for cover in covers) for monitor in monitors)

    def _manager_offers(self, request: str, window: XWindow) -> bool:
        x = self._link.x
        try:  # The root keeps these properties after a window manager has crashed; its own window does not.
            alive = [x.window(own).get_geometry() for own in x.numbers(x.root, "_NET_SUPPORTING_WM_CHECK")]
        except XError:
            return False
        return bool(
            alive and x.read(window, "WM_STATE") and x.atom(request) in x.numbers(x.root, "_NET_SUPPORTED")
        )

    def _ask_manager(self, about: XWindow, request: str, value: int) -> None:
        mask = X.SubstructureRedirectMask | X.SubstructureNotifyMask
        self._link.x.root.send_event(self._message(about, request, value), event_mask=mask)

    def _takes(self, window: XWindow, protocol: str) -> bool:
        return self._link.x.atom(protocol) in self._link.x.numbers(window, "WM_PROTOCOLS")

    def _tell(self, window: XWindow, protocol: str, *values: int) -> None:
        window.send_event(self._message(window, "WM_PROTOCOLS", self._link.x.atom(protocol), *values))
        self._link.x.flush()

    def _message(self, window: XWindow, kind: str, *values: int) -> XEvent:
        data = (32, [*values, 0, 0, 0, 0][:5])
        return ClientMessage(window=window, client_type=self._link.x.atom(kind), data=data)
