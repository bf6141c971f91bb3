"""Takes carets, cursors, underlines and arrows out of a strip."""

from __future__ import annotations

from statistics import median

import cv2
import numpy as np

from truehand.observers.text.components import RULE, Plane, components, spans
from truehand.observers.text.strips import INKED, Strip, baseline, tight
from truehand.observers.text.symbols import is_arrow


def without_decorations(strip: Strip) -> Strip | None:
    ink = strip.ink.copy()
    _erase_sides(ink)
    _erase_caret(ink)
    _erase_underlines(ink)
    _erase_arrows(ink)
    return tight(ink, strip.box.x, strip.box.y)


def without_caret(strip: Strip) -> Strip | None:
    ink = strip.ink.copy()
    _erase_caret(ink)
    return tight(ink, strip.box.x, strip.box.y)


def without_cursor(strip: Strip) -> Strip | None:
    """A terminal's cursor is a cell, taller than the text, that is inverted or, out of focus, outlined."""
    height = len(strip.ink)
    for start, end in spans(np.minimum(strip.ink[0], strip.ink[-1]) >= 200):
        if height < 11 or not 0.35 * height <= end - start <= 0.65 * height:
            continue
        ink = strip.ink.copy()
        cell = strip.ink[:, start:end]
        ink[:, start:end] = 0
        rows = np.flatnonzero(ink.max(axis=1) >= INKED)
        if rows.size and not (rows[0] >= 1 and rows[-1] - rows[0] < height - 2):
            continue
        if cell[1].min() >= 200 and cell.mean() > 160 and (rows.size or cell.mean() > 190):
            ink[:, start:end] = cell.max() - cell
        elif rows.size and cell[:, [0, -1]].min() >= 200 and cell[1, 1:-1].max() < INKED:
            ink[1:-1, start + 1 : end - 1] = cell[1:-1, 1:-1]
        else:
            continue
        return tight(ink, strip.box.x, strip.box.y)
    return strip


def is_blob(strip: Strip) -> bool:
    """A lone caret, a drop-down arrow, a bullet or a swatch: nothing in it is a stroke."""
    height, width = strip.ink.shape
    if height >= 13 and width <= 3 * height and strip.ink.std(axis=0).max() < 8:
        return True
    if max(height, width) <= RULE and is_arrow(strip.ink):
        return True
    solid = np.pad(strip.ink >= 150, 1).view(np.uint8)
    return bool(
        0.7 * height <= width <= 3 * height
        and 2 * cv2.distanceTransform(solid, cv2.DIST_L2, 3).max() > 0.75 * height
    )


def _erase_sides(ink: Plane) -> None:
    """Those of a small button: two bars, one at each end, that reach past the words above and below."""
    glyphs = spans(ink.max(axis=0) >= INKED)
    if len(glyphs) < 3 or any(end - start > 3 for start, end in (glyphs[0], glyphs[-1])):
        return
    words = np.flatnonzero(ink[:, glyphs[1][0] : glyphs[-2][1]].max(axis=1) >= INKED)
    bars = (ink[:, start:end].max(axis=1) >= INKED for start, end in (glyphs[0], glyphs[-1]))
    if words[0] >= 2 and words[-1] <= len(ink) - 3 and all(bar[1:-1].all() for bar in bars):
        ink[:, : glyphs[1][0]] = ink[:, glyphs[-2][1] :] = 0


def _erase_caret(ink: Plane) -> None:
    """A caret is an even bar that stands taller than the text and reaches below its baseline."""
    height = len(ink)
    for start, end in spans(ink.min(axis=0) >= 150):
        rest = ink >= INKED
        inside = start > 1 and end < ink.shape[1] - 1  # as is the stem of 中 or 小
        rest[:, start:end] = False
        rows = np.flatnonzero(rest.any(axis=1))
        if height < 11 or not rows.size or (inside and ink.shape[1] < 2.3 * height):
            continue
        glyphs = components(rest.view(np.uint8))[1]
        foot = max(baseline(rest), min((glyphs[:, 1] + glyphs[:, 3])[2 * glyphs[:, 3] >= glyphs[:, 3].max()]))
        towers = rows[0] + height - 1 - rows[-1] >= 2 and foot <= height - 2 and not rest[0].any()
        # In some fonts it begins no higher than the digits. Unlike a |, it touches the last of them.
        hangs = end == ink.shape[1] and rows[-1] < 0.75 * height and start > 0 and rest[:, start - 1].any()
        if towers or hangs:
            ink[:, start:end] = 0
            return


def _erase_arrows(ink: Plane) -> None:
    """The arrow of a drop-down list, a submenu or a tree's branch stands apart at one end."""
    for side in (ink, ink[:, ::-1]):
        glyphs = spans(side.max(axis=0) >= INKED)
        if len(glyphs) > 1 and glyphs[1][0] - glyphs[0][1] >= 3:
            shape = side[:, : glyphs[0][1]]
            if is_arrow(shape if side is ink else shape[:, ::-1]):
                shape[:] = 0


def _erase_underlines(ink: Plane) -> None:
    """An underline, unlike an underscore, has a glyph on top of it."""
    if ink.shape[1] > 1.6 * len(ink):
        ruled = np.flatnonzero((ink >= INKED).mean(axis=1) > 0.97)
        if ruled.size and ruled[0] > 0.6 * len(ink):  # a link: keep what crosses the line
            below = ink[ruled[-1] + 1] if ruled[-1] + 1 < len(ink) else 0
            ink[ruled] = np.minimum(ink[ruled[0] - 1], below)
    if not (ink >= INKED).any():
        return
    beneath = ink[int(baseline(ink >= 170)) :] if ink.max() >= 170 else ink[:0]
    for start, end in spans(beneath[:2].max(axis=0, initial=0) >= 50):  # blurred over two rows, so it touches
        if 0.35 * len(ink) <= end - start <= 0.95 * len(ink) and beneath[:, start:end].max() < 170:
            beneath[:2, start:end] = 0
    _, stats = components((ink >= INKED).view(np.uint8))
    x, y, width, height = stats[:, :4].T
    tall = height >= 0.4 * len(ink)
    if not tall.any():
        return
    foot = median((y + height)[tall].tolist())
    for index in np.flatnonzero((height <= max(1, len(ink) // 8)) & (width >= 3 * height) & (y >= foot)):
        shared = np.minimum(x + width, x[index] + width[index]) - np.maximum(x, x[index])
        beside = tall & (shared <= 0)
        if (tall & (shared >= 0.7 * width)).any() and (beside.any() or tall.sum() > 1):
            ink[y[index] :, max(0, x[index] - 1) : x[index] + width[index] + 1] = 0
