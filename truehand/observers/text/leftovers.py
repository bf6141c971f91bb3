"""Other ways to read the ink that the fast path made nothing sure of."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence

from truehand.model.geometry import PixelBox
from truehand.observers.frame_cache import merged
from truehand.observers.text.decorations import without_decorations
from truehand.observers.text.recognition import LIKE_NOT, Piece, confidence_of, text_of
from truehand.observers.text.strips import INKED, Strip, tight

Recognise = Callable[[Sequence[Strip]], Awaitable[list[Piece]]]
Detect = Callable[[PixelBox], Awaitable[list[Piece]]]
_SURE, _LEGIBLE = 0.95, 0.9
_MOST = 24


async def read_leftovers(pieces: Sequence[Piece], recognise: Recognise, detect: Detect) -> list[Piece]:
    """By the neural detector, and without the icons that the words touch. Only legible readings are kept."""
    doubtful = [p for p in pieces if (p.stray or confidence_of(p.reading) < _SURE) and _may_be_words(p.box)]
    doubtful = sorted(doubtful, key=lambda piece: -piece.box.width / piece.box.height)[:_MOST]
    found = [new for area in merged(p.box.grown(16, 10) for p in doubtful) for new in await detect(area)]
    for head, tail in (parts for piece in doubtful for parts in _after_icon(piece.strip)):
        icon, words = await recognise([head, tail])
        said = text_of(icon.reading) if confidence_of(icon.reading) >= _LEGIBLE else ""
        found += [] if said in LIKE_NOT or any(map(str.isdigit, said)) else [words]
    labels = await recognise([label for piece in doubtful for label in _between_icons(piece.strip)])
    kept: list[Piece] = []
    for piece in [*labels, *sorted(found, key=lambda piece: -confidence_of(piece.reading))]:
        is_new = not any(piece.box.grown(0, -2).overlaps(other.box) for other in kept)
        if (
            is_new
            and confidence_of(piece.reading) >= _LEGIBLE
            and any(p.box.overlaps(piece.box) for p in doubtful)
        ):
            kept.append(piece)
    return kept


def _may_be_words(box: PixelBox) -> bool:
    return box.height >= 7 and box.width >= 1.3 * box.height


def _between_icons(strip: Strip) -> list[Strip]:
    """The labels of a tool bar that came as one strip. Its icons stand far above and below them."""
    height, width = strip.ink.shape
    shapes = [
        (start, end) for start, end in strip.glyphs() if strip.columns(start, end).box.height >= 0.8 * height
    ]
    edges = [0, *(edge for shape in shapes for edge in shape), width]
    parts = (
        tight(strip.ink[:, a:b], strip.box.x + a, strip.box.y)
        for a, b in zip(edges[::2], edges[1::2], strict=True)
        if a < b
    )
    labels = [part for part in parts if part and _may_be_words(part.box)]
    return labels if not strip.textured and all(each.box.height < 0.8 * height for each in labels) else []


def _after_icon(strip: Strip) -> list[tuple[Strip, Strip]]:
    """Parted at the thinnest place about one square from the left, if what is before it is the taller."""
    height, width = strip.ink.shape
    first, last = round(0.7 * height), min(round(1.4 * height), width - 6)
    if strip.textured or first >= last:
        return []
    cut = first + int((strip.ink[:, first:last] >= INKED).sum(axis=0).argmin())
    head, tail = strip.columns(0, cut), without_decorations(strip.columns(cut, width))
    return [(head, tail)] if tail and head.box.height >= tail.box.height + 2 else []
