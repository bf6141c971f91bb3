"""The stack of windows, read once and then only where events say that it changed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import psutil
from Xlib import X

from truehand.model.screen import Window, WindowKind
from truehand.platforms.desktops.x11.connection import Connection, XError, XEvent
from truehand.platforms.desktops.x11.describe import PROPERTIES, describe, watch

_STRUCTURE = (X.MapNotify, X.UnmapNotify, X.ConfigureNotify, X.DestroyNotify, X.ReparentNotify)
_RARE_STRUCTURE = (X.CirculateNotify, X.GravityNotify)
_MOST_TOUCHED = 500


class WindowTree:
    def __init__(self, x: Connection, pump: Callable[[], None]) -> None:
        self._x = x
        self._pump = pump
        self._properties = {x.atom(name) for name in PROPERTIES}
        self._reshaping = (*_STRUCTURE, *_RARE_STRUCTURE, getattr(x.extension_event, "ShapeNotify", None))
        self._described: dict[int, Window | None] = {}
        self._frames: set[int] = set()
        self._touched: set[int] = set()
        self._focus: int | None = None
        self._stack: tuple[Window, ...] = ()
        self.keyboard_holder: int | None = None
        """The window that was last seen to grab the keyboard, until it lets go."""
        # Qt addresses its answer to a ping to those who watch the root's own structure.
        x.root.change_attributes(
            event_mask=X.SubstructureNotifyMask | X.StructureNotifyMask | X.FocusChangeMask
        )

    def note(self, event: XEvent) -> bool:
        """Take in an event, and say whether the stack may look different for it."""
        if event.type == X.CreateNotify:
            watch(self._x, event.window)
            return False
        if event.type in (X.FocusIn, X.FocusOut):
            self._note_focus(event)
            return True
        if event.type in self._reshaping or (
            event.type == X.PropertyNotify and event.atom in self._properties
        ):
            self._touched.add((getattr(event, "affected_window", None) or event.window).id)
            if len(self._touched) > _MOST_TOUCHED:
                self._touched, self._described, self._focus = set(), {}, None
            return True
        return False

    def stack(self) -> tuple[Window, ...]:
        focus = self._x.focus()  # Its reply comes after the events for everything that happened before.
        self._pump()
        if self._touched or focus != self._focus:
            self._forget_touched()
            self._stack, self._focus = self._assemble(focus), focus
        return self._stack

    def _note_focus(self, event: XEvent) -> None:
        if event.mode == X.NotifyUngrab:
            self.keyboard_holder = None
        elif event.mode == X.NotifyGrab and event.detail != X.NotifyPointer:
            # Losing the focus to an inferior means that the grab is still inside this window.
            inside = event.type == X.FocusIn or event.detail == X.NotifyInferior
            self.keyboard_holder = event.window.id if inside else None

    def _forget_touched(self) -> None:
        tops = {window.id: top for top, window in self._described.items() if window}
        touched, self._touched = self._touched, set()
        for identifier in touched:
            for top in (identifier, tops.get(identifier, 0), *self._x.ancestry(identifier)[-1:]):
                self._described.pop(top, None)

    def _assemble(self, focus: int) -> tuple[Window, ...]:
        tops = [top.id for top in reversed(self._x.root.query_tree().children)]
        known = self._described
        self._described = {top: known[top] if top in known else self._describe(top) for top in tops}
        self._frames.intersection_update(tops)
        windows = [window for window in self._described.values() if window]
        focused = next((self._described.get(top) for top in self._x.ancestry(focus)[-1:]), None)
        by_id = {window.id: _related(window, windows, focused) for window in windows}
        if focused:
            focused = by_id[focused.id]
            # Some toolkits move the focus into their menus and some do not; report them alike.
            for _ in windows:
                if focused.kind is WindowKind.MENU and focused.parent:
                    focused = by_id[focused.parent]
            by_id[focused.id] = replace(focused, focused=focused.visible)
        return tuple(sorted(by_id.values(), key=lambda window: not window.visible))

    def _describe(self, top: int) -> Window | None:
        try:
            window = describe(self._x, self._x.window(top))
        except XError:
            self._touched.add(top)  # It, or a window inside it, went while it was being read.
            return None
        if window and window.id != top:
            self._frames.add(top)
        elif top in self._frames:
            return None  # An emptied frame that the window manager is about to remove.
        return window


def _related(window: Window, windows: list[Window], focused: Window | None) -> Window:
    """With a parent that is in the stack; a menu that names none belongs to its program's front window."""
    parent = next((other for other in windows if other.id == window.parent and other is not window), None)
    if not parent and window.kind in (WindowKind.MENU, WindowKind.TOOLTIP):
        owners = (
            other
            for other in (focused, *windows)
            if other and other.visible and other.client == window.client
            if other.kind in (WindowKind.NORMAL, WindowKind.DIALOG)
        )
        parent = next(owners, None)
    if not parent and (window.kind is WindowKind.DIALOG or window.modal):
        parent = _caller(window, windows)
    if not parent:
        return replace(window, parent=None)
    inherited = parent.app if parent.client == window.client and window.kind is WindowKind.MENU else ""
    return replace(window, parent=parent.id, app=inherited or window.app)


def _caller(dialog: Window, windows: list[Window]) -> Window | None:
    """The window of a program that runs a helper, such as zenity, to ask for a file or an answer."""
    with suppress(psutil.Error):
        caller = dialog.pid and psutil.Process(dialog.pid).ppid()
        main = [w for w in windows if w.kind is WindowKind.NORMAL and w.visible and w is not dialog]
        if caller and not any(window.pid == dialog.pid for window in main):
            return next((window for window in main if window.pid == caller), None)
    return None
