"""`within`: the group, dialog, tab page, table or section that a name stands for."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from truehand.engine.locate.tables import TABLE_ROLES
from truehand.engine.run.endings import NotYet
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Window
from truehand.observers.controls import same_style
from truehand.observers.sight import Look
from truehand.observers.tables import frame_round
from truehand.policies import layout

HOLDERS = frozenset({*TABLE_ROLES, "group", "tabpanel", "dialog", "alert", "list", "row", "menu", "menubar"})


async def listed_containers(
    look: Look, windows: Sequence[Window], fits: Callable[[Node], bool]
) -> list[Element]:
    """They need not show their names."""
    return [
        Element(node.name, node.rect, 1.0, "accessibility", window, node)
        for window in windows
        for node in (await look.nodes(window, window.rect) if window.visible else None) or ()
        if node.role in HOLDERS and node.rect.area and fits(node)
    ]


async def area_titled(look: Look, title: Element) -> Rect | None:
    """The frame that the title heads, or else its section, which the next title of its style ends."""
    window = title.window
    if window is None:
        return None
    if title.role is None:
        tabs = [
            s
            for s in await look.shapes(window, title.rect)
            if s.role == "tab" and s.rect.contains(title.rect.center)
        ]
        title = replace(title, shape=tabs[0]) if tabs else title
    if title.role == "tab":
        return await _page_of(look, window, title)
    box = await asyncio.to_thread(frame_round, look.frame, look.pixels(title.rect), look.pixels(window.rect))
    frame = look.layout.to_desktop(box) if box else None
    room = frame or window.rect
    texts = [e for e in await look.lines(window) if room.contains(e.rect.center) and len(e.text) > 1]
    beside = [e for e in texts if layout.same_row(e.rect, title.rect) and not e.rect.overlaps(title.rect)]
    if any(layout.gap(e.rect, title.rect) < 6 * title.rect.height for e in beside):
        return None  # One of a bar of tabs or links, which may not be the one that is open.
    if frame and title.rect.y - frame.y <= 3 * title.rect.height:
        return frame

    def is_peer(text: Element) -> bool:
        return same_style(look.frame, look.pixels(text.rect), look.pixels(title.rect))

    unit, peers = title.rect.height, [e.rect for e in beside if is_peer(e)]
    left = title.rect.x - 2 * unit if any(peer.x < title.rect.x for peer in peers) else room.x
    right = min((peer.x - 2 * unit for peer in peers if peer.x > title.rect.x), default=room.right)
    under = [
        e for e in layout.reading_order(texts) if e.rect.y >= title.rect.bottom and left <= e.rect.x < right
    ]
    # A table's header is bold as well.
    rows = layout.rows_of(under)
    if len(rows) > 1 and len(rows[0]) > 1 and all(map(is_peer, rows[0])):
        under = [e for e in under if e not in rows[0]]
    if not under or is_peer(under[0]):
        return None
    aligned = (e for e in under if abs(e.rect.x - title.rect.x) <= unit)
    ends = (e.rect.y for e in aligned if is_peer(e) or e.rect.height > 1.5 * unit)
    return Rect.from_edges(left, title.rect.y, right, next(ends, room.bottom))


async def _page_of(look: Look, window: Window, tab: Element) -> Rect | None:
    if not tab.states & {"selected", "checked"}:
        raise NotYet("not_found", f'The tab "{tab.text}" is not the open one.', "`select` it first.")
    nodes, under = await look.nodes(window, window.rect) or (), tab.rect.moved(0, 3 * tab.rect.height).center
    pages = [node.rect for node in nodes if node.role == "tabpanel" and node.rect.contains(under)]
    if pages:
        return max(
            (page for page in pages if not page.encloses(tab.rect)), key=lambda r: r.area, default=None
        )
    box = await asyncio.to_thread(frame_round, look.frame, look.pixels(tab.rect), look.pixels(window.rect))
    room = look.layout.to_desktop(box) if box else window.rect
    return Rect.from_edges(room.x, tab.rect.bottom, room.right, room.bottom)
