"""Ranks the rows of a screen by how much they look like a label, so that the likeliest are read first."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import Plane
from truehand.observers.text.recognition import is_wide

_SIZE, _BANDS, _COLUMNS_A_LETTER = 32, 5, 2.5
_RESPELT = 0.1
"""What it costs a row to look like the label only in another case."""
_FAR = 0.5
"""Proportions further apart than this, as a logarithm, are not worth a look at the ink."""


def likeliest_first(frame: Frame, rows: Sequence[PixelBox], label: str) -> list[PixelBox]:
    """The label is drawn in an ordinary font. Its proportions and its blurred ink are much alike in any."""
    if not label.isascii() or not label.strip():  # The font has no other letters.
        ems = sum(1.0 if is_wide(character) else 0.55 for character in label)
        return sorted(rows, key=lambda row: _stretch(row, max(ems, 0.3) / 0.92))
    grid = (min(round(_COLUMNS_A_LETTER * len(label)) + 1, 24), _BANDS)
    spellings = dict.fromkeys((label, label.capitalize(), label.title(), label.upper(), label.lower()))
    drawn = [_drawn(spelling[:200]) for spelling in spellings]
    looks = [
        (ink.shape[1] / len(ink), _blurred(ink, grid), _RESPELT * (ink is not drawn[0])) for ink in drawn
    ]

    def unlikeness(row: PixelBox) -> float:
        if (nearest := min(_stretch(row, aspect) for aspect, _, _ in looks)) > _FAR:
            return 2 + nearest
        grey = cv2.cvtColor(frame.crop(row), cv2.COLOR_BGR2GRAY)
        seen = _blurred(cv2.absdiff(grey, np.full_like(grey, grey[-1, -1]))[:-1, :-1], grid)
        return min(_stretch(row, aspect) + 1 - float(seen @ ink) + cost for aspect, ink, cost in looks)

    return sorted(rows, key=unlikeness)


def _stretch(row: PixelBox, aspect: float) -> float:
    return abs(math.log(max(row.width - 1, 1) / (row.height - 1) / aspect))


def _drawn(text: str) -> Plane:
    font = ImageFont.load_default(_SIZE)
    left, top, right, bottom = map(round, font.getbbox(text))
    sheet = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(sheet).text((-left, -top), text, 255, font)
    return np.asarray(sheet)


def _blurred(ink: Plane, grid: tuple[int, int]) -> Plane:
    """As a vector of length one, round its mean."""
    cells = cv2.resize(ink.astype(np.float32), grid, interpolation=cv2.INTER_AREA)
    cells = cv2.GaussianBlur(cells, (3, 1), 0).ravel()
    cells = cells - float(cells.mean())
    return np.asarray(cells / (np.linalg.norm(cells) + 1e-6))
