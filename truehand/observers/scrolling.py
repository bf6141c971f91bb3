"""Tells what has only scrolled between two frames from what is new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import TILE, Frame
from truehand.model.geometry import PixelBox
from truehand.observers.frame_cache import beyond, changed_tiles, merged, outside

_PROBES, _PROBE_WIDTH = 4, 64
_AGREEING_ROWS, _THUMB_TILES = 16, 4
_WEIGHTS = np.random.default_rng(0).integers(2**63, size=3 * _PROBE_WIDTH // 8, dtype=np.uint64) * 2 + 1


@dataclass(frozen=True, slots=True)
class Scroll:
    area: PixelBox
    down: int
    changes: Sequence[PixelBox]
    """What the movement does not explain: the rows that came into view, and any other difference."""


def scroll_of(before: Frame, after: Frame, box: PixelBox, whole: Sequence[PixelBox] = ()) -> Scroll | None:
    """The movement that explains most of what changed in `box`. None of `whole` is taken to move in part."""
    tiles = changed_tiles(before, after, box)
    if not tiles or not (down := _likely_distance(before, after, PixelBox.around(tiles))):
        return None
    moved = _widest_group(tiles)
    changed = _around_changes(before, after, moved) or PixelBox.around(moved)
    area = PixelBox.around([changed, *filter(changed.overlaps, whole)]).clip(box)
    changes = [uncovered(area, down), *_changes(before, after, area.clip(area.moved(0, down)), down)]
    for tile in sorted({*tiles} - {*moved}, key=PixelBox.as_tuple) if moved != tiles else ():
        changes += (change for part in outside(tile, area) for change in _changes(before, after, part, 0))
    explains = 2 * sum(change.area for change in changes) < sum(tile.area for tile in tiles)
    return Scroll(area, down, changes) if explains else None


def uncovered(box: PixelBox, down: int) -> PixelBox:
    """The part of `box` that it leaves by moving down."""
    return PixelBox(box.x, box.y if down > 0 else box.bottom + down, box.width, abs(down)).clip(box)


def _widest_group(tiles: list[PixelBox]) -> list[PixelBox]:
    """Without a few that stand apart at one side, as those with the thumb of a scroll bar do."""
    spans = merged(PixelBox(tile.x, 0, tile.width + 1, 1) for tile in tiles)
    widest = max(spans, key=lambda span: span.width)
    group = [tile for tile in tiles if widest.x <= tile.x < widest.right]
    return group if len(tiles) - len(group) <= _THUMB_TILES < len(group) else tiles


def _around_changes(before: Frame, after: Frame, tiles: Sequence[PixelBox]) -> PixelBox | None:
    """Inner tiles are taken whole. Of one on the rim, only what could widen the box is compared."""
    outer = PixelBox.around(tiles).grown(-1)
    inner = [tile for tile in tiles if outer.encloses(tile)]
    found = PixelBox.around(inner) if inner else None
    for tile in (tile for tile in tiles if not outer.encloses(tile)):
        if changes := [*_changes(before, after, beyond(tile, found), 0)]:
            found = PixelBox.around([found or changes[0], *changes])
    return found


def _changes(before: Frame, after: Frame, box: PixelBox, down: int) -> Iterator[PixelBox]:
    """Where `box` is not what lay `down` pixels higher. The tiles are compared in place."""
    if not box.area:
        return
    columns = -(-after.box.width // TILE)
    across = list(pairwise(_cuts(box.x, box.right, 0)))
    for top, bottom in pairwise(_cuts(box.y, box.bottom, 0, down)):
        (row, y), (old_row, old_y), height = divmod(top, TILE), divmod(top - down, TILE), bottom - top
        for left, right in across:
            column, x = divmod(left, TILE)
            new = after.tiles[row * columns + column][y : y + height, x : x + right - left]
            old = before.tiles[old_row * columns + column][old_y : old_y + height, x : x + right - left]
            if cv2.norm(old, new, cv2.NORM_INF):
                # Channels side by side, as one plane.
                x, dy, width, tall = cv2.boundingRect(cv2.absdiff(old, new).reshape(height, -1))
                yield PixelBox.from_edges(
                    left + x // 3, top + dy, left + (x + width + 2) // 3, top + dy + tall
                )


def _cuts(start: int, end: int, *offsets: int) -> list[int]:
    """Both ends, and the edges of tiles between them when those are moved by each offset."""
    edges = (range(start + (offset - start) % TILE, end, TILE) for offset in offsets)
    return sorted({start, end}.union(*edges))


def _likely_distance(before: Frame, after: Frame, area: PixelBox) -> int:
    if area.width < _PROBE_WIDTH or area.height < 2 * _AGREEING_ROWS:
        return 0
    votes: Counter[int] = Counter()
    for probe in range(_PROBES):
        left = area.x + (area.width - _PROBE_WIDTH) * probe // _PROBES
        column = PixelBox(left, area.y, _PROBE_WIDTH, area.height)
        (old, were), (new, are) = (_unique_rows(frame, column) for frame in (before, after))
        _, earlier, later = np.intersect1d(old, new, assume_unique=True, return_indices=True)
        votes.update((are[later] - were[earlier]).tolist())
        if votes and (best := votes.most_common(1)[0])[0] and best[1] >= _AGREEING_ROWS:
            return best[0]
    return 0


def _unique_rows(frame: Frame, column: PixelBox) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The hash and the place of each row of pixels that is like no other."""
    hashes = frame.crop(column).reshape(column.height, -1).view(np.uint64) @ _WEIGHTS
    values, places, counts = np.unique(hashes, return_index=True, return_counts=True)
    return values[counts == 1], places[counts == 1]
