"""The coloured block behind selected text."""

from __future__ import annotations

from itertools import islice

import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import FAINTEST_INK, apart, background, blobs, cut, distance

_NARROWEST, _LOWEST = 5, 9
_COLOURS_TRIED = 12


def highlights(frame: Frame, field: PixelBox) -> list[PixelBox]:
    """Unlike a letter or a frame, such a block is of one colour but for its text."""
    field = field.clip(frame.box)
    if not field.area:
        return []
    pixels, found = frame.crop(field), []
    # Numbers are sorted many times faster than triples.
    colours, counts = np.unique(pixels.astype(np.int32) @ (1 << 16, 1 << 8, 1), return_counts=True)
    commonest = (tuple(each.to_bytes(3)) for each in colours[np.argsort(-counts)].tolist())
    paper = background(pixels)
    for colour in islice((each for each in commonest if apart(each, paper) > FAINTEST_INK), _COLOURS_TRIED):
        flat = distance(pixels, colour) == 0
        for box in (box for box in blobs(flat) if box.width >= _NARROWEST and box.height >= _LOWEST):
            block = cut(flat.view(np.uint8), box)
            if block.mean() > 0.35 and min(block[0].mean(), block[-1].mean()) > 0.7:
                found.append(box.moved(field.x, field.y))
    return found
