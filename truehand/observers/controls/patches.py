"""The classifier's input: one proposed control, whole and at a standard size, in its surroundings."""

from __future__ import annotations

import cv2
import numpy as np

from truehand.model.frame import Pixels
from truehand.model.geometry import PixelBox

WIDTH, HEIGHT = 96, 48
_WIDEST, _TALLEST = 76, 28
"""What the control itself may take of a patch."""
_LEAST_ZOOM, _MOST_ZOOM = 0.5, 1.4
_STEPS = np.arange(-255, 257)
_CONTRAST = (128 + 127 * _STEPS / (np.abs(_STEPS) + 12)).astype(np.uint8)


def planes(pixels: Pixels) -> Pixels:
    """The colours, and a plane of edges in which a pale border is nearly as plain as a dark one."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    steps = cv2.Laplacian(grey, cv2.CV_16S, delta=255, borderType=cv2.BORDER_REPLICATE)
    stack = cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA).astype(np.uint8, copy=False)
    stack[..., 3] = _CONTRAST.take(steps.astype(np.intp), mode="clip")
    return stack


class Patch:
    """A long or tall control keeps its ends, where its arrow and its text are, and is squeezed between."""

    def __init__(self, box: PixelBox) -> None:
        self._zoom = zoom = min(max(_TALLEST / min(box.width, box.height), _LEAST_ZOOM), _MOST_ZOOM)
        self._size = np.log2((box.width, box.height), dtype=np.float32)
        wide, high = min(round(box.width * zoom), _WIDEST), min(round(box.height * zoom), _TALLEST)
        self._inside = PixelBox((WIDTH - wide) // 2, (HEIGHT - high) // 2, wide, high)
        self.source = box.grown(round((WIDTH - wide) / 2 / zoom), round((HEIGHT - high) / 2 / zoom))
        """The pixels that it shows."""

    def cut(self, pixels: Pixels, shown: PixelBox) -> Pixels:
        """From the `pixels` of `shown`, the part of `source` that lies in the window."""
        source = self.source
        margins = (
            shown.y - source.y,
            source.bottom - shown.bottom,
            shown.x - source.x,
            source.right - shown.right,
        )
        padded = cv2.copyMakeBorder(pixels, *margins, cv2.BORDER_CONSTANT, value=(128, 128, 128))
        narrow = self._fitted(padded.astype(np.uint8, copy=False), 1, (44, 20, 32))
        return self._fitted(narrow, 0, (24, 8, 16))

    def _fitted(self, pixels: Pixels, axis: int, lengths: tuple[int, int, int]) -> Pixels:
        length, parts = pixels.shape[axis], [(pixels, sum(lengths))]
        if length * self._zoom > sum(lengths) + 2:
            cuts = (round(lengths[0] / self._zoom), length - round(lengths[2] / self._zoom))
            parts = list(zip(np.split(pixels, cuts, axis), lengths, strict=True))
        resized = [
            cv2.resize(
                part,
                (wanted, part.shape[0]) if axis else (part.shape[1], wanted),
                interpolation=cv2.INTER_AREA if part.shape[axis] > 2 * wanted else cv2.INTER_LINEAR,
            )
            for part, wanted in parts
        ]
        return np.concatenate(resized, axis).astype(np.uint8, copy=False)

    def planes(self, cut: Pixels) -> Pixels:
        """Two more planes mark the control, and tell its true width and height by their brightness."""
        stack = np.zeros((HEIGHT, WIDTH, 6), np.uint8)
        stack[..., :4] = planes(cut)
        inside = self._inside
        stack[inside.y : inside.bottom, inside.x : inside.right, 4:] = np.minimum(40 + 20 * self._size, 255)
        return stack
