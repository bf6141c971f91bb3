"""Separates the ink of a row from its background."""

from __future__ import annotations

from itertools import pairwise

import cv2
import numpy as np

from truehand.model.frame import Pixels, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import EDGE, Plane, spans
from truehand.observers.text.decorations import without_cursor, without_decorations
from truehand.observers.text.icons import apart_from_colours, apart_from_icons
from truehand.observers.text.strips import INKED, Strip, tight
from truehand.observers.text.tick_boxes import tick_boxes_in

_LONGEST = 22
"""In heights. Longer rows are read in parts, which bounds memory, waiting and the cost of an edit."""


def extract_strips(pixels: Pixels, row: PixelBox, unframe: bool = True) -> list[Strip] | None:
    """The strips of one row, or None if its background is too uneven to take out."""
    row = _ending_on_paper(pixels, row)
    left, top = max(0, row.x - 1), max(0, row.y - 1)
    patch = pixels[top : row.bottom, left : row.right].astype(np.float32)
    if not patch.size:
        return []
    paper = _paper(patch)
    difference: Plane = patch - paper
    distance = _distance(difference)
    peaks = distance.max(axis=0)
    if peaks.max() <= EDGE / 3:
        return []
    if np.mean(np.maximum(distance[0], distance[-1]) > 0.3 * peaks.max()) > 0.3 and row.width > row.height:
        return None
    # Contrast is judged word by word, so that a grey word beside a black one is not lost.
    contrast = cv2.dilate(peaks[None], np.ones((1, len(patch) | 1), np.uint8))
    ink = (distance * (255 / np.maximum(contrast, max(EDGE, 0.2 * peaks.max())))).astype(np.uint8)
    if unframe and (inner := _inside_frame(distance > EDGE)):
        return extract_strips(pixels, inner.moved(left, top), unframe=False)
    bounds = [0, *(edge for span in tick_boxes_in(difference) for edge in span), ink.shape[1]]
    labels = (
        tight(ink[:, a:b], left + a, top) for a, b in zip(bounds[::2], bounds[1::2], strict=True) if a < b
    )
    rules = np.flatnonzero(np.abs(np.diff(paper[0], axis=0)).max(axis=1) > 2 * EDGE) + left
    around = PixelBox.from_edges(left, top, row.right, row.bottom)
    return [
        plain
        for label in filter(None, labels)
        for line in _lines(label)
        for ruled in _cells(line, rules - line.box.x)
        if (cell := without_cursor(ruled))
        for part in apart_from_colours(cell, window_on(difference, around, cell.box))
        for word in apart_from_icons(part)
        if (plain := without_decorations(word))
    ]


def textured(pixels: Pixels, box: PixelBox) -> Strip:
    """A line that the detector found, as it stands."""
    around = box.grown(box.height // 3, box.height // 4).clip(PixelBox(0, 0, *pixels.shape[1::-1]))
    patch = pixels[around.y : around.bottom, around.x : around.right].astype(np.float32)
    colours = patch.reshape(-1, 3) - patch.mean(axis=(0, 1))
    grey = colours @ np.linalg.eigh(colours.T @ colours)[1][:, -1]
    grey *= 1 if np.mean(grey**3) > 0 else -1  # ink is the rarer extreme
    ink = (grey - grey.min()) * (255 / max(float(np.ptp(grey)), 1))
    return Strip(box, ink.astype(np.uint8).reshape(patch.shape[:2]), textured=True)


def shortened(strip: Strip) -> list[Strip]:
    height, width = strip.ink.shape
    gaps = [(b[0] - a[1], b[0]) for a, b in pairwise(strip.glyphs())]
    parts: list[Strip] = []
    start = 0
    while width - start > _LONGEST * height:
        ahead = [gap for gap in gaps if 0.4 * _LONGEST * height < gap[1] - start < 0.85 * _LONGEST * height]
        end = max(ahead)[1] if ahead else start + _LONGEST * height
        parts += filter(None, [tight(strip.ink[:, start:end], strip.box.x + start, strip.box.y)])
        start = end
    return [*parts, strip.columns(start, width)]


def _ending_on_paper(pixels: Pixels, row: PixelBox) -> PixelBox:
    """A row may end on its underline, which must not be taken for the background."""
    if row.height < 8 or not (row.y >= 1 and row.bottom <= len(pixels)):
        return row
    above, *ends = pixels[[row.y - 1, row.bottom - 2, row.bottom - 1], row.x : row.right].astype(np.int16)
    gap, last = ((np.abs(end - above).max(axis=1) > 3 * EDGE).mean() for end in ends)
    return PixelBox(row.x, row.y, row.width, row.height - 1) if last > 0.7 and gap < 0.2 else row


def _paper(patch: Plane) -> Plane:
    """The background, column by column, so that a selection may begin in the middle of a line."""
    above, below = patch[0], patch[-1]
    if np.array_equal(above, below):
        return patch[:1]
    usual = np.median(np.concatenate([above, below, patch[:, 0], patch[:, -1]]), axis=0)
    disagree = np.abs(above - below).max(axis=1, keepdims=True) > 3 * EDGE
    nearer = np.abs(above - usual).sum(axis=1, keepdims=True) < np.abs(below - usual).sum(
        axis=1, keepdims=True
    )
    if disagree.mean() < 0.9 or np.abs(np.diff(patch[:, 0], axis=0)).max() > EDGE:  # not a steep gradient
        plain = np.where(nearer, above, below)
        above, below = np.where(disagree, plain, above), np.where(disagree, plain, below)
    blend = np.linspace(0, 1, len(patch), dtype=np.float32)[:, None, None]
    paper: Plane = above + (below - above) * blend
    return paper


def _distance(difference: Plane) -> Plane:
    """How far each pixel is from the background. A shadow lies on the other side of it from the ink."""
    mean = np.full((1, 3), 1 / 3, np.float32)
    distance, lighter = cv2.transform(np.abs(difference), mean), cv2.transform(difference, mean)
    extremes = np.array([lighter.max(axis=0), -lighter.min(axis=0)])
    if extremes.max(axis=1).min() > EDGE:
        light, dark = cv2.dilate(extremes, np.ones((1, 7), np.uint8))
        distance[((lighter < 0) & (light > 1.2 * dark)) | ((lighter > 0) & (dark > 1.2 * light))] = 0
    return distance


def _inside_frame(inked: Plane) -> PixelBox | None:
    """The inside of a small button, selection or focus rectangle that hugs its text."""
    x, y, width, height = cv2.boundingRect(inked.view(np.uint8))
    if height < 13:
        return None
    inked = inked[y : y + height, x : x + width]
    sides = inked[0], inked[-1], inked[:, 0], inked[:, -1]
    dotted = all(len(spans(side)) >= 0.3 * len(side) for side in sides)
    if not dotted and (min(side.mean() for side in sides[:2]) < 0.8 or min(s.mean() for s in sides) < 0.4):
        return None
    if width < 1.25 * height and not dotted and (height < 19 or inked[2].mean() > 0.4):
        return None  # 回, or a tick box
    inset = 0 if all(side.all() for side in (inked[1], inked[-2])) else 1
    return PixelBox(x + 1, y + 1, width - 1, height - 1).grown(-inset)


def _lines(strip: Strip) -> list[Strip]:
    """Lines set so close that their edges ran together, or an icon and its caption."""
    bands = spans(strip.ink.max(axis=1) >= INKED)
    if sum(end - start >= 7 for start, end in bands) < 2:
        return [strip]
    worded = any(len(spans(strip.ink[a:b].max(axis=0) >= INKED)) >= 6 for a, b in bands)
    if strip.box.width < 2 * strip.box.height and not worded:  # the parts of one character
        return [strip]
    cuts = [0, *[end for start, end in bands if end - start >= 7][:-1], strip.box.height]
    lines = (tight(strip.ink[start:end], strip.box.x, strip.box.y + start) for start, end in pairwise(cuts))
    return [line for line in lines if line]


def _cells(strip: Strip, rules: Plane) -> list[Strip]:
    """Part a row wherever a line runs down through one of its gaps."""
    if len(rules) < 2:
        return [strip]
    gaps = [(a[1], b[0]) for a, b in pairwise(strip.glyphs())]
    cuts = [end for start, end in gaps if np.count_nonzero((rules >= start - 1) & (rules < end)) >= 2]
    return [strip.columns(start, end) for start, end in pairwise([0, *cuts, strip.box.width])]
