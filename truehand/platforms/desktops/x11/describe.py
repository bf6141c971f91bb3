"""Reads one child of the root window: a framed program window, a menu, or something to ignore."""

from __future__ import annotations

import re
import socket
from collections.abc import Sequence

from Xlib import X, Xatom, Xutil
from Xlib.ext import shape

from truehand.model.geometry import Rect
from truehand.model.screen import Window, WindowKind
from truehand.platforms.desktops.x11.connection import Connection, XWindow

PROPERTIES = (
    *("WM_STATE", "WM_NAME", "WM_CLASS", "WM_TRANSIENT_FOR", "_NET_WM_NAME", "_NET_WM_STATE", "_NET_WM_PID"),
    *("_NET_WM_WINDOW_TYPE", "_NET_WM_WINDOW_OPACITY", "_NET_FRAME_EXTENTS", "_GTK_FRAME_EXTENTS"),
    "_MOTIF_WM_HINTS",
)
"""Those that a description depends on."""

_KINDS = {
    "DIALOG": WindowKind.DIALOG,
    "NOTIFICATION": WindowKind.NOTIFICATION,
    "TOOLTIP": WindowKind.TOOLTIP,
    "DOCK": WindowKind.DOCK,
    "DESKTOP": WindowKind.DESKTOP,
    "SPLASH": WindowKind.SPLASH,
    **dict.fromkeys(("POPUP_MENU", "DROPDOWN_MENU", "COMBO"), WindowKind.MENU),
}
_FRAME_DEPTH = 3
_SAYS_DECORATIONS = 2
_COMPOUND_PART = re.compile(rb"\x1b%G(.*?)(?:\x1b%@|\Z)|\x1b[ -/]+[0-~]|([^\x1b]+)", re.DOTALL)


def watch(x: Connection, window: XWindow) -> None:
    window.change_attributes(event_mask=X.PropertyChangeMask | X.StructureNotifyMask | X.FocusChangeMask)
    if x.has_extension("SHAPE"):
        window.shape_select_input(True)


def describe(x: Connection, top: XWindow) -> Window | None:
    """Each window is watched before it is read, so that no later change goes unreported."""
    watch(x, top)
    attributes = top.get_attributes()
    if attributes.win_class == X.InputOnly:
        return None
    own = _framed(x, top) or top
    watch(x, own)
    state = x.numbers(own, "WM_STATE")
    in_wm = bool(state) and state[0] != Xutil.WithdrawnState
    mapped = own.get_attributes().map_state == X.IsViewable
    if not (mapped or in_wm):
        return None
    unmanaged = own is top and not in_wm and attributes.override_redirect
    parent = next(iter(x.numbers(own, "WM_TRANSIENT_FOR")), None) or None
    kind = kind_of(x, own, unmanaged, transient=parent is not None)
    rect, outer = _areas(x, top, own)
    if mapped and _is_no_cover(x, top, own, kind, outer):
        return None
    states = x.numbers(own, "_NET_WM_STATE")
    return Window(
        id=own.id,
        title=_text(x, own, "_NET_WM_NAME") or _text(x, own, "WM_NAME"),
        app=_text(x, own, "WM_CLASS").rstrip("\0").rpartition("\0")[2],
        client=x.client(own.id),
        rect=rect,
        outer=outer,
        kind=kind,
        pid=x.process(own.id) or _declared_pid(x, own),
        parent=parent,
        modal=x.atom("_NET_WM_STATE_MODAL") in states,
        # Compositing managers leave minimised windows mapped, for their previews.
        visible=mapped
        and x.atom("_NET_WM_STATE_HIDDEN") not in states
        and not (in_wm and state[0] == Xutil.IconicState),
        framed=not unmanaged and _wants_frame(x, own),
    )


def _wants_frame(x: Connection, window: XWindow) -> bool:
    """One with a shadow of its own draws its own title bar too."""
    hints = x.numbers(window, "_MOTIF_WM_HINTS")
    declines = len(hints) > 2 and hints[0] & _SAYS_DECORATIONS and not hints[2]
    return not declines or any(x.numbers(window, "_GTK_FRAME_EXTENTS"))


def kind_of(x: Connection, window: XWindow, unmanaged: bool, transient: bool = False) -> WindowKind:
    known = {x.atom(f"_NET_WM_WINDOW_TYPE_{name}"): kind for name, kind in _KINDS.items()}
    declared = next((known[atom] for atom in x.numbers(window, "_NET_WM_WINDOW_TYPE") if atom in known), None)
    if unmanaged and declared in (None, WindowKind.DIALOG):
        return WindowKind.MENU
    return declared or (WindowKind.DIALOG if transient else WindowKind.NORMAL)


def _framed(x: Connection, top: XWindow) -> XWindow | None:
    """The program's window inside a window manager's frame."""
    if x.read(top, "WM_STATE"):
        return None
    level = [top]
    for _ in range(_FRAME_DEPTH):
        level = [child for window in level for child in window.query_tree().children]
        for window in level:
            foreign = x.creator(window.id) != x.creator(top.id)
            if foreign and (x.read(window, "WM_STATE") or x.read(window, "WM_CLASS")):
                return window
    return None


def _areas(x: Connection, top: XWindow, own: XWindow) -> tuple[Rect, Rect]:
    frame, size, origin = top.get_geometry(), own.get_geometry(), x.root.translate_coords(own, 0, 0)
    border = frame.border_width
    outer = Rect(frame.x, frame.y, frame.width + 2 * border, frame.height + 2 * border)
    rect = Rect(origin.x, origin.y, size.width, size.height)
    shadow, decoration = x.numbers(own, "_GTK_FRAME_EXTENTS"), x.numbers(own, "_NET_FRAME_EXTENTS")
    if len(shadow) == 4 and any(shadow):
        outer = rect = _widened(rect, [-side for side in shadow])
    elif len(decoration) == 4 and any(decoration):
        outer = outer.clip(_widened(rect, decoration))  # Some frames have a shadow of their own.
    if x.has_extension("SHAPE") and (extents := top.shape_query_extents()).bounding_shaped:
        shown = Rect(
            frame.x + border + extents.bounding_shape_extents_x,
            frame.y + border + extents.bounding_shape_extents_y,
            extents.bounding_shape_extents_width,
            extents.bounding_shape_extents_height,
        )
        rect, outer = rect.clip(shown), outer.clip(shown)
    return rect, outer


def _widened(rect: Rect, sides: Sequence[int]) -> Rect:
    left, right, top, bottom = sides
    return Rect.from_edges(rect.x - left, rect.y - top, rect.right + right, rect.bottom + bottom)


def _is_no_cover(x: Connection, top: XWindow, own: XWindow, kind: WindowKind, outer: Rect) -> bool:
    if outer.area <= 1 or (kind is WindowKind.MENU and (outer.right <= 0 or outer.bottom <= 0)):
        return True
    # Opacity means nothing unless a compositor applies it.
    clear = list(x.numbers(own, "_NET_WM_WINDOW_OPACITY")) == [0]
    if clear and x.get_selection_owner(x.atom(f"_NET_WM_CM_S{x.get_default_screen()}")):
        return True
    # Tooltips and notifications often let clicks through, but their text is not the text of what lies below.
    if kind in (WindowKind.TOOLTIP, WindowKind.NOTIFICATION) or not x.has_extension("SHAPE"):
        return False
    return not top.shape_get_rectangles(shape.SK.Input).rectangles


def _declared_pid(x: Connection, window: XWindow) -> int | None:
    if _text(x, window, "WM_CLIENT_MACHINE").lower() not in ("", socket.gethostname().lower()):
        return None
    return next(iter(x.numbers(window, "_NET_WM_PID")), None) or None


def _text(x: Connection, window: XWindow, name: str) -> str:
    found = x.read(window, name)
    if not found or found.format != 8:
        return ""
    raw = bytes(found.value)
    if found.property_type == x.atom("COMPOUND_TEXT"):
        parts = _COMPOUND_PART.findall(raw)
        return "".join(wide.decode("utf-8", "replace") + plain.decode("latin-1") for wide, plain in parts)
    try:
        return raw.decode()  # Many programs put UTF-8 even where Latin-1 is prescribed.
    except UnicodeDecodeError:
        return raw.decode("latin-1" if found.property_type == Xatom.STRING else "utf-8", "replace")
