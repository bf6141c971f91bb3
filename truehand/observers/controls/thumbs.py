"""Scroll bars that are only a thin thumb, with no track or arrows."""

from __future__ import annotations

import cv2
import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import blobs
from truehand.observers.frame_cache import in_grey

_THINNEST, _THICKEST, _SHORTEST = 3, 10, 30
_FAINTEST = 12


def thumbs_in(frame: Frame, area: PixelBox) -> list[PixelBox]:
    """Upright bars that are thicker than a border, and have clear paper beyond both ends."""
    area = area.clip(frame.box)
    if not area.area:
        return []
    grey, found = in_grey(frame, area), []
    across, solid = np.ones((1, _THICKEST + 1), np.uint8), np.ones((_SHORTEST + 1, _THINNEST), np.uint8)
    for operation in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT):
        narrow = (cv2.morphologyEx(grey, operation, across) >= _FAINTEST).view(np.uint8)
        for bar in blobs(cv2.morphologyEx(narrow, cv2.MORPH_OPEN, solid) > 0):
            # The gap between two boxes is as narrow, but goes on in the same colour.
            column, own = grey[:, bar.x + bar.width // 2].astype(int), bar.y + bar.height // 2
            ends = (column[y] for y in (bar.y - 4, bar.bottom + 3) if 0 <= y < area.height)
            if bar.height < area.height - 8 and all(abs(end - column[own]) >= _FAINTEST for end in ends):
                found.append(bar.moved(area.x, area.y))
    return found
