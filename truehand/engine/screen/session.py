"""An attached desktop with its observers and its input lease."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Any, Protocol

import structlog

from truehand.engine.input.lease import Lease
from truehand.model.errors import DisplayUnavailable
from truehand.model.geometry import Point, Rect
from truehand.model.ports import Desktop, TextReader
from truehand.model.screen import Window, WindowId
from truehand.model.windows import real_id
from truehand.observers.sight import Look, Sight
from truehand.observers.stream import FrameStream, Snapshot


@contextmanager
def outlived(task: str) -> Iterator[None]:
    """Only a lost desktop may end the tasks that attend it: the emergency stop is one of them."""
    try:
        yield
    except Exception as error:
        if ExceptionGroup("", [error]).subgroup(DisplayUnavailable):
            raise
        structlog.get_logger().error(f"{task} failed and will be tried again", error=repr(error))


class Popups(Protocol):
    step: Any
    """The `StepContext` of the latest step of the job that has the desktop, if one has it."""

    async def make_way(self, look: Look, windows: Sequence[Window]) -> bool:
        """Deal with a known popup in front of these windows. True if there was one."""

    async def blocked_by(self, look: Look, blocker: Window) -> None:
        """A job cannot go on because of this window, or of something in it."""

    def standing_by(self, run_id: str) -> AbstractAsyncContextManager[None]:
        """While a rule's run waits for a person, it leaves the input to others."""

    def last_view(self, window_id: WindowId) -> Look | None:
        """The latest look at an unknown popup in which nothing covered it."""

    def awaits_answer(self, window: Window) -> bool:
        """Whether a rule is asking a person about this window, or about something in it."""


class DesktopSession:
    popups: Popups

    def __init__(self, desktop: Desktop, reader: TextReader) -> None:
        self.desktop = desktop
        self.stream = FrameStream(desktop.capture, desktop.windows)
        self.sight = Sight(reader, desktop.accessibility)
        self.lease = Lease()
        self.animations: Callable[[], Sequence[Rect]] = tuple
        """The regions that move without end."""
        self.pointer: Point | None = None
        """Where Truehand last put the pointer."""
        self.pressed_at = -math.inf
        """When it last clicked."""

    async def look(self, earlier: Snapshot | None = None) -> Look:
        snapshot = earlier or await self.stream.fresh()
        self.sight.remember(snapshot)
        return self.sight.look(snapshot)

    async def trouble(self, look: Look) -> str | None:
        """Why nothing on this look can be believed."""
        if look.snapshot.blank:
            return "the screen is black or blank"
        return await self.desktop.capture.obstacle()

    async def move(self, to: Point) -> None:
        self.pointer = to
        await self.desktop.input.move(to)

    async def caught_up(self, window: Window | None, patience: float, *, else_wait: float = 0.0) -> bool:
        """Wait until the window's program has worked through its input. False if it is too busy to."""
        windows, window_id = self.desktop.windows, real_id(window)
        answer = await windows.responds(window_id, patience) if windows and window_id is not None else None
        if answer is None:
            await asyncio.sleep(else_wait)
        return answer is not False
