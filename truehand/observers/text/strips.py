"""The ink of a piece of one line."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import cv2
import numpy as np

from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import points_down
from truehand.observers.text.components import Plane, spans

INKED = 80
"""The least value of `Strip.ink` that counts as part of a glyph."""
SMALLEST_LINE = 6
"""The height of the small letters of the smallest legible type."""


@dataclass(frozen=True, slots=True, eq=False)
class Strip:
    """A piece of one line, ready to be recognised."""

    box: PixelBox
    ink: Plane
    """0 for background and 255 for full ink, whatever their colours were."""
    textured: bool = False
    """The background could not be taken out: `ink` is the picture in grey, with a margin."""

    @property
    def key(self) -> bytes:
        return hashlib.blake2b(self.ink.tobytes(), digest_size=16, salt=b"%d" % len(self.ink)).digest()

    def columns(self, start: int, end: int) -> Strip:
        return tight(self.ink[:, start:end], self.box.x + start, self.box.y) or self

    def halves(self) -> list[Strip]:
        """Its two lines, if it could be two short ones that together are shaped like a large character."""
        rows = spans(self.ink.max(axis=1) >= INKED) if self.box.height > 2 * SMALLEST_LINE + 4 else []
        parts = [tight(self.ink[top:bottom], self.box.x, self.box.y + top) for top, bottom in rows]
        lines = [part for part in parts if part and part.box.height > SMALLEST_LINE]
        return lines if len(lines) == len(rows) == 2 and not self.textured else []

    def before_arrow(self) -> list[Strip]:
        """What is left of it, if it ends in the arrow of a drop-down list."""
        glyphs = [] if self.textured else self.glyphs()
        is_list = len(glyphs) > 1 and points_down((self.columns(*glyphs[-1]).ink >= INKED).view(np.uint8))
        return [self.columns(0, glyphs[-2][1])] if is_list else []

    def glyphs(self) -> list[tuple[int, int]]:
        return spans(self.ink.max(axis=0) >= INKED)


def tight(ink: Plane, x: int, y: int) -> Strip | None:
    left, top, width, height = cv2.boundingRect((ink >= INKED).view(np.uint8))
    if not width:
        return None
    return Strip(PixelBox(x + left, y + top, width, height), ink[top : top + height, left : left + width])


def baseline(inked: Plane) -> float:
    """How far down most columns of ink end."""
    ends = len(inked) - inked[::-1].argmax(axis=0)[inked.any(axis=0)]
    return float(np.sort(ends)[int(0.6 * len(ends))])
