"""Frames from mss. Windows does not say what was repainted, so the screen is polled."""

from __future__ import annotations

import asyncio
import importlib
import time
from collections.abc import Sequence
from contextlib import suppress
from ctypes import POINTER, c_ssize_t
from ctypes.wintypes import BOOL, HANDLE, RECT
from functools import cache
from typing import Any, cast

import cv2
import mss
import numpy as np

from truehand import win32
from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import Layout, Monitor, PixelBox, Rect
from truehand.platforms.desktops.windows import session as sessions
from truehand.platforms.desktops.windows.api import rect_of, user32
from truehand.platforms.desktops.windows.session import Session

_BUSY_POLL, _IDLE_POLL = 0.1, 0.5
_IDLE_AFTER = 5.0
_SHORTEST_GAP = 0.02


def layout_of(monitors: Sequence[Rect]) -> Layout:
    """Monitors left of or above the main one have negative coordinates; a frame has none."""
    corner = Rect.around(monitors)
    return Layout(
        tuple(Monitor(each, PixelBox(*each.moved(-corner.x, -corner.y).as_tuple())) for each in monitors)
    )


def monitors() -> list[Rect]:
    found: list[Rect] = []

    def note(_monitor: int, _context: int, area: Any, _data: int) -> bool:
        found.append(rect_of(area.contents))
        return True

    user32.EnumDisplayMonitors(None, None, _monitor_callback()(note), 0)
    return found


@cache
def _monitor_callback() -> Any:
    return win32.callback(BOOL, HANDLE, HANDLE, POINTER(RECT), c_ssize_t)


def _open_grabber() -> mss.MSS:
    """CAPTUREBLT makes the pointer blink at each grab. Since Windows 8, layered windows show without it."""
    vars(importlib.import_module("mss.windows.gdi"))["CAPTUREBLT"] = 0
    return mss.MSS()


class WindowsCapture:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._thread = session.thread("capture")
        self._grabber: mss.MSS | None = None
        self._frame: Frame | None = None
        self._raw = b""

    async def frame(self) -> Frame:
        self._session.stirred.clear()
        return await self._thread.call(self._capture, self._session.loop.time())

    async def changed(self) -> None:
        session = self._session
        await asyncio.sleep(_SHORTEST_GAP)
        with suppress(TimeoutError):
            idle = time.monotonic() - session.stirred_at > _IDLE_AFTER
            async with asyncio.timeout((_IDLE_POLL if idle else _BUSY_POLL) - _SHORTEST_GAP):
                await session.stirred.wait()
        session.check()

    async def obstacle(self) -> str | None:
        return await self._thread.call(sessions.obstacle)

    async def close(self) -> None:
        await self._thread.finish(self._drop_grabber)

    def _capture(self, began: float) -> Frame:
        cause: object = "there is no monitor"
        for _ in range(3):  # A grab fails while the resolution changes.
            self._session.check_connected()
            try:
                if shown := monitors():
                    return self._grab(layout_of(shown), began)
            except mss.ScreenShotError as error:
                cause = error
            self._drop_grabber()
            time.sleep(0.05)
        self._session.lose(
            f"The screen cannot be captured: {sessions.obstacle() or cause}.",
            "Unlock it. A minimised Remote Desktop window has no screen either.",
        )
        self._session.check()
        raise AssertionError

    def _grab(self, layout: Layout, began: float) -> Frame:
        before = self._frame if self._frame and self._frame.layout == layout else None
        if before is None:
            self._drop_grabber()  # Its bitmap is for the old screen.
        self._grabber = self._grabber or _open_grabber()
        area = layout.bounds
        raw = bytes(self._grabber.grab((area.x, area.y, area.right, area.bottom)).raw)
        if before and raw == self._raw:
            after = before.patched([], began)
        else:
            padded = np.frombuffer(raw, np.uint8).reshape(area.height, area.width, 4)
            pixels = cast(Pixels, cv2.cvtColor(padded, cv2.COLOR_BGRA2BGR))
            after = (
                before.patched([(before.box, pixels)], began) if before else Frame.of(pixels, layout, began)
            )
            self._session.stirred_at = time.monotonic()
        self._frame, self._raw = after, raw
        return after

    def _drop_grabber(self) -> None:
        grabber, self._grabber, self._frame = self._grabber, None, None
        if grabber:
            with suppress(mss.ScreenShotError):
                grabber.close()
