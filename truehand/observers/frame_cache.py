"""For observers that remember part of a frame, so as to look again only where it changed."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from truehand.model.frame import TILE, Frame, Pixels
from truehand.model.geometry import PixelBox

_FORGOTTEN: Pixels = np.zeros((TILE, TILE, 3), np.uint8)
"""Black, for whatever looks a little beyond the edge of its window."""


def excerpt(frame: Frame, box: PixelBox) -> Frame:
    """A frame that is good only within `box`, and so keeps no old picture of other windows alive."""
    tiles = [_FORGOTTEN] * len(frame.tiles)
    for row in _rows(frame, box):
        tiles[row] = frame.tiles[row]
    return replace(frame, tiles=tuple(tiles))


def same_tiles(a: Frame, b: Frame, box: PixelBox) -> bool:
    """Proof that nothing changed within `box`, cheap enough for the event loop."""
    return a.box == b.box and all(all(map(operator.is_, a.tiles[r], b.tiles[r])) for r in _rows(a, box))


def changed_tiles(a: Frame, b: Frame, box: PixelBox) -> list[PixelBox]:
    """The parts of `box` whose tiles two frames of one size do not share."""
    columns = -(-a.box.width // TILE)
    return [
        PixelBox(index % columns * TILE, index // columns * TILE, TILE, TILE).clip(box)
        for row in _rows(a, box)
        for index in range(row.start, row.stop)
        if a.tiles[index] is not b.tiles[index]
    ]


def in_grey(frame: Frame, box: PixelBox) -> Pixels:
    """The brightness within `box`, made straight from the tiles: a colour copy would cost more than it."""
    rows = _rows(frame, box)
    grey = np.empty((len(rows) * TILE, (rows[0].stop - rows[0].start) * TILE), np.uint8)
    for down, row in enumerate(rows):
        for across, tile in enumerate(frame.tiles[row]):
            place = grey[down * TILE :, across * TILE :][: len(tile), : tile.shape[1]]
            cv2.cvtColor(tile, cv2.COLOR_BGR2GRAY, place)
    return grey[box.y % TILE :, box.x % TILE :][: box.height, : box.width]


def merged(boxes: Iterable[PixelBox]) -> list[PixelBox]:
    """Boxes that cover the same ground and do not overlap."""
    apart: list[PixelBox] = []
    for box in boxes:
        while touching := [other for other in apart if other.overlaps(box)]:
            apart = [other for other in apart if other not in touching]
            box = PixelBox.around([box, *touching])
        apart.append(box)
    return apart


def outside(box: PixelBox, cover: PixelBox) -> list[PixelBox]:
    """The parts of `box` round `cover`."""
    if not (under := box.clip(cover)).area:
        return [box]
    parts = (
        PixelBox.from_edges(box.x, box.y, under.x, box.bottom),
        PixelBox.from_edges(under.right, box.y, box.right, box.bottom),
        PixelBox.from_edges(under.x, box.y, under.right, under.y),
        PixelBox.from_edges(under.x, under.bottom, under.right, box.bottom),
    )
    return [part for part in parts if part.area]


def beyond(box: PixelBox, known: PixelBox | None) -> PixelBox:
    """The least box that holds all of `box` that is outside `known`."""
    left, top, right, bottom = box.x, box.y, box.right, box.bottom
    if known and known.y <= top and bottom <= known.bottom:
        left, right = _beyond(left, right, known.x, known.right)
    elif known and known.x <= left and right <= known.right:
        top, bottom = _beyond(top, bottom, known.y, known.bottom)
    return PixelBox.from_edges(left, top, right, bottom)


def _beyond(start: int, end: int, known_start: int, known_end: int) -> tuple[int, int]:
    if known_start <= start:
        return max(start, known_end), end
    return start, min(end, known_start) if end <= known_end else end


def _rows(frame: Frame, box: PixelBox) -> list[slice]:
    """The runs of `frame.tiles` that show `box`."""
    columns = -(-frame.box.width // TILE)
    first, last = box.x // TILE, -(-box.right // TILE)
    rows = range(box.y // TILE, -(-box.bottom // TILE))
    return [slice(row * columns + first, row * columns + last) for row in rows]
