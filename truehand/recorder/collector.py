"""Fills a timeline while the person works. It reads no text, so that it is never behind a quick hand."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable

from truehand.engine.run.trace import now
from truehand.model.geometry import Point
from truehand.model.keys import MODIFIERS
from truehand.model.ports import Desktop
from truehand.model.screen import PersonInput, Window, WindowId, WindowKind
from truehand.observers.difference import same_pixels
from truehand.observers.stream import FrameStream
from truehand.recorder.timeline import Moment, Timeline, TreeReading

_FRAME_GAP, _TREE_GAP = 0.02, 0.04
_RECENT = 100
_CLOCK_SLACK = 0.003
_FIRST_SAMPLE, _LEAD_IN_SAMPLE = 0.15, 0.3
_TYPING_SAMPLE = 0.1
_SHORTEST_WAIT, _QUIET, _LONGEST_WAIT = 1.2, 0.4, 3.0
_HOVER_FADES = 0.4
_MOST_BYTES = 1024**3


class Collector:
    def __init__(self, desktop: Desktop, timeline: Timeline) -> None:
        self.timeline = timeline
        self.full = asyncio.Event()
        """Set once the timeline has no room for more."""
        self._desktop = desktop
        self._stream = FrameStream(desktop.capture, desktop.windows)
        self._recent: deque[Moment] = deque(maxlen=_RECENT)
        self._last_input: float | None = None
        self._changed_at = 0.0
        self._tiles: set[int] = set()
        self._bytes = 0

    async def begin(self) -> None:
        """The first press finds the screen and the trees already known."""
        for window in (await self._take()).windows:
            if window.visible and window.kind in (WindowKind.NORMAL, WindowKind.DIALOG):
                await self._read_tree(window)
        self._keep(await self._take())

    async def watch_screen(self) -> None:
        while True:
            earlier, moment = self._recent[-1], await self._take()
            if moment.lasting != earlier.lasting:
                self._keep(earlier)
                self._keep(moment)
            elif moment.time - self.timeline.moments[-1].time >= self._sample_gap(moment.time):
                self._keep(moment)
            await asyncio.sleep(_FRAME_GAP)

    async def watch_trees(self) -> None:
        """One task to a window, so that a slow page does not hold up its menu."""
        reading: dict[WindowId, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while self._desktop.accessibility:
                moment = self._recent[-1]
                reading = {key: task for key, task in reading.items() if not task.done()}
                pointed = moment.window_at(moment.pointer)
                for window in moment.windows:
                    in_use = window.focused or window == pointed or window.kind == WindowKind.MENU
                    if in_use and window.visible and window.id not in reading:
                        reading[window.id] = tasks.create_task(self._read_tree(window))
                await asyncio.sleep(_TREE_GAP)

    async def listen(self, inputs: AsyncIterator[PersonInput], wanted: Callable[[PersonInput], bool]) -> None:
        async for item in inputs:
            if item.kind == "motion" or not wanted(item) or item.key in MODIFIERS:
                continue
            past = (each for each in reversed(self._recent) if each.time < item.time - _CLOCK_SLACK)
            before = next(past, None)
            typing = item.text and self.timeline.inputs and self.timeline.inputs[-1].text
            if before and not (typing and before.time - self.timeline.moments[-1].time < _TYPING_SAMPLE):
                self._keep(before)
            self.timeline.inputs.append(item)
            self._last_input = item.time

    async def let_finish(self) -> None:
        """Give the last input time to show its result, and see what stays once the pointer has left."""
        if self._last_input is None:
            return
        began = now()
        while now() - began < _LONGEST_WAIT and (
            now() - self._last_input < _SHORTEST_WAIT or now() - self._changed_at < _QUIET
        ):
            await asyncio.sleep(0.05)
        self._keep(last := self._recent[-1])
        window = last.window_at(last.pointer)
        if window and window.kind != WindowKind.MENU and window.id not in self.timeline.ignored:
            inner, outer = window.rect, window.outer
            bare = Point(inner.center.x, (outer.y + inner.y) // 2 if inner.y - outer.y > 4 else inner.y + 2)
            if last.window_at(bare) == window and last.snapshot.frame.layout.shows(bare):
                await self._desktop.input.move(bare)
                await asyncio.sleep(_HOVER_FADES)
                self._keep(await self._take())
                if await self._desktop.input.position() == bare:
                    await self._desktop.input.move(last.pointer)

    def _sample_gap(self, time: float) -> float:
        """Close together just after an input, to catch a brief message; far apart in a long pause."""
        if self._last_input is None:
            return max(_LEAD_IN_SAMPLE, (time - self.timeline.moments[0].time) / 4)
        crowded = self._bytes > _MOST_BYTES / 2
        return max(_FIRST_SAMPLE, (time - self._last_input) / 3) * (10 if crowded else 1)

    async def _take(self) -> Moment:
        snapshot = await self._stream.fresh()
        taken = now()
        moment = Moment(snapshot, await self._desktop.input.position(), taken)
        if self._recent and not same_pixels(self._recent[-1].snapshot.frame, snapshot.frame):
            self._changed_at = taken
        self._recent.append(moment)
        return moment

    def _keep(self, moment: Moment) -> None:
        if self.timeline.keep(moment):
            fresh = [tile for tile in moment.snapshot.frame.tiles if id(tile) not in self._tiles]
            self._tiles.update(map(id, fresh))
            self._bytes += sum(tile.nbytes for tile in fresh)
            if self._bytes > _MOST_BYTES:
                self.full.set()

    async def _read_tree(self, window: Window) -> None:
        tree, began = self._desktop.accessibility, now()
        if tree is None or window.id in self.timeline.ignored:
            return
        if (nodes := await tree.nodes(window, within=window.rect)) and not nodes.unread:
            readings = self.timeline.trees.setdefault(window.id, [])
            same = bool(readings) and readings[-1].nodes == nodes
            # One reading after each input says that nothing changed; more would say no more.
            if not same or readings[-1].began < (self._last_input or 0.0) + _FIRST_SAMPLE:
                readings.append(TreeReading(window, began, now(), readings[-1].nodes if same else nodes))
