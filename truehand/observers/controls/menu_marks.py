"""The arrow of a menu item that has a menu of its own, and the three bars of a hamburger button."""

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


def is_three_bars(frame: Frame, box: PixelBox) -> bool:
    """Whether the box, apart from any border, holds three like bars, evenly spaced, and nothing else."""
    for inset in (-2, min(box.width, box.height) // 6):
        pixels = frame.crop(box.grown(-inset).clip(frame.box)).astype(np.int16)
        if not pixels.size:
            continue
        ink = np.abs(pixels - pixels[0, 0]).max(axis=2) > 2 * _INK
        rows = np.flatnonzero(ink.any(axis=1))
        bars = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        if len(bars) == 3:
            widths = [int(ink[bar].sum(axis=1).max()) for bar in bars]
            even = abs(bars[0].mean() + bars[2].mean() - 2 * bars[1].mean()) <= 2
            return bool(even and np.ptp(widths) <= 2 and min(widths) >= 3 * max(map(len, bars)))
    return False
