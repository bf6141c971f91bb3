"""Questions about a stack of windows, topmost first."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from truehand.model.geometry import Point, Rect
from truehand.model.payloads import WindowInfo
from truehand.model.screen import Window, WindowId, WindowKind
from truehand.model.text import plain

WHOLE_SCREEN: WindowId = -1
"""Stands for everything on a desktop that cannot list its windows."""
DASHBOARD_TITLE = "Truehand dashboard"
BACKDROP: WindowId = -2
"""Stands for whatever shows between the windows."""
_BROWSERS = re.compile(r"(?i)\b(?:chrom|firefox|navigator|(?:ms)?edge|safari|brave|opera\b|vivaldi|epiphany)")


def stand_in(window_id: WindowId, bounds: Rect) -> Window:
    kind = WindowKind.DESKTOP if window_id == BACKDROP else WindowKind.NORMAL
    return Window(window_id, "", "", window_id, bounds, bounds, kind, focused=window_id == WHOLE_SCREEN)


def real_id(window: Window | None) -> WindowId | None:
    return window.id if window and window.id >= 0 else None


def is_named(window: Window, names: Iterable[str]) -> bool:
    """Part of the title, or the application's name. Guards match so broadly; to pick a window, rank it."""
    return any(plain(name) in plain(window.title) or plain(name) == plain(window.app) for name in names)


def is_dashboard(window: Window) -> bool:
    """It is never read or touched: it repeats a job's words, and a click there could approve a step."""
    return DASHBOARD_TITLE in window.title


def is_browser(app: str) -> bool:
    return _BROWSERS.search(app) is not None


def covers_of(stack: Sequence[Window], window: Window) -> list[Window]:
    covers = []
    for other in stack:
        if other.id == window.id:
            break
        if other.visible and other.outer.overlaps(window.rect):
            covers.append(other)
    return covers


def place_in(rect: Rect, then: Window, now: Window) -> Rect:
    """Where a part of a window is after the window has moved."""
    return rect.moved(now.rect.x - then.rect.x, now.rect.y - then.rect.y)


def top_at(stack: Sequence[Window], point: Point) -> Window | None:
    return next((window for window in stack if window.visible and window.outer.contains(point)), None)


def lineage(stack: Sequence[Window], window: Window) -> list[Window]:
    """The window, the one it is a dialog of, and so on."""
    by_id = {other.id: other for other in stack}
    chain = [window]
    while (parent := by_id.get(chain[-1].parent or 0)) and parent not in chain:
        chain.append(parent)
    return chain


def program_of(stack: Sequence[Window], window: Window) -> int:
    """A dialog that a helper process shows is its owner's."""
    return lineage(stack, window)[-1].client


def belongs_to(stack: Sequence[Window], window: Window, names: Sequence[str]) -> bool:
    """Whether it, or a window that it is a dialog or menu of, has one of the names."""
    owners = lineage(stack, window)
    if owners[-1].kind != WindowKind.NORMAL:
        owners += [other for other in stack if other.client == window.client]
    return any(is_named(owner, names) for owner in owners)


def modal_over(stack: Sequence[Window], window: Window) -> Window | None:
    """The dialog that keeps input from this window, if there is one."""
    if window.kind == WindowKind.MENU:
        return None
    own = lineage(stack, window)
    for other in stack:
        if other.visible and other.modal and other not in own:
            owners = lineage(stack, other)[1:]
            if window in owners or (not owners and other.client == window.client and not window.modal):
                return other
    return None


def window_name(window: Window) -> str:
    name = window.title or window.app
    return f'"{name}"' if name else f"an untitled {window.kind} window"


def window_info(window: Window) -> WindowInfo:
    return WindowInfo(
        window.id, window.title, window.app, window.kind, window.rect.as_tuple(), window.focused
    )
