"""Whether a program did anything about a click, beyond moving its focus ring, caret and hover colour."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from truehand.model.frame import Frame, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.resemblance import same_but_for_caret, same_shape

_NOISE = 3
_HIGHLIGHT = 48
"""A selected row changes its colour by more than this, and a focused button by less."""


@dataclass(frozen=True, slots=True)
class Click:
    label: PixelBox
    line: int
    """The height of a line of text there, which every size is measured in."""
    may_toggle: bool
    """An icon, which may show no more than a tint when it is switched on."""
    activates: bool
    """It gave the window the focus, which may recolour everything."""
    hovered: Sequence[PixelBox] = ()
    """The labels that the pointer has left or come to since."""


def reacted(before: Frame, after: Frame, area: PixelBox, click: Click, ignored: Sequence[PixelBox]) -> bool:
    return before.box != after.box or any(
        _is_reaction(before, after, blot, click) for blot in _blots(before, after, area, ignored)
    )


def _blots(before: Frame, after: Frame, area: PixelBox, ignored: Sequence[PixelBox]) -> Iterator[PixelBox]:
    """The changes, with the strokes of a word or the dots of a ring joined."""
    if not (changes := after.changes_since(before, area)):
        return
    box = PixelBox.around(changes)
    mask = (cv2.absdiff(before.crop(box), after.crop(box)).max(axis=2) > _NOISE).astype(np.uint8)
    for part in (each.clip(box) for each in ignored if each.overlaps(box)):
        window_on(mask, box, part)[:] = 0
    joined = cv2.dilate(np.pad(mask, 2), np.ones((5, 5), np.uint8))
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(joined)[2][1:].tolist():
        yield PixelBox(box.x + x, box.y + y, width - 4, height - 4)


def _is_reaction(before: Frame, after: Frame, blot: PixelBox, click: Click) -> bool:
    label = click.label
    middle = PixelBox(label.x + label.width // 2, label.y + label.height // 2, 1, 1)
    stroke = max(3, click.line // 4)
    if blot.width <= stroke:  # A caret tells only where it has come into the clicked field.
        return blot.overlaps(middle.grown(click.label.width // 2 + click.line, 0))
    lit = any(blot.overlaps(each) and same_shape(before, after, each) for each in click.hovered)
    if blot.height <= stroke or (lit and blot.height < 5 * click.line):
        return False
    if blot.encloses(middle) and (blot.height < 5 * click.line or not click.activates):
        behind = label.clip(blot)
        shift = float(np.median(cv2.absdiff(before.crop(behind), after.crop(behind)).max(axis=2)))
        if shift > (_NOISE if click.may_toggle or _had_no_face(before, blot) else _HIGHLIGHT):
            return True
    if min(blot.width, blot.height) < 1.4 * click.line:
        is_ring = blot.encloses(click.label) and same_shape(before, after, click.label)
        return not (is_ring or (click.activates and same_shape(before, after, blot.grown(2))))
    inside = blot.grown(-stroke - 2)
    if same_but_for_caret(before, after, inside):
        return False
    if not same_shape(before, after, inside):
        return True
    return blot.height >= 5 * click.line and not click.activates


def _had_no_face(before: Frame, blot: PixelBox) -> bool:
    """A button shows its outline before it has the focus. A row gets one only when it is selected."""
    rows = np.median(before.crop(blot.grown(0, 2)), axis=1)
    return len(rows) >= 10 and bool(np.ptp(rows[[0, 1, 2, 3, -4, -3, -2, -1]], axis=0).max() <= 1)
