"""Reads selected text through the clipboard, which is then put back."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from truehand.model.errors import TruehandError
from truehand.model.ports import Gesture, Windows
from truehand.model.screen import WindowId
from truehand.platforms.desktops.windows import clipboard
from truehand.platforms.desktops.windows.api import focused_control, pid_of, user32
from truehand.platforms.desktops.windows.session import Session

T = TypeVar("T")

_ANSWER = 5.0
_GRACE = 1.0  # How long after it has read the keys a program may take to copy.


class WindowsSelection:
    def __init__(self, session: Session, windows: Windows) -> None:
        self._session, self._windows = session, windows
        self._thread = session.thread("clipboard")
        self._turn = asyncio.Lock()

    async def read(self, window: WindowId, select: Gesture, copy: Gesture) -> str | None:
        """Raises TruehandError if the program does not answer, which must not pass for an empty field."""
        async with self._turn:
            await select()
            saved = await self._call(clipboard.save)
            before, programs = (
                user32.GetClipboardSequenceNumber(),
                {pid_of(window), pid_of(focused_control())},
            )
            try:
                await copy()
                if await self._windows.responds(window, _ANSWER) is False:
                    raise _silent()
                if not await _changed(before):
                    return None
                text = await self._call(clipboard.text)
                if not _copied_by(programs):
                    raise TruehandError("Another program wrote to the clipboard while a field was read back.")
                return text
            except asyncio.CancelledError:
                await _changed(before)  # The copy may be on its way, and would overwrite what is put back.
                raise
            finally:
                if user32.GetClipboardSequenceNumber() != before and _copied_by(programs):
                    await self._thread.finish(partial(clipboard.restore, saved))

    async def text(self) -> str:
        async with self._turn:
            return await self._call(clipboard.text) or ""

    async def set_text(self, text: str) -> None:
        async with self._turn:
            await self._call(partial(clipboard.set_text, text))

    async def _call(self, function: Callable[[], T]) -> T:
        self._session.check()
        try:
            return await self._thread.within(_ANSWER, function)
        except TimeoutError:
            raise _silent() from None


async def _changed(before: int) -> bool:
    give_up = time.monotonic() + _GRACE
    while user32.GetClipboardSequenceNumber() == before:
        if time.monotonic() > give_up:
            return False
        await asyncio.sleep(0.02)
    return True


def _copied_by(programs: set[int]) -> bool:
    """Some programs copy without naming a window of theirs."""
    owner = user32.GetClipboardOwner()
    return not owner or pid_of(owner) in programs


def _silent() -> TruehandError:
    return TruehandError(f"The clipboard was not handed over within {_ANSWER:g} s.")
