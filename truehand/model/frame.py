"""An immutable picture of the whole desktop.

A frame is a grid of tiles, and shares every unchanged tile with the frame it was made from. Keeping
a frame, making the next one and comparing two therefore cost what changed, not what the desktop measures.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from truehand.model.geometry import Layout, PixelBox

Pixels = NDArray[np.uint8]
"""Rows, columns and channels in OpenCV's order: BGR, or BGRA for a template with transparency."""

TILE = 128


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    layout: Layout
    box: PixelBox
    tiles: tuple[Pixels, ...]
    time: float
    """When the capture began, on the event loop's clock."""

    @classmethod
    def of(cls, pixels: Pixels, layout: Layout | None = None, time: float = 0.0) -> Frame:
        height, width = pixels.shape[:2]
        tiles = tuple(
            pixels[y : y + TILE, x : x + TILE].copy()
            for y in range(0, height, TILE)
            for x in range(0, width, TILE)
        )
        return cls(layout or Layout.single(width, height), PixelBox(0, 0, width, height), tiles, time)

    def patched(self, patches: Iterable[tuple[PixelBox, Pixels]], time: float) -> Frame:
        """This frame with parts replaced. Repainting a tile with the same pixels keeps the tile."""
        tiles: list[Pixels] | None = None
        for box, pixels in patches:
            for index, cell in self._cells(box):
                part = cell.clip(box)
                new, old = window_on(pixels, box, part), (tiles or self.tiles)[index]
                if _differ(window_on(old, cell, part), new):
                    tiles = tiles or list(self.tiles)
                    tiles[index] = (new if part == cell else old).copy()
                    if part != cell:
                        window_on(tiles[index], cell, part)[:] = new
        return Frame(self.layout, self.box, tuple(tiles) if tiles else self.tiles, time)

    def crop(self, box: PixelBox | None = None) -> Pixels:
        """A fresh copy of the pixels in `box`, clipped to the frame."""
        box = self.box if box is None else box.clip(self.box)
        pixels = np.empty((box.height, box.width, 3), np.uint8)
        for index, cell in self._cells(box):
            part = cell.clip(box)
            window_on(pixels, box, part)[:] = window_on(self.tiles[index], cell, part)
        return pixels

    def changes_since(self, earlier: Frame, within: PixelBox | None = None) -> list[PixelBox]:
        """Tight boxes round the pixels that differ, at most one for each tile."""
        within = self.box if within is None else within.clip(self.box)
        if self.tiles is earlier.tiles:
            return []
        if self.box != earlier.box:
            return [within]
        changes = []
        for index, cell in self._cells(within, unlike=earlier):
            part = cell.clip(within)
            differs = window_on(self.tiles[index], cell, part) != window_on(earlier.tiles[index], cell, part)
            flat = differs.reshape(part.height, -1)
            rows = np.flatnonzero(flat.any(axis=1))
            if rows.size:
                columns = np.flatnonzero(flat.any(axis=0)) // 3
                found = PixelBox.from_edges(
                    int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
                )
                changes.append(found.moved(part.x, part.y))
        return changes

    def _cells(self, box: PixelBox, unlike: Frame | None = None) -> Iterator[tuple[int, PixelBox]]:
        """Those that `box` touches, but for any whose tile the frame `unlike` shares."""
        box = box.clip(self.box)
        if not box.area:
            return
        width, height = self.box.width, self.box.height
        columns = -(-width // TILE)
        for y in range(box.y // TILE * TILE, box.bottom, TILE):
            for x in range(box.x // TILE * TILE, box.right, TILE):
                index = y // TILE * columns + x // TILE
                if unlike is None or self.tiles[index] is not unlike.tiles[index]:
                    yield index, PixelBox(x, y, min(TILE, width - x), min(TILE, height - y))


def _differ(one: Pixels, other: Pixels) -> bool:
    return one[0].tobytes() != other[0].tobytes() or one.tobytes() != other.tobytes()


def window_on(pixels: Pixels, placed_at: PixelBox, part: PixelBox) -> Pixels:
    """A view of `part` in an array that shows `placed_at`."""
    top, left = part.y - placed_at.y, part.x - placed_at.x
    return pixels[top : top + part.height, left : left + part.width]
