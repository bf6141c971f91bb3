"""Takes the icons of a menu or a list off its labels, which all begin at one margin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from truehand.model.geometry import PixelBox
from truehand.observers.text.recognition import LIKE_NOT, Piece, text_of, trimmed

_ROWS_AWAY = 8
"""In heights of ink: how far up and down the other items are looked for."""
_BEARING = 2
"""In pixels: by how much the first letters of labels with one margin may differ."""


def without_gutter_icons(labels: Sequence[list[Piece]]) -> list[list[Piece]]:
    """A lone square shape is an icon if it hangs left of the margin that the items round about keep."""
    bare = [_after_shape(label) for label in labels]
    plain = [label[0].box for label, rest in zip(labels, bare, strict=True) if not rest]
    shaped = [rest[0].box for rest in bare if rest]

    def at_margin(box: PixelBox) -> bool:
        def count(others: Sequence[PixelBox]) -> int:
            return sum(
                abs(other.x - box.x) <= _BEARING and 0 < abs(other.y - box.y) <= _ROWS_AWAY * box.height
                for other in others
            )

        return count(plain) >= 1 and count(plain) + count(shaped) >= 2

    return [
        rest if rest and at_margin(rest[0].box) else label for label, rest in zip(labels, bare, strict=True)
    ]


def _after_shape(label: list[Piece]) -> list[Piece]:
    """What follows a first word that could be an icon, and that is no count, sign or "not"."""
    first = label[0]
    if first.strip.textured:
        return []
    height, glyphs = first.box.height, first.strip.glyphs()
    gaps = ((a[1], b[0]) for a, b in pairwise(glyphs) if b[0] - a[1] >= max(4, 0.3 * height))
    end, start = next(gaps, (first.box.width, None))
    if start is None:
        own, rest = first.reading, label[1:]
    else:
        own = trimmed([c for c in first.reading if 2 * c.center < end + start])
        after = trimmed(
            [replace(c, center=c.center - start) for c in first.reading if 2 * c.center >= end + start]
        )
        rest = [Piece(first.strip.columns(start, first.box.width), after), *label[1:]] if after else []
    shape, text = first.strip.columns(0, end).box, text_of(own)
    if not rest or _is_word(text) or text.isdigit() or text in LIKE_NOT or rest[0].reading[0].text.isdigit():
        return []
    square = 0.65 <= shape.width / shape.height <= 1.55 and shape.height >= 0.65 * rest[0].box.height
    return rest if square and rest[0].box.x - shape.right >= 4 else []


def _is_word(text: str) -> bool:
    """An icon can be read as two characters, but seldom as two letters."""
    return len(text) > 2 or (len(text) == 2 and text.isalnum())
