"""Cuts lines that stand on plain paper out of a picture, at a small part of the cost of a survey.

Such a cut knows nothing of borders, icons or carets. It serves only to rule out the wanted words.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from truehand.model.frame import Frame, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.frame_cache import outside
from truehand.observers.text.cache import CHANGE_MARGIN, Ink, Page
from truehand.observers.text.components import EDGE, Plane, spans
from truehand.observers.text.decorations import is_blob
from truehand.observers.text.segmentation import Survey
from truehand.observers.text.strip_selection import Unread
from truehand.observers.text.strips import INKED, Strip, tight

_TALLEST = 34


def with_plain_lines(page: Page, zone: PixelBox) -> tuple[Ink, list[PixelBox]] | None:
    """The page's ink with rough strips for the plain lines in `zone`, and what is left of it beside them."""
    found = _lines_in(page.frame, page.box, [*page.hidden], zone, [each.box for each in page.ink])
    if found is None:
        return None
    kept = (each for each in page.ink if not each.box.overlaps(found.zone))
    ink = [*kept, *(Unread(strip.box, strip.ink, rough=True) for strip in found.strips)]
    beside = outside(zone, PixelBox(found.zone.x, zone.y, found.zone.width, zone.height))
    return ink, [
        part for part in beside if part.width > CHANGE_MARGIN[0] or not page.box.encloses(part.grown(1, 0))
    ]


def _lines_in(
    frame: Frame, window: PixelBox, hidden: Sequence[PixelBox], zone: PixelBox, known: Sequence[PixelBox]
) -> Survey | None:
    """The lines that changed in `zone`, in place of the `known` ones. None unless paper lies round each."""
    # The zone's margin touches the lines above and below, which are as they were.
    top = zone.y + CHANGE_MARGIN[1] * (zone.y > window.y)
    bottom = zone.bottom - CHANGE_MARGIN[1] * (zone.bottom < window.bottom)
    zone = PixelBox.from_edges(zone.x, top, zone.right, bottom)
    across = PixelBox.around([zone, *filter(zone.overlaps, known)]).grown(2, 0)
    zone = PixelBox(across.x, zone.y, across.width, zone.height).clip(window)
    if not zone.area:
        return None
    view = zone.grown(0, _TALLEST // 2).clip(window)
    pixels = frame.crop(view)
    sample = np.sort(pixels[:: max(1, view.height // 8), :: max(1, view.width // 32)].reshape(-1, 3), axis=0)
    apart: Plane = cv2.absdiff(pixels, np.array([*sample[len(sample) // 2], 0], float))
    # A pane's border and its scroll bar run on above the lines, and through them.
    upper = apart[: zone.y - view.y + zone.height // 2].min(axis=0, initial=255).max(axis=1)
    left, right = max(spans(upper <= EDGE), key=lambda span: span[1] - span[0], default=(0, 0))
    if 2 * (right - left) < view.width:
        return None
    apart = apart[:, left:right]
    view, zone = (replace(box, x=box.x + left, width=right - left) for box in (view, zone))
    marked = spans(apart.reshape(view.height, -1).max(axis=1) > EDGE)
    bands = [PixelBox(view.x, view.y + top, view.width, bottom - top) for top, bottom in marked]
    bands = [band for band in bands if band.overlaps(zone)]
    whole = PixelBox.around([zone, *bands])
    if (
        any(band.height > _TALLEST or not view.encloses(band.grown(0, 1).clip(window)) for band in bands)
        or any(map(whole.overlaps, hidden))
        or not all(map(whole.encloses, filter(whole.overlaps, known)))
    ):
        return None
    strips = [part for band in bands for part in _parts(_ink(window_on(apart, view, band)), band)]
    if not all(view.encloses(strip.box.grown(1, 0).clip(window)) for strip in strips):
        return None
    return Survey(whole, [strip for strip in strips if not _is_cursor(strip)], [])


def _is_cursor(strip: Strip) -> bool:
    return not np.ptp(strip.ink) and is_blob(strip)


def _parts(ink: Plane, band: PixelBox) -> list[Strip]:
    """Parted wherever a gap is wider than a space."""
    glyphs = spans(ink.max(axis=0) >= INKED)
    cuts = [after[0] for glyph, after in pairwise(glyphs) if after[0] - glyph[1] > band.height]
    parts = (tight(ink[:, a:b], band.x + a, band.y) for a, b in pairwise([0, *cuts, band.width]))
    return [part for part in parts if part]


def _ink(apart: Plane) -> Plane:
    """As `extract_strips` has it, so that the letters have the shapes which were learnt from those."""
    distance = cv2.transform(apart.astype(np.float32), np.full((1, 3), 1 / 3, np.float32))
    contrast = cv2.dilate(distance.max(axis=0)[None], np.ones((1, (len(apart) + 2) | 1), np.uint8))
    return np.asarray(distance * (255 / np.maximum(contrast, EDGE))).astype(np.uint8)
