"""The arrow that marks a menu item as having a menu of its own."""

from __future__ import annotations

import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox

_INK = 24


def ends_in_arrow(frame: Frame, row: PixelBox) -> bool:
    """Whether the last mark in the row stands alone and is narrow. Borders and shadows are no marks."""
    pixels = frame.crop(row.clip(frame.box)).astype(np.int16)
    if not pixels.size:
        return False
    uneven = np.ptp(pixels, axis=0).max(axis=1) > _INK
    unlike_paper = np.abs(pixels - pixels[:, :1]).max(axis=(0, 2)) > _INK
    columns = np.flatnonzero(uneven & unlike_paper)
    if not columns.size:
        return False
    last = np.split(columns, np.flatnonzero(np.diff(columns) > row.height // 2) + 1)[-1]
    return bool(last[-1] - last[0] < row.height)
