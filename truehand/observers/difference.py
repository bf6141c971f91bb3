"""Where two frames differ, with anything shaped like a caret set apart."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import TILE, Frame, Pixels
from truehand.model.geometry import PixelBox

Mask = NDArray[np.bool_]

GRAIN = 4
"""Changes are located to squares of this many pixels."""

_LARGEST_CARET = PixelBox(0, 0, 48, 128)
_MOST_CARET_CHECKS = 8


@dataclass(frozen=True, slots=True, eq=False)
class Difference:
    box: PixelBox
    """The whole tiles that hold every change but the carets; no area if there is none."""
    grains: Mask
    """Which squares of `box` changed."""
    carets: tuple[PixelBox, ...] = ()


_NONE = Difference(PixelBox(0, 0, 0, 0), np.zeros((0, 0), bool))
_latest: deque[tuple[Sequence[Pixels], Sequence[Pixels], Difference]] = deque(maxlen=1)


def squares(box: PixelBox, size: int) -> tuple[slice, slice]:
    """The rows and columns that `box` touches in a grid of squares."""
    return (
        slice(max(0, box.y) // size, max(0, -(-box.bottom // size))),
        slice(max(0, box.x) // size, max(0, -(-box.right // size))),
    )


def same_pixels(one: Frame, other: Frame) -> bool:
    return one.layout == other.layout and not any(
        old[0].tobytes() != new[0].tobytes() or old.tobytes() != new.tobytes()
        for _, old, new in _replaced_tiles(one, other)
    )


def difference(before: Frame, after: Frame) -> Difference:
    """Compare two frames of one size."""
    if before.tiles is after.tiles:
        return _NONE
    # The stream and the stability observer ask about the same pictures in turn, taken at other times.
    for old, new, known in _latest:
        if old is before.tiles and new is after.tiles:
            return known
    _latest.append((before.tiles, after.tiles, found := _compare(before, after)))
    return found


def _compare(before: Frame, after: Frame) -> Difference:
    replaced = list(_replaced_tiles(before, after))
    if not replaced:
        return _NONE
    changed = _changed_grains([(old, new) for _, old, new in replaced])
    differ = changed.any(axis=(1, 2))
    if not differ.any():
        return _NONE
    rows, columns = np.divmod(
        np.array([index for index, _, _ in replaced])[differ], -(-after.box.width // TILE)
    )
    edges = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    box = PixelBox.from_edges(*(int(edge) * TILE for edge in edges))
    grains = np.zeros((box.height // GRAIN, box.width // GRAIN), np.uint8)
    by_tile = grains.reshape(box.height // TILE, TILE // GRAIN, box.width // TILE, TILE // GRAIN)
    by_tile[rows - rows.min(), :, columns - columns.min()] = changed[differ]

    carets = []
    # A caret is alone: growing the changes joins the strokes of a word, which could each pass for one.
    joined = cv2.dilate(grains, np.ones((3, 3), np.uint8))
    outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    blobs = (PixelBox(*(side * GRAIN for side in cv2.boundingRect(outline))) for outline in outlines)
    small = (b for b in blobs if b.width <= _LARGEST_CARET.width and b.height <= _LARGEST_CARET.height)
    for blob in islice(small, _MOST_CARET_CHECKS):
        if caret := caret_in(before, after, blob.moved(box.x, box.y)):
            carets.append(caret)
            grains[squares(blob, GRAIN)] = 0
    if not grains.any():
        return Difference(_NONE.box, _NONE.grains, tuple(carets))
    return Difference(box, grains > 0, tuple(carets))


def _replaced_tiles(before: Frame, after: Frame) -> Iterator[tuple[int, Pixels, Pixels]]:
    if before.tiles is not after.tiles:
        pairs = enumerate(zip(before.tiles, after.tiles, strict=True))
        yield from ((index, old, new) for index, (old, new) in pairs if old is not new)


def _changed_grains(pairs: Sequence[tuple[Pixels, Pixels]]) -> Mask:
    """Of each pair of tiles. Compares four bytes at a time: a square's row of four pixels is three such."""
    words = np.empty((len(pairs), TILE, 3 * TILE // 4), bool)
    for (old, new), unlike in zip(pairs, words, strict=True):
        np.not_equal(_words(old), _words(new), out=unlike)
    lines = words.view(np.uint64).reshape(len(pairs), TILE // GRAIN, GRAIN, -1)
    rows = reduce(np.bitwise_or, (lines[:, :, line] for line in range(GRAIN))).view(bool)
    return np.asarray(rows[..., 0::3] | rows[..., 1::3] | rows[..., 2::3])


def _words(tile: Pixels) -> NDArray[np.uint32]:
    height, width = tile.shape[:2]
    if (height, width) != (TILE, TILE):
        tile = cv2.copyMakeBorder(tile, 0, TILE - height, 0, TILE - width, cv2.BORDER_CONSTANT).view(np.uint8)
    return tile.reshape(TILE, -1).view(np.uint32)


def caret_in(before: Frame, after: Frame, area: PixelBox) -> PixelBox | None:
    """The one solid bar, block or underscore that came or went in `area`, if nothing else changed."""
    area = area.grown(1, 0).clip(after.box)
    old, new = before.crop(area), after.crop(area)
    changed = _unlike(old, new)
    x, y, width, height = cv2.boundingRect(changed.view(np.uint8))
    bar = height >= 8 and width <= max(3, height // 8)
    block = 8 <= height <= 64 and 0.3 <= width / height <= 0.7
    underscore = 5 <= width <= 32 and height <= max(2, width // 4)
    solid = np.count_nonzero(changed) >= (0.7 if bar else 0.9) * width * height
    if not (solid and (bar or block or underscore)):
        return None

    # A progress bar's step has the same shape, but it continues what lies on one side of it.
    def stands_out(pixels: Pixels) -> bool:
        rows = pixels[y : y + height]
        return all(
            not 0 <= outside < area.width
            or np.count_nonzero(_unlike(rows[:, inside], rows[:, outside])) > height / 4
            for inside, outside in ((x, x - 1), (x + width - 1, x + width))
        )

    return PixelBox(area.x + x, area.y + y, width, height) if stands_out(new) or stands_out(old) else None


def _unlike(one: Pixels, other: Pixels) -> Mask:
    channels = one != other
    return np.asarray(channels[..., 0] | channels[..., 1] | channels[..., 2])
