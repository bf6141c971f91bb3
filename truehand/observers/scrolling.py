"""Tells what has only scrolled between two frames from what is new."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox

_PROBES, _PROBE_WIDTH = 4, 64
_AGREEING_ROWS = 16
_WEIGHTS = np.random.default_rng(0).integers(2**63, size=3 * _PROBE_WIDTH // 8, dtype=np.uint64) * 2 + 1


@dataclass(frozen=True, slots=True)
class Scroll:
    down: int
    changes: Sequence[PixelBox]
    """What the movement does not explain: the rows that came into view, and any other difference."""


def scroll_of(before: Frame, after: Frame, area: PixelBox, changes: Sequence[PixelBox]) -> Scroll:
    """The movement of `area` that leaves less than `changes` to explain, or else none."""
    if down := _likely_distance(before, after, area):
        arrived = area.clip(area.moved(0, down))
        expected = after.patched([(arrived, before.crop(arrived.moved(0, -down)))], after.time)
        left = [*after.changes_since(expected, arrived), uncovered(area, down)]
        if sum(box.area for box in left) < sum(box.area for box in changes):
            return Scroll(down, left)
    return Scroll(0, changes)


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
    distance, rows = max(votes.items(), key=lambda vote: vote[1], default=(0, 0))
    return distance if rows >= _AGREEING_ROWS else 0


def _unique_rows(frame: Frame, column: PixelBox) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The hash and the place of each row of pixels that is like no other."""
    hashes = frame.crop(column).reshape(column.height, -1).view(np.uint64) @ _WEIGHTS
    values, places, counts = np.unique(hashes, return_index=True, return_counts=True)
    return values[counts == 1], places[counts == 1]
