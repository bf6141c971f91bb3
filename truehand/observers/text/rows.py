"""Gathers marks that sit side by side into rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from truehand.model.geometry import PixelBox
from truehand.observers.text.components import Marks, Plane

_CHUNK = 96


def gather(marks: Marks) -> list[PixelBox]:
    """Rows end at a border or a gap wider than a narrow space; those are judged once the words are known."""
    boxes = marks.boxes
    for link in (_beside, _belongs, _beside, _belongs):
        if len(boxes) > 1:
            boxes = boxes[np.argsort(boxes[:, 1], kind="stable")]
            boxes = _merged(boxes, _unwalled(boxes, link(boxes), marks.walls))
    return [PixelBox.from_edges(*box) for box in boxes.tolist()]


def _neighbours(boxes: Plane) -> Iterator[tuple[int, Plane, Plane, Plane]]:
    """Blocks of boxes as a column, each with the indexes and a row of the boxes at about their level."""
    for start in range(0, len(boxes), _CHUNK):
        block = boxes[start : start + _CHUNK]
        slack = np.maximum((boxes[:, 3] - boxes[:, 1]) // 2, 8)
        near = np.flatnonzero((boxes[:, 3] + slack > block[0, 1]) & (boxes[:, 1] - slack < block[:, 3].max()))
        yield start, near, block.T[:, :, None], boxes[near].T[:, None, :]


def _beside(boxes: Plane) -> Iterator[tuple[int, int]]:
    """Neighbours of a like height, the upper and lower halves of a square character, and the bars of =."""
    for start, near, a, b in _neighbours(boxes):
        tall, short = np.maximum(a[3] - a[1], b[3] - b[1]), np.minimum(a[3] - a[1], b[3] - b[1])
        gap = np.maximum(a[0], b[0]) - np.minimum(a[2], b[2])
        level = np.abs(a[1] + a[3] - b[1] - b[3]) <= 0.6 * tall
        width = np.maximum(a[2], b[2]) - np.minimum(a[0], b[0])
        height = np.maximum(a[3], b[3]) - np.minimum(a[1], b[1])
        stacked = (
            (-2 * gap >= width)
            & (height - tall - short <= 0.1 * width)
            & (abs(height - width) <= 0.15 * width)
        )
        stacked &= (short < 9) | (tall < 24) | (tall < 1.7 * short)  # not an icon and its caption
        bars = (
            (-gap >= 0.6 * width) & (tall <= np.minimum(0.4 * width, 7)) & (height <= width) & (width <= 30)
        )
        first, second = np.nonzero((level & (tall <= 1.9 * short) & (gap <= 0.62 * tall)) | stacked | bars)
        yield from zip((first + start).tolist(), near[second].tolist(), strict=True)


def _belongs(boxes: Plane) -> Iterator[tuple[int, int]]:
    """Dots, accents, punctuation and loose strokes, each with the nearest row that is taller."""
    for start, near, a, b in _neighbours(boxes):
        height, row = a[3] - a[1], b[3] - b[1]
        gap = np.maximum(a[0], b[0]) - np.minimum(a[2], b[2])
        outside = np.maximum(b[1] - a[1], a[3] - b[3])
        small = (height <= 0.62 * row) & (a[2] - a[0] <= 1.5 * row) & (outside <= 0.45 * row)
        within = (height < row) & (gap < 0) & (outside <= 0.3 * height)
        # A whole word is no punctuation mark of the scroll bar or icon beside it, or of the icon above it.
        word = (height >= 9) & (a[2] - a[0] >= 1.8 * height) & (row >= 2.2 * height)
        word &= ((gap >= 0) & (row >= 3 * height)) | (outside >= height)
        fits = ((small & (gap <= 0.62 * row)) | within) & ~word
        cost = np.where(fits, np.maximum(gap, 0) + 3 * np.maximum(outside, 0), np.inf)
        first = np.flatnonzero(fits.any(axis=1))
        yield from zip((first + start).tolist(), near[cost.argmin(axis=1)[first]].tolist(), strict=True)


def _unwalled(boxes: Plane, links: Iterator[tuple[int, int]], walls: Plane) -> list[tuple[int, int]]:
    """Without the links across a wall that is taller than the box on one side, as a field's is."""
    pairs = np.array([link for link in links if link[0] != link[1]], np.intp).reshape(-1, 2)
    a, b = boxes[pairs[:, 0]].T, boxes[pairs[:, 1]].T
    left, right = np.minimum(a[2], b[2]) - 1, np.maximum(a[0], b[0])
    across = np.zeros(len(pairs), bool)
    for x, top, bottom in walls.tolist():
        near = np.flatnonzero((left <= x) & (x <= right))
        for box in (a, b) if near.size else ():
            across[near] |= (top < box[1, near]) & (box[3, near] < bottom)
    return [(first, second) for first, second in pairs[~across].tolist()]


def _merged(boxes: Plane, links: Iterable[tuple[int, int]]) -> Plane:
    parent = list(range(len(boxes)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    for first, second in links:
        parent[root(first)] = root(second)
    roots = np.array([root(index) for index in range(len(boxes))])
    merged = boxes.copy()
    np.minimum.at(merged[:, :2], roots, boxes[:, :2])
    np.maximum.at(merged[:, 2:], roots, boxes[:, 2:])
    return np.asarray(merged[np.unique(roots)])
