"""Finds all the ink in one box, such as a cell or a field, without its borders, highlight and caret."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import cv2
import numpy as np

from truehand.model.frame import Frame, Pixels, window_on
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import EDGE, RULE, Plane, components, find_marks, runs, spans
from truehand.observers.text.decorations import without_caret
from truehand.observers.text.ink import extract_strips
from truehand.observers.text.rows import gather
from truehand.observers.text.strips import INKED, SMALLEST_LINE, Strip, tight
from truehand.observers.text.symbols import is_arrow

_MARGIN = 4
"""How far outside the box to look. A grid line runs on for this far, and a letter does not."""
_RIM = 6
"""How far inside the box a focus ring may lie."""
_DOT = 3
"""The longest dash, and the longest gap, of a dotted line."""
_FAINT_DASH = 5 * EDGE
"""The most by which the dashes of a faint focus ring stand out."""
_MOST = 0.7
"""The share of a side that a line along it covers at least, which leaves room for rounded corners."""
_NEAR = 250
"""How far the neighbouring cells reach."""
_CARET = 12
"""No caret is shorter."""


@dataclass(frozen=True, slots=True)
class BoxInk:
    lines: list[Strip]
    """From top to bottom."""
    inside: PixelBox
    """The box less its borders."""
    spills: bool
    """Some of the ink goes on outside the box."""
    whole: bool
    """Nothing that has the detail of text was taken for a border."""


def ink_in(frame: Frame, box: PixelBox, field: bool = False) -> BoxInk:
    view = box.grown(_MARGIN).clip(frame.box)
    pixels, own = frame.crop(view), box.moved(-view.x, -view.y)
    distance = cv2.absdiff(pixels, _background(pixels, own)).mean(axis=2).astype(np.uint8)
    distance[_squiggles(pixels)] = 0
    faint_lines = _take_off_faint(distance, own)
    interior = _interior(distance, own)
    borders: Plane = _solid_borders(distance, own) | faint_lines
    distance[borders] = 0
    borders |= _dotted_borders(distance > EDGE, own)
    distance[borders] = 0
    _erase_remnants(distance, borders, interior, own)
    distance[~interior & (distance <= EDGE)] = 0

    whole, spills = PixelBox(0, 0, view.width, view.height), False
    shades = window_on(distance, whole, own)
    if (peak := int(shades.max())) > EDGE:
        strong = distance > max(EDGE, peak * INKED // 255)
        parts = (PixelBox(*stats[:4]) for stats in components(strong.view(np.uint8))[1].tolist())
        spills = any(part.overlaps(own) and not own.grown(1).encloses(part) for part in parts)
    inside = _inside(window_on(borders, whole, own)).moved(box.x, box.y)
    if field:
        _erase_list_arrow(shades)
    lines = [
        _without_underline(plain)
        for line in _lines(shades)
        if (plain := without_caret(line)) and not _is_caret(plain, inside)
    ]
    placed = [replace(x, box=x.box.moved(box.x, box.y)) for x in (_with_tails(y, shades) for y in lines if y)]
    return BoxInk(placed, inside, spills and bool(placed), not _hides_detail(pixels, borders, own))


def capital_height_near(frame: Frame, box: PixelBox) -> float | None:
    """How tall most of the taller glyphs are in the cells round about."""
    around = box.grown(_NEAR, min(_NEAR, 2 * box.height)).clip(frame.box)
    heights = []
    for row in gather(find_marks(pixels := frame.crop(around))):
        for strip in extract_strips(pixels, row) or () if row.width >= 2 * row.height else ():
            glyphs = components((strip.ink >= INKED).view(np.uint8))[1]
            narrow = glyphs[(glyphs[:, 2] <= 0.85 * glyphs[:, 3]) & (glyphs[:, 3] >= 0.7 * strip.box.height)]
            heights += narrow[:, 3].tolist()
    return float(np.median(heights)) if len(heights) >= 3 else None


def _background(pixels: Pixels, box: PixelBox) -> Pixels:
    """The commonest colour, and where there is a highlight, the highlight's."""
    codes = pixels.astype(np.int32) @ np.array([1, 1 << 8, 1 << 16], np.int32)
    own = codes[box.y : box.bottom, box.x : box.right]
    colours, counts = np.unique(own, return_counts=True)
    order = np.argsort(-counts)[:3]
    first, *others = colours[order].tolist()
    paper = np.full(codes.shape, first, np.int32)
    others = [colour for colour in others if _contrast(colour, first) > EDGE]
    blocks = [(colour, block) for colour in others for block in _blocks(own == colour)]
    for colour in others:  # a selection may fill most of its field
        thick = runs((own == colour).view(np.uint8), _odd(_RIM), _odd(_CARET)).any()
        around = _extent(own == colour).encloses(_extent(own == first).grown(0, 1))
        if thick and around and (selection := _blocks(own == first)):
            paper[:] = colour
            blocks += [(first, block) for block in selection]
    for colour, block in sorted(blocks, key=lambda found: -found[1].area):
        place = block.moved(box.x, box.y)
        paper[place.y : place.bottom, place.x : place.right] = colour
    return np.ascontiguousarray(paper.view(np.uint8).reshape(*paper.shape, 4)[..., :3])


def _contrast(a: int, b: int) -> float:
    return sum(abs(x - y) for x, y in zip(a.to_bytes(3), b.to_bytes(3), strict=True)) / 3


def _extent(mask: Plane) -> PixelBox:
    return PixelBox(*cv2.boundingRect(mask.view(np.uint8)))


def _blocks(mask: Plane) -> list[PixelBox]:
    """The rectangles of one colour that are as tall as a line of text, and filled but for that text."""
    found = []
    for x, y, width, height, _ in components(mask.view(np.uint8))[1].tolist():
        if height >= _CARET and 3 * width >= max(height, 15):
            part = mask[y : y + height, x : x + width]
            level, upright = min(part[0].mean(), part[-1].mean()), min(part[:, 0].mean(), part[:, -1].mean())
            hollow = not part[height // 2 - 1 : height // 2 + 2, _DOT:-_DOT].any()  # a thick cursor
            dense = level == 1 and width > 1.3 * height  # no one character, however many strokes it has
            if (
                not (hollow and width > 2 * _RIM)
                and level >= _MOST
                and upright >= 0.4
                and part[2:-2, 2:-2].mean() > (0.15 if dense else 0.4)
            ):
                found.append(PixelBox(x, y, width, height))
    return found


def _squiggles(pixels: Pixels) -> Plane:
    """The wavy red lines of a spelling checker. Red text is taller, and a red minus sign is shorter."""
    blue, green, red = (plane.astype(np.int16) for plane in cv2.split(pixels))
    redness = (red - green) * (np.abs(green - blue) <= 3 * EDGE)
    found = np.zeros(redness.shape, bool)
    joined = cv2.morphologyEx(
        (redness > 8 * EDGE).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, _DOT), np.uint8)
    )
    for x, y, width, height, _ in components(joined)[1].tolist():
        if 2 <= height < SMALLEST_LINE and width >= 4 * height + _DOT:
            area = np.s_[max(0, y - 1) : y + height + 1, max(0, x - 1) : x + width + 1]
            found[area] = redness[area] > EDGE
    return found


def _take_off_faint(distance: Plane, box: PixelBox) -> Plane:
    """Subtract gradients and faint lines, which a threshold would break into specks. Returns the lines."""
    level, upright = _odd(min(RULE, box.width)), _odd(max(_CARET, _MOST * box.height))
    faint = np.maximum(runs(distance, level, 1), runs(distance, 1, upright))
    faint[faint > 2 * EDGE] = 0
    lines: Plane = (faint - runs(faint, _DOT, _DOT) > EDGE / 2) & (distance <= _FAINT_DASH)
    core = _core(box)
    lines[core.y : core.bottom, core.x : core.right] = False  # the fringes of type run together too
    distance -= faint
    return lines


def _core(box: PixelBox) -> PixelBox:
    return box.grown(-min(_RIM, box.width // 4), -min(_RIM, box.height // 5))


def _interior(distance: Plane, box: PixelBox) -> Plane:
    """The outline of the background that reaches the middle of the box, drawn tight over any notches."""
    labels, _ = components((distance <= EDGE).view(np.uint8))
    core = _core(box)
    reached = np.isin(labels, labels[core.y : core.bottom, core.x : core.right]) & (labels > 0)
    if not reached.any():
        return ~reached
    hull = cv2.convexHull(cv2.findNonZero(reached.view(np.uint8)))
    return cv2.fillConvexPoly(np.zeros_like(distance), hull, (1,)) > 0


def _solid_borders(distance: Plane, box: PixelBox) -> Plane:
    """The straight parts of whatever runs out of the box or round its text. A letter on them is left."""
    marked = (distance > EDGE).view(np.uint8)
    labels, stats = components(marked)
    borders = np.zeros(marked.shape, bool)
    for index, (x, y, width, height, _) in enumerate(stats.tolist()):
        part = PixelBox(x, y, width, height)
        if max(width / min(RULE, box.width), height / box.height) < _MOST:
            continue
        own = (labels == index + 1).view(np.uint8)
        level = runs(own, _odd(max(min(RULE, box.width), _MOST * min(width, box.width))), 1) > 0
        rows = np.flatnonzero(level.any(axis=1))
        leaves = not box.grown(_MARGIN - 1).encloses(part)
        square = width >= max(RULE, 0.9 * height) and part.grown(1).encloses(box)  # not 0 or 国
        ring = rows.size and np.ptp(rows) >= _CARET and (width > 1.3 * height or square)
        aside = abs(2 * y + height - box.y - box.bottom) > box.height / 2
        along = rows.size and width >= _MOST * box.width and aside
        if leaves or ring or along:
            # Text is shorter than its box, and stands inside the rounded corners of a ring.
            tall = _MOST * height if ring and not leaves else min(box.height, height) - 2
            upright = runs(own, 1, _odd(max(tall, _CARET))) > 0
            borders |= level | upright
    return borders


def _odd(length: float) -> int:
    """A kernel of an even length would shift what it finds."""
    return max(1, (int(length) - 1) | 1)


def _dotted_borders(marked: Plane, box: PixelBox) -> Plane:
    borders = np.zeros_like(marked)
    area = np.s_[box.y : box.bottom, box.x : box.right]
    for turn in range(4):
        side, found = np.rot90(marked[area], turn), np.rot90(borders[area], turn)
        for row in range(min(_RIM, len(side) // 4)):
            dots = spans(side[row])
            gaps = [b[0] - a[1] for a, b in pairwise(dots)]
            regular = len(gaps) >= 3 and max(gaps) <= _DOT and np.median(np.diff(dots)) <= _DOT
            if regular and dots[-1][1] - dots[0][0] >= 0.5 * side.shape[1]:
                found[row] = (side[row] & side[row + 2]).sum() < 0.5 * side[row].sum()
    return borders


def _erase_remnants(distance: Plane, borders: Plane, interior: Plane, box: PixelBox) -> None:
    """Rounded corners, the ends of a pill, and the handles and flags in the corner of a cell."""
    labels, stats = components((distance > EDGE).view(np.uint8))
    level: Plane = runs(borders.view(np.uint8), _odd(min(_CARET, box.width)), 1) > 0
    upright = runs(borders.view(np.uint8), 1, _odd(min(_CARET, box.height))) > 0
    near = cv2.dilate((level | upright).view(np.uint8), np.ones((2 * _DOT + 1,) * 2, np.uint8))
    middle, ends = box.y + box.height // 2, _beyond(level) | _beyond(upright.T).T
    for index, (x, y, width, height, _) in enumerate(stats.tolist()):
        own = labels == index + 1
        rim = not _core(box).overlaps(PixelBox(x, y, width, height))
        speck = rim and distance[own].max() <= min(_FAINT_DASH, distance.max() / 2)
        handle = rim and max(width, height) <= _RIM and ends[own].any()
        if handle or ((speck or interior[own].mean() < 0.25) and near[own].any()):
            distance[own] = 0
        columns, rows = np.s_[max(0, x - 2) : x + width + 2], np.s_[y : y + height]
        above = y <= box.y + 1 or level[max(0, y - 1) : y + 1, columns].any()
        below = y + height >= box.bottom or level[y + height - 1 : y + height + 1, columns].any()
        if not (above or below):
            continue
        at_end = x <= box.x + 1 or x + width >= box.right - 1
        beside = at_end or upright[max(0, y - 1) : y + height + 1, max(0, x - 1) : x + width + 1].any()
        ends_line = level[rows, max(0, x - 2) : x].any() != level[rows, x + width : x + width + 2].any()
        if (above and below and level[rows, columns].any()) or (
            (beside or ends_line) and not y < middle < y + height
        ):
            distance[own] = 0


def _beyond(level: Plane) -> Plane:
    """Just past the ends of level lines."""
    lines = np.ascontiguousarray(level).view(np.uint8)
    long, short = (cv2.dilate(lines, np.ones((_DOT, width), np.uint8)) for width in (2 * _RIM + 3, 1))
    return np.asarray(long > short)


def _hides_detail(pixels: Pixels, borders: Plane, box: PixelBox) -> bool:
    """Straight lines and plain panels have next to no corners, and any glyph has many."""
    shades = pixels.mean(axis=2)
    corners = np.abs(np.diff(np.diff(shades, axis=0), axis=1)) > 4 * EDGE
    broad = cv2.morphologyEx(borders.view(np.uint8), cv2.MORPH_CLOSE, np.ones((_DOT, _DOT), np.uint8))
    core = _core(box)
    hidden = corners & (runs(broad, _odd(_RIM), _odd(_RIM))[1:, 1:] > 0)
    return bool(np.count_nonzero(hidden[core.y : core.bottom, core.x : core.right]) >= 4)


def _inside(borders: Plane) -> PixelBox:
    def widest(lined: Plane) -> tuple[int, int]:
        return max(spans(~lined), key=lambda span: span[1] - span[0], default=(0, len(lined)))

    top, bottom = widest(borders.mean(axis=1) >= _MOST)
    left, right = widest(borders[top:bottom].mean(axis=0) >= _MOST)
    return PixelBox.from_edges(left, top, right, bottom)


def _erase_list_arrow(shades: Plane) -> None:
    """A drop-down list has its arrow at the far end."""
    glyphs = spans(shades.max(axis=0) > EDGE)
    if glyphs and shades.shape[1] - glyphs[-1][0] <= 1.5 * len(shades):
        last = shades[:, slice(*glyphs[-1])]
        apart = len(glyphs) == 1 or glyphs[-1][0] - glyphs[-2][1] > _DOT
        if apart and is_arrow(last * (255 / int(last.max()))):
            last[:] = 0


def _lines(shades: Plane) -> list[Strip]:
    if shades.max() <= EDGE:
        return []
    # Contrast is judged word by word, so that a grey word beside a black one is not lost.
    nearby = cv2.dilate(shades, np.ones((2 * _CARET + 1,) * 2, np.uint8))
    ink = (shades * (255 / np.maximum(nearby, max(3 * EDGE, 0.2 * shades.max())))).astype(np.uint8)
    ink[shades <= EDGE / 2] = 0
    inked: Plane = ink >= INKED
    # Lines part where no stroke goes on from one row to the next.
    below = cv2.dilate(inked[1:].view(np.uint8), np.ones((1, 3), np.uint8)) > 0
    joined = np.count_nonzero(inked[:-1] & below, axis=1) > 0
    bands = [
        (start + a, start + b)
        for start, end in spans(ink.max(axis=1) >= INKED)
        for a, b in pairwise([0, *(np.flatnonzero(~joined[start : end - 1]) + 1).tolist(), end - start])
    ]
    while (index := _first_to_merge(bands, inked)) is not None:
        bands[index : index + 2] = [(bands[index][0], bands[index + 1][1])]
    return [line for start, end in bands if (line := tight(ink[start:end], 0, start))]


def _first_to_merge(bands: list[tuple[int, int]], inked: Plane) -> int | None:
    """Dots, accents and the bars of = or 三 belong to the nearest band, as do the halves of 吕."""
    tallest = max((end - start for start, end in bands), default=0)
    for index in sorted(range(len(bands) - 1), key=lambda i: bands[i + 1][0] - bands[i][1]):
        (top, above), (below, bottom) = bands[index : index + 2]
        width, gap = _extent(inked[top:bottom]).width, below - above
        small = min(above - top, bottom - below) < max(SMALLEST_LINE, 0.5 * tallest)
        if small and (gap <= 0.3 * tallest or (tallest < 2 * SMALLEST_LINE and gap < width < 2 * RULE)):
            return index
        if 0.7 <= width / (bottom - top) <= 1.2 and gap <= 0.15 * width and bottom - top < RULE:
            return index
    return None


def _with_tails(line: Strip, shades: Plane) -> Strip:
    """In small type, all that tells a comma from a point may be too faint to count as ink."""
    box = line.box
    own = shades[box.y : box.bottom + 2, box.x : box.right]
    below = (own[box.height :] * (255 / max(1, int(own.max())))).astype(np.uint8)
    rows = sum(1 for _ in takewhile(lambda row: INKED / 2 <= row.max() < INKED, below))
    if box.width < 2 * box.height or not rows:
        return line
    return Strip(replace(box, height=box.height + rows), np.vstack([line.ink, below[:rows]]))


def _without_underline(line: Strip) -> Strip | None:
    """A link's line runs under all of it and, unlike the feet of 1111, clear of it."""
    shares = (line.ink >= INKED).mean(axis=1)
    ruled = np.flatnonzero(shares >= 0.85)
    if not ruled.size or ruled[0] < max(SMALLEST_LINE, 0.6 * len(shares)) or shares[ruled[0] - 1] > 0.12:
        return line
    if line.box.width < 1.6 * line.box.height:
        return line  # 二 or 三
    ink = line.ink.copy()
    ink[ruled] = np.minimum(ink[ruled[0] - 1], ink[ruled[-1] + 1] if ruled[-1] + 1 < len(ink) else 0)
    return tight(ink, line.box.x, line.box.y)


def _is_caret(line: Strip, inside: PixelBox) -> bool:
    """A lone even bar that fills more of its box's height than a letter I would."""
    height, width = line.ink.shape
    even = width <= 2 and np.ptp(line.ink, axis=0).max() <= EDGE
    return bool(even and height >= max(_CARET, min(0.55 * inside.height, 1.25 * _CARET)))
