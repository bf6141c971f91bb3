"""Finds the tick boxes and radio buttons in a row, which would otherwise be read as 口, 厂, C or 6."""

from __future__ import annotations

import cv2
import numpy as np

from truehand.observers.text.components import EDGE, Plane, components, spans

_FAINTEST = 2 * EDGE
_SMALLEST, _LARGEST_ALONE = 9, 20


def tick_boxes_in(difference: Plane) -> list[tuple[int, int]]:
    """The columns of each, in a row less its background. Unlike letters, they have their own colour."""
    marked = np.maximum.reduce(cv2.split(np.abs(difference))) > _FAINTEST
    glyphs, found = spans(marked.any(axis=0)), []
    for index, (start, end) in enumerate(glyphs):
        before, after = glyphs[max(0, index - 1) : index], glyphs[index + 1 : index + 2]
        gaps = [*(start - edge for _, edge in before), *(edge - end for edge, _ in after)]
        if min(gaps, default=2) < 2 or end - start < max(_SMALLEST, 0.5 * len(marked)):
            continue
        rows = np.flatnonzero(marked[:, start:end].any(axis=1))
        place = np.s_[rows[0] : rows[-1] + 1, start:end]
        if abs(rows[-1] + 1 - rows[0] - (end - start)) > 1 or (body := _body(marked[place])) is None:
            continue
        words = np.delete(difference, np.s_[start:end], axis=1) if gaps else None
        own = difference[place]
        if _is_filled_box(own, body, words) or (
            words is not None
            and min(gaps) >= 3
            and (_is_faint_ring(own, body, words) or _is_tinted(own, words))
        ):
            found.append((start, end))
    return found


def _body(marked: Plane) -> Plane | None:
    """The shape filled in, if its outline is a closed square, circle or diamond."""
    filled = marked.astype(np.uint8)
    outlines, _ = cv2.findContours(filled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(filled, outlines, -1, (1,), cv2.FILLED)
    hull = cv2.fillConvexPoly(np.zeros_like(filled), cv2.convexHull(np.concatenate(outlines)), (1,))
    even = np.mean(hull == hull[::-1, ::-1]) > 0.88
    return hull if even and hull.mean() > 0.45 and filled.sum() > 0.88 * hull.sum() else None


def _is_filled_box(own: Plane, body: Plane, words: Plane | None) -> bool:
    rim = 1 + len(body) // 10
    core = cv2.erode(body, np.ones((2 * rim + 1,) * 2, np.uint8), borderValue=(0,)) > 0
    if not core.any():
        return False
    fill = np.median(own[body > 0], axis=0)
    mark = (np.abs(own - fill).max(axis=2) > 6 * EDGE) & core
    strokes = (mark[:, 1:] > mark[:, :-1]).sum(axis=1).max()
    if strokes > 2 or len(components(mark.view(np.uint8))[1]) > 2:
        return False  # a selected character
    flat = np.mean(np.abs(own - fill).max(axis=2)[body > 0] <= 3) >= 0.45  # a dense character is not
    if not flat or np.abs(fill).max() <= _FAINTEST:
        return False
    if words is None:  # It may be a key with a sign on it.
        dotted = body.mean() < 0.88 and strokes == 1 and mark[len(mark) // 2].sum() >= 4
        return bool((dotted or not mark.any() or body.mean() < 0.65) and len(body) <= _LARGEST_ALONE)
    ink = _boldest(words)
    return bool(np.linalg.norm(np.abs(fill) - ink) > 0.3 * np.linalg.norm(ink))


def _is_faint_ring(own: Plane, body: Plane, words: Plane) -> bool:
    """Empty, round at the corners, and as faint on one side as on the others. A thin 口 or O is not."""
    shade, middle = np.abs(own).mean(axis=2), len(body) // 2
    if shade.shape[0] != shade.shape[1] or len(shade) < 12 or shade[middle, 3:-3].max() > _FAINTEST:
        return False
    sides = [
        line.max() for line in (shade[middle, :3], shade[middle, -3:], shade[:3, middle], shade[-3:, middle])
    ]
    rounded = shade[:: len(shade) - 1, :: len(shade) - 1].max() < 0.5 * min(sides)
    faint = max(max(sides) / 0.6, shade.max() / 0.72) < _boldest(words).mean()
    return bool(rounded and faint and min(sides) > 0.8 * max(sides))


def _is_tinted(own: Plane, words: Plane) -> bool:
    """Solid at its middle, and of another hue. In sums, the fringes of subpixel type cancel out."""
    hue, other = (np.abs(part).sum(axis=(0, 1)) for part in (own, words))
    apart = np.linalg.norm(hue / np.linalg.norm(hue) - other / np.linalg.norm(other))
    middle = len(own) // 2
    core = np.abs(own[middle - 2 : middle + 3, middle - 2 : middle + 3]).max(axis=2)
    return bool(apart > 0.3 and core.min() > 6 * EDGE)


def _boldest(difference: Plane) -> Plane:
    colours = np.abs(difference.reshape(-1, 3))
    return np.asarray(colours[colours.sum(axis=1).argmax()])
