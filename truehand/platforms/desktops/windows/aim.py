"""Whether a press would reach the window it is meant for. Ask on the input thread, just before it."""

from __future__ import annotations

from ctypes.wintypes import POINT

from truehand import win32
from truehand.model.errors import InputRefused, Misdirected
from truehand.model.geometry import Point
from truehand.model.screen import WindowId, WindowKind
from truehand.platforms.desktops.windows import describe
from truehand.platforms.desktops.windows.api import user32

_ROOT, _ACCESS_DENIED = 2, 5


class NotYet(Exception):
    """Something is in the way that usually passes in a moment; `refusal` is for when it does not."""

    def __init__(self, refusal: InputRefused) -> None:
        self.refusal = refusal


def check_pointer(at: Point, window: WindowId | None) -> None:
    there = user32.GetAncestor(user32.WindowFromPoint(POINT(at.x, at.y)), _ROOT)
    if window is not None:
        _check_shown(window)
        if there != window:
            raise Misdirected(f"Another window is on top at ({at.x}, {at.y}).")
    check_reachable(there)


def check_keyboard(window: WindowId | None) -> None:
    front = user32.GetForegroundWindow()
    if window is not None:
        _check_shown(window)
        if not front:
            raise NotYet(Misdirected("No window has the keyboard focus."))
        if front != window and not _share_the_keyboard(front, window):
            raise Misdirected("Another window has the keyboard focus.")
    check_reachable(front)


def check_reachable(window: int | None) -> None:
    """Windows drops input for a program with more rights silently, but says so for a message."""
    unknown_to_all = user32.RegisterWindowMessageW("Truehand.Reachable")
    if (
        window
        and not user32.PostMessageW(window, unknown_to_all, 0, 0)
        and win32.last_error() == _ACCESS_DENIED
    ):
        raise InputRefused(
            "That window runs as administrator, so Windows keeps Truehand's input from it.",
            "Start that program as yourself, or else Truehand as administrator.",
        )


def _check_shown(window: WindowId) -> None:
    if not describe.is_shown(window):
        raise Misdirected("The window is no longer on the screen.")


def _share_the_keyboard(front: int, window: int) -> bool:
    """A menu and its owner do, whichever of them has the focus."""
    one_program = describe.process_of(front) == describe.process_of(window)
    return one_program and WindowKind.MENU in map(describe.kind_of, (front, window))
