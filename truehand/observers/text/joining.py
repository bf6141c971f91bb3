"""Decides which neighbouring pieces are one label.

Parting "Not" from "saved" could verify a step that failed, while joining two labels only refuses one.
So a doubtful gap joins.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import reduce

import numpy as np

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox
from truehand.model.screen import TextLine
from truehand.observers.text.components import EDGE, spans
from truehand.observers.text.grid import column_lines, divides
from truehand.observers.text.icon_labels import are_captions
from truehand.observers.text.menu_icons import without_gutter_icons
from truehand.observers.text.recognition import (
    BY_SHAPE,
    Piece,
    confidence_of,
    is_character,
    is_emblem,
    is_wide,
    text_of,
)
from truehand.observers.text.symbols import KEY_REACH, is_on_key

_SPACE, _STRETCHED = 0.72, 4.0
"""In ems: the widest ordinary space, and the widest that justification is taken to make."""
_NEGATION = re.compile(
    r"(\b(not|never|cannot|nicht|pas|non|не)|n['’]t|[未不没沒无無非勿]|没有|沒有|无法|無法)$", re.IGNORECASE
)
_OPEN_ENDED = re.compile(r"[，、。；！？（“,;]$")


def join(pieces: Sequence[Piece], frame: Frame) -> tuple[TextLine, ...]:
    """The labels that the pieces make, in reading order."""
    # Two rows may come to the same ink, once the icon of one has been taken off.
    surest = {piece.box: piece for piece in sorted(pieces, key=lambda piece: confidence_of(piece.reading))}
    page = _Page([piece for piece in pieces if piece.reading and surest[piece.box] is piece], frame)
    keys, chains, taken = [], [], set()
    for piece in sorted(page.pieces, key=lambda piece: piece.box.x):
        if piece in taken:
            continue
        chain = [piece]
        while (after := page.after(chain[-1])) and after not in taken and page.continues(chain[-1], after):
            chain.append(after)
            taken.add(after)
        if page.is_key(piece) and len(chain) == 1:
            keys.append(piece.line())
        elif chain := _without_strays(chain):
            chains.append(chain)
    lines = [reduce(extended, chain[1:], chain[0].line()) for chain in without_gutter_icons(chains)]
    return _in_reading_order([*keys, *lines])


class _Page:
    def __init__(self, pieces: Sequence[Piece], frame: Frame) -> None:
        self.pieces = sorted(pieces, key=lambda piece: _middle(piece.box))
        self._middles = [_middle(piece.box) for piece in self.pieces]
        self._frame = frame

    def after(self, piece: Piece) -> Piece | None:
        box = piece.box
        level = self._between(_middle(box) - 0.45 * box.height - 1, _middle(box) + 0.45 * box.height + 1)
        later = (other for other in level if other.box.x > box.x and other.box.right > box.right)
        return min(later, key=lambda other: other.box.x, default=None)

    def continues(self, left: Piece, right: Piece) -> bool:
        ems = _em(left), _em(right)
        em, gap = max(ems), right.box.x - left.box.right
        if gap > _STRETCHED * em:
            return False
        before, after = text_of(left.reading), text_of(right.reading)
        if _NEGATION.search(before) and not right.stray:
            return not self._walled(left.box, right.box, em)
        if is_emblem(left.box, left.reading, right.box) and not is_character(
            left.strip, left.reading, right.strip
        ):
            return False
        if em > 1.6 * min(ems) or _stands_out(left, right) or _stands_out(right, left):
            return False
        spaced_out = is_wide(before[-1]) and is_wide(after[0]) and 1 in (len(before), len(after))
        if len(before) == 1 < len(after) and left.box.height > right.box.height + 1:
            spaced_out = False  # an icon that looks like a character
        spaced_out = spaced_out and self._same_shade(left, right)
        close = (
            gap <= _SPACE * em
            or (gap <= 1.3 * em and (spaced_out or bool(_OPEN_ENDED.search(before)) or after[0] in "（“《"))
            or _one_cell_apart(left, right)
            or self._stretched(left, right, em)
        )
        return (
            close
            and not self._walled(left.box, right.box, em)
            and not are_captions(self._frame, left.box, right.box)
        )

    def is_key(self, piece: Piece) -> bool:
        """Whether it is a sign on a button. Anywhere else a lone sign is likely to be an icon."""
        around = piece.box.grown(*KEY_REACH).clip(self._frame.box)
        return confidence_of(piece.reading) == BY_SHAPE and is_on_key(
            self._frame.crop(around), piece.box.grown(1).moved(-around.x, -around.y)
        )

    def _between(self, top: float, bottom: float) -> list[Piece]:
        return self.pieces[bisect_left(self._middles, top) : bisect_right(self._middles, bottom)]

    def _stretched(self, left: Piece, right: Piece, em: float) -> bool:
        """A sentence goes on in lower case, and its gaps do not line up as a table's columns do."""
        before, after = text_of(left.reading), text_of(right.reading)
        if not after[0].islower() or not before[-1].isalpha() or right.box.x - left.box.right > 2.5 * em:
            return False
        if (len(after) == 1 and after != "a") or not self._same_shade(left, right):
            return False
        nearby = self._between(_middle(right.box) - 3 * em, _middle(right.box) + 3 * em)
        return not any(other is not right and abs(other.box.x - right.box.x) <= 1 for other in nearby)

    def _same_shade(self, left: Piece, right: Piece) -> bool:
        shades = [int(np.ptp(self._frame.crop(piece.box)[..., 1])) for piece in (left, right)]
        return min(shades) >= 0.7 * max(shades)

    def _walled(self, left: PixelBox, right: PixelBox, em: float) -> bool:
        """Whether a border runs between them. A caret is too short, and a selection has only one edge."""
        both = PixelBox.around([left, right])
        channel = PixelBox.from_edges(left.right - 1, both.y, right.x + 1, both.bottom)
        channel = channel.grown(0, round(3 * em)).clip(self._frame.box)
        if channel.area and any(
            divides(line.moved(channel.x, channel.y), both)
            for line in column_lines(self._frame.crop(channel))
        ):
            return True
        middle, reach = round(_middle(left)), round(1.5 * em)
        gap = PixelBox.from_edges(left.right - 1, middle - reach, right.x + 1, middle + reach)
        gap = gap.clip(self._frame.box)
        if gap.width < 4:
            return False
        steps = np.abs(np.diff(self._frame.crop(gap).astype(np.int16), axis=1)).max(axis=2) > EDGE
        # The outer columns touch the words, where the stem of a letter must not pass for a wall.
        walls = [
            (gap.y + start, gap.y + end)
            for index, column in enumerate(steps.T)
            for start, end in spans(column)
            if start <= middle - gap.y < end
            and end - start >= (0.8 if 0 < index < gap.width - 2 else 0.95) * em
        ]
        return len(walls) >= 2 and (
            sum(bottom - top >= 1.3 * em for top, bottom in walls) >= 2
            or any(all(self._ruled(words, y) for y in walls[0]) for words in (left, right))
        )

    def _ruled(self, words: PixelBox, y: int) -> bool:
        """Whether a line runs along the words at about this height, as a small field's border does."""
        band = self._frame.crop(PixelBox(words.x, y - 3, words.width, 6)).astype(np.int16)
        return len(band) > 1 and bool((np.abs(np.diff(band, axis=0)).max(axis=2) > EDGE).all(axis=1).any())


def _middle(box: PixelBox) -> float:
    return box.y + box.height / 2


def _em(piece: Piece) -> float:
    """The font's size, from the height of the ink and the letters that made it."""
    text = text_of(piece.reading)
    if piece.strip.textured or any(is_wide(character) for character in text):
        return piece.box.height / 0.92
    rises = any(character not in "acegmnopqrsuvwxyz.,:;-+=<>~_ " for character in text)
    falls = any(character in "gjpqyQ()[]{}|@_" for character in text)
    return piece.box.height / (0.54 + 0.21 * rises + 0.21 * falls)


def _stands_out(shape: Piece, words: Piece) -> bool:
    """A lone character that is too big for the words beside it is an icon that looks like one."""
    return len(shape.reading) == 1 and len(words.reading) > 1 and _em(shape) > 1.2 * _em(words) + 1


def _one_cell_apart(left: Piece, right: Piece) -> bool:
    """Whether both keep to one monospaced grid, with a single empty cell between them."""
    cells = sum(1 + is_wide(c.text) for piece in (left, right) for c in piece.reading) + 1
    pitch = (right.box.right - left.box.x) / (cells - 0.25)
    if left.strip.textured or right.strip.textured or right.box.x - left.box.right > 2.1 * pitch:
        return False
    centers = [
        piece.box.x + (start + end) / 2
        for piece in (left, right)
        for start, end in piece.strip.glyphs()
        if end - start < 1.2 * pitch
    ]
    if len(centers) < 0.4 * cells:
        return False
    pitches = pitch * (1 + np.linspace(-0.6, 0.6, 13)[:, None] / cells)
    return bool(np.abs(np.exp(2j * np.pi * np.array(centers) / pitches).mean(axis=1)).max() > 0.8)


def _without_strays(chain: list[Piece]) -> list[Piece]:
    """A doubtful shape at either end is taken for an icon, unless it keeps to the line or may be a "not"."""
    words = max((p for p in chain if not p.stray), key=lambda piece: piece.box.width, default=None)
    if words is None:
        return []
    kept = [
        index
        for index, piece in enumerate(chain)
        if not piece.stray
        or _NEGATION.search(text_of(piece.reading))
        or _is_word(piece)
        or is_character(piece.strip, piece.reading, words.strip)
    ]
    return chain[kept[0] : kept[-1] + 1]


def _is_word(piece: Piece) -> bool:
    """Letters that were read from as many separate glyphs, which an icon does not have."""
    letters = sum(character.text.isalnum() and character.confidence > 0.5 for character in piece.reading)
    return 2 <= letters <= len(piece.strip.glyphs())


def extended(left: TextLine, piece: Piece) -> TextLine:
    right = piece.line()
    gap = right.box.x - left.box.right
    spaced = gap >= 0.27 * left.box.height and not (is_wide(left.text[-1]) and is_wide(right.text[0]))
    return TextLine(
        left.text + " " * spaced + right.text,
        PixelBox.around([left.box, right.box]),
        min(left.confidence, right.confidence),
        left.centers + (left.box.right + gap // 2,) * spaced + right.centers,
    )


def _in_reading_order(lines: Sequence[TextLine]) -> tuple[TextLine, ...]:
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: _middle(line.box)):
        if not rows or _middle(line.box) - _middle(rows[-1][0].box) > 0.5 * max(line.box.height, 12):
            rows.append([])
        rows[-1].append(line)
    return tuple(line for row in rows for line in sorted(row, key=lambda line: line.box.x))
