"""Knows signs by their shape. The recogniser needs a line of text round them to tell their size."""

from __future__ import annotations

import cv2
import numpy as np

from truehand.model.frame import Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import EDGE, Plane, spans
from truehand.observers.text.strips import Strip

KEY_REACH = 60, 36
"""How far from its sign the sides of a key may be, and its top and bottom."""
_STROKES = {
    "+": [(0, 0.5, 1, 0.5), (0.5, 0, 0.5, 1)],
    "×": [(0, 0, 1, 1), (0, 1, 1, 0)],
    "*": [(0.5, 0, 0.5, 1), (0, 0.22, 1, 0.78), (0, 0.78, 1, 0.22)],
    "<": [(1, 0, 0, 0.5), (0, 0.5, 1, 1)],
    ">": [(0, 0, 1, 0.5), (1, 0.5, 0, 1)],
}
_SIDE = 24


def sign_of(shape: Strip) -> str | None:
    x, y, width, height = cv2.boundingRect((shape.ink >= 110).view(np.uint8))
    if not width or len(shape.glyphs()) > 1:
        return None
    ink = shape.ink[y : y + height, x : x + width]
    solid: Plane = ink >= 110
    bands = spans(solid.max(axis=1))
    bars = [solid[start:end].any(axis=0).all() and 2 * (end - start) <= width for start, end in bands]
    if max(height, width) <= 5 and abs(width - height) <= 1 and solid.mean() > 0.6:
        return "."
    if all(bars) and solid[solid.any(axis=1)].mean() > 0.85 and width > height:
        return {1: "-", 2: "="}.get(len(bands))
    if bars == [False, True, False] and not solid[:, [0, -1]][[0, -1]].any():
        return "÷"
    if len(bands) != 1 or height < 5:
        return None
    if width <= 0.55 * height:
        return _upright_sign(ink)
    return _crossed_sign(ink) if 0.75 * height <= width <= 1.35 * height else None


def _upright_sign(ink: Plane) -> str | None:
    """A slash or a bracket is one stroke, told by where its ends are against its middle."""
    height, width = ink.shape
    if height < 9 or width < 3 or any(len(spans(row >= 110)) > 1 for row in ink):
        return None
    weights = ink.sum(axis=1, dtype=np.float32)
    if weights.max() > 1.7 * np.median(weights):
        return None
    path = ink @ np.arange(width, dtype=np.float32) / weights / (width - 1)
    along = np.linspace(-1, 1, height)
    (bend, slope, _), (error,), *_ = np.polyfit(along, path, 2, full=True)
    if error > 0.004 * height:
        return None
    if abs(bend) < 0.1 and slope < -0.25:
        return "/"
    return None if abs(slope) > 0.1 or abs(bend) < 0.3 else "(" if bend > 0 else ")"


def _crossed_sign(ink: Plane) -> str | None:
    seen = cv2.resize(ink, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)
    scores = {}
    for sign, strokes in _STROKES.items():
        for thickness in (2, 4, 6):
            drawn = np.zeros_like(seen)
            for x1, y1, x2, y2 in (np.array(strokes) * (_SIDE - 4) + 2).round().astype(int).tolist():
                cv2.line(drawn, (x1, y1), (x2, y2), 255, thickness)
            blurred = cv2.blur(drawn, (3, 3))
            scores[float(cv2.matchTemplate(seen, blurred, cv2.TM_CCOEFF_NORMED)[0, 0])] = sign
    return scores[max(scores)] if max(scores) > 0.75 else None


def is_arrow(ink: Plane) -> bool:
    """A solid triangle, or a chevron that points down or right and is blunter than a v or a >."""
    x, y, width, height = cv2.boundingRect((ink >= 110).view(np.uint8))
    for turn in range(4) if min(width, height) >= 3 and max(width, height) >= 5 else ():
        shape = np.rot90(ink[y : y + height, x : x + width] >= 110, turn)  # it is to point down
        rows, columns = shape.shape
        reach = (np.abs(np.arange(columns) - (columns - 1) / 2) * shape).max(axis=1)
        solid = all(len(spans(row)) == 1 for row in shape)
        if not (0.9 if solid else 1.45) <= columns / rows <= 2.7 or not (solid or turn in (0, 3)):
            continue
        sides = np.linspace((columns - 1) / 2, 0, rows)
        tapers = np.all((sides - 1 <= reach) & (reach <= sides + max(1, 0.2 * columns)))
        if tapers and np.mean(shape == shape[:, ::-1]) > 0.8:
            return True
    return False


def is_on_key(pixels: Pixels, mark: PixelBox) -> bool:
    """Whether a mark stands alone midway between the sides of a button."""
    if not PixelBox(0, 0, *pixels.shape[1::-1]).encloses(mark):
        return False
    x, y = mark.x + mark.width // 2, mark.y + mark.height // 2

    def clearance(ray: Plane) -> int:
        steps = np.abs(np.diff(ray.astype(np.int16), axis=0)).max(axis=1, initial=0) > EDGE
        return int(steps.argmax()) if steps.any() else 0

    left = clearance(pixels[y, max(0, mark.x - KEY_REACH[0]) : mark.x][::-1])
    if left < 5 or abs(left - clearance(pixels[y, mark.right : mark.right + KEY_REACH[0]])) > 4:
        return False
    above = clearance(pixels[max(0, mark.y - KEY_REACH[1]) : mark.y, x][::-1])
    return min(above, clearance(pixels[mark.bottom : mark.bottom + KEY_REACH[1], x])) >= 4
