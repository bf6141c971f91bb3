"""Tells windows, dialogs and menus by their straight edges, for desktops that cannot list them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import PixelBox

Mask = NDArray[np.bool_]

_NARROWEST, _LOWEST = 50, 60
_CORNER = 16
_STEP, _FLAT = 8, 4
_GAP = 4
_MOST_EDGES = 400


def boxes_that_came(before: Frame, after: Frame, new_edges: int = 3) -> list[PixelBox]:
    """Outlines too large for a button that `after` has and `before` lacks. Swap them for those that went.

    A File menu has only two new edges, as the others lie on its bar's and its window's. So has a window
    whose corner was uncovered.
    """
    changes = after.changes_since(before) if before.box == after.box else []
    area = PixelBox.around(changes).grown(_CORNER).clip(after.box) if changes else None
    if area is None or area.width < _NARROWEST or area.height < _LOWEST:
        return []
    pixels, old = after.crop(area), before.crop(area)
    old_level, old_upright, upright = _level_edges(old), _upright_edges(old), _upright_edges(pixels)
    edges = _runs(_level_edges(pixels))
    new = {run for run in edges if _is_new(old_level, run.y, run.x, run.right)}
    pairs = {PixelBox.around(pair): 1 + (pair[1] in new) for pair in _facing(new, edges)}
    # A menu hangs from the rule under its bar, which runs on past it.
    for rule, end in product(set(edges) - new, new):
        if abs(rule.y - end.y) >= _LOWEST and rule.x - _CORNER <= end.x and end.right <= rule.right + _CORNER:
            pairs.setdefault(PixelBox.around([end, PixelBox(end.x, rule.y, end.width, 1)]), 1)
    found: list[PixelBox] = []
    for box in sorted(pairs, key=lambda box: (-box.area, box.as_tuple())):
        if not any(each.grown(2).encloses(box) for each in found) and (sides := _sides(upright, box)):
            inner = box.grown(0, -_CORNER)
            new_sides = sum(_is_new(old_upright.T, x, inner.y, inner.bottom) for x in sides)
            if new_sides and pairs[box] + new_sides >= new_edges:
                found.append(box)
    return [box.moved(area.x, area.y) for box in found]


def whole_outlines(frame: Frame) -> list[PixelBox]:
    """Every box whose four edges are in view. The rows of a window give several, one inside another."""
    pixels = frame.crop()
    edges, upright = _runs(_level_edges(pixels)), _upright_edges(pixels)
    boxes = {PixelBox.around(pair) for pair in _facing(edges, edges)}
    return sorted((box for box in boxes if _sides(upright, box)), key=PixelBox.as_tuple)


def window_titled(frame: Frame, title: PixelBox) -> PixelBox | None:
    """The window whose top edge runs just above this text; None if the text is no title."""
    screen, reach = frame.box, 2 * title.height + 8
    strip = PixelBox.from_edges(0, title.y - reach, screen.right, title.y).clip(screen)
    above = _runs(_level_edges(frame.crop(strip))) if strip.height > 1 else []
    tops = [run.moved(0, strip.y) for run in above if run.x <= title.x and title.right <= run.right]
    top = max(tops, key=lambda run: (run.width // _CORNER, -run.y), default=None)
    if top is None:
        return screen if title.y < reach else None
    below = PixelBox.from_edges(0, top.y, screen.right, screen.bottom)
    upright = _upright_edges(frame.crop(below))
    sides = [
        _side(upright, x, 0, _LOWEST) for x in (top.x, top.right) if _CORNER < x < screen.right - _CORNER
    ]
    height = below.height
    if sides:
        columns = [column for column, share in sides if share >= 0.6]
        goes_on = upright[:, [x + offset for x in columns for offset in (-2, -1, 0, 1, 2) if x + offset >= 0]]
        rows = np.flatnonzero(goes_on.any(axis=1))
        breaks = np.flatnonzero(np.diff(rows) > _CORNER)
        height = int(rows[breaks[0] if breaks.size else -1]) + 1 if rows.size else 0
    if height < _LOWEST + title.height:
        return None
    return PixelBox(top.x, top.y, top.width, height)


def _facing(some: Iterable[PixelBox], others: Sequence[PixelBox]) -> list[tuple[PixelBox, PixelBox]]:
    """Edges that could be the top and the bottom of one box."""
    return [
        (one, other)
        for one in some
        for other in others
        if abs(one.y - other.y) >= _LOWEST
        and max(abs(one.x - other.x), abs(one.right - other.right)) <= _CORNER
    ]


def _sides(upright: Mask, box: PixelBox) -> list[int]:
    """The columns of its two sides, if it has both."""
    sides = [_side(upright, x, box.y + _CORNER, box.bottom - _CORNER) for x in (box.x, box.right)]
    return [column for column, _ in sides] if all(share >= 0.85 for _, share in sides) else []


def _is_new(old: Mask, row: int, start: int, end: int) -> bool:
    """A focus ring only thickens an edge that was there."""
    near = old[max(0, row - 3) : row + 4, start:end]
    return not near.size or bool(near.mean(axis=1).max() < 0.5)


def _steps(first: Pixels, second: Pixels, least: int) -> Mask:
    over = np.maximum(first, second) - np.minimum(first, second) >= least
    steps: Mask = over[..., 0] | over[..., 1] | over[..., 2]
    return steps


def _level_edges(pixels: Pixels) -> Mask:
    """Where a row differs from the next and one of the two is plain, which it is not in a photograph."""
    rough = _steps(pixels[:, 1:], pixels[:, :-1], _FLAT)
    return _steps(pixels[1:, 1:], pixels[:-1, 1:], _STEP) & ~(rough[1:] & rough[:-1])


def _upright_edges(pixels: Pixels) -> Mask:
    return _level_edges(pixels.transpose(1, 0, 2)).T


def _runs(edges: Mask) -> list[PixelBox]:
    """Long stretches of one row. They may have gaps, but not as many as a line of text has."""
    runs = []
    for y in np.flatnonzero(edges.sum(axis=1) >= _NARROWEST).tolist():
        columns = np.flatnonzero(edges[y])
        breaks = np.flatnonzero(np.diff(columns) > _GAP) + 1
        for part in np.split(columns, breaks):
            if part.size >= _NARROWEST and part.size >= 0.9 * (width := int(part[-1] - part[0]) + 1):
                runs.append(PixelBox(int(part[0]), y, width, 1))
    return sorted(runs, key=lambda run: -run.width)[:_MOST_EDGES]


def _side(upright: Mask, near: int, top: int, bottom: int) -> tuple[int, float]:
    """The column near this one that is most an edge between the rows, and how much of it is."""
    left = max(0, near - _CORNER)
    band = upright[top:bottom, left : min(near + _CORNER, upright.shape[1] - 2)]
    shares = band.mean(axis=0) if band.size else np.zeros(1)
    return left + int(shares.argmax()), float(shares.max())
