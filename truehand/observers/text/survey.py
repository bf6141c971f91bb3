"""The fast path: which strips an area holds, and where it cannot tell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.excerpts import merged
from truehand.observers.text.components import components, find_marks
from truehand.observers.text.decorations import is_blob
from truehand.observers.text.icons import may_share_label, united
from truehand.observers.text.ink import extract_strips, shortened
from truehand.observers.text.rows import gather
from truehand.observers.text.signs import is_on_key, sign_of
from truehand.observers.text.strips import Strip

_CONTEXT = 64, 40
"""How far round a change to look, sideways and up, to see the borders and words that it belongs with."""


@dataclass(frozen=True, slots=True)
class Survey:
    zone: PixelBox
    """What was surveyed: it cuts through no row, old or new."""
    strips: list[Strip]
    blind: list[PixelBox]


def survey(
    frame: Frame, window: PixelBox, hidden: Sequence[PixelBox], zone: PixelBox, known: Sequence[PixelBox] = ()
) -> Survey:
    """Survey `zone`, widened to take in whole every row that touches it and each `known` box that does."""
    zone, view = closure(zone, known).clip(window), None
    while True:
        if view is None or not view.encloses(zone.grown(_CONTEXT[0] // 2, _CONTEXT[1] // 2).clip(window)):
            view = zone.grown(*_CONTEXT).clip(window)
            pixels = frame.crop(view)
            covers = [box.clip(view).moved(-view.x, -view.y) for box in hidden if box.overlaps(view)]
            marks = find_marks(pixels, covers)
            found = gather(marks)
        local = zone.moved(-view.x, -view.y)
        rows = _rows_at(local, found, pixels)
        wider = closure(PixelBox.around([local, *rows]).moved(view.x, view.y), known).clip(window)
        if wider == zone:
            break
        zone = wider

    clutter = marks.clutter
    blind = []
    if clutter.any():
        clutter = cv2.dilate(clutter, np.ones((7, 7), np.uint8))
        blind = [PixelBox(*stats[:4]) for stats in components(clutter)[1].tolist()]
    strips: list[Strip] = []
    for row in rows:
        extracted = (
            None if clutter[row.y : row.bottom, row.x : row.right].any() else extract_strips(pixels, row)
        )
        if extracted is None and row.height >= 9:
            blind.append(row)
        strips += extracted or ()
    strips = [
        replace(part, box=part.box.moved(view.x, view.y))
        for strip in united(strips, pixels)
        if _is_legible(strip, pixels)
        for part in shortened(strip)
    ]
    areas = (box.moved(view.x, view.y).grown(12).clip(view) for box in blind if box.overlaps(local))
    return Survey(zone, strips, merged(areas))


def rows_in(frame: Frame, box: PixelBox, band: int, bands: int) -> list[PixelBox]:
    """Where the fast path sees rows in one level band of `box`: a cheap guide to what to survey first."""
    top, bottom = (box.y + box.height * edge // bands for edge in (band, band + 1))
    view = PixelBox.from_edges(box.x, top, box.right, bottom).grown(0, _CONTEXT[1]).clip(box)
    if top == bottom:
        return []
    rows = (row.moved(view.x, view.y) for row in gather(find_marks(frame.crop(view))))
    return [row for row in rows if row.height >= 6 and top <= row.y + row.height // 2 < bottom]


def _rows_at(zone: PixelBox, found: Sequence[PixelBox], pixels: Pixels) -> list[PixelBox]:
    """The rows in `zone` and those that may be read with them. A speck counts beside words or on a key."""
    tall = [row for row in found if row.height >= 6]
    rows = [row for row in tall if row.overlaps(zone)]
    flat = [row for row in found if row.height < 6 and row.width <= 30]
    rows += [row for row in flat if row.overlaps(zone) and is_on_key(pixels, row)]
    others = list({*tall, *flat} - {*rows})
    if others:
        x, y, width, height = np.array([row.as_tuple() for row in others]).T
        for row in [*rows, *(row for row in flat if row.overlaps(zone))]:
            reach = 2 * np.maximum(height, row.height)
            near = (
                (y < row.bottom)
                & (y + height > row.y)
                & (x < row.right + reach)
                & (x + width > row.x - reach)
            )
            close = (others[index] for index in np.flatnonzero(near))
            rows += [
                other for other in close if max(row.height, other.height) >= 6 and may_share_label(row, other)
            ]
    return list(dict.fromkeys(rows))


def _is_legible(strip: Strip, pixels: Pixels) -> bool:
    if strip.box.height < 5:
        return sign_of(strip) is not None and is_on_key(pixels, strip.box.grown(1))
    return not is_blob(strip) or sign_of(strip) is not None


def closure(zone: PixelBox, boxes: Sequence[PixelBox]) -> PixelBox:
    """`zone`, widened until it cuts through none of `boxes`."""
    while cut := [box for box in boxes if box.overlaps(zone) and not zone.encloses(box)]:
        zone = PixelBox.around([zone, *cut])
    return zone
