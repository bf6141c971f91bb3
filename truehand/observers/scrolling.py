"""Tells what has only scrolled between two frames from what is new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import TILE, Frame
from truehand.model.geometry import PixelBox
from truehand.observers.frame_cache import changed_tiles

_PROBES, _PROBE_WIDTH = 4, 64
_AGREEING_ROWS = 16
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
    outer = PixelBox.around(tiles).grown(-1)
    rim = [change for t in tiles if not outer.encloses(t) for change in after.changes_since(before, t)]
    changed = PixelBox.around([*rim, *filter(outer.encloses, tiles)] or tiles)
    area = PixelBox.around([changed, *filter(changed.overlaps, whole)]).clip(box)
    arrived, changes = area.clip(area.moved(0, down)), [uncovered(area, down)]
    # A row of tiles at a time stays in the processor's cache.
    for top in range(arrived.y, arrived.bottom, TILE):
        band = PixelBox(arrived.x, top, arrived.width, TILE).clip(arrived)
        expected = before.crop(band.moved(0, -down))
        if cv2.norm(expected, after.crop(band), cv2.NORM_INF):
            changes += after.changes_since(after.patched([(band, expected)], after.time), band)
    explains = 2 * sum(change.area for change in changes) < sum(tile.area for tile in tiles)
    return Scroll(area, down, changes) if explains else None


def uncovered(box: PixelBox, down: int) -> PixelBox:
    """The part of `box` that it leaves by moving down."""
    return PixelBox(box.x, box.y if down > 0 else box.bottom + down, box.width, abs(down)).clip(box)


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
