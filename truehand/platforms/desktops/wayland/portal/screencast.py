"""Frames from the portal's video streams, which carry a picture only when something was repainted."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress

from truehand.model.errors import DisplayUnavailable
from truehand.model.frame import Frame
from truehand.model.geometry import Layout
from truehand.platforms.desktops.wayland.lifeline import DEADLINE, HEARTBEAT
from truehand.platforms.desktops.wayland.pictures import compose
from truehand.platforms.desktops.wayland.portal.pipewire import PipeWire
from truehand.platforms.desktops.wayland.portal.session import Session
from truehand.platforms.desktops.wayland.wire import Wire

_REPAINT = 0.035
"""Two refreshes: one for the compositor to paint what it has been given, and one to send it."""
_PROMPT, _MOST_REPAINTS = 0.004, 5
_TRUST = 2.0
"""Seconds for which silence is taken for a still screen. After that, a frame needs a new picture."""
_PICTURE_TAKES, _LINKING_TAKES = 3.0, 30.0


class ScreenCast:
    def __init__(self, wire: Wire, session: Session, obstacle: Callable[[], Awaitable[str | None]]) -> None:
        self._wire, self._lifeline, self._session, self._obstacle = wire, wire.lifeline, session, obstacle
        self._pipewire = PipeWire()
        self._loop = asyncio.get_running_loop()
        self._news, self._turn = asyncio.Event(), asyncio.Lock()
        self._frame: Frame | None = None
        self._shown: list[int] = []
        """How many pictures of each monitor had come when the last frame was made."""
        self._alive_at: dict[int, tuple[int, float]] = {}
        self._restarting: asyncio.Task[None] | None = None

    async def start(self) -> None:
        descriptor, nodes = await self._session.open_pipewire(), [s.node for s in self._session.streams]
        await asyncio.to_thread(self._pipewire.connect, descriptor, nodes, self._tell)
        if not await self.until(lambda: all(feed.streaming for feed in self._pipewire.feeds), _LINKING_TAKES):
            raise DisplayUnavailable(
                "PipeWire did not connect the desktop's video stream.", "See that WirePlumber is running."
            )
        await self._pictures_after([0] * len(nodes))
        await self.frame()
        self._lifeline.stirred.set()

    async def close(self) -> None:
        if self._restarting:
            self._restarting.cancel()
        await asyncio.to_thread(self._pipewire.close)

    @property
    def layout(self) -> Layout:
        """Its monitors are in the order of the session's streams."""
        assert self._frame
        return self._frame.layout

    def cursor(self) -> tuple[float, float] | None:
        """Where on the desktop the pointer was last reported to be, if it was."""
        for feed, monitor in zip(self._pipewire.feeds, self.layout.monitors, strict=True):
            if (
                (at := feed.cursor)
                and 0 <= at[0] < monitor.pixels.width
                and 0 <= at[1] < monitor.pixels.height
            ):
                return monitor.bounds.x + at[0] / monitor.scale, monitor.bounds.y + at[1] / monitor.scale
        return None

    async def until(self, holds: Callable[[], object], seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds():
                    self._news.clear()
                    await self._lifeline.wait(self._news.wait(), "PipeWire", seconds + 1)
        return bool(holds())

    async def frame(self) -> Frame:
        async with self._turn:
            time = self._loop.time()
            await self._let_paint()
            await self._session.check()
            if not all(time - alive < _TRUST for _, alive in self._alive_at.values()):
                await self._restart()
            try:
                while not await self._refresh(time):
                    await self._restart()
            except asyncio.CancelledError:
                self._lifeline.stirred.set()  # The caller never saw whatever it was woken for.
                raise
            assert self._frame
            return self._frame

    async def changed(self) -> None:
        while not await self._lifeline.stirred_within(HEARTBEAT):
            await self._wire.roundtrip()
        await self._session.check()

    async def obstacle(self) -> str | None:
        await self._session.check()
        return await self._obstacle()

    async def _let_paint(self) -> None:
        """A compositor that answers late was painting, and has yet to send that picture."""
        await self._wire.roundtrip()
        for _ in range(_MOST_REPAINTS):
            due = self._loop.time() + _REPAINT + _PROMPT
            await asyncio.sleep(_REPAINT)
            await self._wire.roundtrip()
            if self._loop.time() <= due:
                return

    def _counts(self) -> list[int]:
        return [feed.pictures for feed in self._pipewire.feeds]

    async def _refresh(self, time: float) -> bool:
        self._lifeline.stirred.clear()
        counts, before = self._counts(), self._frame
        if before and counts == self._shown:
            self._frame = before.patched((), time)
        elif frame := await asyncio.to_thread(self._compose, time):
            self._frame, self._shown = frame, counts
        else:
            return False
        return True

    def _compose(self, time: float) -> Frame | None:
        pictures = []
        for stream, pixels in zip(self._session.streams, self._pipewire.pictures(), strict=True):
            if pixels is None:
                return None
            pictures.append((stream.bounds, pixels))
        return compose(self._frame, pictures, time)

    async def _restart(self) -> None:
        """A restarted stream begins with a picture, which tells a still screen from a stalled feed."""
        if not self._restarting or self._restarting.done():
            self._restarting = asyncio.create_task(self._restart_until_a_picture_comes())
            self._restarting.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.shield(self._restarting)

    async def _restart_until_a_picture_comes(self) -> None:
        feeds, give_up = self._pipewire.feeds, self._loop.time() + DEADLINE
        while self._loop.time() < give_up:
            await asyncio.to_thread(self._pipewire.set_active, False)
            await self.until(lambda: not any(feed.streaming for feed in feeds), _PICTURE_TAKES)
            await self._wire.roundtrip()
            counts = self._counts()
            await asyncio.to_thread(self._pipewire.set_active, True)
            if await self._pictures_after(counts):
                return
        self._session.end(f"The desktop sent no picture for {DEADLINE:g} s.")
        await self._session.check()

    async def _pictures_after(self, counts: list[int]) -> bool:
        return await self.until(lambda: all(map(int.__gt__, self._counts(), counts)), _PICTURE_TAKES)

    def _tell(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._take_note)

    def _take_note(self) -> None:
        self._news.set()
        for index, feed in enumerate(self._pipewire.feeds):
            if feed.failure:
                self._session.end(f"The desktop's video stream has ended: {feed.failure}.")
            if feed.pictures > self._alive_at.get(index, (0, -math.inf))[0]:
                self._alive_at[index] = (feed.pictures, self._loop.time())
        if self._counts() != self._shown:
            self._lifeline.stirred.set()
