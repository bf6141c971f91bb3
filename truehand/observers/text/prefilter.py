"""Rules out, without the recogniser, strips that cannot hold the wanted words.

A screen draws a letter with the same pixels each time. So the glyphs of sure readings are remembered,
and a new strip is spelt from them, with a blank for every stretch of ink that has not been seen before.
A spelling only ever excuses a strip from being read. It is never reported as text.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from statistics import median

import numpy as np

from truehand.model.text import label_key, plain
from truehand.observers.text.components import spans
from truehand.observers.text.recognition import Character, Piece, confidence_of, is_wide
from truehand.observers.text.strips import SMALLEST_LINE, Strip

_SOLID = 100
_HEIGHTS = range(7, 64)
"""Lower strips have too few pixels to tell letters by, and a higher one's column does not fit in a word."""
_SURE = 0.95
_MARGIN = 0.3
"""In heights: how much nearer to one glyph than to the next a character must be, to be learnt."""
_MOST_GLYPHS, _MOST_PARTS = 20_000, 3
_MET = 4
"""A shape that has come up this often will come again, so it pays to learn it."""
_ICONS = 2
"""How many characters' worth of unknown ink may stand beside a label without being part of it."""
_FORGIVEN_FROM = 4
"""Words this long survive one glyph that was learnt wrongly."""
_ALIKE = str.maketrans("i10", "llo")
_THIN = frozenset("ljtfr")


@dataclass(frozen=True, slots=True)
class _Glyph:
    """A run of inked columns: a letter, letters that touch, or a part of a Chinese character."""

    shape: bytes
    start: int
    end: int
    height: int


@dataclass(frozen=True, slots=True)
class Blank:
    """Ink that could say anything that fits."""

    room: float
    """Its width, in the height of its own glyphs."""
    fewest: int
    """It holds at least this many characters."""


_Shapes = tuple[bytes, ...]
Spelling = Sequence[str | Blank]
"""Letters and digits, and the blanks between them."""
_ANYTHING: Spelling = (Blank(np.inf, 0),)


class Glyphs:
    def __init__(self) -> None:
        self._letters: dict[_Shapes, str | None] = {}
        """None where two readings disagreed."""
        self._met: Counter[bytes] = Counter()

    def learn(self, pieces: Sequence[Piece]) -> None:
        if len(self._letters) > _MOST_GLYPHS:
            self._letters.clear()
        for piece in pieces:
            if piece.stray or confidence_of(piece.reading) < _SURE or not (glyphs := _glyphs(piece.strip)):
                continue
            characters = [character for character in piece.reading if not character.text.isspace()]
            for shapes, text in _pairs(glyphs, characters, piece.box.height):
                if self._letters.setdefault(shapes, _letters(text)) != _letters(text):
                    self._letters[shapes] = None

    def lesson(self, strips: Sequence[Strip]) -> Strip | None:
        """The strip most worth reading for its shapes. One that is not learnt counts ever more seldom."""
        if len(self._met) > _MOST_GLYPHS:
            self._met.clear()
        unknown = {s: {g.shape for g in _glyphs(s) if (g.shape,) not in self._letters} for s in strips}
        met = set(chain(*unknown.values()))
        self._met.update(met)
        due = {shape for shape in met if self._met[shape] >= _MET and self._met[shape].bit_count() == 1}
        return max(strips, key=lambda strip: len(unknown[strip] & due)) if due else None

    def spell(self, strip: Strip, *, rough: bool = False) -> Spelling:
        """In a `rough` strip, unknown ink may be a button or two lines, whose height says nothing."""
        glyphs = _glyphs(strip)
        shapes = tuple(glyph.shape for glyph in glyphs)
        spelling: list[str | Blank] = []
        at = blank_from = 0
        while at < len(glyphs):
            for count in range(_MOST_PARTS, 0, -1):
                if (letters := self._letters.get(shapes[at : at + count])) is not None:
                    spelling += [*_blank(glyphs[blank_from:at], strip, rough), *letters]
                    at = blank_from = at + count
                    break
            else:
                at += 1
        return [*spelling, *_blank(glyphs[blank_from:], strip, rough)] if glyphs else _ANYTHING


class Words:
    """A wanted text. A state is a set of bits, each the number of its letters that have been passed."""

    def __init__(self, text: str) -> None:
        key = label_key(text)
        letters = _letters(key)
        self._count, self._signs = len(letters), len(key) - len(letters)
        self._all = (2 << len(letters)) - 1
        self._places = {c: sum(1 << i for i, each in enumerate(letters) if each == c) for c in set(letters)}
        ends = [0.0, *accumulate(0.6 if is_wide(c) else 0.12 if c in _THIN else 0.35 for c in letters)]
        self._narrowest = [min(map(float.__sub__, ends[n:], ends)) for n in range(1, len(ends))]
        """The least room that one, two and more letters in a row can take."""

    def may_fill(self, spelling: Spelling) -> bool:
        """Whether the strip may be these words or a piece of them, and nothing else.

        Its first and last letter may be an icon, an arrow or a mnemonic.
        """
        length = sum(each.fewest if isinstance(each, Blank) else 1 for each in spelling)
        if length > self._count + self._signs + _ICONS + 1:
            return False
        if spelling and not any(isinstance(each, Blank) or each in self._places for each in spelling):
            return not self._count
        lettered = [index for index, each in enumerate(spelling) if isinstance(each, str)]
        spare = {*lettered[:1], *(lettered[-1:] if self._count < _FORGIVEN_FROM else ())}
        exact = slipped = self._all
        for index, each in enumerate(spelling):
            fewest = max(0, each.fewest - _ICONS - self._signs) if isinstance(each, Blank) else 0
            passed = self._step(exact, slipped, each, fewest)
            exact, slipped = (passed[0] | exact, passed[1] | slipped) if index in spare else passed
            if not slipped:
                return False
        return True

    def may_be_in(self, spelling: Spelling) -> bool:
        """Whether the strip may hold these words, or the greater part of them at one of its ends."""
        half = self._count // 2
        exact = slipped = (2 << half) - 1
        for each in spelling:
            exact, slipped = self._step(exact | 1, slipped | 1, each, 0)
            if slipped >> self._count:
                return True
        return bool(exact >> (self._count - half)) or self.may_fill(spelling)

    def _step(self, exact: int, slipped: int, each: str | Blank, fewest: int) -> tuple[int, int]:
        """The states with no slip, and with at most one: a letter too many, a wrong one or one too few."""
        passed = self._after(exact, each, fewest)
        if self._count < _FORGIVEN_FROM:
            return passed, passed
        slips = passed << 1 | (exact | exact << 1 if isinstance(each, str) else 0)
        return passed, (self._after(slipped, each, fewest) | passed | slips) & self._all

    def _after(self, state: int, each: str | Blank, fewest: int) -> int:
        if isinstance(each, str):
            return (state & self._places.get(each, 0)) << 1
        reached = 0
        for count in range(fewest, max(1, bisect_right(self._narrowest, each.room)) + 1):
            reached |= state << count
        return reached & self._all


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    """Signs are left out, and look-alikes are one letter: the recogniser tells those by their context."""
    return "".join(filter(str.isalnum, plain(text))).translate(_ALIKE)


def _glyphs(strip: Strip) -> list[_Glyph]:
    if strip.textured or len(strip.ink) not in _HEIGHTS:
        return []
    columns = (np.uint64(1) << np.arange(len(strip.ink), dtype=np.uint64)) @ (strip.ink >= _SOLID)
    if not (runs := spans(columns > 0)):
        return []
    starts = [start for start, _ in runs]
    rows = np.bitwise_or.reduceat(columns, starts)
    tops = rows & -rows
    # Each glyph is counted from its own top, which does not depend on its neighbours.
    columns[starts[0] :] //= np.repeat(tops, np.diff([*starts, len(columns)]))
    drawn = columns.tobytes()
    return [
        _Glyph(drawn[8 * start : 8 * end], start, end, inked.bit_length())
        for (start, end), inked in zip(runs, (rows // tops).tolist(), strict=True)
    ]


def _pairs(glyphs: Sequence[_Glyph], characters: Sequence[Character], line: int) -> list[tuple[_Shapes, str]]:
    """The glyphs of which it is plain what they were read as."""
    starts, ends = np.array([(glyph.start, glyph.end) for glyph in glyphs]).T
    centers = np.array([character.center for character in characters])[:, None]
    distances = np.maximum(starts - centers, centers - ends)
    owners, nearest = distances.argmin(axis=1).tolist(), distances.argmin(axis=0).tolist()
    wide = np.array([is_wide(character.text) for character in characters])
    held: dict[int, list[Character]] = {}
    for owner, character in zip(owners, characters, strict=True):
        held.setdefault(owner, []).append(character)
    parts = {owner: [owner] for owner in held}
    # A character that is hardly nearer to its glyph than to the next may belong to either.
    near = distances < distances.min(axis=1, keepdims=True) + _MARGIN * line
    doubtful = set(np.nonzero(near[(near.sum(axis=1) > 1) & ~wide])[1].tolist())
    for index in set(range(len(glyphs))) - set(held):
        if wide[nearest[index]]:
            parts[owners[nearest[index]]].append(index)
        else:  # Its letter went to a neighbour, or it is a part of one.
            doubtful |= {index - 1, index + 1}
    pairs = []
    for owner, own in held.items():
        run = glyphs[min(parts[owner]) : max(parts[owner]) + 1]
        width, height = run[-1].end - run[0].start, max(glyph.height for glyph in run)
        off_centre = abs(run[0].start + run[-1].end - own[0].center - own[-1].center) / 2
        # A bar or a dot is also a part of many other characters.
        if min(width, height) >= 3 and owner not in doubtful and off_centre <= 0.5 * width / len(own):
            pairs.append((tuple(glyph.shape for glyph in run), "".join(each.text for each in own)))
    return pairs


def _blank(glyphs: Sequence[_Glyph], strip: Strip, rough: bool) -> list[Blank]:
    line = strip.box.height
    if not glyphs:
        return []
    if len(glyphs) == 1 and glyphs[0].height < 5 and 2 * (glyphs[0].end - glyphs[0].start) < line:
        return []  # A dot or a hyphen.
    if rough:
        return [Blank((glyphs[-1].end - glyphs[0].start + 1) / SMALLEST_LINE, 0)]
    tall = [glyph for glyph in glyphs if 2 * glyph.height > line]
    gaps = (after.start - glyph.end for glyph, after in pairwise(tall))
    inked = sum(glyph.end - glyph.start for glyph in tall) + sum(gap for gap in gaps if 4 * gap < line)
    room = (glyphs[-1].end - glyphs[0].start + 1) / median(glyph.height for glyph in glyphs)
    return [Blank(room, int(inked / (1.2 * line)))]
