"""The log-on session: whether it can be seen and driven, and the threads that talk to it."""

from __future__ import annotations

import asyncio
import ctypes
import os
import struct
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes import byref
from ctypes.wintypes import DWORD
from typing import TypeVar

from truehand.model.errors import DisplayUnavailable
from truehand.platforms.desktops.windows.api import kernel32, user32, wtsapi32
from truehand.win32 import PTR

T = TypeVar("T")

DEADLINE = 20.0
_PER_MONITOR_V2 = -4
_THIS_SESSION, _CONNECT_STATE, _SESSION_INFO_EX = 0xFFFFFFFF, 8, 25
_DISCONNECTED, _LOCKED = 4, 0
_READ_OBJECTS, _NAME = 0x1, 2
_RECONNECT = "Connect again. To leave Remote Desktop with the screen alive: tscon %SESSIONNAME% /dest:console"


def use_true_pixels() -> None:
    """Otherwise Windows scales coordinates and pictures on any monitor that is not at 100%.

    The process may have chosen already, as a host program's often has; a thread can still choose.
    """
    with suppress(AttributeError):  # before Windows 10 1703, where mss asks for the older kind
        user32.SetProcessDpiAwarenessContext(_PER_MONITOR_V2)


def use_true_pixels_on_this_thread() -> None:
    with suppress(AttributeError):
        user32.SetThreadDpiAwarenessContext(_PER_MONITOR_V2)


def session_of(pid: int) -> int:
    session = DWORD()
    kernel32.ProcessIdToSessionId(pid, byref(session))
    return session.value


def is_disconnected() -> bool:
    return _ask(_CONNECT_STATE)[:4] == struct.pack("<I", _DISCONNECTED)


def obstacle() -> str | None:
    return obstacle_from(_ask(_SESSION_INFO_EX), _input_desktop())


def obstacle_from(session_info: bytes, input_desktop: str | None) -> str | None:
    """The lock screen's picture is shown on the user's own desktop, so only the session tells of it."""
    if len(session_info) >= 20 and struct.unpack_from("<I12xi", session_info) == (1, _LOCKED):
        return "the screen is locked"
    if input_desktop is None or input_desktop.lower() == "winlogon":
        return "the sign-in screen or an administrator prompt has the screen"
    return "the screen saver is on" if input_desktop.lower() == "screen-saver" else None


def _ask(what: int) -> bytes:
    """Empty where Remote Desktop Services cannot say."""
    answer, size = PTR(), DWORD()
    if not wtsapi32.WTSQuerySessionInformationW(None, _THIS_SESSION, what, byref(answer), byref(size)):
        return b""
    content = ctypes.string_at(answer, size.value)
    wtsapi32.WTSFreeMemory(answer)
    return content


def _input_desktop() -> str | None:
    """None for one that programs may not open."""
    if not (desktop := user32.OpenInputDesktop(0, False, _READ_OBJECTS)):
        return None
    name = ctypes.create_unicode_buffer(256)
    user32.GetUserObjectInformationW(desktop, _NAME, name, ctypes.sizeof(name), None)
    user32.CloseDesktop(desktop)
    return name.value


class Session:
    """What the ports share."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.stirred = asyncio.Event()
        self.stirred_at = time.monotonic()
        """When input was last sent, or a window or a pixel was last seen to change."""
        self.acted_at = self.stirred_at
        """The same without the pixels."""
        self.on_loss: list[Callable[[], object]] = [self.stirred.set]
        self._loss: tuple[str, str | None] | None = None
        self._threads: list[ThreadPoolExecutor] = []

    def stir(self) -> None:
        self.stirred_at = self.acted_at = time.monotonic()
        self.stirred.set()

    def soon(self, function: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self.loop.call_soon_threadsafe(function, *arguments)

    def check(self) -> None:
        if self._loss:
            raise DisplayUnavailable(*self._loss)

    def check_connected(self) -> None:
        """On any thread."""
        if session_of(os.getpid()) == 0:
            hint = "Use `truehand service install`, which starts it in your own session."
            self.lose("Truehand runs as a Windows service, and those have no desktop.", hint)
        elif is_disconnected():
            self.lose("The Windows session is disconnected, so it has no screen.", _RECONNECT)
        self.check()

    def lose(self, message: str, suggestion: str | None = None) -> None:
        self._loss = self._loss or (message, suggestion)
        for tell in self.on_loss:
            self.soon(tell)

    def thread(self, name: str) -> Thread:
        pool = ThreadPoolExecutor(1, f"truehand-{name}", initializer=use_true_pixels_on_this_thread)
        self._threads.append(pool)
        return Thread(self, pool, name)

    def close(self) -> None:
        self.lose("The desktop has been closed.")
        for pool in self._threads:
            pool.shutdown(wait=False)


class Thread:
    """Calls run in order. One that is cancelled either never starts or runs to its end."""

    def __init__(self, session: Session, pool: ThreadPoolExecutor, name: str) -> None:
        self._session, self._pool, self._name = session, pool, name

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        self._session.check()
        try:
            return await self.within(DEADLINE, function, *arguments)
        except TimeoutError:
            self._session.lose(f"Windows did not answer for {DEADLINE:g} s ({self._name}).")
            self._session.check()
            raise

    async def within(self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        """For what depends on another program, whose silence is no loss of the desktop."""
        async with asyncio.timeout(seconds):
            return await self._session.loop.run_in_executor(self._pool, function, *arguments)

    async def finish(self, function: Callable[[], object]) -> None:
        """Tidying up, which happens even if the desktop is lost or the caller is cancelled."""
        with suppress(RuntimeError):  # The desktop has been closed.
            done = self._session.loop.run_in_executor(self._pool, function)
            done.add_done_callback(lambda _: done.cancelled() or done.exception())
            await asyncio.wait([done], timeout=DEADLINE)
