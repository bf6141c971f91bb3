"""Whether a program did anything about a click, beyond moving its focus and its hover colour."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from truehand.model.frame import Frame, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.same_picture import same_but_for_caret, same_shape

_NOISE, _NUDGE = 3, 3
_HIGHLIGHT = 48
"""A selected row changes its colour by more than this, and a focused button by less."""
_TALLEST_CONTROL = 5
"""In lines."""


@dataclass(frozen=True, slots=True)
class Click:
    label: PixelBox
    line: int
    """The height of a line of text there, which every size is measured in."""
    may_toggle: bool
    """An icon, which may show no more than a tint when it is switched on."""
    activates: bool
    """It gave the window the focus, which may recolour everything."""
    others: Sequence[PixelBox] = ()
    """The window's other labels."""
    hovered: Sequence[PixelBox] = ()
    """The labels that the pointer has left or come to since."""
    told: Sequence[PixelBox] = ()
    """Controls of which the accessibility tree says that they are as they were."""


@dataclass(frozen=True, slots=True)
class _ChangedArea:
    """Changed pixels that hang together, such as the strokes of a word or the dots of a ring."""

    box: PixelBox
    is_ring: bool


def reacted(before: Frame, after: Frame, area: PixelBox, click: Click, ignored: Sequence[PixelBox]) -> bool:
    if before.box != after.box:
        return True
    blots, tallest = _blots(before, after, area, ignored, click.line), _TALLEST_CONTROL * click.line
    rings = [blot.box for blot in blots if blot.is_ring and blot.box.height < tallest]
    told = [box.grown(click.line // 2) for box in click.told]

    def within(boxes: Sequence[PixelBox], part: PixelBox) -> bool:
        return any(box.encloses(part) for box in boxes)

    # A field that loses the focus may show its placeholder again, or move its label. Only its value tells.
    values = [label for label in click.others if any(_is_value_of(ring, label) for ring in rings)]
    if not all(within(told, label) or _reads_the_same(before, after, label) for label in values):
        return True
    quiet = [*(ring for ring in rings if not ring.overlaps(click.label)), *told]
    return any(
        _is_reaction(before, after, blot.box, click)
        for blot in blots
        if blot.box not in rings and not within(quiet, blot.box)
    )


def stands_out(frame: Frame, label: PixelBox, others: Sequence[PixelBox], *, plainly: bool) -> bool:
    """Whether a row or a tab is coloured unlike those beside it, as the chosen one is."""
    column = [box for box in others if abs(box.x - label.x) <= label.height // 2]
    row = [] if plainly else [box for box in others if abs(box.y - label.y) <= label.height // 2]

    def unlike_all(siblings: list[PixelBox]) -> bool:
        nearest = sorted(siblings, key=lambda box: abs(box.x - label.x) + abs(box.y - label.y))[:3]
        own = _colours(frame, label)
        gaps = [np.abs(own - _colours(frame, box)).max(axis=1) for box in nearest]
        unlike = [
            paper > _HIGHLIGHT if plainly else paper > _NOISE or ink > _HIGHLIGHT for paper, ink in gaps
        ]
        return len(unlike) > plainly and all(unlike)

    return unlike_all(column) or unlike_all(row)


def _colours(frame: Frame, label: PixelBox) -> np.typing.NDArray[np.float64]:
    """Of the paper and of the ink."""
    pixels = frame.crop(label.grown(1)).reshape(-1, 3).astype(float)
    paper = np.median(pixels, axis=0)
    return np.array([paper, pixels[np.abs(pixels - paper).sum(axis=1).argmax()]])


def _blots(
    before: Frame, after: Frame, area: PixelBox, ignored: Sequence[PixelBox], line: int
) -> list[_ChangedArea]:
    if not (changes := after.changes_since(before, area)):
        return []
    box = PixelBox.around(changes)
    mask = (cv2.absdiff(before.crop(box), after.crop(box)).max(axis=2) > _NOISE).astype(np.uint8)
    for part in (each.clip(box) for each in ignored if each.overlaps(box)):
        window_on(mask, box, part)[:] = 0
    joined = cv2.dilate(np.pad(mask, 2), np.ones((5, 5), np.uint8))
    _, numbers, sizes, _ = cv2.connectedComponentsWithStats(joined)
    blots = []
    for number, (x, y, width, height, _) in enumerate(sizes[1:].tolist(), 1):
        middle = numbers[y + height // 2, x + line : x + width - line]
        big = height - 4 > line and width - 4 > 2 * line
        edged = (numbers[y + 2, x : x + width] == number).mean() > 0.7
        is_ring = big and edged and (middle == number).mean() < 0.5
        blots.append(_ChangedArea(PixelBox(box.x + x, box.y + y, width - 4, height - 4), bool(is_ring)))
    return blots


def _is_reaction(before: Frame, after: Frame, blot: PixelBox, click: Click) -> bool:
    label, stroke = click.label, max(3, click.line // 4)
    middle = PixelBox(label.x + label.width // 2, label.y + label.height // 2, 1, 1)
    if blot.width <= stroke:  # A caret tells only where it has come into the clicked field.
        return blot.overlaps(middle.grown(label.width // 2 + click.line, 0))
    tall = blot.height >= _TALLEST_CONTROL * click.line
    lit = any(blot.overlaps(each) and same_shape(before, after, each) for each in click.hovered)
    if blot.height <= stroke or (lit and not tall):
        return False
    if blot.encloses(middle) and not (tall and click.activates):
        behind = label.clip(blot)
        shift = float(np.median(cv2.absdiff(before.crop(behind), after.crop(behind)).max(axis=2)))
        is_row = any(map(blot.encloses, click.others)) or _had_no_face(before, blot)
        if not _nudged(before, after, label) and shift > (
            _NOISE if click.may_toggle or is_row else _HIGHLIGHT
        ):
            return True
    # What is only recoloured, as a list's selection is when the list loses the focus, has the same words.
    words = [box for box in (label, *click.others) if blot.grown(stroke).encloses(box)]
    filled = words and all(_reads_the_same(before, after, box) for box in words)
    if (filled or (not words and _nudged(before, after, blot))) and not tall:
        return False
    if min(blot.width, blot.height) < 1.4 * click.line:
        return not (click.activates and same_shape(before, after, blot.grown(2)))
    inside = blot.grown(-stroke - 2)
    if same_but_for_caret(before, after, inside):
        return False
    return not same_shape(before, after, inside) or (tall and not click.activates)


def _is_value_of(field: PixelBox, label: PixelBox) -> bool:
    return field.encloses(label) and label.bottom > field.y + field.height // 2


def _reads_the_same(before: Frame, after: Frame, label: PixelBox) -> bool:
    paper = np.abs(_colours(before, label)[0] - _colours(after, label)[0]).max()
    recoloured = paper > _NOISE and same_shape(before, after, label)
    return same_but_for_caret(before, after, label) or recoloured or _nudged(before, after, label)


def _nudged(before: Frame, after: Frame, box: PixelBox) -> bool:
    """A thicker border round the focused control moves all that follows by a pixel or two."""
    was, around = before.crop(box), after.crop(box.grown(_NUDGE))
    if was.std(axis=(0, 1)).max() < 1 or around.shape[:2] != (
        box.height + 2 * _NUDGE,
        box.width + 2 * _NUDGE,
    ):
        return False
    scores = cv2.matchTemplate(around, was, cv2.TM_CCOEFF_NORMED)
    return bool(scores.max() > 0.9 and scores.max() > scores[_NUDGE, _NUDGE] + 0.02)


def _had_no_face(before: Frame, blot: PixelBox) -> bool:
    """A button shows its outline before it has the focus. A row gets one only when it is selected."""
    rows = np.median(before.crop(blot.grown(0, 2)), axis=1)
    return len(rows) >= 10 and bool(np.ptp(rows[[0, 1, 2, 3, -4, -3, -2, -1]], axis=0).max() <= 1)
