"""The programs on one accessibility bus, the trees kept for their windows, and the events that age them."""

from __future__ import annotations

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass, field

from dbus_fast import Message

from truehand.model.screen import Window, WindowId, WindowKind
from truehand.platforms.atspi.bus import DAEMON, REGISTRY, ROOT, Bus, Declined, Ref, Silent
from truehand.platforms.atspi.changes import Event
from truehand.platforms.atspi.placement import (
    PIXELS,
    Candidate,
    as_popups,
    as_window,
    best,
    showing_top_levels,
)
from truehand.platforms.atspi.program import Program, each
from truehand.platforms.atspi.reader import Reader
from truehand.platforms.atspi.tree import Tree
from truehand.platforms.atspi.unanchored import as_unanchored_window

_DAEMON = Ref(DAEMON, "/org/freedesktop/DBus")
_REGISTRY = Ref(REGISTRY, "/org/a11y/atspi/registry")
_EVENTS = (
    "object:state-changed",
    "object:children-changed",
    "object:property-change",
    "object:text-changed",
    "object:selection-changed",
    "object:visible-data-changed",
    "object:model-changed",
    "object:row-inserted",
    "object:row-deleted",
    "object:row-reordered",
    "document:load-complete",
)
_FLOOD = 3000
"""After this many events with no question, a program is not listened to until the next question."""
_MOST_WINDOWS = 24
_STRANGERS_FOR = 1.0
"""Seconds for which a window of no known process is taken to have no tree, once none was found."""


@dataclass(slots=True)
class View:
    """What is known of one window."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    window: Window | None = None
    reader: Reader | None = None
    certain: bool = False
    """It was matched by its title, and its menus are listed: the match holds while it stays as it is."""
    next_search: float = -math.inf
    owners: dict[str, Reader] = field(default_factory=dict)
    """For a menu, the trees in which it is being looked for, so that a slow search goes on where it was."""

    def keep(self, reader: Reader | None) -> None:
        if self.reader:
            self.reader.close()
        self.reader = reader


class Session:
    def __init__(self, bus: Bus, anchored: bool) -> None:
        self.bus = bus
        self._anchored = anchored
        self.programs: dict[str, Program] = {}
        self._views: dict[WindowId, View] = {}
        self._unread: dict[str, int] = {}
        """How many events each program that is listened to has sent since it was last asked anything."""
        self._registered = False
        self._reminded: set[str] = set()
        bus.on_signal = self._hear

    async def close(self) -> None:
        for view in self._views.values():
            view.keep(None)
        await self.bus.close()

    async def reader(self, window: Window, *, fresh: bool = False) -> Reader | None:
        """None if the window has no tree."""
        view = self._views[window.id] = self._views.pop(window.id, View())
        if len(self._views) > _MOST_WINDOWS:
            self._views.pop(next(iter(self._views))).keep(None)
        async with view.lock:
            closed = view.reader and view.reader.tree.is_closed
            if fresh or closed or view.reader is None or view.window != window or not view.certain:
                await self._match(view, window, fresh)
        if reader := view.reader:
            self._listen(reader.tree.program.name)
            if fresh:
                reader.distrust()
        return reader

    async def _match(self, view: View, window: Window, fresh: bool) -> None:
        now = asyncio.get_running_loop().time()
        if view.reader is None and view.window == window and now < view.next_search and not fresh:
            return
        programs = await self._list_programs()
        if own := [program for program in programs if window.pid is not None and program.pid == window.pid]:
            found = await each(self._candidates(program, view, window) for program in own)
        else:
            # In a sandbox or through a proxy, the process on the bus is not the window's.
            found = await each(self._strangers(program, view, window) for program in programs)
            view.next_search = now + _STRANGERS_FOR
        view.owners.clear()
        match = best([candidate for candidates in found for candidate in candidates])
        tree = view.reader.tree if view.reader else None
        if match and match.program.name not in self._reminded:
            await self._remind(match.program.name)
        view.window, view.certain = window, bool(match and match.titled and self._anchored)
        if match is None:
            view.keep(None)
        elif (
            tree is None
            or tree.is_closed
            or (tree.program, tuple(root.path for root in tree.roots)) != (match.program, match.roots)
            or (tree.placement, tree.view) != (match.placement, window.rect)
        ):
            view.keep(Reader(Tree(match.program, match.roots, match.placement, window.rect)))

    async def _strangers(self, program: Program, view: View, window: Window) -> list[Candidate]:
        try:
            return await self._candidates(program, view, window)
        except Silent:
            if view.reader and view.reader.tree.program is program:
                raise
            return []

    async def _candidates(self, program: Program, view: View, window: Window) -> list[Candidate]:
        tops = await showing_top_levels(program)
        if not self._anchored:
            return await as_unanchored_window(program, tops, window)
        found = [candidate for top in tops if (candidate := as_window(program, top, window))]
        if window.kind != WindowKind.MENU:
            return found
        known = {reader.tree.roots[0].path: reader for reader in self._readers(program.name)}
        openers = []
        for top in tops:
            unknown = Reader(Tree(program, [top.path], PIXELS, top.rect))
            reader = known.get(top.path) or view.owners.setdefault(program.name + top.path, unknown)
            await reader.until(lambda _: 1)
            openers += [entry.path for entry in reader.tree.entries.values() if entry.showing and entry.opens]
        # Chromium gives a drop-down list an empty top-level, and keeps the items in the page.
        return await as_popups(program, openers, window) or found

    async def _list_programs(self) -> list[Program]:
        if not self._registered:
            # Programs send only the events that someone has registered for.
            rule = f"type='signal',sender='{DAEMON}',member='NameOwnerChanged',arg2=''"
            await self.bus.call(_DAEMON, f"{DAEMON}.AddMatch", "s", rule)
            await each(self.bus.call(_REGISTRY, "Registry.RegisterEvent", "s", event) for event in _EVENTS)
            self._registered = True
        names = [name for name, _ in await self.bus.call(Ref(REGISTRY, ROOT), "Accessible.GetChildren")]
        for name in names:
            if name not in self.programs:
                with suppress(Declined):
                    pid = await self.bus.call(_DAEMON, f"{DAEMON}.GetConnectionUnixProcessID", "s", name)
                    self.programs.setdefault(name, Program(self.bus, name, pid))
        return list(self.programs.values())

    async def _remind(self, program: str) -> None:
        """Qt misses registrations made while it starts. Any later one has it fetch the whole list again."""
        self._reminded.add(program)
        for method in ("Registry.RegisterEvent", "Registry.DeregisterEvent"):
            await self.bus.call(_REGISTRY, method, "s", "window:restyle")

    def _listen(self, program: str) -> None:
        if program not in self.programs:
            raise Silent  # It has just left.
        if program not in self._unread:
            self.bus.tell(_DAEMON, f"{DAEMON}.AddMatch", "s", _rule(program))
            for reader in self._readers(program):
                reader.distrust()
        self._unread[program] = 0

    def _stop_listening(self, program: str) -> None:
        if self._unread.pop(program, None) is not None:
            self.bus.tell(_DAEMON, f"{DAEMON}.RemoveMatch", "s", _rule(program))

    def _readers(self, program: str) -> list[Reader]:
        return [v.reader for v in self._views.values() if v.reader and v.reader.tree.program.name == program]

    def _hear(self, event: Message) -> None:
        program = event.sender or ""
        if event.member == "NameOwnerChanged":
            self._part(event.body[0])
        elif program in self._unread:
            self._unread[program] += 1
            self.programs[program].reports_changes = True
            if self._unread[program] > _FLOOD:
                self._stop_listening(program)
            elif (event.interface or "").startswith("org.a11y.atspi.Event."):
                state = (
                    (event.body[0], bool(event.body[1])) if event.member == "StateChanged" else ("", False)
                )
                for reader in self._readers(program):
                    reader.changes.hear(Event(event.path or "", event.member or "", *state))

    def _part(self, name: str) -> None:
        self._registered &= name != REGISTRY
        self._stop_listening(name)
        self.bus.forget(name)
        self._reminded.discard(name)
        if gone := self.programs.pop(name, None):
            for view in self._views.values():
                if view.reader and view.reader.tree.program is gone:
                    view.keep(None)


def _rule(program: str) -> str:
    return f"type='signal',sender='{program}'"
