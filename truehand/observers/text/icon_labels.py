"""Keeps the names in an icon view apart, however close they stand: each is centred under its own icon."""

from __future__ import annotations

from itertools import pairwise

import cv2
import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import EDGE, components
from truehand.observers.text.strips import Strip

_REACH, _SMALLEST_ICON, _OFF_CENTRE, _GAP = 6.0, 1.5, 0.35, 0.45
"""In heights of the text. The reach leaves room for an earlier line of the same name."""


def are_captions(frame: Frame, left: PixelBox, right: PixelBox) -> bool:
    both = PixelBox.around([left, right])
    icons = _icons_above(frame, both)
    centred = [_is_centred(box.x, box.right, icons, both.height) for box in (left, right)]
    # A thumbnail may be too faint to see. A gap wider than any space makes up for it.
    apart = right.x - left.right > both.height and not _is_centred(both.x, both.right, icons, both.height)
    return all(centred) or (any(centred) and apart)


def in_captions(strip: Strip, frame: Frame) -> list[Strip]:
    box = strip.box
    gaps = [(a[1], b[0]) for a, b in pairwise(strip.glyphs()) if b[0] - a[1] >= _GAP * box.height]
    if not gaps or len(icons := _icons_above(frame, box)) < 2:
        return [strip]
    parts, start = [], 0
    for end, after in [*gaps, (box.width, box.width)]:
        if _is_centred(box.x + start, box.x + end, icons, box.height):
            parts.append(strip.columns(start, end))
            start = after
    return parts if start == box.width else [strip]


def _is_centred(left: int, right: int, icons: list[float], height: int) -> bool:
    return any(abs((left + right) / 2 - middle) <= _OFF_CENTRE * height for middle in icons)


def _icons_above(frame: Frame, text: PixelBox) -> list[float]:
    """The x of the middle of each shape that is larger than any letter of the text."""
    reach = round(_REACH * text.height)
    above = PixelBox(text.x, text.y - reach, text.width, reach - 1).grown(2 * text.height, 0).clip(frame.box)
    if not above.area:
        return []
    pixels = frame.crop(above)
    paper = np.array([*np.median(pixels[-1], axis=0), 0])
    marked = cv2.cvtColor(cv2.absdiff(pixels, paper), cv2.COLOR_BGR2GRAY) > EDGE / 2
    x, _, width, height, _ = components(marked.view(np.uint8))[1].T
    large = (np.minimum(width, height) >= _SMALLEST_ICON * text.height) & (width <= 3 * height)
    return [float(middle) for middle in (above.x + x + width / 2)[large]]
