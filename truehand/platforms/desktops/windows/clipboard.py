"""The clipboard. Reading it can wait on the program that owns it."""

from __future__ import annotations

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager

from truehand.model.errors import TruehandError
from truehand.platforms.desktops.windows.api import kernel32, user32

Contents = dict[int, bytes]

_TEXT = 13
_MOST_FORMATS, _LARGEST = 64, 64 << 20
# These are handles to something other than bytes, or mean nothing once the owner has changed.
_NOT_CONTENT = {2, 3, 9, 14, *range(0x80, 0x8F), *range(0x200, 0x400)}
_OWNERS_OWN = ("DataObject", "Ole Private Data")
_MESSAGES_ONLY, _MOVABLE = -3, 0x2
_PATIENCE = 2.0


def save() -> Contents:
    """Text first, in case room runs out."""
    skipped = _NOT_CONTENT | set(map(user32.RegisterClipboardFormatW, _OWNERS_OWN))
    saved, room, offered = {}, _LARGEST, [0]
    with _opened():
        while offer := user32.EnumClipboardFormats(offered[-1]):
            offered.append(offer)
        wanted = sorted((each for each in offered[1:] if each not in skipped), key=lambda each: each != _TEXT)
        for each in wanted[:_MOST_FORMATS]:
            if (content := _get(each, room)) is not None:
                saved[each] = content
                room -= len(content)
    return saved


def text() -> str | None:
    with _opened():
        content = _get(_TEXT, _LARGEST) or b""
    return content.decode("utf-16-le", "replace").partition("\0")[0].replace("\r\n", "\n") or None


def set_text(text: str) -> None:
    restore({_TEXT: f"{text}\0".replace("\n", "\r\n").encode("utf-16-le")})


def restore(contents: Contents) -> None:
    if contents:  # They are in the clipboard's history already.
        contents = {**contents, user32.RegisterClipboardFormatW("CanIncludeInClipboardHistory"): bytes(4)}
    # Only a window can own the clipboard. What it put there outlives it.
    owner = user32.CreateWindowExW(0, "STATIC", None, 0, 0, 0, 0, 0, _MESSAGES_ONLY, None, None, None)
    try:
        with _opened(owner):
            user32.EmptyClipboard()
            for each, content in contents.items():
                _set(each, content)
    finally:
        user32.DestroyWindow(owner)


@contextmanager
def _opened(owner: int | None = None) -> Iterator[None]:
    give_up = time.monotonic() + _PATIENCE
    while not user32.OpenClipboard(owner):
        if time.monotonic() > give_up:
            raise TruehandError("Another program keeps the clipboard open.")
        time.sleep(0.01)
    try:
        yield
    finally:
        user32.CloseClipboard()


def _get(form: int, room: int) -> bytes | None:
    handle = user32.GetClipboardData(form)
    size = kernel32.GlobalSize(handle) if handle else 0
    if not (0 < size <= room and (address := kernel32.GlobalLock(handle))):
        return None
    try:
        return ctypes.string_at(address, size)
    finally:
        kernel32.GlobalUnlock(handle)


def _set(form: int, content: bytes) -> None:
    handle = kernel32.GlobalAlloc(_MOVABLE, len(content))
    if address := kernel32.GlobalLock(handle):
        ctypes.memmove(address, content, len(content))
        kernel32.GlobalUnlock(handle)
        if user32.SetClipboardData(form, handle):
            return
    kernel32.GlobalFree(handle)
