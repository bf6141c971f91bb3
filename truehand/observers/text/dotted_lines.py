"""Takes out dotted lines, such as the branches of a tree view, which would run into the words beside them."""

from __future__ import annotations

import cv2
import numpy as np

from truehand.model.frame import Pixels
from truehand.observers.text.components import EDGE, runs

_SHORTEST = 11
"""An ellipsis whose dots are this thin and this close together is shorter."""


def without_dotted_lines(pixels: Pixels) -> Pixels:
    """Their dots are one pixel thick, at most two long, and at most two apart."""
    if min(pixels.shape[:2]) < 3:
        return pixels
    grey, cleaned = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), pixels
    for down, across in ((1, 0), (0, 1)):  # The step to the paper on either side of the line.
        padded = cv2.copyMakeBorder(grey, down, down, across, across, cv2.BORDER_REPLICATE)
        before, after = padded[: len(grey), : grey.shape[1]], padded[2 * down :, 2 * across :]
        thin = ((before == after) & (cv2.absdiff(grey, before) > EDGE)).view(np.uint8)
        dots = cv2.subtract(thin, runs(thin, 1 + 2 * down, 1 + 2 * across))
        joined = cv2.morphologyEx(dots, cv2.MORPH_CLOSE, np.ones((1 + 2 * across, 1 + 2 * down), np.uint8))
        lines = runs(joined, _SHORTEST if down else 1, _SHORTEST if across else 1)
        if cv2.countNonZero(lines):
            rows, columns = np.nonzero(lines & dots)
            cleaned = cleaned.copy()
            cleaned[rows, columns] = pixels[rows - down, columns - across]
    return cleaned
