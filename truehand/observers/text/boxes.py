"""Reads the whole text in one box, and says whether that reading can be relied on."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import reduce

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.screen import BoxText, TextLine
from truehand.observers.text.box_ink import BoxInk, ink_in
from truehand.observers.text.ink import shortened
from truehand.observers.text.ink_check import accounts_for, glyphs_of, mended
from truehand.observers.text.joining import extended
from truehand.observers.text.readings import (
    BY_SHAPE,
    Character,
    Piece,
    Reading,
    Recogniser,
    confidence_of,
    doubted,
    text_of,
)
from truehand.observers.text.signs import sign_of
from truehand.observers.text.strips import SMALLEST_LINE, Strip

_CONFIDENT = 0.9
_SHORTENED = re.compile(r"\.\.\.|…|^#{2,}$")


def read_box(recogniser: Recogniser, frame: Frame, box: PixelBox) -> BoxText:
    shown = box.clip(frame.box)
    if min(shown.width, shown.height) < SMALLEST_LINE:
        return BoxText((), sure=False, cut=shown != box)
    ink = ink_in(frame, shown)
    lines: list[TextLine] = []
    sure = shown == box
    for line in ink.lines:
        pieces = []
        for part in shortened(line):
            reading, settled = _read(recogniser, part)
            sure &= settled
            pieces += [Piece(part, reading if settled else doubted(reading))] if reading else []
        if pieces:
            lines.append(reduce(extended, pieces[1:], pieces[0].line()))
    cut = shown != box or _is_clipped(ink) or any(_SHORTENED.search(line.text) for line in lines)
    return BoxText(tuple(lines), sure and not cut, cut)


def _read(recogniser: Recogniser, strip: Strip) -> tuple[Reading, bool]:
    """The best reading, and whether it is settled."""
    if strip.box.height < SMALLEST_LINE:
        signs = [Character(sign_of(strip.columns(*g)) or "", sum(g) / 2, BY_SHAPE) for g in strip.glyphs()]
        if all(sign.text for sign in signs):
            return tuple(signs), True
    glyphs = glyphs_of(strip)
    votes: dict[str, list[Reading]] = defaultdict(list)
    for seen in recogniser.opinions(strip):
        reading = mended(glyphs, seen)
        agreeing = votes[text_of(reading)]
        agreeing.append(reading)
        best = max(agreeing, key=confidence_of)
        backed = len(agreeing) >= 2 * len(votes) and confidence_of(best) >= _CONFIDENT
        if backed and accounts_for(glyphs, best, strip.box.height):
            return best, True
    return max(max(votes.values(), key=lambda same: sum(map(confidence_of, same))), key=confidence_of), False


def _is_clipped(ink: BoxInk) -> bool:
    """Text that does not fit fills its box from side to side, and runs up against one of them."""
    for line in ink.lines:
        gaps = line.box.x - ink.inside.x, ink.inside.right - line.box.right
        if min(gaps) <= 0 and max(gaps) <= line.box.height:
            return True
    return ink.spills
