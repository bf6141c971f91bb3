"""Holds a reading against the ink: each sign, point and glyph must be in both."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass

import numpy as np

from truehand.model.geometry import PixelBox
from truehand.observers.text.components import components
from truehand.observers.text.readings import BY_SHAPE, Character, Reading, is_wide
from truehand.observers.text.strips import INKED, Strip

_MARK_OF = {
    **dict.fromkeys("-−–—~·•", "-"),
    **dict.fromkeys(".。…", "."),
    **dict.fromkeys(",，、", ","),
    "_": "_",
}
_RAISED = "'\"`’‘”“°*^™®²³"


@dataclass(frozen=True, slots=True)
class Glyph:
    box: PixelBox
    mark: str = ""
    """For a glyph that is less than half as tall as the line: one of - . , _ and '."""

    @property
    def center(self) -> float:
        return self.box.x + self.box.width / 2


def glyphs_of(strip: Strip) -> list[Glyph]:
    """From left to right. Parts that stand over each other are one glyph."""
    boxes: list[PixelBox] = []
    for part in sorted(components((strip.ink >= INKED).view(np.uint8))[1][:, :4].tolist()):
        box = PixelBox(*part)
        if boxes and 2 * (min(boxes[-1].right, box.right) - box.x) > min(boxes[-1].width, box.width):
            box = PixelBox.around([boxes.pop(), box])
        boxes.append(box)
    tall = [box for box in boxes if 2 * box.height > strip.box.height]
    if not tall:
        return [Glyph(box) for box in boxes]
    foot = sorted(box.bottom for box in tall)[(len(tall) - 1) // 2]
    height = foot - min(box.y for box in tall)
    return [Glyph(box, _mark(box, foot, height)) for box in boxes]


def _mark(box: PixelBox, foot: int, height: int) -> str:
    if box.y < foot - 0.4 * height and box.height > 0.45 * height:
        return ""
    if box.bottom <= foot - 0.15 * height:
        return "-" if box.y + box.height / 2 > foot - 0.7 * height else "'"
    if box.width >= 2.5 * box.height:
        return "_"
    return "," if box.bottom > foot and box.height > box.width else "."


def mended(glyphs: list[Glyph], reading: Reading) -> Reading:
    """With the minus sign that stands before a number, which recognisers are apt to pass over."""
    if reading and glyphs and glyphs[0].mark == "-" and glyphs[0].box.width > glyphs[0].box.height:
        first = reading[0].text
        if first.isdigit() or unicodedata.category(first[0]) == "Sc":
            return (Character("-", glyphs[0].center, BY_SHAPE), *reading)
    return reading


def accounts_for(glyphs: list[Glyph], reading: Reading, height: int) -> bool:
    characters = [c for c in reading if not c.text.isspace()]
    wide = [c.center for c in characters if is_wide(c.text[0])]
    glyphs = [g for g in glyphs if all(abs(g.center - center) > 0.6 * height for center in wide)]
    characters = [c for c in characters if not is_wide(c.text[0])]
    left = list(characters)
    for glyph in (g for g in glyphs if g.mark):
        same = [c for c in left if _MARK_OF.get(c.text, "'" if c.text in _RAISED else "") == glyph.mark]
        nearest = min(same, key=lambda c: abs(c.center - glyph.center), default=None)
        if nearest is None or abs(nearest.center - glyph.center) > 0.6 * height:
            return False
        left.remove(nearest)
    return sum(not g.mark for g in glyphs) <= sum(3 if c.text == "%" else 1 for c in left)
