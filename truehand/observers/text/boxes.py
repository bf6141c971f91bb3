"""Reads the whole text in one box, and says whether that reading can be relied on."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.screen import BoxText, TextLine
from truehand.observers.text.box_ink import BoxInk, capital_height_near, ink_in
from truehand.observers.text.decoding import VARIANTS
from truehand.observers.text.ink import shortened
from truehand.observers.text.ink_check import TWO_SIZES, Glyphs
from truehand.observers.text.joining import extended
from truehand.observers.text.recognition import (
    BY_SHAPE,
    Character,
    Piece,
    Reading,
    Recogniser,
    confidence_of,
    doubted,
    is_wide,
    text_of,
    without_ellipsis,
)
from truehand.observers.text.strips import SMALLEST_LINE, Strip
from truehand.observers.text.symbols import sign_of

_CONFIDENT, _UNANIMOUS = 0.9, 0.7
"""What each character must score in one of the readings that agree; and when four agree and none differs."""
_SHORTENED = re.compile(r"\.\.\.|…|^#{2,}$")
_NOT_TEXT = re.compile(r"^[|丨]|[|丨]$|[■-◿]")
"""What a border, an arrow or a swatch is read as."""
_PROSE = 16
"""From this many letters on, text is as likely to be clipped by its column as to have set its width."""
_HYPHEN = 8
"""In pixels: a bar no longer than this is no em dash in any legible type."""


def read_box(recogniser: Recogniser, frame: Frame, box: PixelBox, fixed: bool = False) -> BoxText:
    shown = box.clip(frame.box)
    if min(shown.width, shown.height) < SMALLEST_LINE:
        return BoxText((), sure=False, cut=shown != box)
    ink = ink_in(frame, shown, fixed)
    lines: list[TextLine] = []
    sure = len(ink.lines) < 2 or all(line.box.height >= SMALLEST_LINE for line in ink.lines)  # or a speck
    for line in ink.lines:
        pieces = []
        for part in shortened(line):
            reading, settled = _read(recogniser, part)
            if settled and set(text_of(reading)) <= {*TWO_SIZES, "-", "m"} and len(reading) <= 2:
                reading, settled = _sized(reading, part, capital_height_near(frame, shown))
            sure &= settled
            pieces += [Piece(part, reading if settled else doubted(reading))] if reading else []
        if pieces:
            lines.append(reduce(extended, pieces[1:], pieces[0].line()))
    cut = shown != box or _is_clipped(ink, fixed) or any(_SHORTENED.search(line.text) for line in lines)
    if len(lines) == 1 and _fills(lines[0], ink.inside):
        # The column may have grown to fit it, or have clipped it between two letters.
        sure &= sum(c.isalpha() + is_wide(c) for c in lines[0].text) < _PROSE
    return BoxText(tuple(lines), sure and ink.whole and not cut, cut)


def _read(recogniser: Recogniser, strip: Strip) -> tuple[Reading, bool]:
    """The best reading, and whether it is settled."""
    if strip.box.height < SMALLEST_LINE:
        signs = tuple(Character(_sign(strip.columns(*g)), sum(g) / 2, BY_SHAPE) for g in strip.glyphs())
        if all(sign.text for sign in signs):
            return signs, len(signs) <= 3 and len(set(text_of(signs))) == 1
    small = strip.box.height < SMALLEST_LINE - 1
    strip, dots = without_ellipsis(strip)
    glyphs = Glyphs(strip)
    votes: dict[str, list[Reading]] = defaultdict(list)
    seen: list[Reading] = []
    for opinion in recogniser.opinions(strip):
        seen.append(_plain(opinion))
        if not (reading := glyphs.check(seen[-1])) or _NOT_TEXT.search(text_of(reading)):
            continue
        agreeing = votes[text_of(reading)]
        agreeing.append(reading)
        # The ink corrects a reading only to what the recogniser, at some size, saw by itself.
        if (
            not small
            and _is_settled(agreeing, list(votes.values()))
            and _letters(reading) in map(_letters, seen)
        ):
            best = _pooled(agreeing)
            return tuple(replace(c, confidence=max(c.confidence, BY_SHAPE)) for c in best) + dots, True
    best = max(
        [_pooled(same) for same in votes.values()] or seen, key=lambda x: _support(votes.get(text_of(x), [x]))
    )
    return best + dots, False


def _sign(shape: Strip) -> str:
    """Smoothing makes a short dash as square as a point, but does not change how much ink runs each way."""
    sign = sign_of(shape) or ""
    if sign not in ("-", "."):
        return sign
    across, down = (shape.ink.sum(axis=axis).max() / 255 for axis in (1, 0))
    return "-" if across >= 1.6 * down and shape.box.width >= 3 else "." if across <= 1.2 * down else ""


def _plain(reading: Reading) -> Reading:
    """Full-width signs belong in Chinese text only."""
    chinese = any(c.text.isalpha() and is_wide(c.text[0]) for c in reading)

    def plain(text: str) -> str:
        narrow = not chinese and "！" <= text <= "～"
        return unicodedata.normalize("NFKC", text) if narrow else VARIANTS.get(text, text)

    return tuple(replace(c, text=plain(c.text)) for c in reading)


def _is_settled(agreeing: Sequence[Reading], votes: Sequence[Sequence[Reading]]) -> bool:
    against = sum(_support(other) for other in votes if other is not agreeing)
    confidence = confidence_of(_pooled(agreeing))
    if not against:
        return len(agreeing) >= 2 and confidence >= (
            _UNANIMOUS if len(agreeing) >= 4 and len(agreeing[0]) > 1 else _CONFIDENT
        )
    return confidence >= _CONFIDENT and _support(agreeing) >= max(2.5, 3.5 * against)


def _support(readings: Sequence[Reading]) -> float:
    return sum(map(confidence_of, readings))


def _pooled(agreeing: Sequence[Reading]) -> Reading:
    return tuple(max(same, key=lambda c: c.confidence) for same in zip(*agreeing, strict=True))


def _letters(reading: Reading) -> str:
    return text_of(reading).replace(" ", "").lower().replace("$", "s")


def _sized(reading: Reading, strip: Strip, capital: float | None) -> tuple[Reading, bool]:
    """Only the type round about tells x from X, and a minus sign from an em dash or 一."""
    if text_of(reading) == "-":
        short = strip.box.width <= max(_HYPHEN, capital or 0)
        return (reading, True) if short else ((replace(reading[0], text="—"),), False)
    if "-" in text_of(reading):
        return reading, True
    if capital is None:
        return reading, False
    share = strip.box.height / capital
    if "m" in text_of(reading):  # or it is Ill
        return reading, share <= 0.9 or not text_of(reading).islower()
    if len(reading) > 1 and share > 0.9:
        return reading, True
    case = str.upper if share > 0.9 else str.lower
    return tuple(replace(c, text=case(c.text)) for c in reading), not 0.84 < share <= 0.9


def _fills(line: Strip | TextLine, inside: PixelBox) -> bool:
    """Whether it reaches from the padding on one side to the padding on the other."""
    left, right, height = line.box.x - inside.x, inside.right - line.box.right, line.box.height
    return abs(left - right) <= 0.6 * height and left <= 2 * height and line.box.width > 3 * height


def _is_clipped(ink: BoxInk, fixed: bool) -> bool:
    """Text that does not fit fills its box from side to side, and ends at an edge or at the padding."""
    for line in ink.lines:
        left, right = line.box.x - ink.inside.x, ink.inside.right - line.box.right
        if min(left, right) <= 0 and max(left, right) <= line.box.height:
            return True
        if fixed and _fills(line, ink.inside):
            return True
    return ink.spills
