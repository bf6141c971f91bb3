"""Apple's frameworks and the libraries over them, and the threads on which they are called."""

from __future__ import annotations

import asyncio
import importlib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import numpy as np

from truehand.model.errors import DisplayUnavailable, TruehandError
from truehand.model.frame import Pixels
from truehand.model.geometry import Rect

T = TypeVar("T")
DEADLINE = 20.0
_MOST_DISPLAYS = 32
_COMBINED_SESSION, _ANY_INPUT = 0, 0xFFFFFFFF


@dataclass(frozen=True, slots=True)
class Mac:
    quartz: Any
    services: Any
    """ApplicationServices, which has the Accessibility API."""
    gui: Any
    """PyAutoGUI."""
    grab: Callable[[Rect], Pixels]
    """An area in points, at the resolution of the sharpest display in it."""
    pool: Callable[[], AbstractContextManager[object]]
    """An autorelease pool, without which a thread never frees what the frameworks give it."""
    asked: set[str] = field(default_factory=set)
    """The permissions that this process has asked for."""

    def displays(self) -> list[Rect]:
        _, numbers, count = self.quartz.CGGetActiveDisplayList(_MOST_DISPLAYS, None, None)
        bounds = (self.quartz.CGDisplayBounds(number) for number in (numbers or ())[:count])
        return list(dict.fromkeys(rect_of(*each.origin, *each.size) for each in bounds))  # Mirrors coincide.

    def last_input(self) -> float:
        """When anyone last sent any input, on the clock of `time.monotonic`."""
        ago = self.quartz.CGEventSourceSecondsSinceLastEventType(_COMBINED_SESSION, _ANY_INPUT)
        return time.monotonic() - float(ago)

    def obstacle(self) -> str | None:
        session = self.quartz.CGSessionCopyCurrentDictionary()
        if session is None:
            raise DisplayUnavailable(
                "There is no desktop session.", "Run Truehand as the user who is logged in at this Mac."
            )
        if session.get("CGSSessionScreenIsLocked"):
            return "the screen is locked"
        if not session.get("kCGSSessionOnConsoleKey"):
            return "another user has the screen"
        return (
            "the display is asleep" if self.quartz.CGDisplayIsAsleep(self.quartz.CGMainDisplayID()) else None
        )


def rect_of(x: float, y: float, width: float, height: float) -> Rect:
    return Rect(round(x), round(y), round(width), round(height))


@cache
def load() -> Mac:
    try:
        quartz, services, gui, objc, mss, darwin = map(
            importlib.import_module,
            ("Quartz", "ApplicationServices", "pyautogui", "objc", "mss", "mss.darwin"),
        )
    except ImportError as error:
        raise TruehandError(f"{error.name} cannot be imported: {error}.", "Reinstall Truehand.") from None
    # The engine has its own pacing and its own stop in the corner.
    vars(gui).update(PAUSE=0, FAILSAFE=False)
    # By default mss halves a Retina picture, and small text with it.
    vars(darwin)["IMAGE_OPTIONS"] &= ~darwin.kCGWindowImageNominalResolution
    grabber = mss.MSS()

    def grab(area: Rect) -> Pixels:
        try:
            shot = grabber.grab((area.x, area.y, area.right, area.bottom))
        except mss.ScreenShotError as error:
            raise DisplayUnavailable(f"The screen cannot be captured: {error}") from None
        return np.frombuffer(shot.raw, np.uint8).reshape(shot.height, shot.width, 4)[..., :3]

    return Mac(quartz, services, gui, grab, objc.autorelease_pool)


class Worker:
    """One thread. A call that has begun is seen to its end, even if its caller is cancelled."""

    def __init__(self, mac: Mac, name: str) -> None:
        self._mac, self._thread = mac, ThreadPoolExecutor(1, f"macos-{name}")

    async def call(self, work: Callable[..., T], *arguments: object) -> T:
        def pooled() -> T:
            with self._mac.pool():
                return work(*arguments)

        job = self._thread.submit(pooled)
        result = asyncio.wrap_future(job)
        result.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            if not (await asyncio.wait([result], timeout=DEADLINE))[0]:
                job.cancel()
                raise DisplayUnavailable(f"macOS did not answer within {DEADLINE:g} s.")
        except asyncio.CancelledError:
            if not job.cancel():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([result], timeout=DEADLINE)
            raise
        return result.result()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
