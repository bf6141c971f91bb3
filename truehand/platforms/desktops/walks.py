"""Reads a tree part by part on a worker thread, for the systems whose accessibility calls block."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from truehand.model.geometry import Rect
from truehand.model.screen import Listing, Window, WindowId

_GLANCE, _DEADLINE = 1.0, 3.0
"""Seconds for a listing, and for an area that a step needs."""
_SLICE = 0.05
"""After so long the thread is free for other questions."""
_TRUSTED_FOR = 1.0
_MOST_PARTS, _MOST_WINDOWS = 20_000, 16

Run = Callable[[Callable[[], None]], Awaitable[bool]]
"""Runs a function on the thread. False if the program did not answer."""


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """Something that is still to be read."""

    rect: Rect
    """Where its controls are likely to be."""
    view: Rect
    """Where they can be."""
    read: Callable[[], Iterable[Part]]
    """Keeps what it has read, and gives the parts inside."""


class Walk:
    def __init__(self, window: Window, root: Part, listed: Callable[[], Listing], run: Run) -> None:
        self.window, self.began = window, time.monotonic()
        self._parts, self._listed, self._run = [root], listed, run
        self._first, self._count = window.rect, 0
        self._ended = math.inf
        self._given = self._stopped = False
        self._waiting = 0
        self._progress = asyncio.Event()
        self._task = asyncio.create_task(self._go())

    def stop(self) -> None:
        """Once nobody is waiting for it."""
        self._stopped = True

    def serves(self, acted_at: float, changed_at: float) -> bool:
        """It outlasts changes of the screen until it has been given whole, or a slow one never would be."""
        if self.began <= acted_at or (self._task.done() and self._parts):
            return False
        recent = time.monotonic() - self._ended < _TRUSTED_FOR
        return recent and (not self._given or changed_at < self.began)

    async def listing(self, within: Rect | None) -> Listing | None:
        self._first, self._waiting = within or self._first, self._waiting + 1
        try:
            async with asyncio.timeout(_GLANCE if within is None else _DEADLINE):
                while not self._task.done() and not self._unread().covers(within or self.window.rect):
                    await self._progress.wait()
        except TimeoutError:
            pass
        finally:
            self._waiting -= 1
        if self._task.done():
            self._task.result()
        unread = self._unread().unread  # Before the nodes, since the thread may go on reading.
        nodes, self._given = self._listed(), not unread
        return Listing(nodes, unread, nodes.sheets).or_no_tree()

    def _unread(self) -> Listing:
        return Listing((), dict.fromkeys(part.view for part in list(self._parts) if part.view.area))

    async def _go(self) -> None:
        try:
            while self._parts and self._count < _MOST_PARTS and (self._waiting or not self._stopped):
                if not await self._run(self._read_some):
                    break
                self._progress.set()
                self._progress = asyncio.Event()
        finally:
            self._ended = time.monotonic()
            self._progress.set()

    def _read_some(self) -> None:
        limit = time.monotonic() + _SLICE
        while self._parts and time.monotonic() < limit:
            part = next((each for each in self._parts if each.rect.overlaps(self._first)), self._parts[0])
            self._parts += list(part.read())
            self._parts.remove(part)
            self._count += 1


class Walks:
    """The latest walk of each window."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._walks: dict[WindowId, Walk] = {}

    def current(self, window: Window, acted_at: float, changed_at: float) -> Walk | None:
        """`acted_at` is the time of the last input, and `changed_at` that of the screen's last change."""
        walk = self._walks.get(window.id)
        return walk if walk and walk.window == window and walk.serves(acted_at, changed_at) else None

    def begin(self, window: Window, root: Part, listed: Callable[[], Listing]) -> Walk:
        if earlier := self._walks.pop(window.id, None):
            earlier.stop()
        if len(self._walks) >= _MOST_WINDOWS:
            self._walks.pop(next(iter(self._walks))).stop()
        walk = self._walks[window.id] = Walk(window, root, listed, self._run)
        return walk
