"""Reads selected text through PRIMARY, or else through the clipboard, which is then put back."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from functools import partial

from Xlib import Xatom

from truehand.model.errors import DisplayUnavailable, TruehandError
from truehand.model.ports import Gesture
from truehand.model.screen import WindowId
from truehand.platforms.desktops.x11.keeper import hand_over
from truehand.platforms.desktops.x11.link import Link
from truehand.platforms.desktops.x11.transfer import LARGEST, Content, Transfer
from truehand.platforms.desktops.x11.windows import X11Windows

_ANSWER = 5.0
# How long after it has read the keys a program may take to claim a selection: browsers ask another process.
_PRIMARY_GRACE = 0.15
_CLIPBOARD_GRACE = 1.0
_MOST_TARGETS = 64
# Asking for these does something, or gives what means nothing once the owner has changed.
_NOT_CONTENT = (
    *("TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY"),
    *("PIXMAP", "BITMAP", "DRAWABLE", "TK_APPLICATION", "TK_WINDOW", "GTK_TEXT_BUFFER_CONTENTS"),
)


class X11Selection:
    _transfer: Transfer
    _clipboard: int

    def __init__(self, link: Link, windows: X11Windows) -> None:
        self._link = link
        self._windows = windows
        self._turn = asyncio.Lock()

    async def start(self) -> None:
        await self._link.call(self._subscribe)

    async def close(self) -> None:
        with suppress(DisplayUnavailable, OSError):
            if contents := await self._link.call(self._still_offered):
                await hand_over(self._link.server.address, contents)

    async def read(self, window: WindowId, select: Gesture, copy: Gesture) -> str | None:
        """Raises TruehandError if the program does not answer, which must not pass for an empty field."""
        async with self._turn:
            await self._link.call(self._dispossess, Xatom.PRIMARY, window)
            await select()
            if await self._claims(window, Xatom.PRIMARY, _PRIMARY_GRACE):
                return await self._link.call(self._text, Xatom.PRIMARY) or await self._copy(window, copy)
            return await self._copy(window, copy)

    async def text(self) -> str:
        async with self._turn:
            return await self._link.call(self._text, self._clipboard) or ""

    async def set_text(self, text: str) -> None:
        def offer() -> None:
            kinds = map(self._link.x.atom, ("UTF8_STRING", "text/plain;charset=utf-8"))
            contents = {kind: Content(kind, 8, text.encode()) for kind in kinds}
            plain = {Xatom.STRING: Content(Xatom.STRING, 8, text.encode())} if text.isascii() else {}
            self._transfer.offer(contents | plain)

        async with self._turn:
            await self._link.call(offer)

    async def _copy(self, window: WindowId, copy: Gesture) -> str | None:
        owner, contents = await self._link.call(self._save_clipboard)
        was_its_own = await self._link.call(self._owns, self._clipboard, window)
        try:
            await self._link.call(self._dispossess, self._clipboard, window)
            await copy()
            claimed = await self._claims(window, self._clipboard, _CLIPBOARD_GRACE)
            return await self._link.call(self._text, self._clipboard) if claimed else None
        except asyncio.CancelledError:
            # The copy may be on its way, and would overwrite what is put back.
            await self._windows.responds(window, _PRIMARY_GRACE)
            raise
        finally:
            await self._link.finish(partial(self._restore_clipboard, owner, contents, was_its_own))

    async def _claims(self, window: WindowId, selection: int, grace: float) -> bool:
        if await self._windows.responds(window, _ANSWER) is False:
            raise _silent()
        give_up = time.monotonic() + grace
        while not await self._link.call(self._owns, selection, window):
            if time.monotonic() > give_up:
                return False
            await asyncio.sleep(0.005)
        return True

    def _subscribe(self) -> None:
        self._transfer = Transfer(self._link.x)
        self._clipboard = self._link.x.atom("CLIPBOARD")
        self._link.on_events = self._transfer.serve

    def _still_offered(self) -> dict[int, Content]:
        self._link.x.sync()
        self._link.pump()
        return self._transfer.offered

    def _owns(self, selection: int, window: WindowId) -> bool:
        x, owner = self._link.x, self._transfer.owner(selection)
        return owner not in (0, x.own_window.id) and x.client(owner) == x.client(window)

    def _dispossess(self, selection: int, window: WindowId) -> None:
        """If the program owns the selection after this, it has claimed it anew."""
        if self._owns(selection, window):
            self._transfer.disown(selection)

    def _text(self, selection: int) -> str | None:
        deadline = time.monotonic() + _ANSWER
        for target in (self._link.x.atom("UTF8_STRING"), Xatom.STRING):
            try:
                content = self._transfer.fetch(selection, target, deadline)
            except TimeoutError:
                raise _silent() from None
            if content and isinstance(content.value, bytes):
                return text_of(content.value, content.kind) or None
        return None

    def _save_clipboard(self) -> tuple[int, dict[int, Content]]:
        """Its owner and contents, text first in case time or room runs out."""
        x, owner = self._link.x, self._transfer.owner(self._clipboard)
        if not owner or self._still_offered():
            return owner, self._transfer.offered
        deadline, saved, room = time.monotonic() + _ANSWER, {}, LARGEST
        with suppress(TimeoutError):
            listed = self._transfer.fetch(self._clipboard, x.atom("TARGETS"), deadline)
            first = [x.atom("UTF8_STRING"), x.atom("image/png")]
            targets = set(listed.value if listed else [first[0], Xatom.STRING]) - {
                0,
                *map(x.atom, _NOT_CONTENT),
            }
            for target in sorted(targets, key=lambda target: (target not in first, target))[:_MOST_TARGETS]:
                content = self._transfer.fetch(self._clipboard, target, deadline)
                if content and len(content.value) <= room:
                    saved[target] = content
                    room -= len(content.value)
        return owner, saved

    def _restore_clipboard(self, owner: int, contents: dict[int, Content], disturbed: bool) -> None:
        if not disturbed and self._transfer.owner(self._clipboard) == owner:
            return
        if contents:
            self._transfer.offer(contents)
        else:
            self._transfer.disown(self._clipboard)


def _silent() -> TruehandError:
    return TruehandError(f"The program did not hand over its selection within {_ANSWER:g} s.")


def text_of(value: bytes, kind: int) -> str:
    """Some programs send a C string's terminator too."""
    return value.rstrip(b"\0").decode("latin-1" if kind == Xatom.STRING else "utf-8", "replace")
