"""Parts an area into straight edges and the ink between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame, Pixels, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import FAINTEST_INK, Colour, background

Span = tuple[int, int]
"""From a coordinate up to another, which is not included."""
Mask = NDArray[np.uint8]

_WIDER_THAN_A_STROKE = 6
_FAINTEST_EDGE = 4
"""A stripe of #fafafa on white counts; a step of a gradient does not."""


@dataclass(frozen=True, slots=True)
class Line:
    """A stretch of rows that all have ink."""

    top: int
    bottom: int
    first_baseline: int
    last_baseline: int
    """They differ where a cell's lines are joined by a neighbour that is set between them."""

    def pitch(self, lower: Line) -> int:
        return lower.first_baseline - self.last_baseline


class Linework:
    """`unit` is the height of the text, by which a stroke of a letter is told from an edge."""

    def __init__(self, frame: Frame, box: PixelBox, unit: int) -> None:
        self.box, self.unit = box.clip(frame.box), unit
        self.thickness = max(4, unit // 2)
        """The widest that a rule is, with the gap in a double one."""
        self._pixels = frame.crop(self.box)
        downwards, rightwards = _steps(self._pixels, 0), _steps(self._pixels, 1)
        down, across = np.maximum(*downwards), np.maximum(*rightwards)
        level, upright = down >= _FAINTEST_EDGE, across >= _FAINTEST_EDGE
        self._stepped = level.view(np.uint8)
        self._level = _straight(level & ~(upright | np.roll(upright, 1, 0)), (1, 3 * unit // 2), unit)
        # In a grid of low rows, a wall is long only together with its crossings.
        crossings = cv2.dilate(self._level, np.ones((3, 1), np.uint8)) > 0
        crossed = crossings & (np.roll(upright, 2, 0) | np.roll(upright, -2, 0))
        self._upright = _straight(
            upright & ~(level | np.roll(level, 1, 1)) | crossed, (5 * unit // 4, 1), unit
        )
        self._level |= _dashed(rightwards, 2 * unit, unit)
        self._upright |= _dashed([np.asarray(cv2.transpose(s)) for s in downwards], unit, unit).T
        edges = cv2.dilate(self._level | self._upright, np.ones((3, 3), np.uint8)) > 0
        ink = ((np.maximum(down, across) > FAINTEST_INK) & ~edges).view(np.uint8)
        self._ink = _without_remnants(ink, edges.view(np.uint8), unit)

    def rules(self, x: int) -> list[PixelBox]:
        """The level edges that pass over `x`, from the top. Both edges of a drawn line are one rule."""
        found: list[PixelBox] = []
        for row in np.flatnonzero(self._level[:, x - self.box.x]).tolist():
            left, right = next(s for s in spans(self._level[row], self.box.x) if s[0] <= x < s[1])
            rule = PixelBox.from_edges(left, self.box.y + row, right, self.box.y + row + 1)
            if found and rule.y - found[-1].y <= self.thickness:
                rule = PixelBox.around((found.pop(), rule))
            found.append(rule)
        return found

    def whole(self, rule: PixelBox) -> PixelBox:
        """The rule with what lies beyond a cursor's frame, or beyond letters that it cuts through."""
        strip = PixelBox(self.box.x, rule.y, self.box.width, rule.height).grown(0, 2)
        marked = (self._part(self._level, strip) | self._part(self._stepped, strip)).max(axis=0)
        runs = joined(spans(marked, self.box.x), self.unit // 4)
        left, right = next(run for run in runs if overlap(run, (rule.x, rule.right)))
        return PixelBox.from_edges(left, rule.y, right, rule.bottom)

    def rules_across(self, area: PixelBox) -> list[Span]:
        """The heights at which a level edge runs nearly from side to side."""
        shares = self._part(self._level, area).mean(axis=1)
        return joined(spans(shares > 0.85, area.y), self.thickness)

    def walls(self, area: PixelBox) -> list[Span]:
        """The upright edges that run nearly from top to bottom."""
        shares = self._part(self._upright, area).mean(axis=0)
        return joined(spans(shares > 0.85, area.x), self.thickness)

    def dividers(self, area: PixelBox) -> list[Span]:
        """Walls with nothing attached, unlike the side of an icon or of a tick box."""

        def is_bare(wall: Span) -> bool:
            near = PixelBox.from_edges(wall[0] - 3, area.y - 3, wall[1] + 2, area.bottom + 3)
            whole = self._part(
                self._upright, PixelBox(wall[0], area.y, wall[1] - wall[0], 1).grown(0, self.unit)
            )
            return bool(whole.any(axis=1).mean() > 0.7 or self._part(self._ink, near).sum() <= 8)

        return [wall for wall in self.walls(area) if is_bare(wall)]

    def lines(self, area: PixelBox) -> list[Line]:
        counts = self._part(self._ink, area).sum(axis=1)
        found = []
        for top, bottom in self._bands(counts, area):
            if bottom - top >= self.unit // 2:  # Anything lower is a corner or a dotted rule.
                one = min(bottom - top, 3 * self.unit // 2)
                first, last = (area.y + y + _baseline(counts[y : y + one]) for y in (top, bottom - one))
                found.append(Line(area.y + top, area.y + bottom, first, last))
        return found

    def _bands(self, counts: NDArray[np.integer[Any]], area: PixelBox) -> list[Span]:
        """An accent belongs to its line. Rows may be set as close, or touch across the edge of a stripe."""
        inked = counts > 0
        for start, end in self.rules_across(area) if area.width > _WIDER_THAN_A_STROKE * self.unit else ():
            inked[start - area.y : end - area.y] = False
        bands: list[Span] = []
        for top, bottom in spans(inked):
            last = bands[-1] if bands else None
            if last and top - last[1] <= 1 and 4 * min(bottom - top, last[1] - last[0]) < 3 * self.unit:
                top = bands.pop()[0]
            bands.append((top, bottom))
        return bands

    def inked(self, area: PixelBox, gap: int = 0) -> list[Span]:
        """From left to right, with what lies at most `gap` apart taken as one."""
        area = area.clip(self.box)
        return joined(spans(self._part(self._ink, area).max(axis=0), area.x), gap) if area.area else []

    def paper(self, area: PixelBox) -> Colour:
        return background(self._part(self._pixels, area))

    def _part(self, whole: Mask, area: PixelBox) -> Mask:
        return window_on(whole, self.box, area.clip(self.box))


def spans(flags: NDArray[np.generic], start: int = 0) -> list[Span]:
    edges = (np.flatnonzero(np.diff(flags.astype(bool), prepend=False, append=False)) + start).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def joined(some: Sequence[Span], gap: int) -> list[Span]:
    whole: list[Span] = []
    for start, end in sorted(some):
        if whole and start - whole[-1][1] <= gap:
            whole[-1] = (whole[-1][0], max(end, whole[-1][1]))
        else:
            whole.append((start, end))
    return whole


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _baseline(counts: NDArray[np.integer[Any]]) -> int:
    """Only descenders lie below it."""
    return int(np.flatnonzero(counts >= 0.4 * counts.max())[-1])


def _steps(pixels: Pixels, axis: int) -> list[Mask]:
    """How much lighter each pixel is than the one before it, and how much darker, in any channel."""
    before = np.roll(pixels, 1, axis)
    np.moveaxis(before, axis, 0)[0] = np.moveaxis(pixels, axis, 0)[0]
    channels = (cv2.split(cv2.subtract(*pair)) for pair in ((pixels, before), (before, pixels)))
    return [np.asarray(cv2.max(cv2.max(blue, green), red)) for blue, green, red in channels]


def _without_remnants(ink: Mask, edges: Mask, unit: int) -> Mask:
    """What hangs on an edge and is less than a letter is a part of it, such as a cursor's handle."""
    _, numbered, stats, _ = cv2.connectedComponentsWithStats(ink)
    labels, near = np.asarray(numbered, np.int32), cv2.dilate(edges, np.ones((5, 5), np.uint8)) > 0
    attached = np.zeros(len(stats), bool)
    attached[labels[near]] = True
    sides = np.sort(stats[:, 2:4], axis=1)
    is_kept = ~attached | ((2 * sides[:, 0] > unit) & (4 * sides[:, 1] > 3 * unit))
    return np.asarray(ink & is_kept.view(np.uint8)[labels])


def _dashed(steps: Sequence[Mask], least: int, unit: int) -> Mask:
    """Level rows of dots or dashes: dark and light by turns, with plain paper on both sides."""

    def shaped(mask: Mask, how: int, rows: int, columns: int) -> Mask:
        kernel = np.ones((rows | 1, columns | 1), np.uint8)
        return np.asarray(cv2.morphologyEx(mask, how, kernel, borderValue=(0,)))

    marked = [(each > 2 * _FAINTEST_EDGE).view(np.uint8) for each in steps]
    lighter, darker = (shaped(each, cv2.MORPH_CLOSE, 1, 2 * unit // 3) for each in marked)
    plain = shaped(1 - (marked[0] | marked[1]), cv2.MORPH_OPEN, 1, least)
    thin = shaped(plain, cv2.MORPH_CLOSE, max(3, unit // 4), 1)
    long = shaped(lighter & darker & thin, cv2.MORPH_OPEN, 1, least)
    # Letters may touch it, and its corners are not thin.
    return shaped(shaped(long, cv2.MORPH_CLOSE, 1, 2 * unit), cv2.MORPH_DILATE, 1, unit)


def _straight(edge: NDArray[np.bool_], least: tuple[int, int], unit: int) -> Mask:
    """Stretches of at least that size, mended where other edges cross them."""
    rows, columns = least
    long = cv2.morphologyEx(
        edge.view(np.uint8), cv2.MORPH_OPEN, np.ones((rows | 1, columns | 1), np.uint8), borderValue=(0,)
    )
    crossing = max(7, 2 * unit // 3) | 1
    mend = np.ones((crossing, 1) if rows > 1 else (1, crossing), np.uint8)
    return np.asarray(cv2.morphologyEx(long, cv2.MORPH_CLOSE, mend))
