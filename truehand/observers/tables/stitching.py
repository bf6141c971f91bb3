"""Joins the views of a scrolled table into one tall picture, so that no row can be lost or doubled."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.same_picture import same_but_for_caret

_LEAST_OVERLAP = 6
"""In rows of pixels that show something."""
_AGREEING = 0.9
"""The rest may lie under the shadow of a header."""
_FOOT = 40


class Stitching:
    """`area` is the window, and `columns` the part of it whose movement counts."""

    def __init__(self, frame: Frame, area: PixelBox, columns: PixelBox) -> None:
        self._area, self._last = area, frame
        self._columns = PixelBox(columns.x, area.y, columns.width, area.height).clip(area)
        self._strips: list[Pixels] = []
        self._seam = self._top = area.y
        self.scrolled = 0
        """How far the latest view lies below the first."""

    @property
    def room(self) -> int:
        """The farthest that one view may be from the last."""
        return self._seam - self._top

    def add(self, frame: Frame) -> int | None:
        """How far the view has moved. None if it cannot be told, as among identical rows."""
        if same_but_for_caret(frame, self._last, self._columns):
            return 0
        moving = PixelBox.around(frame.changes_since(self._last, self._columns))
        moving = PixelBox(self._columns.x, moving.y, self._columns.width, moving.height)
        before, after = self._last.crop(moving), frame.crop(moving)
        distance = _distance(before, after)
        if distance is None and moving.height > 2 * _FOOT:  # A line under it may count the rows in view.
            distance = _distance(before[:-_FOOT], after[:-_FOOT]) or None
        if not distance:
            return distance
        if not self._strips:
            # What floats at the foot of a view, such as a scroll bar, would be repeated with every strip.
            self._top, self._seam = moving.y, max(moving.y + distance, moving.bottom - _FOOT)
            self._strips.append(self._rows(self._last, self._area.y, self._seam))
        if distance > self.room:
            return None
        self._strips.append(self._rows(frame, self._seam - distance, self._seam))
        self._last, self.scrolled = frame, self.scrolled + distance
        return distance

    def whole(self) -> Frame:
        """Its corner is the window's."""
        return Frame.of(
            np.concatenate([*self._strips, self._rows(self._last, self._seam, self._area.bottom)])
        )

    def _rows(self, frame: Frame, top: int, bottom: int) -> Pixels:
        return frame.crop(PixelBox.from_edges(self._area.x, top, self._area.right, bottom))


def _distance(before: Pixels, after: Pixels) -> int | None:
    old, new = _signatures(before), _signatures(after)
    telling = np.diff(new, prepend=new[0]) != 0
    fitting = []
    for distance in range(len(new)):
        same = (old[distance:] == new[: len(new) - distance])[telling[: len(new) - distance]]
        if same.size >= _LEAST_OVERLAP and same.mean() >= _AGREEING:
            fitting.append(distance)
    return fitting[0] if len(fitting) == 1 else None


def _signatures(pixels: Pixels) -> NDArray[np.int64]:
    return np.array([hash(row.tobytes()) for row in pixels])
