"""Sets a panel apart from the dense text that it lies on, to be read like a window of its own.

No line goes on across the edge of a panel, so the text round it need not be read for the sake of its words.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.panels import panel_around
from truehand.observers.frame_cache import outside
from truehand.observers.text.cache import CHANGE_MARGIN, Page
from truehand.observers.text.components import EDGE, Plane
from truehand.observers.text.recognition import Piece
from truehand.observers.text.strip_selection import Unread, is_dense

_SMALLEST = 32
_BORDER, _PADDING = 3, 4
"""How deep in a panel's box its edge may lie, and how much bare paper must follow at its sides."""
_MOST_PANELS, _MOST_TRIES = 4, 2


def still_standing(page: Page, frame: Frame, box: PixelBox) -> tuple[PixelBox, ...]:
    """The page's panels whose edges nothing has been drawn over."""
    if page.box != box or page.frame.box != frame.box:
        return ()
    return tuple(
        panel
        for panel in page.panels
        if not any(frame.changes_since(page.frame, side) for side in _sides(panel, 0, _BORDER))
        and _is_framed(frame, panel)
    )


def filling(page: Page, zone: PixelBox) -> PixelBox | None:
    """The panel that is all that changed in `zone`."""
    change = zone.grown(-CHANGE_MARGIN[0], -CHANGE_MARGIN[1])
    return change if _can_part(page, change) else None


def holding(page: Page, labels: Sequence[PixelBox]) -> PixelBox | None:
    """The panel round one of these, if no text lies on its edge. It may have a shadow, or dim the page."""
    for label in labels[:_MOST_TRIES]:
        if surface := panel_around(page.frame, label, page.box):
            panel, inside = surface.grown(1), (each.box for each in page.ink if surface.encloses(each.box))
            if not is_dense(inside) and _can_part(page, panel) and stands_apart(page.frame, surface):
                return panel
    return None


def stands_apart(frame: Frame, surface: PixelBox) -> bool:
    """Whether it is the inside of a panel, with no text on its edge."""
    return (
        min(surface.width, surface.height) >= _SMALLEST
        and frame.box.encloses(surface.grown(2))
        and _is_framed(frame, surface.grown(1))
        and not any(side.any() for side in _steps(frame, surface, 0, _PADDING))
    )


def without(page: Page, panel: PixelBox) -> Page:
    return replace(covered(page, panel), panels=(*page.panels, panel))


def covered(page: Page, cover: PixelBox) -> Page:
    """The page under one more cover. What is left of a strip that it cuts is surveyed only if needed."""
    cut = [line.box for line in page.joined or () if line.box.overlaps(cover)]
    ink: list[Piece | Unread] = []
    for each in page.ink:
        if not each.box.overlaps(cover) and not any(line.encloses(each.box) for line in cut):
            ink.append(each)
            continue
        # The reading of a piece is remembered, so it costs little to have it read and joined again.
        whole = (
            each if isinstance(each, Unread) else Unread(each.box, each.strip.ink, rough=each.strip.textured)
        )
        torn = (replace(whole, box=part, torn=True) for part in outside(each.box, cover))
        ink += torn if each.box.overlaps(cover) else [whole]
    joined = page.joined and tuple(line for line in page.joined if line.box not in cut)
    return Page(page.frame, page.box, page.hidden | {cover}, ink, joined, answers=(), panels=page.panels)


def _can_part(page: Page, panel: PixelBox) -> bool:
    return (
        len(page.panels) < _MOST_PANELS
        and min(panel.width, panel.height) >= _SMALLEST
        and page.box.encloses(panel.grown(1))
        and not any(map(panel.overlaps, page.hidden))
        and _is_framed(page.frame, panel)
    )


def _is_framed(frame: Frame, panel: PixelBox) -> bool:
    """Whether it has an edge all round, and padding, which a selected block of text has not."""
    edged = all(side.mean(axis=0).max() >= 0.8 for side in _steps(frame, panel, -1, _BORDER))
    return edged and not any(side.any() for side in _steps(frame, panel, _BORDER, _BORDER + _PADDING)[:2])


def _steps(frame: Frame, box: PixelBox, outer: int, inner: int) -> list[Plane]:
    """For each of its `_sides`, where the pixels change on the way in. The corners may be round."""
    found = []
    for index, side in enumerate(_sides(box, outer, inner)):
        pixels = frame.crop(side).astype(np.int16)
        pixels = pixels if index < 2 else pixels.swapaxes(0, 1)
        corner = min(len(pixels) // 4, _SMALLEST // 2)
        found.append(np.abs(np.diff(pixels[corner:-corner], axis=1)).max(axis=2) > EDGE)
    return found


def _sides(box: PixelBox, outer: int, inner: int) -> list[PixelBox]:
    """The left, right, upper and lower band between two depths."""
    box, depth = box.grown(-outer), inner - outer
    return [
        replace(box, width=depth),
        replace(box, x=box.right - depth, width=depth),
        replace(box, height=depth),
        replace(box, y=box.bottom - depth, height=depth),
    ]
