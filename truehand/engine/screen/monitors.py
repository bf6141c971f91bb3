"""The tasks that watch an attached desktop, whether or not a job is running."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from truehand.engine.popups.dismiss import Interceptor
from truehand.engine.run.services import Services
from truehand.engine.run.trace import now
from truehand.engine.screen.live import Glances
from truehand.engine.screen.session import DesktopSession, outlived
from truehand.model.geometry import Rect
from truehand.model.payloads import PopupData, ScreenData
from truehand.model.screen import Wanted, Window
from truehand.observers.sight import Look
from truehand.observers.stability import StabilityObserver
from truehand.policies.guards import Burst, in_corner
from truehand.policies.popups import may_be_popup

_FIRST_PAINT = 0.03
_JUST_TAKEN = 0.025
"""The frame that showed a change to be at rest need not be taken again."""
_CORNER_POLL = 0.04
_SECOND_CHANCE = 5.0
_TEXT_LINES = 100
_AFTER_A_FAULT = 2.0
_EVENT_LATENCY = 0.05
"""The program may have reacted to a person's input before Truehand hears of it."""


class Attendant:
    def __init__(
        self, desk: DesktopSession, services: Services, interceptor: Interceptor, stop: Callable[[str], None]
    ) -> None:
        self._desk, self._services, self._interceptor, self._stop = desk, services, interceptor, stop
        self._stability = self._new_observer()
        self._reconfigured = asyncio.Event()
        self._dialogs_due, self._overlays_due = asyncio.Event(), asyncio.Event()
        self._unreported: dict[int, Window] = {}
        self._redrawn: list[Rect] = []
        self._driving = asyncio.Event()
        desk.animations = lambda: self._stability.animations
        self.glances = Glances(desk, services.redactor, desk.animations)

    @property
    def unknown_popups(self) -> list[PopupData]:
        return self._interceptor.unknown

    def start(self, tasks: asyncio.TaskGroup) -> None:
        for watcher in (
            self._screen,
            self._windows,
            self._dialogs,
            self._overlays,
            self._person,
            self._corner,
        ):
            tasks.create_task(self._keep_up(watcher))

    async def _keep_up(self, watcher: Callable[[], Awaitable[None]]) -> None:
        while True:
            with outlived("watching the desktop"):
                return await watcher()
            await asyncio.sleep(_AFTER_A_FAULT)
            self.look_again()

    def look_again(self) -> None:
        self._dialogs_due.set()
        self._overlays_due.set()

    def reconfigure(self) -> None:
        self._reconfigured.set()
        self.look_again()

    def set_driving(self, driving: bool) -> None:
        if driving:
            self._driving.set()
        else:
            self._driving.clear()

    def _new_observer(self) -> StabilityObserver:
        rules = self._services.settings.stability
        return StabilityObserver(
            self._desk.stream, rules.frames, rules.duration, [Rect(*r) for r in rules.ignore]
        )

    async def _screen(self) -> None:
        self._unreported = {window.id: window for window in (await self._desk.look()).stack}
        self.look_again()
        while True:
            async with asyncio.TaskGroup() as group:
                rules, following = (
                    self._services.settings.stability,
                    group.create_task(self._follow_changes()),
                )
                while self._services.settings.stability == rules:
                    await self._reconfigured.wait()
                    self._reconfigured.clear()
                following.cancel()
            self._stability = self._new_observer()

    async def _follow_changes(self) -> None:
        describe = self._services.redactor.window
        async for change in self._stability.changes():
            data = ScreenData(
                tuple(region.as_tuple() for region in change.regions),
                tuple(region.as_tuple() for region in change.animations),
                tuple(map(describe, change.opened)),
                tuple(map(describe, change.closed)),
                describe(change.focused) if change.focused else None,
                await self._text_in(change.regions) if self._services.settings.stability.text else (),
            )
            self._services.emit("screen", data)
            self._unreported.update((window.id, window) for window in change.opened)
            self._redrawn += change.regions if self._interceptor.unknown else ()
            self.look_again()

    async def _text_in(self, regions: Sequence[Rect]) -> tuple[str, ...]:
        look = await self._look()
        windows = [window for window in look.stack if any(map(window.rect.overlaps, regions))]
        elements = await look.elements(windows, Wanted(areas=tuple(regions)))
        changed = [e for e in elements if any(map(e.rect.overlaps, regions))]
        return tuple(self._services.redactor.texts(look, changed)[:_TEXT_LINES])

    async def _windows(self) -> None:
        """A new window is read while it settles, so that its rule can act the moment it has."""
        desk = self._desk
        snapshot = await desk.stream.fresh()
        self._interceptor.note_focus(desk.sight.look(snapshot))
        while True:
            desk.sight.remember(snapshot)
            earlier, snapshot = snapshot, await desk.stream.after(snapshot, None)
            if snapshot.windows != earlier.windows:
                self._interceptor.note_focus(desk.sight.look(snapshot))
                if {w.id for w in snapshot.windows or ()} - {w.id for w in earlier.windows or ()}:
                    asyncio.get_running_loop().call_later(_FIRST_PAINT, self._dialogs_due.set)

    async def _dialogs(self) -> None:
        """Small windows have a lane of their own, so that a big one being read never delays them."""
        while True:
            await self._due(self._dialogs_due)
            settled, self._unreported = self._unreported, {}
            redrawn, self._redrawn = self._redrawn, []
            if not _small(await self._look(_JUST_TAKEN)):
                continue
            small = _small(look := await self._look())
            if await self._interceptor.sweep(look, small):
                self._dialogs_due.set()
            for window in small:
                changed = self._interceptor.last_view(window.id) and any(map(window.outer.overlaps, redrawn))
                if window.id in settled or changed:
                    await self._interceptor.report_if_unknown(look, window)

    async def _overlays(self) -> None:
        while True:
            await self._due(self._overlays_due)
            look = await self._look(_JUST_TAKEN)
            large = [window for window in look.stack if not may_be_popup(window, look.layout.bounds)]
            if await self._interceptor.sweep(look, large):
                self._overlays_due.set()

    async def _due(self, event: asyncio.Event) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECOND_CHANCE if self._interceptor.has_retries else None):
                await event.wait()
        event.clear()

    async def _look(self, no_older_than: float = 0.0) -> Look:
        """Reading a video frame by frame would keep a core busy."""
        ignored = [Rect(*region) for region in self._services.settings.stability.ignore]
        unread = [*self._stability.restless, *ignored]
        snapshot = self._desk.stream.latest
        if snapshot is None or now() - snapshot.frame.time >= no_older_than:
            snapshot = await self._desk.stream.fresh()
        return self._desk.sight.look(snapshot, unread)

    async def _person(self) -> None:
        if self._desk.desktop.person is None:
            return
        rule = self._services.settings.guards.stop
        presses = Burst(rule.presses, rule.within)
        async for event in self._desk.desktop.person.inputs():
            guards = self._services.settings.guards
            if guards.stop != rule:
                rule, presses = guards.stop, Burst(guards.stop.presses, guards.stop.within)
            latest = self._desk.stream.latest
            self._services.inputs.add_person(
                event, latest.windows if latest else None, now() - _EVENT_LATENCY
            )
            self._desk.lease.yield_to_person(guards.person_idle)
            if event.kind == "key" and event.key == rule.key:
                presses.add(now())
                if presses.full(now()):
                    presses.clear()
                    self._stop(f"the {rule.key.upper()} key")

    async def _corner(self) -> None:
        """Only while Truehand is driving: at other times a corner is just a corner."""
        desk = self._desk
        while True:
            await self._driving.wait()
            resting = await desk.desktop.input.position()
            while self._driving.is_set():
                await asyncio.sleep(_CORNER_POLL)
                point, latest = await desk.desktop.input.position(), desk.stream.latest
                thrown = (
                    point not in (resting, desk.pointer)
                    and latest
                    and in_corner(point, latest.frame.layout.bounds)
                )
                if thrown and self._services.settings.guards.stop.corner:
                    self._stop("the pointer in a corner")
                resting = point


def _small(look: Look) -> list[Window]:
    return [window for window in look.stack if may_be_popup(window, look.layout.bounds)]
