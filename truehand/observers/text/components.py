"""Tells the marks that may be text from borders and from pictures, by their edges alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from truehand.model.frame import Pixels
from truehand.model.geometry import PixelBox

Plane = NDArray[Any]
"""One value for each pixel."""

EDGE = 10
"""Neighbours that differ by more than this, in any channel, have an edge between them."""
RULE = 25
"""No stroke of ordinary text runs straight for this long."""
_CELL = 16
_SMALL, _LARGE = 34, 220
"""The tallest mark that is taken for text on sight, and the tallest that is examined."""


@dataclass(frozen=True, slots=True)
class Marks:
    boxes: Plane
    """Left, top, right and bottom of each mark. Right and bottom include one pixel of background."""
    clutter: Plane
    """Set on textures and pictures, where only the neural detector can tell whether there is text."""
    walls: Plane
    """The x, top and bottom of each upright border."""


def find_marks(pixels: Pixels, hidden: Sequence[PixelBox] = ()) -> Marks:
    across, down = _steps(pixels)
    for box in hidden:
        for plane in (across, down):
            plane[box.y : box.bottom + 1, box.x : box.right + 1] = 0
    edges = cv2.bitwise_or(across, down)
    flat = cv2.subtract(down, across)
    level = runs(flat, RULE, 1)
    labels, stats = components(edges)

    borders = np.zeros(edges.shape, np.uint8)
    selected = []
    glyphs = np.ones(len(stats), bool)
    for index in np.flatnonzero((stats[:, 2] >= RULE) | (stats[:, 3] > _SMALL)):
        x, y, width, height, size = stats[index]
        if 4 * height <= min(width, 56) and width <= _LARGE // 2 and size <= 4.2 * (width + height):
            continue  # a dash or an underscore, if large text turns out to stand beside it
        area = np.s_[y : y + height, x : x + width]
        if height > _SMALL or level[area].any():
            own = (labels[area] == index + 1).view(np.uint8)
            ruled = width > 3 * height and runs(own & level[area], max(80, 3 * height), 1).any()
            if (
                ruled
                or _is_ring(own)
                or _holds_words(stats, index)
                or not (
                    _is_large_glyph(pixels, PixelBox(x, y, width, height))
                    or _amid_large_text(pixels, stats, index)
                )
            ):
                glyphs[index] = False
                if _is_highlight(own, level[area]):
                    selected.append(components(own[1:-1, 1:-1])[1][:, :4] + (x + 1, y + 1, 0, 0))
                else:
                    borders[area] |= own
        elif width > 1.5 * height and _is_hollow(labels[area] == index + 1):
            glyphs[index] = False
    attached, clutter, walls = _peel(borders, _mended(level, flat), cv2.subtract(across, down))
    _mark_grain(clutter, stats)
    boxes = np.concatenate([stats[glyphs, :4], attached, *selected])
    boxes[:, 2:] += boxes[:, :2]
    return Marks(boxes, clutter, walls)


def components(mask: Plane) -> tuple[Plane, Plane]:
    """The label of each pixel, counted from 1, and the x, y, width, height and area of each component."""
    if mask.size < 20_000:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        return labels, stats[1:]
    # OpenCV's statistics visit every pixel, and on a screen few are set.
    count, labels = cv2.connectedComponents(mask)
    set_pixels = np.flatnonzero(mask.astype(bool))
    owners = labels.ravel()[set_pixels].astype(np.intp) - 1
    low, high = np.full((2, count - 1), mask.size), np.zeros((2, count - 1), np.intp)
    for axis, places in enumerate(np.divmod(set_pixels, mask.shape[1])[::-1]):
        np.minimum.at(low[axis], owners, places)
        np.maximum.at(high[axis], owners, places)
    return labels, np.vstack([low, high - low + 1, np.bincount(owners, minlength=count - 1)]).T.astype(
        np.int32
    )


def spans(flags: Plane) -> list[tuple[int, int]]:
    """The start and end of each run of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    bounds = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(bounds[::2], bounds[1::2], strict=True))


def _steps(pixels: Pixels) -> tuple[Plane, Plane]:
    """Where a pixel differs from the one on its left, and from the one above it."""
    padded = cv2.copyMakeBorder(pixels, 1, 0, 1, 0, cv2.BORDER_REPLICATE)

    def differs(neighbours: Plane) -> Plane:
        over = cv2.threshold(cv2.absdiff(pixels, neighbours), EDGE, 255, cv2.THRESH_BINARY)[1]
        return cv2.threshold(cv2.cvtColor(over, cv2.COLOR_BGR2GRAY), 0, 1, cv2.THRESH_BINARY)[1]

    return differs(padded[1:, :-1]), differs(padded[:-1, 1:])


def runs(mask: Plane, width: int, height: int) -> Plane:
    kernel = np.ones((height, width), np.uint8)
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=0)


def _mended(level: Plane, flat: Plane) -> Plane:
    """With the stubs that a descender cuts off a line's edge: in line with it, and beside the other edge."""
    in_line, beside = (cv2.dilate(level, np.ones(shape, np.uint8)) for shape in ((1, 2 * RULE + 9), (7, 1)))
    return np.asarray(level | (flat & in_line & beside))


def _is_highlight(own: Plane, level: Plane) -> bool:
    """A plain block of colour behind one line, whose letters may touch its sides."""
    if not 8 <= len(own) <= _SMALL or own.shape[1] < 8:
        return False
    return min(own[0].mean(), own[-1].mean()) > 0.9 and not (own & level)[1:-1].any()


def _is_hollow(own: Plane) -> bool:
    """A dotted focus rectangle, or a box too small to have a long side."""
    return len(own) >= 12 and not own[4:-4, 5:-5].any()


def _is_ring(own: Plane) -> bool:
    """The outline of a pill or a panel: wider than any letter, with none of its own edges in the middle."""
    height, width = own.shape
    return width > 1.2 * height > 30 and not own[height // 4 : -height // 4, width // 4 : -width // 4].any()


def _holds_words(stats: Plane, index: np.intp) -> bool:
    """A frame has small marks inside it. The parts of a large character are large too."""
    x, y, width, height, _ = stats[index]
    left, top, across, down = stats[:, :4].T
    inside = (left > x) & (top > y) & (left + across < x + width) & (top + down < y + height)
    return bool(np.count_nonzero(inside & (down >= 7) & (down <= min(_SMALL, height // 5))) >= 4)


def _is_large_glyph(pixels: Pixels, box: PixelBox) -> bool:
    """Glyphs are strokes of one colour: thicker than a border, thinner than a button."""
    if not 22 <= box.height <= _LARGE or box.width > 8 * box.height or box.height > 8 * box.width:
        return False
    patch = pixels[max(0, box.y - 1) : box.bottom, max(0, box.x - 1) : box.right]
    ink = np.abs(patch.astype(np.int16) - patch[0, 0]).max(axis=2)
    solid = (ink > ink.max() * 0.5).view(np.uint8)
    if not solid.any() or (ink > EDGE).sum() > 1.8 * solid.sum():
        return False
    if solid.mean() > 0.75 and box.width > 0.4 * box.height:
        return False  # the inside of a menu, seen from its border
    _, _, width, height = cv2.boundingRect(solid)
    if width < 0.8 * box.width or height < 0.8 * box.height:
        return False  # a faint border round darker text
    depth = cv2.distanceTransform(np.pad(solid, 1), cv2.DIST_L2, 3)
    stroke = 2 * float(depth.max())
    outline = min(solid[1:4].any(axis=0).mean(), solid[-4:-1].any(axis=0).mean()) > 0.8
    if outline and (box.width > 1.2 * box.height or stroke < 0.09 * box.height):
        return False
    return max(2.5, 0.05 * box.height) <= stroke <= 0.45 * box.height


def _amid_large_text(pixels: Pixels, stats: Plane, index: np.intp) -> bool:
    """A letter of odd proportions is known by the company it keeps."""
    x, y, width, height, _ = stats[index]
    if not 22 <= height <= _LARGE or width > 1.3 * height:
        return False
    gaps = np.maximum(stats[:, 0], x) - np.minimum(stats[:, 0] + stats[:, 2], x + width)
    level = np.abs(stats[:, 1] + stats[:, 3] - y - height) <= 2
    near = level & (gaps > -3) & (gaps < 0.5 * height) & (stats[:, 3] < 1.6 * height)
    return any(_is_large_glyph(pixels, PixelBox(*other[:4])) for other in stats[near].tolist())


def _peel(borders: Plane, level: Plane, upright: Plane) -> tuple[Plane, Plane, Plane]:
    """Take the straight lines out of `borders`; what is left is text that touched them, or clutter."""
    clutter = np.zeros_like(borders)
    if not borders.any():
        return np.empty((0, 4), np.int32), clutter, np.empty((0, 3), np.int32)
    level = cv2.dilate(cv2.bitwise_and(level, borders), np.ones((1, 3), np.uint8))
    lines, walls = level.copy(), []
    for x, y, width, height, _ in components(runs(upright & borders, 1, 11))[1].tolist():
        ends = (
            level[max(0, y - 3) : y + 1, max(0, x - 3) : x + width + 3],
            level[y + height - 1 : y + height + 3, max(0, x - 3) : x + width + 3],
        )
        flanks = borders[y + 3 : y + height - 3, [max(0, x - 2), min(x + width + 1, borders.shape[1] - 1)]]
        stem = flanks.sum(axis=0).min() >= 3  # of a character that fills its cell, such as 北
        if height >= RULE or (all(end.any() for end in ends) and not stem):
            # A letter that touches one side of a line breaks up the straight edge on that side.
            sides = borders[y : y + height, max(0, x - 1) : x + width + 1][[0, 1, -2, -1]].min(axis=0)
            left, right = x - int(x > 0 and sides[0]), x + width + int(sides[-1])
            lines[max(0, y - 1) : y + height + 1, left:right] = 1
            walls.append((x + width // 2, y - 4, y + height + 4))  # with its rounded corners
    rest: Plane = cv2.subtract(borders, lines)
    bridged: Plane = cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones((5, 1), np.uint8))
    rest[(bridged > 0) & (level > 0)] = 1  # a descender goes on through an underline
    labels, stats = components(rest)
    kept = []
    for index, (x, y, width, height, area) in enumerate(stats.tolist()):
        if height > _SMALL:
            if area > 7 * (width + height):
                part = np.s_[y : y + height, x : x + width]
                clutter[part] |= labels[part] == index + 1
        elif area > 3.2 * (width + height + width * (height >= max(20, width))) or not _is_corner(
            lines, level, PixelBox(x, y, width, height), area
        ):
            kept.append(index)
        elif height >= max(11, 2 * width):  # a short side between two rounded corners
            walls.append((x + width // 2, y - 2, y + height + 2))
    return stats[kept, :4], clutter, np.array(walls, np.int32).reshape(-1, 3)


def _is_corner(lines: Plane, level: Plane, box: PixelBox, area: int) -> bool:
    """Whether a wiry remnant only leads from one straight line to another, or to a notch."""
    columns = np.s_[max(0, box.x - 1) : box.right + 1]
    rows = np.s_[max(0, box.y - 2) : box.bottom + 2]
    stout = box.height >= 8 and box.width >= 4 and area > 2.2 * (box.width + box.height)
    if (
        box.width >= 2
        and lines[rows, columns].all(axis=0).any()
        and (stout or not level[rows, columns].any())
    ):
        return False  # the line runs on past it: a letter against the side of a selection or a field
    above = lines[max(0, box.y - 1) : box.y + 2, columns].any()
    below = lines[box.bottom - 2 : box.bottom + 1, columns].any()
    notched = (
        box.height < 8 and box.width >= 1.5 * box.height
    )  # It ends at a label that is set into the border.
    return box.height < 4 or bool(below and (above or notched))


def _mark_grain(clutter: Plane, stats: Plane) -> None:
    """A faint texture shows as a swarm of specks."""
    specks = stats[stats[:, 2:4].max(axis=1) <= 2]
    counts = np.zeros((len(clutter) // _CELL + 1, clutter.shape[1] // _CELL + 1), np.float32)
    np.add.at(counts, (specks[:, 1] // _CELL, specks[:, 0] // _CELL), 1)
    for row, column in np.argwhere(cv2.blur(np.minimum(counts, 3), (3, 3)) > 2.05).tolist():
        clutter[
            max(0, row - 1) * _CELL : (row + 2) * _CELL, max(0, column - 1) * _CELL : (column + 2) * _CELL
        ] = 1
