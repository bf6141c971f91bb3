"""What a recogniser makes of a strip, and the checks that do not depend on the recogniser."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Protocol

import numpy as np

from truehand.model.geometry import PixelBox
from truehand.model.screen import TextLine
from truehand.observers.text.components import components, spans
from truehand.observers.text.icons import keeps_to_line
from truehand.observers.text.strips import INKED, Strip, baseline, tight
from truehand.observers.text.symbols import sign_of

_BOXY = set("口回日目白田三国國图圖品区")
BY_SHAPE = 0.96
"""The confidence of a sign that was known by its shape."""
_MNEMONIC = re.compile(r"(?<=[一-鿿])[(（][A-Za-z][)）](?:\.\.\.)?$")
LIKE_NOT = {*"未末木朱不没沒无無非", "no", "No", "NO"}
_ROUND_OR_SQUARE = set("Oo0Cc©〇口回ロ")


@dataclass(frozen=True, slots=True)
class Character:
    text: str
    center: float
    """From the left of the strip, in its pixels."""
    confidence: float


Reading = tuple[Character, ...]


class Recogniser(Protocol):
    batch: int
    """How many strips are worth reading in one call."""

    def read(self, strips: Sequence[Strip]) -> list[Reading]: ...

    def reread(self, strip: Strip) -> Reading:
        """The same strip presented in another way."""

    def opinions(self, strip: Strip) -> Iterator[Reading]:
        """One reading after another, each of the strip presented in a new way."""


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """A strip and its reading, which is empty for an icon."""

    strip: Strip
    reading: Reading
    stray: bool = False
    """Too doubtful to be a label by itself, though it may be a word of one."""

    @property
    def box(self) -> PixelBox:
        return self.strip.box

    def moved(self, dx: int, dy: int) -> Piece:
        return replace(self, strip=replace(self.strip, box=self.box.moved(dx, dy)))

    def line(self) -> TextLine:
        centers = tuple(
            self.box.x + min(max(round(character.center), 0), self.box.width - 1)
            for character in self.reading
        )
        # Its underline makes a mnemonic hard to read, and labels match without it.
        text = text_of(self.reading)
        mnemonic = _MNEMONIC.search(text)
        words = (
            self.reading[: mnemonic.start()] if mnemonic and len(text) == len(self.reading) else self.reading
        )
        return TextLine(text, self.box, confidence_of(words), centers)


def text_of(reading: Reading) -> str:
    return "".join(character.text for character in reading)


def confidence_of(reading: Reading) -> float:
    return min((character.confidence for character in reading), default=0.0)


def trimmed(reading: Sequence[Character]) -> Reading:
    inked = [index for index, character in enumerate(reading) if not character.text.isspace()]
    return tuple(reading[inked[0] : inked[-1] + 1]) if inked else ()


def is_wide(character: str) -> bool:
    """Chinese, Japanese and Korean characters fill a square and need no spaces."""
    return unicodedata.east_asian_width(character) in "WF"


def without_icons(strip: Strip, reading: Reading) -> Piece:
    """Drop what was read from icons, tick boxes and arrows, and take their ink out of the box."""
    icon = _is_icon(strip, reading)
    if (icon or confidence_of(reading) < 0.9 or strip.box.height < 5) and (signs := _signs(strip)):
        return Piece(strip, signs, stray=True)
    if icon:
        return Piece(strip, ())
    typical = median(character.confidence for character in reading)
    if typical < (0.88 if strip.box.width <= 1.6 * strip.box.height else 0.6):
        return Piece(strip, reading if typical > 0.4 else (), stray=True)
    if strip.textured:
        return Piece(strip, reading)
    words, reading = _words(strip), with_minus(strip, reading)
    for side in (-1, 0):  # beside the arrow of a list, a short choice would pass for the icon
        while len(words) > 1:
            start, end = words[side]
            reach = (words[1][0] + end) / 2 if side == 0 else (words[-2][1] + start) / 2
            own = trimmed([c for c in reading if (c.center < reach) == (side == 0)])
            shape = strip.columns(start, end)
            rest = strip.columns(*((words[1][0], words[-1][1]) if side == 0 else (words[0][0], words[-2][1])))
            small = shape.box.width <= 1.6 * strip.box.height
            if not small or is_character(shape, own, rest):
                break
            towers = not own and shape.box.height > 1.5 * rest.box.height
            if not (towers or _is_icon(shape, own, in_line=True) or is_emblem(shape.box, own, rest.box)):
                break
            reading = trimmed([c for c in reading if (c.center < reach) != (side == 0)])
            del words[side]
    if len(reading) > 1 and reading[0].text == "|" and reading[0].confidence < 0.97:
        reading = trimmed(reading[1:])  # the side of a faint tick box
    start, end = words[0][0], words[-1][1]
    reading = _accounting_for(words, strip, reading)
    return Piece(strip.columns(start, end), tuple(replace(c, center=c.center - start) for c in reading))


def _signs(strip: Strip) -> Reading:
    """The reading of a short strip that holds nothing but signs."""
    glyphs = strip.glyphs()
    if strip.textured or len(glyphs) > 3:
        return ()
    signs = [Character(sign_of(strip.columns(*g)) or "", sum(g) / 2, BY_SHAPE) for g in glyphs]
    return tuple(signs) if all(sign.text for sign in signs) else ()


def is_character(shape: Strip, reading: Reading, words: Strip) -> bool:
    """Whatever keeps to the line stays in it. A square, as icons are, must also be within a space of it."""
    box, text = shape.box, text_of(reading)
    if not keeps_to_line(box, words) or _is_pictogram(shape, text):
        return False
    if box.height < 0.6 * words.box.height:
        return bool(text or sign_of(shape))
    if box.width < 0.83 * box.height:
        return text not in _BOXY or confidence_of(reading) >= 0.85
    gap, ascent = max(words.box.x - box.right, box.x - words.box.right), baseline(words.ink >= INKED)
    if text.isalpha() and box.height <= 0.85 * ascent and abs(box.bottom - words.box.y - ascent) < 1:
        return True  # a small letter
    if sign_of(shape) in ("+", "<", ">") and box.height <= ascent:
        return True
    if is_wide(text[:1] or " ") and confidence_of(reading) < 0.9 and ascent < 0.85 * box.height:
        return False
    return bool(text) and gap <= max(0.45 * box.height, min(0.62 * ascent, 0.7 * ascent - 1.2))


def _accounting_for(words: Sequence[tuple[int, int]], strip: Strip, reading: Reading) -> Reading:
    """A word that was passed over is read by its shape, or else leaves the line in doubt."""
    if len(words) < 2:
        return reading
    bounds = [-np.inf, *((a[1] + b[0]) / 2 for a, b in pairwise(words)), np.inf]
    for (start, end), (low, high) in zip(words, pairwise(bounds), strict=True):
        own = [c for c in reading if low <= c.center < high and c.text != " "]
        if end - start > 1.25 * strip.box.height or (len(own) == 1 and own[0].confidence >= 0.97):
            continue
        shape = strip.columns(start, end)
        sign = sign_of(shape) if min(start - low, high - end) >= 0.2 * strip.box.height else None
        if sign == "." and shape.box.bottom <= strip.box.y + 0.75 * baseline(strip.ink >= INKED):
            sign = "-" if shape.box.width > shape.box.height else None
        if sign and sign in "+-=<>÷" and len(own) <= 2 and not any(is_wide(c.text) for c in own):
            before = trimmed([c for c in reading if c.center < low])
            after = trimmed([c for c in reading if c.center >= high])
            found = Character(sign, (start + end) / 2, BY_SHAPE)
            reading = trimmed([*before, Character(" ", start, 1.0), found, Character(" ", end, 1.0), *after])
        elif not own and shape.box.height >= 0.6 * strip.box.height and end - start >= 0.4 * strip.box.height:
            reading = doubted(reading)
    return reading


def doubted(reading: Reading) -> Reading:
    return tuple(replace(character, confidence=min(character.confidence, 0.75)) for character in reading)


def _words(strip: Strip) -> list[tuple[int, int]]:
    words: list[tuple[int, int]] = []
    for start, end in strip.glyphs():
        if words and start - words[-1][1] < max(3, 0.25 * strip.box.height):
            start = words.pop()[0]
        words.append((start, end))
    return words


def _is_icon(shape: Strip, reading: Reading, in_line: bool = False) -> bool:
    text, width, height = text_of(reading), shape.box.width, shape.box.height
    if not text:
        return not in_line or (height >= 4 and 0.75 * height <= width < 2.3 * height)
    if not in_line and text in _ROUND_OR_SQUARE and height >= 10 and abs(width - height) <= 0.05 * height:
        return True
    if text in ("日", "目") and width >= 0.9 * height:
        return True  # the real ones are narrow
    if text in ("x", "X", "×") and width >= 0.9 * height and (in_line or confidence_of(reading) < 0.985):
        return True  # a close button
    return _is_pictogram(shape, text)


def _is_pictogram(shape: Strip, text: str) -> bool:
    text = text.strip("| ")  # the side of a faint tick box
    if text and all(unicodedata.category(c) == "So" or c in "√∨∧" or "①" <= c <= "⓿" for c in text):
        return text not in "°©®™℃"
    return text in ("v", "V", "^") and shape.box.width > 1.45 * shape.box.height


def is_emblem(shape: PixelBox, reading: Reading, words: PixelBox) -> bool:
    """Whether a squarish shape, set off before a label, is an icon that was read as a character."""
    text = text_of(reading)
    if (
        not 0 < len(text) <= 2
        or words.x - shape.right < max(4, 0.3 * words.height)
        or words.width < words.height
    ):
        return False
    if (
        shape.height < 9
        or not (0.6 if text in _BOXY else 0.83) <= shape.width / shape.height <= 1.5
        or text in LIKE_NOT
    ):
        return False
    if is_wide(text[0]) and text not in _BOXY and abs(shape.height - words.height) <= 1:
        return False  # it may be a word, and if it is doubtful then so is the line
    return (
        text in _BOXY
        or (
            len(text) == 1
            and text.isalpha()
            and words.x - shape.right >= 0.65 * shape.height
            and shape.y < words.y
        )
        or (len(text) == 1 and text.isdigit() and shape.width >= shape.height)
        or confidence_of(reading) < 0.85
    )


def misses_ink(strip: Strip, reading: Reading) -> bool:
    """Whether the strip holds more separate tall glyphs than were read, as when 1111 comes out as 111."""
    text = text_of(reading).replace(" ", "")
    if strip.textured or not (text.isascii() and any(character.isdigit() for character in text)):
        return False
    heights = (
        np.count_nonzero(strip.ink[:, start:end].max(axis=1) >= INKED) for start, end in strip.glyphs()
    )
    glyphs = sum(int(height) >= 0.6 * strip.box.height for height in heights)
    return glyphs > sum(2 if character == "%" else character not in ".,-_'" for character in text)


def without_ellipsis(strip: Strip) -> tuple[Strip, Reading]:
    """Take three dots off the end and read them by their shape: they upset the letters before them."""
    height, width = strip.ink.shape
    raised = np.flatnonzero(strip.ink[: int(0.55 * height)].max(axis=0, initial=0) >= INKED)
    if strip.textured or not raised.size:
        return strip, ()
    shades = strip.ink[:, raised[-1] + 1 :].max(axis=0, initial=0).astype(int)
    for level in (INKED, 0.8 * shades.max(initial=0)):  # the dots may run together
        dots = [
            (start + width - len(shades), end + width - len(shades)) for start, end in spans(shades >= level)
        ][-3:]
        if len(dots) == 3 and all(max(strip.columns(*dot).ink.shape) <= 1 + 0.3 * height for dot in dots):
            reading = tuple(Character(".", (start + end) / 2, 1.0) for start, end in dots)
            return strip.columns(0, dots[0][0]), reading
    return strip, ()


def without_minus(strip: Strip) -> tuple[Strip, Reading]:
    """Take a dash off the front and read it by its shape: recognisers are apt to pass over it."""
    labels, stats = components((strip.ink >= INKED).view(np.uint8))
    if strip.textured or len(stats) < 2:
        return strip, ()
    first, height = int(stats[:, 0].argmin()), strip.box.height
    dash = PixelBox(*stats[first, :4].tolist())
    if dash.width > dash.height and dash.y >= 0.3 * height and dash.bottom <= 0.8 * height:
        rest = tight(np.where(labels == first + 1, 0, strip.ink), strip.box.x, strip.box.y)
        if rest and rest.box.x >= strip.box.x + dash.right - 1:
            return rest, (Character("-", dash.width / 2, 1.0),)
    return strip, ()


def is_number(reading: Reading) -> bool:
    return bool(reading) and (reading[0].text.isdigit() or reading[0].text in "$€£¥")


def with_minus(strip: Strip, reading: Reading) -> Reading:
    return (*without_minus(strip)[1], *reading) if is_number(reading) else reading
