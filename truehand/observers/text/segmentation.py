"""The fast path: which strips an area holds, and where it cannot tell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from truehand.model.frame import Frame, Pixels, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.frame_cache import merged
from truehand.observers.text.components import RULE, components, find_marks
from truehand.observers.text.decorations import is_blob
from truehand.observers.text.dotted_lines import without_dotted_lines
from truehand.observers.text.grid import column_lines, in_columns, in_rows, without_touched
from truehand.observers.text.icon_labels import in_captions
from truehand.observers.text.icons import may_share_label, united
from truehand.observers.text.ink import extract_strips, shortened
from truehand.observers.text.rows import gather
from truehand.observers.text.strips import Strip, tight
from truehand.observers.text.symbols import is_on_key, sign_of

_RECENT_ROWS, _LARGEST_ROW = 96, 150_000
_CONTEXT = 64, 40
"""How far round a change to look, sideways and up, to see the borders and words that it belongs with."""


@dataclass(frozen=True, slots=True)
class Survey:
    zone: PixelBox
    """What was surveyed: it takes in the core of each row that it touches, old or new."""
    strips: list[Strip]
    blind: list[PixelBox]


class RecentRows:
    """`extract_strips` with a memory. In closely set text, a change's zone takes in the lines round it."""

    def __init__(self) -> None:
        self._strips = lru_cache(_RECENT_ROWS)(self._extract)

    def __call__(self, pixels: Pixels, row: PixelBox) -> list[Strip] | None:
        left, top = max(0, row.x - 1), max(0, row.y - 1)
        patch = pixels[top : row.bottom, left : row.right]
        if patch.size > _LARGEST_ROW:
            return extract_strips(pixels, row)
        strips = self._strips(patch.tobytes(), patch.shape, row.moved(-left, -top))
        return strips and [replace(strip, box=strip.box.moved(left, top)) for strip in strips]

    @staticmethod
    def _extract(patch: bytes, shape: tuple[int, ...], row: PixelBox) -> list[Strip] | None:
        return extract_strips(np.frombuffer(patch, np.uint8).reshape(shape), row)


def survey(
    frame: Frame,
    window: PixelBox,
    hidden: Sequence[PixelBox],
    zone: PixelBox,
    known: Sequence[PixelBox] = (),
    extract: Callable[[Pixels, PixelBox], list[Strip] | None] = extract_strips,
) -> Survey:
    """Survey `zone`, widened to take in whole every row that touches it and each `known` box that does."""
    zone, view = _widened(zone, known).clip(window), None
    while True:
        if view is None or not view.encloses(zone.grown(_CONTEXT[0] // 2, _CONTEXT[1] // 2).clip(window)):
            view = zone.grown(*_CONTEXT).clip(window)
            pixels = without_dotted_lines(frame.crop(view))
            lines = column_lines(pixels)
            pixels = without_touched(pixels, lines)
            covers = [box.clip(view).moved(-view.x, -view.y) for box in hidden if box.overlaps(view)]
            marks = find_marks(pixels, covers)
            found = [row for tall in gather(marks) for row in in_rows(tall, pixels)]
        local = zone.moved(-view.x, -view.y)
        rows = _rows_at(local, found, pixels)
        reached = PixelBox.around([local, *map(_core, rows)]).moved(view.x, view.y)
        wider = _widened(reached, known).clip(window)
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
        extracted = None if clutter[row.y : row.bottom, row.x : row.right].any() else extract(pixels, row)
        if extracted is None and row.height >= 9:
            blind.append(row)
        smaller = [other for other in rows if 2 * other.height < row.height] if row.height > RULE else []
        strips += _unclaimed(extracted or (), smaller)
    placed = (
        replace(cell, box=cell.box.moved(view.x, view.y))
        for strip in united(strips, pixels)
        for cell in in_columns(strip, lines)
        if _is_legible(cell, pixels)
    )
    strips = [part for strip in placed for name in in_captions(strip, frame) for part in shortened(name)]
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


def _unclaimed(strips: Iterable[Strip], inner_rows: Sequence[PixelBox]) -> list[Strip]:
    """A row that has grown round other rows must not read their ink a second time."""
    left = []
    for strip in strips:
        ink = strip.ink
        for row in filter(strip.box.overlaps, inner_rows):
            ink = ink.copy()
            window_on(ink, strip.box, row.clip(strip.box))[:] = 0
        left.append(strip if ink is strip.ink else tight(ink, strip.box.x, strip.box.y))
    return [strip for strip in left if strip]


def _is_legible(strip: Strip, pixels: Pixels) -> bool:
    if strip.box.height < 5:
        return sign_of(strip) is not None and is_on_key(pixels, strip.box.grown(1))
    return not is_blob(strip) or sign_of(strip) is not None


def _core(row: PixelBox) -> PixelBox:
    """Without the tips of its letters. Close lines touch there, and each would bring in the next."""
    return row.grown(0, -min(3, row.height // 4))


def _widened(zone: PixelBox, rows: Sequence[PixelBox]) -> PixelBox:
    while cut := [core for row in rows if row.overlaps(zone) and not zone.encloses(core := _core(row))]:
        zone = PixelBox.around([zone, *cut])
    return zone
