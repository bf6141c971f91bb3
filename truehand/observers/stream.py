"""The one feed of frames and window lists that every other observer reads."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from truehand.model.errors import DisplayUnavailable
from truehand.model.frame import TILE, Frame
from truehand.model.geometry import PixelBox
from truehand.model.ports import Capture, Windows
from truehand.model.screen import Window, WindowKind
from truehand.observers.difference import GRAIN, difference, same_pixels, squares

# Each unasked frame runs up a debt in seconds, which time pays off. The pump rests while it owes more than
# the allowance, so a dialog is followed paint by paint and a video only a few times a second.
_DEBT_PER_FRAME = 0.05
_DEBT_PER_TILE = 0.0015
_LONGEST_REST = 0.5
_ALLOWANCE = 0.6
_CONSISTENCY_TRIES = 4
NEXT_PAINT = 0.005
"""How often to ask for a frame while a key's echo is awaited, because typing sends the pump to rest."""


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    frame: Frame
    windows: tuple[Window, ...] | None
    """The same before and after the frame was taken; None if the desktop cannot list its windows."""
    blank: bool = False
    """The feed shows one flat colour where there should be something to see."""


class FrameStream:
    """Keeps the newest snapshot, and when each part of the screen last changed."""

    def __init__(self, capture: Capture, windows: Windows | None) -> None:
        self.latest: Snapshot | None = None
        self._capture = capture
        self._windows = windows
        self._taking: asyncio.Task[Snapshot] | None = None
        self._next: asyncio.Task[Snapshot] | None = None
        self._news = asyncio.Event()
        self._failure: DisplayUnavailable | None = None
        self._changed_at = np.zeros((0, 0))

    async def run(self) -> None:
        """Follow the screen until cancelled. Raises `DisplayUnavailable` once it is lost."""
        clock = asyncio.get_running_loop().time
        paid_at = clock()
        try:
            await self.fresh()
            while True:
                await self._capture.changed()
                if (rest := paid_at - clock() - _ALLOWANCE) > 0:
                    await asyncio.sleep(rest)
                before = self.latest
                paid_at = max(paid_at, clock()) + _debt(before, await self.fresh())
        except DisplayUnavailable as error:
            self._failure = error
            self._announce()
            raise
        finally:
            if takes := [task for task in (self._taking, self._next) if task]:
                await asyncio.wait(takes)

    async def fresh(self) -> Snapshot:
        """A snapshot captured after this call began. Callers that wait together share one."""
        if self._next is None:
            self._next = asyncio.create_task(self._take_in_turn())
            self._next.add_done_callback(lambda task: task.cancelled() or task.exception())
        # A capture uses up the desktop's notice of change, so it must be kept even if its caller leaves.
        return await asyncio.shield(self._next)

    async def after(self, snapshot: Snapshot, timeout: float | None) -> Snapshot:
        """The newest snapshot as soon as it differs from this one, or else a fresh one at the timeout."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while True:
                    if self._failure:
                        raise self._failure
                    latest = self.latest
                    if latest and not (
                        latest.windows == snapshot.windows and same_pixels(latest.frame, snapshot.frame)
                    ):
                        return latest
                    await self._news.wait()
        return await self.fresh()

    def still_for(self, box: PixelBox) -> float:
        """For how many seconds, up to the latest frame, the box was seen unchanged but for a caret."""
        if self.latest is None or self.latest.blank or self._failure:
            return 0.0
        box = box.clip(self.latest.frame.box)
        if not box.area:
            return 0.0
        return self.latest.frame.time - float(self._changed_at[squares(box, GRAIN)].max())

    async def _take_in_turn(self) -> Snapshot:
        if self._taking and not self._taking.done():
            await asyncio.wait([self._taking])
        self._taking, self._next = self._next, None
        try:
            frame, windows = await self._look()
            self._failure = None
            return self._keep(frame, windows)
        except DisplayUnavailable as error:
            self._failure = error
            raise
        finally:
            self._announce()

    async def _look(self) -> tuple[Frame, tuple[Window, ...] | None]:
        if self._windows is None:
            return await self._capture.frame(), None
        before = self.latest.windows if self.latest else await self._windows.stack()
        # Bounded, because a window that is being dragged never gives the same list twice.
        for _ in range(_CONSISTENCY_TRIES):
            frame = await self._capture.frame()
            windows = await self._windows.stack()
            if windows == before:
                break
            before = windows
        return frame, windows

    def _keep(self, frame: Frame, windows: tuple[Window, ...] | None) -> Snapshot:
        last = self.latest
        if last is None or last.blank or last.frame.layout != frame.layout:
            shape = [-(-side // TILE) * TILE // GRAIN for side in (frame.box.height, frame.box.width)]
            self._changed_at = np.full(shape, frame.time, float)
        elif (change := difference(last.frame, frame)).box.area:
            np.copyto(self._changed_at[squares(change.box, GRAIN)], frame.time, where=change.grains)
        unchanged = last and last.frame.tiles is frame.tiles and last.windows == windows
        self.latest = Snapshot(
            frame, windows, last.blank if last and unchanged else _is_blank(frame, windows)
        )
        return self.latest

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()


def _debt(before: Snapshot | None, after: Snapshot) -> float:
    pairs = zip(before.frame.tiles if before else (), after.frame.tiles, strict=False)
    return min(_LONGEST_REST, _DEBT_PER_FRAME + _DEBT_PER_TILE * sum(old is not new for old, new in pairs))


def _is_blank(frame: Frame, windows: tuple[Window, ...] | None) -> bool:
    colour = frame.tiles[0][0, 0].tobytes()
    if windows is None:
        suspect = not any(colour)
    else:
        # An empty desktop is often plain black, and programs can still be launched on it.
        bounds = frame.layout.bounds
        suspect = any(w.visible and w.kind != WindowKind.DESKTOP and w.rect.overlaps(bounds) for w in windows)
    if not suspect or any(tile[-1, -1].tobytes() != colour for tile in frame.tiles):
        return False
    flat = colour * TILE**2
    return all(flat.startswith(tile.tobytes()) for tile in frame.tiles)
