"""Whether a press would reach the window it is meant for. Ask while the server is grabbed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from Xlib import X

from truehand.model.errors import InputRefused, Misdirected
from truehand.model.geometry import Point
from truehand.model.screen import WindowId, WindowKind
from truehand.platforms.desktops.x11.connection import Connection, XError, XEvent, id_of
from truehand.platforms.desktops.x11.describe import kind_of

_STAYS = (X.NotifyInferior, X.NotifyPointer)


class NotYet(Exception):
    """Something is in the way that usually passes in a moment; `refusal` is for when it does not."""

    def __init__(self, refusal: InputRefused) -> None:
        self.refusal = refusal


class Aim:
    def __init__(self, x: Connection, keyboard_holder: Callable[[], int | None]) -> None:
        self._x = x
        self._keyboard_holder = keyboard_holder
        self._keyboard_in: int | None = None
        """A window that the keyboard was seen to be in, and that no grab has taken it out of since."""

    def note(self, events: list[XEvent]) -> None:
        for event in events:
            if event.type not in (X.FocusIn, X.FocusOut) or event.detail in _STAYS:
                continue
            if event.type == X.FocusIn and event.mode != X.NotifyWhileGrabbed:
                self._keyboard_in = event.window.id
            elif event.window.id == self._keyboard_in:
                self._keyboard_in = None

    def check_pointer(self, at: Point, window: WindowId) -> None:
        x = self._x
        if id_of(x.root.translate_coords(x.root, at.x, at.y).child) != self._top(window):
            raise Misdirected(f"Another window is on top at ({at.x}, {at.y}).")
        self._follow_keyboard(window)
        if x.pointer_is_grabbed() and not self._grab_is_for(window):
            raise NotYet(Misdirected("Another program, or a held button, has taken the pointer."))

    def check_keyboard(self, window: WindowId) -> None:
        x, (grabbed, focused) = self._x, self._follow_keyboard(window)
        if focused:  # X takes the focus from a window that leaves the screen.
            return
        top = self._top(window)
        if grabbed:
            if not self._grab_is_for(window):
                raise NotYet(Misdirected("Another program has taken the keyboard."))
            return
        focus = x.ancestry(x.focus())
        # A menu and its owner share the keyboard, whichever of them has the focus.
        related = focus and x.client(focus[-1]) == x.client(window)
        if not (related and (self._is_menu(focus[-1]) or (top == window and self._is_menu(top)))):
            raise Misdirected("Another window has the keyboard focus.")

    def _follow_keyboard(self, window: WindowId) -> tuple[bool, bool]:
        """Whether it is grabbed, and whether it is free and in the window.

        This connection's own events are complete while the server is held.
        """
        x = self._x
        x.window(window).change_attributes(event_mask=X.FocusChangeMask)
        grabbed = x.keyboard_is_grabbed()
        self.note(x.events())
        focused = not grabbed and ((focus := x.focus()) == window or window in x.ancestry(focus))
        if focused:
            self._keyboard_in = window
        return grabbed, focused

    def _top(self, window: WindowId) -> int:
        chain = self._x.ancestry(window)
        if not chain or self._x.window(window).get_attributes().map_state != X.IsViewable:
            raise Misdirected("The window is no longer on the screen.")
        return chain[-1]

    def _grab_is_for(self, window: WindowId) -> bool:
        """X does not say who holds a grab: go by who was seen to take it, or by whose menu is open."""
        x = self._x
        # Swing draws a menu inside its window, and moves the keyboard between two of that window's parts.
        if self._keyboard_in == window and x.keyboard_is_grabbed():
            return True
        if holder := self._keyboard_holder():
            if x.ancestry(holder)[-1:] == [self._top(window)]:
                return True
            if x.client(holder) != x.client(window):
                return False
        menus = (top.id for top in reversed(x.root.query_tree().children) if self._is_menu(top.id))
        menu = next(menus, None)
        return menu is not None and x.client(menu) == x.client(window)

    def _is_menu(self, top: int) -> bool:
        window = self._x.window(top)
        with suppress(XError):
            attributes = window.get_attributes()
            if attributes.override_redirect and attributes.map_state == X.IsViewable:
                return kind_of(self._x, window, unmanaged=True) is WindowKind.MENU
        return False
