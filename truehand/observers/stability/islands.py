"""Finds what has been laid on an animation and stands still there, such as an overlay on a running log."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.difference import Mask, squares
from truehand.observers.stability.areas import CELL

_SMALLEST = np.ones((3, 5), np.uint8)
"""In cells."""


def islands(frame: Frame, changed_in: NDArray[np.int64], stopped: Mask) -> Iterator[PixelBox]:
    """The boxes of `stopped` cells that last changed in one frame, with something drawn in them."""
    for number in np.unique(changed_in[stopped]).tolist():
        together = (stopped & (changed_in == number)).view(np.uint8)
        solid = cv2.morphologyEx(together, cv2.MORPH_OPEN, _SMALLEST)
        for stats in cv2.connectedComponentsWithStats(solid)[2][1:, :4].tolist():
            box = PixelBox(*(side * CELL for side in stats))
            if changed_in[squares(box.grown(-CELL), CELL)].max() == number:
                pixels = frame.crop(box)
                if (pixels != pixels[0, 0]).any():
                    yield box
