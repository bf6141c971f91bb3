"""Makes an icon's picture independent of the theme behind it."""

from __future__ import annotations

import cv2
import numpy as np

from truehand.model.frame import Pixels
from truehand.observers.controls.ink import background, distance

_SHADOW = 60
_OTHER_COLOUR, _SAME_GROUND = 30, 9
_SMALLEST_BODY = 80


def without_background(pixels: Pixels) -> Pixels:
    """A coloured icon keeps its colours in another theme, so its ground becomes transparent.

    One of a single ink is recoloured with its ground, which `any_theme` allows for, so it stays as it is.
    """
    paper = background(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])[None])
    pale = np.pad((distance(pixels, paper) <= _SHADOW).astype(np.uint8), 1, constant_values=1)
    regions = cv2.connectedComponents(pale, connectivity=4)[1]
    inside = (regions != regions[0, 0]).astype(np.uint8)
    # Its outermost pixels are blended with the ground.
    body = cv2.erode(inside, np.ones((3, 3), np.uint8))[1:-1, 1:-1] > 0
    if body.sum() < _SMALLEST_BODY:
        return pixels
    tints = pixels[body].astype(np.float32) - paper
    ink = tints[np.linalg.norm(tints, axis=1).argmax()]
    off_the_ink = np.abs(tints - np.outer((tints @ ink / (ink @ ink)).clip(0, 1), ink)).max(axis=1)
    # White paint on a pale ground is only a little off, but a hole would not be off at all.
    tolerance = np.where(np.abs(tints).max(axis=1) < _OTHER_COLOUR, _SAME_GROUND, _OTHER_COLOUR)
    if np.mean(off_the_ink > tolerance) < 0.05:
        return pixels
    return np.dstack([pixels, body.astype(np.uint8) * 255]).astype(np.uint8)
