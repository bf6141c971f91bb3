"""Reads the top-level windows. Nothing here sends a message, so a hung program cannot hold it up."""

from __future__ import annotations

import ctypes
from collections import OrderedDict
from ctypes import byref, c_ssize_t, sizeof
from ctypes.wintypes import BOOL, BYTE, DWORD, HWND, RECT
from functools import cache
from pathlib import PureWindowsPath
from typing import Any

from truehand import win32
from truehand.model.geometry import Rect
from truehand.model.screen import Window, WindowKind
from truehand.platforms.desktops.windows import kinds
from truehand.platforms.desktops.windows.api import (
    TitleBar,
    dwmapi,
    kernel32,
    pid_of,
    rect_of,
    text_of,
    user32,
)

_STYLE, _EXTENDED_STYLE, _OWNER = -16, -20, 4
_FRAME_BOUNDS, _CLOAKED = 9, 14
_USES_ALPHA = 0x2
_QUERY_LIMITED = 0x1000
_MOST_PROGRAMS = 256
_MENU_BORDER = 3
_BEYOND_PIDS = 1 << 32


class Programs:
    """Their names. The open handles keep an id from being reused, and a crash's exit code readable."""

    def __init__(self) -> None:
        self._known: OrderedDict[int, tuple[int | None, str]] = OrderedDict()
        self._framed: dict[int, int] = {}

    def behind(self, frame: int) -> int | None:
        """The packaged app in a frame. It leaves the frame while minimised, and comes late when it starts."""
        if pid := process_of(frame):
            self._framed = {each: app for each, app in self._framed.items() if user32.IsWindow(each)}
            self._framed[frame] = pid
        return self._framed.get(frame)

    def name(self, pid: int) -> str:
        if pid not in self._known:
            handle, path = (
                kernel32.OpenProcess(_QUERY_LIMITED, False, pid),
                ctypes.create_unicode_buffer(1024),
            )
            if not handle:
                return ""
            kernel32.QueryFullProcessImageNameW(handle, 0, path, byref(DWORD(len(path))))
            self._known[pid] = handle, PureWindowsPath(path.value).stem
            if len(self._known) > _MOST_PROGRAMS:
                win32.close(self._known.popitem(last=False)[1][0])
        self._known.move_to_end(pid)
        return self._known[pid][1]

    def forget(self) -> None:
        while self._known:
            win32.close(self._known.popitem()[1][0])


def stack(programs: Programs) -> tuple[Window, ...]:
    front = user32.GetForegroundWindow()
    listed = _listed()
    # The shell's own surfaces lie above all programs, and are left out of the list.
    above = [each for each in dict.fromkeys([*_shell_surfaces(), front]) if each and each not in listed]
    described = (_describe(each, each == front, programs) for each in (*above, *listed))
    return tuple(sorted(filter(None, described), key=lambda window: not window.visible))


def kind_of(window: int) -> WindowKind:
    owner = _owner(window)
    return kinds.kind_of(
        text_of(user32.GetClassNameW, window),
        user32.GetWindowLongW(window, _STYLE),
        user32.GetWindowLongW(window, _EXTENDED_STYLE),
        owned=owner is not None,
        modal=_blocks(window, owner),
    )


def process_of(window: int) -> int:
    """The process whose content it shows; 0 if it has closed, or is an app's frame with no app in it."""
    if text_of(user32.GetClassNameW, window) != kinds.APP_FRAME:
        return pid_of(window)
    content = user32.FindWindowExW(window, None, kinds.SHELL_SURFACE, None)
    return pid_of(content) if content else 0


def is_shown(window: int) -> bool:
    """A window on another virtual desktop is "cloaked"."""
    cloaked = DWORD()
    dwmapi.DwmGetWindowAttribute(window, _CLOAKED, byref(cloaked), sizeof(cloaked))
    return bool(user32.IsWindowVisible(window)) and not (cloaked.value or user32.IsIconic(window))


def _listed() -> list[int]:
    found: list[int] = []

    def note(window: int, _data: int) -> bool:
        if user32.IsWindowVisible(window):
            found.append(window)
        return True

    user32.EnumWindows(_window_callback()(note), 0)
    return found


@cache
def _window_callback() -> Any:
    return win32.callback(BOOL, HWND, c_ssize_t)


def _shell_surfaces() -> list[int]:
    found: list[int] = []
    window = None
    while (window := user32.FindWindowExW(None, window, kinds.SHELL_SURFACE, None)) and window not in found:
        found.append(window)
    return [window for window in found if is_shown(window)]


def _describe(window: int, focused: bool, programs: Programs) -> Window | None:
    class_name, title = text_of(user32.GetClassNameW, window), text_of(user32.InternalGetWindowText, window)
    extended, shown = user32.GetWindowLongW(window, _EXTENDED_STYLE), is_shown(window)
    if not user32.IsWindowVisible(window) or kinds.hides_nothing(class_name, extended, _opacity(window)):
        return None
    rect, outer = _areas(window)
    if class_name == kinds.POPUP_MENU:  # It draws its own border.
        rect = rect.clip(outer.grown(-_MENU_BORDER))
    if not (outer.width > 1 < outer.height if shown else title and class_name != kinds.SHELL_SURFACE):
        return None
    if not (host := pid_of(window)):  # It has just closed.
        return None
    pid = programs.behind(window) if class_name == kinds.APP_FRAME else host
    owner = _owner(window)
    return Window(
        id=window,
        title=title,
        # A console claims to be the program inside it, and Ctrl+C must not be taken for Copy there.
        app="Console" if class_name == "ConsoleWindowClass" else programs.name(pid) if pid else "",
        client=pid or _BEYOND_PIDS + window,
        rect=rect,
        outer=outer,
        kind=kind_of(window),
        framed=kinds.is_framed(user32.GetWindowLongW(window, _STYLE)),
        pid=pid,
        parent=owner,
        modal=_blocks(window, owner),
        focused=focused,
        visible=shown,
    )


def _owner(window: int) -> int | None:
    owner, area = user32.GetWindow(window, _OWNER), RECT()
    shows = owner and user32.IsWindowVisible(owner) and user32.GetWindowRect(owner, byref(area))
    return int(owner) if shows and rect_of(area).area else None


def _blocks(window: int, owner: int | None) -> bool:
    """A dialog is modal by disabling its owner."""
    return owner is not None and not user32.IsWindowEnabled(owner) and bool(user32.IsWindowEnabled(window))


def _opacity(window: int) -> int | None:
    alpha, flags = BYTE(), DWORD()
    known = user32.GetLayeredWindowAttributes(window, None, byref(alpha), byref(flags))
    return alpha.value & 0xFF if known and flags.value & _USES_ALPHA else None


def _areas(window: int) -> tuple[Rect, Rect]:
    frame, client, bar = RECT(), RECT(), TitleBar(sizeof(TitleBar))
    # The window's own rectangle includes borders that are not drawn.
    if dwmapi.DwmGetWindowAttribute(window, _FRAME_BOUNDS, byref(frame), sizeof(frame)):
        user32.GetWindowRect(window, byref(frame))
    user32.GetClientRect(window, byref(client))
    user32.MapWindowPoints(window, None, byref(client), 2)
    if user32.GetMenu(window):  # Windows counts a menu bar as part of the frame.
        titled = user32.GetWindowLongW(window, _STYLE) & kinds.CAPTION == kinds.CAPTION
        known = titled and user32.GetTitleBarInfo(window, byref(bar))
        client.top = min(client.top, max(frame.top, bar.area.bottom) if known else frame.top)
    return rect_of(client).clip(rect_of(frame)), rect_of(frame)
