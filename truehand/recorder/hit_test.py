"""Finds what a point of a window belongs to: a label, a named control, or only an icon."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from truehand.engine.locate.icons import after_icon, after_tick_box
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Node, Window, WindowKind
from truehand.observers.controls import tick_box
from truehand.observers.controls.fusion import is_control, is_field
from truehand.observers.controls.ink import FAINTEST_INK, background, blobs, distance
from truehand.observers.controls.surfaces import Surfaces
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.steady_text import is_wordy

_ITEM_ROLES = ("cell", "treeitem", "columnheader", "rowheader", "image")
_ICON_REACH, _ICON_SLACK, _SMALLEST_ICON = 72, 12, 8
_NEIGHBOURS = np.ones((3, 3), np.uint8)


async def node_at(look: Look, window: Window, point: Point) -> Node | None:
    nodes = await look.nodes(window) or ()
    under = [n for n in nodes if n.rect.contains(point) and (is_control(n) or n.role in _ITEM_ROLES)]
    under = [node for node in under if not (node.role == "menu" and node.rect.height > 80)]
    # An icon inside a button is the button.
    return min(under, key=lambda node: (node.role == "image", node.rect.area), default=None)


async def element_at(look: Look, window: Window, point: Point, *, whole_row: bool = True) -> Element | None:
    """With `whole_row`, the empty part of a row belongs to the text on its left, as in a list."""
    elements, node = await look.elements([window]), await node_at(look, window, point)
    texts = [e for e in elements if e.source != "accessibility" and _is_label(e)]
    texts = [
        (_is_in_row(text, point) and after_tick_box(look, text)) or after_icon(text) or text for text in texts
    ]
    direct = next((text for text in texts if text.rect.grown(3).contains(point)), None)
    if node is not None:
        own = [e for e in elements if e.node and e.node.ref == node.ref]
        unread = next((e for e in own if e.source == "accessibility"), None)
        if is_field(node):
            return Element(node.name, node.rect, 1.0, "accessibility", window, node)
        if unread and unread.text and not (direct and node.rect.grown(4).encloses(direct.rect)):
            return unread
        inside = [text for text in texts if node.rect.contains(text.rect.center)]
        named = [text for text in inside if text.source == "both" and text in own]
        if node.role == "menuitem":  # Not its shortcut.
            named = named or sorted(inside, key=lambda text: text.rect.x)[:1]
        if found := (named[0] if named else direct) or _nearest(inside, point):
            return found
        if node.name and node.role in _ITEM_ROLES:  # An icon with its name beneath.
            return _nearest([text for text in texts if text.text == node.name], point)
        if unread:
            return unread
    if found := _by_eye(look, window, point, texts, direct):
        return found
    return _in_same_row(look, point, texts) if whole_row and not icon_at(look, window, point) else None


def icon_at(look: Look, window: Window, point: Point) -> Rect | None:
    """The marks round the point that stand apart from all else."""
    box = look.pixels(Rect.at(point).grown(_ICON_REACH).clip(window.rect))
    here = look.pixels(Rect.at(point)).moved(-box.x, -box.y)
    pixels = look.frame.crop(box)
    if not pixels.size:
        return None
    edges = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _NEIGHBOURS).astype(np.uint8)
    ink = (distance(edges, (0, 0, 0)) > FAINTEST_INK).astype(np.uint8)
    for line in (np.ones((1, _ICON_REACH + 9), np.uint8), np.ones((_ICON_REACH + 9, 1), np.uint8)):
        ink[cv2.morphologyEx(ink, cv2.MORPH_OPEN, line, borderValue=(0,)) > 0] = 0  # A tool bar's rules.
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _NEIGHBOURS)
    whole = box.moved(-box.x, -box.y).grown(-1)
    marks = [
        mark
        for mark in blobs(joined > 0)
        if max(mark.width, mark.height) >= _SMALLEST_ICON
        and min(mark.width, mark.height) > 4
        and mark.grown(_ICON_SLACK - 4).overlaps(here)
        and (whole.encloses(mark) or mark.area < whole.area / 4)
    ]
    if not marks:
        return None
    mark = min(marks, key=lambda each: (not each.encloses(here.grown(-4)), each.area))
    return look.layout.to_desktop(mark.moved(box.x, box.y))


def _is_label(element: Element) -> bool:
    """A lone character counts if it is sure, as on a calculator's key."""
    sure_sign = element.confidence >= 0.95 and (element.text.isalnum() and element.text.isascii())
    return element.source == "both" or is_wordy(element.text) or sure_sign or element.text in ("是", "否")


def _is_in_row(text: Element, point: Point) -> bool:
    return abs(text.rect.center.y - point.y) <= max(text.rect.height, 11)


def _nearest(texts: Sequence[Element], point: Point) -> Element | None:
    return min(texts, key=lambda text: layout.gap(text.rect, Rect(point.x, point.y, 1, 1)), default=None)


def _by_eye(
    look: Look, window: Window, point: Point, texts: Sequence[Element], direct: Element | None
) -> Element | None:
    row = [text for text in texts if _is_in_row(text, point)]
    if window.kind == WindowKind.MENU and row and window.rect.width < 600:
        level = min(row, key=lambda text: abs(text.rect.center.y - point.y))
        return min((t for t in row if layout.same_row(t.rect, level.rect)), key=lambda text: text.rect.x)
    if direct:
        return direct
    here = look.pixels(Rect(point.x, point.y, 1, 1))
    for text in sorted(row, key=lambda text: layout.gap(text.rect, Rect.at(point)))[:2]:
        found = tick_box(look.frame, look.pixels(text.rect), look.pixels(window.rect))
        if found and found[1] is not None and found[0].grown(3).overlaps(here) and text.rect.x > point.x:
            return text
    if on_same_face := _on_same_face(look, window, point, texts):
        return on_same_face
    if icon := icon_at(look, window, point):
        return next((text for text in texts if _captions(look, text.rect, icon)), None)
    beside = [text for text in row if text.rect.grown(text.rect.height, 6).contains(point)]
    return _nearest(beside, point)


def _on_same_face(look: Look, window: Window, point: Point, texts: Sequence[Element]) -> Element | None:
    """The one label of the button, tab or highlighted row that the point is on."""
    here = look.pixels(Rect(point.x, point.y, 1, 1))
    surfaces = Surfaces(
        look.frame, look.pixels(Rect.at(point).grown(900, 120).clip(window.rect)), shaded=True
    )
    nearest = _nearest(texts, point)
    face = nearest and surfaces.behind(look.pixels(nearest.rect))
    if not (nearest and face and face.box.encloses(here)):
        return None
    area = look.layout.to_desktop(face.box)
    alone = sum(area.contains(text.rect.center) for text in texts) == 1
    bare = surfaces.at(here.x, here.y) == face and not icon_at(look, window, point)
    compact = area.width <= 2 * nearest.rect.width + 60
    return nearest if alone and area.height <= 6 * nearest.rect.height and (bare or compact) else None


def _in_same_row(look: Look, point: Point, texts: Sequence[Element]) -> Element | None:
    text = _nearest([text for text in texts if _is_in_row(text, point) and text.rect.right < point.x], point)
    if text is None or point.x - text.rect.right > 20 * text.rect.height:
        return None
    between = Rect.from_edges(text.rect.right + 3, text.rect.y, point.x + 1, text.rect.bottom)
    return text if _is_bare(look, between) else None


def _captions(look: Look, text: Rect, icon: Rect) -> bool:
    """Whether the text is the name under a large icon."""
    beneath = (
        abs(text.center.x - icon.center.x) <= 5 and -text.height <= text.y - icon.bottom <= 1.5 * text.height
    )
    between = Rect.from_edges(icon.x, icon.bottom + 2, icon.right, text.y - 2)
    return beneath and icon.height >= 24 and _is_bare(look, between)


def _is_bare(look: Look, area: Rect) -> bool:
    pixels = look.frame.crop(look.pixels(area))
    return not pixels.size or int(distance(pixels, background(pixels)).max()) <= FAINTEST_INK
