"""The parts of a window that scroll."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

from truehand.engine.screen.view import View
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Window, WindowKind
from truehand.model.windows import modal_over, top_at
from truehand.observers.controls.thumbs import thumbs_in

_SLENDER = 4


@dataclass(frozen=True, slots=True)
class Pane:
    window: Window
    bar: Rect
    """Its scroll bar, or a page's right edge. Over a field, the wheel could change a value."""

    @property
    def point(self) -> Point:
        return self.bar.center


def front_window(view: View) -> Window | None:
    framed = (w for w in view.windows if w.visible and w.kind in (WindowKind.NORMAL, WindowKind.DIALOG))
    return next((each for each in framed if not modal_over(view.look.stack, each)), None)


async def panes_of(view: View) -> list[Pane]:
    """Those of the scope's front window that scroll up and down, the tallest first."""
    look, window = view.look, front_window(view)
    if window is None:
        return []
    nodes = await look.nodes(window) or ()
    bars = [node.rect for node in nodes if node.role == "scrollbar" and "disabled" not in node.states]
    pages = [node.rect for node in nodes if node.role == "document" and "editable" not in node.states]
    if pages or not bars:
        bars += [shape.rect for shape in await look.shapes(window) if shape.role == "scrollbar"]
    if pages or not nodes:
        thumbs = await asyncio.to_thread(thumbs_in, look.frame, look.pixels(window.rect))
        bars += map(look.layout.to_desktop, thumbs)
    bars += [Rect(page.right - 8, page.y, 6, page.height) for page in pages]
    panes: list[Pane] = []
    for bar in sorted(bars, key=lambda bar: -bar.height):
        upright = bar.height >= _SLENDER * bar.width > 0 and top_at(look.stack, bar.center) == window
        if upright and look.layout.shows(bar.center) and not any(p.bar.overlaps(bar) for p in panes):
            panes.append(Pane(window, bar))
    return panes
