"""Splits part of a frame into surfaces: connected areas of one colour, such as a field's inside."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from truehand.model.frame import Frame, Pixels, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import Colour

_MOST_SURFACES = 254


@dataclass(frozen=True, slots=True)
class Surface:
    box: PixelBox
    colour: Colour
    area: int
    number: int


class Surfaces:
    """Finds each surface when it is first asked for. With `shaded`, a smooth gradient is one surface."""

    def __init__(self, frame: Frame, box: PixelBox, *, shaded: bool = False) -> None:
        self.box = box.clip(frame.box)
        self._pixels = frame.crop(self.box)
        self._numbers = np.zeros((self.box.height + 2, self.box.width + 2), np.uint8)
        self._found: list[Surface] = []
        self._flags = 4 | cv2.FLOODFILL_MASK_ONLY | (0 if shaded else cv2.FLOODFILL_FIXED_RANGE)

    def pixels(self, box: PixelBox) -> Pixels:
        return window_on(self._pixels, self.box, box.clip(self.box))

    def at(self, x: int, y: int) -> Surface | None:
        """None outside the box, and on a picture so busy that it has no surfaces to speak of."""
        column, row = x - self.box.x, y - self.box.y
        if not (0 <= column < self.box.width and 0 <= row < self.box.height):
            return None
        if number := int(self._numbers[row + 1, column + 1]):
            return self._found[number - 1]
        if len(self._found) == _MOST_SURFACES:
            return None
        number, tolerance = len(self._found) + 1, (3, 3, 3)
        area, _, _, (left, top, width, height) = cv2.floodFill(
            self._pixels, self._numbers, (column, row), (0,), tolerance, tolerance, self._flags | number << 8
        )
        box = PixelBox(self.box.x + left, self.box.y + top, width, height)
        self._found.append(Surface(box, tuple(self._pixels[row, column].tolist()), area, number))
        return self._found[-1]

    def behind(self, text: PixelBox) -> Surface | None:
        """The surface that some text is written on."""
        ring = text.grown(1)
        columns = (ring.x + ring.width * eighth // 8 for eighth in range(1, 8))
        found = [surface for x in columns for y in (ring.y, ring.bottom - 1) if (surface := self.at(x, y))]
        return max(found, key=lambda surface: (found.count(surface), surface.area), default=None)

    def along(self, line: PixelBox) -> Iterator[Surface]:
        """Each surface that a row or column one pixel thick meets, once, in order."""
        line = line.clip(self.box)
        if not line.area:
            return
        strip = self.pixels(line).reshape(-1, 3)
        steps = np.flatnonzero((strip[1:] != strip[:-1]).any(axis=1)) + 1
        met = set()
        for step in [0, *steps.tolist()]:
            surface = self.at(line.x + step, line.y) if line.height == 1 else self.at(line.x, line.y + step)
            if surface is None:
                return
            if surface.number not in met:
                met.add(surface.number)
                yield surface

    def shape(self, surface: Surface) -> np.ndarray:
        return np.asarray(window_on(self._numbers, self.box.grown(1), surface.box) == surface.number)

    def is_box(self, surface: Surface) -> bool:
        """Whether it is a rectangle, perhaps with round corners and things drawn in it, and not a frame."""
        if min(surface.box.width, surface.box.height) < 6 or surface.area < 0.3 * surface.box.area:
            return False
        shape = self.shape(surface)
        across = min(shape[:3].any(axis=0).mean(), shape[-3:].any(axis=0).mean())
        # The right side may lie behind a combo box's arrow.
        arrow = max(3, min(24, surface.box.height, surface.box.width // 3))
        down = min(shape[:, :3].any(axis=1).mean(), shape[:, -arrow:].any(axis=1).mean())
        return bool(across >= 0.6 and down >= 0.35)

    def inside(self, surface: Surface) -> PixelBox:
        """Its box, less enough to keep clear of round corners."""
        shape = self.shape(surface)
        for inset in range(min(surface.box.width, surface.box.height) // 4):
            if shape[inset, inset] and shape[-1 - inset, -1 - inset]:
                return surface.box.grown(-inset)
        return surface.box
