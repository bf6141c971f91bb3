"""Holds a reading against the ink: every glyph must have its character, and every character its glyph.

A recogniser is good at which letter a glyph is. It is poor at what only size and place can tell: a point
from a comma, s from S, how many 1s stand in a row, and whether there is a minus sign. The ink settles those.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from statistics import median

import numpy as np

from truehand.model.geometry import PixelBox
from truehand.observers.text.components import components
from truehand.observers.text.recognition import BY_SHAPE, Character, Reading, is_number, is_wide, text_of
from truehand.observers.text.strips import INKED, Strip

TWO_SIZES = "cosuvwxzCOSUVWXZ"
"""Letters whose capital is the same shape."""
_MARKS = {"-": "-—~·•", ".": ".。", ",": ",，、", "_": "_", "'": "'\"`‘”“°*^™®²³"}
"""The characters that a small glyph may be, by where it stands."""
_SMALL = set("".join(_MARKS.values())) - set("*^~•®²³")
_IN_PARTS = '%"”“…‰™'
_TWINS = re.compile(r"(?<=[A-Za-z])0(?!\d\d)|[05](?=[A-Za-z])|[OSsIl](?=\d)|(?<=\d)[OIl]|[ìíîï]")
_MALFORMED = re.compile(r"^\D*\d{1,3}([.,])(\d{3}\1)+\d\d\D*$|^\[[^\]]*\)$|^\([^)]*\]$|\b0[a-z]{2}")
"""What is far more often a misreading than not: 1.111.11, [6.0) and 0ct."""
_CERTAIN = 0.98
_MOST_PARTS = 7
_UPRIGHT = 0.08
"""The share of an I's ink that differs when it is upside down. For a 1 that is a fifth or more."""
_SQUARE = "日曰口目"
_DRIFT = 0.9
"""In capital heights, as are the next: how far from its glyph a recogniser may place a character."""
_WIDEST, _WIDEST_DIGIT, _NARROWEST_DIGIT = 1.7, 1.1, 0.6
_SPACE = 0.24
"""Less than any space adds, and half of the gap that it leaves."""


@dataclass(frozen=True, slots=True)
class Glyph:
    box: PixelBox
    marks: str = ""
    """For a glyph that is less than half as tall as the line, the keys of `_MARKS` that it may be."""


_Pair = tuple[Sequence[Glyph], Sequence[Character]]


class Glyphs:
    """The glyphs of a strip from left to right. Parts that stand over each other are one glyph."""

    def __init__(self, strip: Strip) -> None:
        boxes: list[PixelBox] = []
        for part in sorted(components((strip.ink >= INKED).view(np.uint8))[1][:, :4].tolist()):
            box = PixelBox(*part)
            if boxes and _are_stacked(boxes[-1], box):
                box = PixelBox.around([boxes.pop(), box])
            boxes.append(box)
        tall = [box for box in boxes if 2 * box.height >= max(b.height for b in boxes)]
        self._foot = sorted(box.bottom for box in tall)[(len(tall) - 1) // 2]
        self._height = self._foot - min(box.y for box in tall)
        self._ink, self._inked = strip.ink, strip.ink >= INKED
        self.all = [Glyph(box, self._marks(box)) for box in boxes]

    def _marks(self, box: PixelBox) -> str:
        top, bottom = ((self._foot - y) / self._height for y in (box.y, box.bottom))
        if top > 0.42 and top - bottom > 0.45:
            return ""
        if bottom >= 0.12:
            return "-" if top + bottom < 1.4 else "'"
        if box.width >= 2.5 * box.height:
            return "_"
        hangs, upright = bottom < 0, box.height > box.width
        tail = self._ink[self._foot :, max(0, box.x - 1) : box.right]
        if not hangs and tail.max(initial=0) >= INKED / 3:  # a comma's tail may be too faint to count as ink
            return ".,"
        return "," if hangs and upright else ".," if hangs or upright else "."

    def check(self, reading: Reading) -> Reading | None:
        """The reading as the ink corrects it, or None if the two cannot be matched."""
        pairs = self._pairs([c for c in reading if c.text != " "])
        if not pairs or not self._digits_are_even(pairs) or _MALFORMED.search(text_of(reading)):
            return None
        if (
            self._begins_with_dash()
            and len(pairs[0][0][0].marks) == 0
            and (is_number(reading) or reading[0].text in "Ssb")
        ):
            return None  # a minus sign that touches its number was passed over
        spaced = {after for space, after in pairwise(reading) if space.text == " "}
        checked: list[Character] = []
        for index, (glyphs, characters) in enumerate(pairs):
            if index and characters and characters[0] in spaced:
                space = self._has_space(pairs, index)
                if space is None:
                    return None
                checked += [Character(" ", glyphs[0].box.x - 1, 1.0)] * space
            if len(glyphs) == 1 and glyphs[0].marks:
                checked.append(_mark(glyphs[0], characters))
                continue
            checked.append(self._by_size(pairs, index))
            for character in characters[1:]:
                checked += [replace(character, text=" ")] * (character in spaced) + [character]
        return _wary(checked)

    def _begins_with_dash(self) -> bool:
        """Whether the first columns hold nothing but one level bar, longer than the tip of a 4."""
        start = self._inked[:, : max(3, round(0.28 * self._height))]
        rows = np.flatnonzero(start.any(axis=1))
        thin = np.ptp(rows) < max(1, 0.2 * self._height)
        return bool(thin and 0.2 * self._height < self._foot - rows.mean() < 0.7 * self._height)

    def _pairs(self, characters: Sequence[Character]) -> list[_Pair] | None:
        """The cheapest match, in order. Glyphs may touch, and a character may have several."""
        glyphs = self.all

        @cache
        def best(i: int, j: int) -> tuple[float, list[_Pair]]:
            if i == len(glyphs):
                return (0.0 if j == len(characters) else np.inf), []
            found: tuple[float, list[_Pair]] = (np.inf, [])
            touching = range(min(len(characters) - j, 3 * glyphs[i].box.width // self._height + 2) + 1)
            parts = range(2, min(_MOST_PARTS, len(glyphs) - i) + 1) if j < len(characters) else ()
            for m, n in [
                *((1, n) for n in touching),
                *((m, n) for m in parts for n in (1, 2) if j + n <= len(characters)),
            ]:
                pair = glyphs[i : i + m], characters[j : j + n]
                if (cost := self._cost(*pair)) < found[0]:
                    rest, pairs = best(i + m, j + n)
                    found = min(found, (cost + rest, [pair, *pairs]), key=lambda match: match[0])
            return found

        cost, pairs = best(0, 0)
        return pairs if cost < np.inf else None

    def _cost(self, glyphs: Sequence[Glyph], characters: Sequence[Character]) -> float:
        box, text = _around(glyphs), "".join(c.text for c in characters)
        marks = glyphs[0].marks if len(glyphs) == 1 else ""
        if not text:  # the recogniser passed over it
            return 2.0 if marks in ("-", ".", ",") else np.inf
        drift = max(box.x - characters[0].center, characters[-1].center - box.right, 0) / self._height
        width = box.width / self._height
        if marks:
            fits = text in "".join(_MARKS[mark] for mark in marks) or (text in ".," and marks in ".,")
            fits = len(text) == 1 and (fits or (text == "一" and marks == "-"))
        elif len(glyphs) > 1:  # a thin stroke may break, but leaves no gap
            broken = all(b.box.x - a.box.right <= 0 for a, b in pairwise(glyphs))
            fits = any(is_wide(c) or c in _IN_PARTS for c in text) or (broken and len(text) == 1)
            fits &= not set(text) & _SMALL - set(_IN_PARTS + "，。、") and all(
                g.marks != "-" or g.box.width < 0.3 * self._height or is_wide(text[0]) for g in glyphs[:1]
            )
        else:
            fits = not set(text) <= _SMALL
        if text in _SQUARE:  # the corners of a dotted or slashed zero are round
            fits &= bool(
                np.ptp(np.flatnonzero(self._inked[box.y, box.x : box.right])) + 1 >= 0.75 * box.width
            )
        if text.isascii() and (digits := sum(map(str.isdigit, text))):
            # A small % is read as 96, but is not as wide as two digits.
            least = _NARROWEST_DIGIT * (digits - 0.5 * text.count("1")) * (digits > 1)
            fits &= least <= width and (digits < len(text) or width <= _WIDEST_DIGIT * digits)
        fits &= drift <= _DRIFT and (bool(marks) or width <= _WIDEST * len(text))
        return drift + 0.3 * (len(glyphs) + len(text) - 2) if fits else np.inf

    def _digits_are_even(self, pairs: Sequence[_Pair]) -> bool:
        """A border or a caret that was read as 1, or a $ as 5 or 8, is taller than the digits beside it."""
        heights = [box.height for box in _digits(pairs).values()]
        return not heights or max(heights) <= 1.12 * min(heights) + 1

    def _has_space(self, pairs: Sequence[_Pair], index: int) -> bool | None:
        """A mark or a 1 inside a number has room beside it, which a recogniser may take for a space."""
        if not pairs[index][1][0].text.isdigit():
            return True
        digits, space = _digits(pairs), _SPACE * self._height
        pitches = {i: _middle(box) - _middle(digits[i - 1]) for i, box in digits.items() if i - 1 in digits}
        if index in pitches and len(pitches) > 2:
            return pitches[index] > median(pitches.values()) + space / 2
        mark, after = _around(pairs[index - 1][0]), _around(pairs[index][0])
        if _text(pairs[index - 1]) not in ("", *".,:-"):
            return after.x - mark.right >= space or not _text(pairs[index - 1])[-1].isdigit() or None
        half = 0.3 * self._height  # of a digit: measured from the middle, a narrow 1 is like any other
        room = after.x + min(after.width / 2, half) - mark.right
        if index > 1:
            before = _around(pairs[index - 2][0])
            if room - (mark.x - before.right + min(before.width / 2, half)) <= space:
                return False
        if room < half + 2 * space:
            return False
        return room >= half + 3 * space or any(_text(pair).isalpha() for pair in pairs) or None

    def _by_size(self, pairs: Sequence[_Pair], index: int) -> Character:
        """Its height tells s from S, and S from $."""
        glyphs, (character, *touching) = pairs[index]
        box, digits = _around(glyphs), _digits(pairs)
        if character.text == "1" and not touching and self._is_letter_i(pairs, index):
            return replace(character, text="I", confidence=character.confidence / 2)
        if character.text not in TWO_SIZES:
            return character
        after = touching or pairs[min(index + 1, len(pairs) - 1)][1]
        if character.text in "sS" and after and after[0].text.isdigit():
            taller = digits and not touching and box.height > max(digit.height for digit in digits.values())
            middle = self._ink[box.y : box.bottom, box.x + 1 : box.x + max(2, self._height // 2)]
            barred = middle.min(axis=0).max() >= INKED / 2 and character.confidence < 0.99
            if taller or barred:
                return replace(character, text="$", confidence=max(character.confidence, BY_SHAPE))
        top = box.y + self._inked[box.y :, box.x : box.x + self._height // 2].any(axis=1).argmax() * bool(
            touching
        )
        tall = [
            (share * (self._foot - _around(glyphs).y), len(characters))
            for glyphs, characters in pairs
            for letters, share in (("ABDEFGHKLMNPRTY0123456789", 1.0), ("bdhkl", 0.92))
            if any(c.text in letters for c in characters)
        ]
        # Of letters that touch, a tall one may have been given to the wrong glyph.
        capitals = [height for height, count in tall if count == 1] or [height for height, _ in tall]
        share = (self._foot - top) / max(1, median(capitals)) if capitals else 0.83
        capital = 0.95 if character.text in "cosCOS" else 0.86  # a round letter overshoots its line
        text = (
            character.text.upper() if share >= capital else character.text.lower() if share <= 0.8 else None
        )
        return replace(character, text=text or character.text)

    def _is_letter_i(self, pairs: Sequence[_Pair], index: int) -> bool:
        """At the head of a code such as I0001. A 1 has a flag at its top, and so differs upside down."""
        box = _around(pairs[index][0])
        before, after = ("".join(map(_text, part)) for part in (pairs[:index], pairs[index + 1 :]))
        if re.search(r"[\d.,]$", before) or not re.match(r"\d{3}", after):
            return False
        ink = self._ink[box.y : box.bottom, box.x : box.right].astype(int)
        return bool(np.abs(ink - ink[::-1]).sum() < _UPRIGHT * ink.sum())


def _wary(reading: Sequence[Character]) -> Reading:
    """Where the ink cannot tell two twins apart, the recogniser's least doubt counts in full."""
    text = "".join(character.text[0] for character in reading)
    twins = {found.start() for found in _TWINS.finditer(text)}
    return tuple(
        replace(c, confidence=c.confidence / 2) if index in twins and c.confidence < _CERTAIN else c
        for index, c in enumerate(reading)
    )


def _text(pair: _Pair) -> str:
    return "".join(character.text for character in pair[1])


def _digits(pairs: Sequence[_Pair]) -> dict[int, PixelBox]:
    """Those that touch nothing, by their place."""
    return {
        i: _around(pair[0]) for i, pair in enumerate(pairs) if len(pair[1]) == 1 and "0" <= _text(pair) <= "9"
    }


def _middle(box: PixelBox) -> float:
    return box.x + box.width / 2


def _are_stacked(a: PixelBox, b: PixelBox) -> bool:
    """A point that is tucked under the arm of a 7 stands on the same line, and is a glyph of its own."""
    small, large = sorted((a, b), key=lambda box: box.height)
    tucked = small.bottom >= large.bottom > small.y and small.right >= large.right - 1
    return 2 * (min(a.right, b.right) - max(a.x, b.x)) > min(a.width, b.width) and not tucked


def _mark(glyph: Glyph, characters: Sequence[Character]) -> Character:
    """Where the ink leaves one choice, the recogniser's doubt does not count."""
    center = _middle(glyph.box)
    read = characters[0] if characters else None
    if read and (len(glyph.marks) > 1 or read.text not in "-.,"):
        return read
    return Character(glyph.marks, center, max(BY_SHAPE, read.confidence if read else 0))


def _around(glyphs: Sequence[Glyph]) -> PixelBox:
    return glyphs[0].box if len(glyphs) == 1 else PixelBox.around(glyph.box for glyph in glyphs)
