"""Parts of the screen as sets of cells, and the anchor picture that they are compared with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from truehand.model.frame import TILE, Frame, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.difference import Mask, squares
from truehand.observers.frame_cache import beyond

CELL = 16
_TOLERANCE = 6
"""Levels by which a pixel can change without anyone seeing it."""


@dataclass(frozen=True, slots=True, eq=False)
class Area:
    box: PixelBox
    """In whole tiles, so that each tile's cells can be cut from `cells`."""
    cells: Mask

    @property
    def at(self) -> tuple[slice, slice]:
        """Where `cells` lies in a grid of the whole screen."""
        return squares(self.box, CELL)

    def where(self, grid: Mask) -> Area:
        return Area(self.box, self.cells & grid[self.at])

    def with_all_but(self, grid: Mask) -> Area:
        """With every other cell of its box that is not in `grid`."""
        return Area(self.box, self.cells | ~grid[self.at])

    def touches(self, box: PixelBox) -> bool:
        return bool(self.cells[squares(box.moved(-self.box.x, -self.box.y), CELL)].any())

    def bounds(self) -> PixelBox:
        x, y, width, height = (side * CELL for side in cv2.boundingRect(self.cells.view(np.uint8)))
        return PixelBox(self.box.x + x, self.box.y + y, width, height)

    def visible_change(self, before: Frame, after: Frame, ignored: Sequence[PixelBox]) -> PixelBox | None:
        """The tight box round what a person could see to differ in this area."""
        found: PixelBox | None = None
        # The last tile comes first: those that lie between two changes add nothing.
        tiles = list(self._tiles(before, after))
        for index, tile, inside in (*tiles[-1:], *tiles[:-1]):
            if (found and found.encloses(tile)) or not (part := beyond(tile.clip(after.box), found)).area:
                continue
            old, new = (window_on(frame.tiles[index], tile, part) for frame in (before, after))
            distance = cv2.absdiff(old, new)
            # Channels side by side, as one plane: OpenCV is several times faster on that.
            visible = cv2.threshold(distance.reshape(len(distance), -1), _TOLERANCE, 1, cv2.THRESH_BINARY)[1]
            if inside is not None:
                visible *= window_on(inside.view(np.uint8), tile, part).repeat(3, axis=1)
            for box in ignored:
                visible.reshape(distance.shape)[squares(box.moved(-part.x, -part.y), 1)] = 0
            x, y, width, height = cv2.boundingRect(visible)
            if width:
                box = PixelBox.from_edges(x // 3, y, (x + width + 2) // 3, y + height).moved(part.x, part.y)
                found = PixelBox.around([found or box, box])
        return found

    def copied(self, source: Frame, onto: Frame) -> Frame:
        tiles = list(onto.tiles)
        for index, _, inside in self._tiles(onto, source):
            if inside is None:
                tiles[index] = source.tiles[index]
            else:
                tiles[index] = tiles[index].copy()
                cv2.copyTo(source.tiles[index], inside.view(np.uint8), tiles[index])
        return replace(onto, tiles=tuple(tiles))

    def _tiles(self, one: Frame, other: Frame) -> Iterator[tuple[int, PixelBox, Mask | None]]:
        """Each tile that may differ, with its pixels that are in the area; None for all of them."""
        columns, side = -(-one.box.width // TILE), TILE // CELL
        by_tile = self.cells.reshape(self.box.height // TILE, side, -1, side).swapaxes(1, 2)
        counts = by_tile.sum(axis=(2, 3))
        for row, column in np.argwhere(counts).tolist():
            x, y = self.box.x + column * TILE, self.box.y + row * TILE
            index = y // TILE * columns + x // TILE
            if one.tiles[index] is other.tiles[index]:
                continue
            inside = None
            if counts[row, column] < side * side:
                height, width = one.tiles[index].shape[:2]
                inside = by_tile[row, column].repeat(CELL, 1)[:, :width].repeat(CELL, 0)[:height]
            yield index, PixelBox(x, y, TILE, TILE), inside


def grid_for(frame: Frame) -> Mask:
    """An empty set of cells that covers the frame in whole tiles."""
    return np.zeros([-(-side // TILE) * TILE // CELL for side in (frame.box.height, frame.box.width)], bool)


def grown(grid: Mask, cells: int = 1) -> Mask:
    return np.asarray(cv2.dilate(grid.view(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8))).view(bool)


def areas(grid: Mask) -> list[Area]:
    """The cells in groups; those with a gap of two or less belong together."""
    if not grid.any():
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(grown(grid).view(np.uint8))
    found = []
    for label, (x, y, width, height, _) in enumerate((stats[1:] * CELL).tolist(), 1):
        rows, columns = squares(PixelBox(x, y, width, height), TILE)
        box = PixelBox.from_edges(*(n * TILE for n in (columns.start, rows.start, columns.stop, rows.stop)))
        found.append(Area(box, labels[squares(box, CELL)] == label).where(grid))
    return found
