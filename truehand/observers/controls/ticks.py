"""Finds the check box, radio button or switch that belongs to a label, and reads it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, takewhile

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Frame, Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.controls.ink import Colour, apart, background, blobs, chroma, cut, distance
from truehand.observers.controls.surfaces import Surfaces
from truehand.observers.text.dotted_lines import without_dotted_lines

_FAINTEST_OUTLINE = 12
_SWITCH = 1.45
"""Width over height from which a control is a switch."""


def tick_box(frame: Frame, label: PixelBox, within: PixelBox) -> tuple[PixelBox, bool | None] | None:
    """The control just before the label, or else the first thing after it, and whether it is on."""
    unit = max(label.height, 9)
    strip = PixelBox.from_edges(
        label.x - 50 * unit, label.y - 2 * unit, label.right + 70 * unit, label.bottom + 2 * unit
    )
    strip = strip.clip(within).clip(frame.box)
    if not strip.encloses(label) or not label.area:
        return None
    pixels, text = without_dotted_lines(frame.crop(strip)), label.moved(-strip.x, -strip.y)
    # Under the pointer, the label and its box may have a background of their own.
    for around in (text.grown(4 * unit, unit // 2), text.grown(2)):
        paper = background(cut(pixels, around.clip(strip.moved(-strip.x, -strip.y))))
        if control := _choose(distance(pixels, paper) > _FAINTEST_OUTLINE, text, unit):
            break
    else:
        return None
    box = control.moved(strip.x, strip.y)
    if control.width >= _SWITCH * control.height:
        return (box, on) if (on := _switch_state(frame, box)) is not None else None
    return box, _tick_state(cut(pixels, control), paper)


def tick_in(frame: Frame, cell: PixelBox) -> tuple[PixelBox, bool | None] | None:
    """The one tick box in a cell that has no text, and whether it is on."""
    pixels = frame.crop(cell := cell.clip(frame.box))
    ink = distance(pixels, paper := background(pixels)) > _FAINTEST_OUTLINE
    square = (box for box in blobs(ink) if box.width < _SWITCH * box.height)
    boxes = [box for box in square if _is_control(ink, box, cell.height / 2, cell.height)]
    if len(boxes) != 1:
        return None
    return boxes[0].moved(cell.x, cell.y), _tick_state(cut(pixels, boxes[0]), paper)


def _choose(ink: NDArray[np.bool_], text: PixelBox, unit: int) -> PixelBox | None:
    middle = text.y + text.height / 2
    # Neither a focus ring round the label nor the dashes of one.
    row = [b for b in blobs(ink) if b.y < middle < b.bottom and not b.overlaps(text) and b.width > 2]
    row = [b for b in row if not any(other != b and other.encloses(b) for other in row)]
    before = sorted((b for b in row if b.right <= text.x), key=lambda b: -b.right)
    after = [b for b in row if b.x >= text.right]

    def gap(one: PixelBox, other: PixelBox) -> int:
        return max(one.x - other.right, other.x - one.right)

    def first(side: list[PixelBox]) -> PixelBox | None:
        """Not if it lies as close to what is beyond it: then it is a letter, or another label's."""
        if not side or not _is_control(ink, side[0], middle, unit):
            return None
        own = min(gap(side[0], text), 2 * unit)
        return side[0] if len(side) == 1 or gap(side[0], side[1]) > 1.15 * own else None

    def unbroken(side: list[PixelBox]) -> list[PixelBox]:
        return [b for _, b in takewhile(lambda pair: gap(*pair) <= 2.5 * unit, pairwise([text, *side]))]

    def is_twin(box: PixelBox, of: Sequence[PixelBox] = before) -> bool:
        alike = abs(box.width - of[0].width) <= 1 and abs(box.height - of[0].height) <= 1
        return alike and _is_control(ink, box, middle, unit)

    # In a row of several that begins with a box and ends in words, each belongs to the label after it.
    line = [*unbroken(before)[::-1], text, *unbroken(after)]
    leads = line[0] != text and is_twin(line[0]) and is_twin(before[0]) and not is_twin(line[-1])
    if leads and sum(map(is_twin, line)) > 1 and gap(before[0], text) >= 2:
        return before[0]
    left, right = first(before), first(after)
    if left and gap(left, text) <= 2.5 * unit:
        return left if right is None or gap(right, text) > 1.5 * gap(left, text) else None
    # Words close behind it may be its label, unless the row ends on a box too.
    is_anothers = right and len(after) > 1 and gap(right, after[1]) < unit and not is_twin(line[-1], after)
    return None if is_anothers else right


def _is_control(ink: NDArray[np.bool_], box: PixelBox, middle: float, unit: int) -> bool:
    """Square, round, diamond or pill-shaped, about as high as the text and level with it."""
    if not (max(8, 0.33 * unit) <= box.height <= 3.2 * unit and 0.8 <= box.width / box.height <= 2.7):
        return False
    if abs(box.y + box.height / 2 - middle) > 0.6 * unit:
        return False
    outlines, _ = cv2.findContours(
        cut(ink.view(np.uint8), box).copy(), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    solid = np.zeros((box.height, box.width), np.uint8)
    cv2.drawContours(solid, outlines, -1, (1,), cv2.FILLED)
    if box.width >= _SWITCH * box.height:
        return bool(solid.mean() > 0.66)
    hull = cv2.fillConvexPoly(np.zeros_like(solid), cv2.convexHull(np.concatenate(outlines)), (1,))
    even = (hull != hull[::-1, ::-1]).mean() <= 0.15
    return bool(even and hull.mean() > 0.5 and solid.sum() > 0.8 * hull.sum())


def _tick_state(pixels: Pixels, paper: Colour) -> bool | None:
    height, width = pixels.shape[:2]
    rows, columns = np.ogrid[:height, :width]
    core = np.hypot(rows - (height - 1) / 2, columns - (width - 1) / 2) <= min(0.29 * height, height / 2 - 3)
    fill = background(pixels[core][None])
    marked = (distance(pixels, fill) > 40) & core
    if np.count_nonzero(marked) >= 3:
        return None if is_dash(pixels) else True
    if chroma(fill) > 45 and apart(fill, paper) > 45:
        return True if apart(fill, paper) > 80 else None  # A pale fill with no mark may mean "partly".
    if apart(fill, paper) <= 60:
        return False
    if np.count_nonzero(distance(pixels, fill)[height // 2] <= 40) < 0.55 * width:
        return True  # The dot of a small radio button.
    return False if min(fill) > 235 else None


def is_dash(pixels: Pixels) -> bool:
    """A bar across the middle, which means "partly"."""
    height, width = pixels.shape[:2]
    middle = pixels[height // 5 : height - height // 5, width // 5 : width - width // 5]
    marked = distance(middle, background(middle)) > 40
    _, top, across, down = cv2.boundingRect(marked.view(np.uint8))
    return across >= 2 * down > 0 and abs(2 * top + down - len(middle)) <= len(middle) / 3  # unlike a shade


def _switch_state(frame: Frame, box: PixelBox) -> bool | None:
    """On when the knob, the end that is a round blob of its own, is at the right."""
    surfaces = Surfaces(frame, box, shaded=True)
    roundness = []
    for x in (box.x + box.height // 2, box.right - 1 - box.height // 2):
        end = surfaces.at(x, box.y + box.height // 2)
        if end and end.box.height > 0.4 * box.height and 0.8 <= end.box.width / end.box.height <= 1.25:
            shape = surfaces.shape(end)
            roundness.append(float((shape == shape[:, ::-1]).mean()) if shape.mean() > 0.6 else 0.0)
        else:
            roundness.append(0.0)
    left, right = roundness
    return right > left if max(roundness) > 0.88 and abs(left - right) > 0.04 else None
