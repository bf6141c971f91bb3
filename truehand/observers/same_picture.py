"""Whether a place still shows the same thing, in whatever colours."""

from __future__ import annotations

import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.difference import caret_in

_ALIKE = 0.85
_STROKE, _SHADE = 80, 20
"""The least step in brightness at the edge of a letter, and the most that a smooth shade has."""


def same_but_for_caret(before: Frame, after: Frame, box: PixelBox) -> bool:
    changes = before.changes_since(after, box)
    return not changes or caret_in(before, after, PixelBox.around(changes)) is not None


def same_shape(before: Frame, after: Frame, box: PixelBox) -> bool:
    """True through a hover colour, a pulse or a caret; false once the content has moved or been replaced."""
    if same_but_for_caret(before, after, box):
        return True
    one, other = (_edges(frame, box) for frame in (before, after))
    strengths = float(np.linalg.norm(one)), float(np.linalg.norm(other))
    if min(strengths) < 1:
        return max(strengths) < 1
    return abs(float(one @ other)) / (strengths[0] * strengths[1]) >= _ALIKE


def same_ink(before: Frame, after: Frame, box: PixelBox) -> bool:
    """Whether no stroke has come or gone, however small, though colours may have changed."""
    for change in before.changes_since(after, box):
        one, other = (abs(_edges(frame, change.grown(1).clip(box))) for frame in (before, after))
        if ((np.maximum(one, other) >= _STROKE) & (np.minimum(one, other) < _SHADE)).any():
            return False
    return True


def _edges(frame: Frame, box: PixelBox) -> np.typing.NDArray[np.float32]:
    grey = frame.crop(box).mean(axis=2, dtype=np.float32)
    return np.concatenate([np.diff(grey, axis=0).ravel(), np.diff(grey, axis=1).ravel()])
