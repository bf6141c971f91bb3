"""Finds the lines of a table, which no label crosses and which a letter may touch."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from truehand.model.frame import Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import EDGE, Plane, runs, spans
from truehand.observers.text.strips import SMALLEST_LINE, Strip, tight

_SHORTEST = 33
"""Two rows of a tight table, and more than a caret in text of an ordinary size."""
_CROSSING = 7
"""The thickest thing that may lie across one: another line, or the handle of a selected cell."""
_OVERRUN = 6
"""How far a level line must run on past the text to be no part of it."""


def column_lines(pixels: Pixels) -> list[PixelBox]:
    """The upright lines that are one pixel wide."""
    if len(pixels) < _SHORTEST or pixels.shape[1] < 3:
        return []
    green = cv2.extractChannel(pixels, 1)
    steps = cv2.threshold(cv2.absdiff(green[:, 1:], green[:, :-1]), EDGE, 1, cv2.THRESH_BINARY)[1]
    left, right = steps[:, :-1], steps[:, 1:]
    # A letter of the line's colour hides the edge on its side, and a crossing line hides both.
    edged = cv2.morphologyEx(cv2.bitwise_or(left, right), cv2.MORPH_CLOSE, np.ones((_CROSSING, 1), np.uint8))
    long = runs(edged, 1, _SHORTEST)
    clear = cv2.bitwise_and(long, cv2.bitwise_and(left, right))
    lines = []
    for x in np.flatnonzero(
        cv2.reduce(clear, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0] >= _SHORTEST // 2
    ).tolist():
        for top, bottom in spans(long[:, x] > 0):
            shades = green[top:bottom, x + 1].astype(np.uint8)
            even = np.bincount(shades).max() >= 0.6 * len(shades)
            paper = np.bincount(green[top:bottom, [x, x + 2]].astype(np.uint8).ravel()).argmax()
            unbroken = np.count_nonzero(shades == paper) <= 1  # as stems that stand over each other are not
            if even and unbroken and clear[top:bottom, x].mean() >= 0.5:
                lines.append(PixelBox(x + 1, top, 1, bottom - top))
    return lines


def without_touched(pixels: Pixels, lines: Sequence[PixelBox]) -> Pixels:
    """Paint out each line that a letter touches, so that the letter is not taken for a part of it."""
    cleaned = pixels
    for line in lines:
        rows = np.s_[line.y : line.bottom]
        around = pixels[rows, max(0, line.x - 2) : line.x + 3].astype(np.int16)
        if around.shape[1] < 5:
            continue
        sides = around[:, [0, 1, 3, 4]].reshape(-1, 3)
        paper = sides[(sides[:, 1] == np.bincount(sides[:, 1]).argmax()).argmax()]
        off = np.abs(around - paper).max(axis=2)
        if (off[:, [1, 3]] <= EDGE).mean(axis=0).min() < 0.2:
            continue  # the side of a panel
        # A highlighted row and a crossing line are as far from the paper all along. A letter is not.
        ragged = (np.abs(off[:, 0] - off[:, 1]) > 4 * EDGE) | (np.abs(off[:, 3] - off[:, 4]) > 4 * EDGE)
        if np.count_nonzero(ragged) >= 3:
            cleaned = pixels.copy() if cleaned is pixels else cleaned
            cleaned[rows, line.x] = np.where((off[:, 1] <= off[:, 3])[:, None], around[:, 1], around[:, 3])
    return cleaned


def divides(line: PixelBox, text: PixelBox) -> bool:
    """Whether it runs past the text, and is too long to be a caret or a stroke of that text."""
    return (
        line.y <= text.y + text.height // 3
        and text.bottom - text.height // 3 <= line.bottom
        and line.height > 2 * text.height
    )


def in_columns(strip: Strip, lines: Sequence[PixelBox]) -> list[Strip]:
    box = strip.box
    cuts = sorted(line.x - box.x for line in lines if box.x <= line.x < box.right and divides(line, box))
    if not cuts:
        return [strip]
    parts = (
        tight(strip.ink[:, a + 1 : b], box.x + a + 1, box.y)
        for a, b in pairwise([-1, *cuts, box.width])
        if a + 1 < b
    )
    return [part for part in parts if part]


def in_rows(row: PixelBox, pixels: Pixels) -> list[PixelBox]:
    """Part two cells' text that something on the line between them, such as a fill handle, has joined."""
    if row.height < 3 * SMALLEST_LINE or row.width < row.height:
        return [row]
    band: Plane = pixels[row.y : row.bottom, max(0, row.x - _OVERRUN) : row.right + _OVERRUN, 1].astype(
        np.int16
    )
    inner = slice(SMALLEST_LINE + 1, -SMALLEST_LINE - 1)
    even = (np.abs(band - band[:, -1:]) <= EDGE).mean(axis=1) >= 0.7
    ends = band[:, -1]
    thin = (np.abs(ends - np.roll(ends, 1)) > EDGE) & (np.abs(ends - np.roll(ends, -1)) > EDGE)
    cuts = (np.flatnonzero((even & thin)[inner]) + inner.start).tolist()
    tops, bottoms = [0, *(cut + 2 for cut in cuts)], [*cuts, row.height]  # a row's box begins at its ink
    parts = (
        PixelBox(row.x, row.y + top, row.width, end - top) for top, end in zip(tops, bottoms, strict=True)
    )
    return [part for part in parts if part.height >= SMALLEST_LINE]
