"""Whether a small shape beside some words is one of their characters, or an icon.

Losing the 0 of "0 files saved" could verify a step that failed. So a shape that keeps to the line of
the words is read with them, and only one that stands out of it is set apart.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from truehand.model.frame import Pixels
from truehand.model.geometry import PixelBox
from truehand.observers.text.components import EDGE, Plane
from truehand.observers.text.decorations import is_blob, without_decorations
from truehand.observers.text.strips import INKED, Strip, baseline
from truehand.observers.text.symbols import sign_of


def keeps_to_line(shape: PixelBox, words: Strip) -> bool:
    """Whether `shape` has the size and the place of a character in the type of `words`."""
    line = words.box
    foot, slack = line.y + baseline(words.ink >= INKED), max(1, 0.08 * line.height)
    if shape.width > 1.25 * max(shape.height, line.height) or shape.width > 1.5 * shape.height >= 12:
        return False
    if shape.y >= line.y - slack and shape.bottom <= foot + slack:
        return True
    if shape.width <= 0.8 * shape.height:  # a digit before small letters, a bracket or a currency sign
        return (
            shape.height <= 1.5 * line.height
            and shape.y <= line.y
            and 0
            <= shape.bottom - foot + 1
            <= 1 + max(slack, 0.3 * shape.height * (shape.width <= 0.62 * shape.height))
        )
    return False


def may_share_label(a: PixelBox, b: PixelBox) -> bool:
    """Whether one is a lone character at most a monospaced space away from the other."""
    tall, gap = max(a.height, b.height), max(a.x, b.x) - min(a.right, b.right)
    level = min(a.bottom, b.bottom) - max(a.y, b.y) >= 0.6 * min(a.height, b.height)
    return level and -1 <= gap <= 1.6 * tall and min(a.width, b.width) <= 1.25 * tall


def united(strips: Sequence[Strip], pixels: Pixels) -> list[Strip]:
    """Put each lone character with its words: out of context a 0 or a 口 cannot be told from an icon."""
    done: list[Strip] = []
    open_ended: list[Strip] = []
    for strip in sorted(strips, key=lambda strip: strip.box.x):
        done += [s for s in open_ended if strip.box.x - s.box.right > 400]
        open_ended = [s for s in open_ended if strip.box.x - s.box.right <= 400]
        left = next((s for s in reversed(open_ended) if may_share_label(s.box, strip.box)), None)
        if left and _share_label(left, strip, pixels):
            open_ended.remove(left)
            open_ended.append(_union(left, strip))
        else:
            open_ended.append(strip)
    return done + open_ended


def _share_label(left: Strip, right: Strip, pixels: Pixels) -> bool:
    both = PixelBox.around([left.box, right.box])
    gap = right.box.x - left.box.right
    between = pixels[both.y : both.bottom, left.box.right + 1 : max(0, right.box.x - 1)]
    if both.height < 7 or (between.size and np.ptp(between, axis=1).max() > 3 * EDGE):
        return False
    flat = min(left, right, key=lambda strip: strip.box.height)
    if flat.box.height < 5 and flat.box.width > flat.box.height + 1 and not sign_of(flat):
        return False
    if _are_one_han_word(left, right):
        return True
    pairs = ((left, right), (right, left))
    if not any(keeps_to_line(shape.box, words) and not is_blob(words) for shape, words in pairs):
        return False
    shades = [np.ptp(pixels[s.box.y : s.box.bottom, s.box.x : s.box.right, 1]) for s in (left, right)]
    if gap > 0.5 * both.height and 2 * int(min(shades)) < max(shades):  # a count beside a disabled link
        return False
    return gap <= 0.62 * both.height or _share_a_grid(left, right)


def _are_one_han_word(left: Strip, right: Strip) -> bool:
    """口 and 目 are smaller than their square, so beside one of them any other character stands out."""
    a, b = left.box, right.box
    tall, gap = max(a.height, b.height), b.x - a.right
    small = min(a, b, key=lambda box: (box.height, box.width))
    centred = abs(a.y + a.bottom - b.y - b.bottom) <= max(2, 0.2 * tall)
    squarish = 0.6 * tall <= small.width <= tall and small.height >= 0.72 * tall
    return centred and squarish and gap <= 0.4 * tall and small.width + gap <= 1.2 * tall


def _share_a_grid(left: Strip, right: Strip) -> bool:
    """Whether both are set in monospaced cells, with one empty cell between them."""
    before, after = (
        [strip.box.x + (start + end) / 2 for start, end in strip.glyphs()] for strip in (left, right)
    )
    centers, pitch = np.array(before[-6:] + after[:6]), (after[0] - before[-1]) / 2
    if pitch > (1.25 if len(centers) > 3 else 0.95) * max(left.box.height, right.box.height):
        return False
    if any(
        end - start > 1.15 * pitch
        for s in (left, right)
        if s.box.width < 2 * pitch
        for start, end in s.glyphs()
    ):
        return False
    pitches = pitch * np.linspace(0.9, 1.1, 21)[:, None]
    return bool(np.abs(np.exp(2j * np.pi * centers / pitches).mean(axis=1)).max() > 0.85)


def _union(left: Strip, right: Strip) -> Strip:
    box = PixelBox.around([left.box, right.box])
    ink = np.zeros((box.height, box.width), np.uint8)
    for strip in (left, right):
        place = strip.box.moved(-box.x, -box.y)
        ink[place.y : place.bottom, place.x : place.right] |= strip.ink
    return Strip(box, ink)


def apart_from_colours(strip: Strip, difference: Plane) -> list[Strip]:
    """Set apart a leading shape that is taller than the words and of another colour, even if they touch."""
    height, width = strip.ink.shape
    reach = round(1.3 * height)
    if height < 13 or width < reach + 6:
        return [strip]
    inked = strip.ink >= INKED
    band = np.flatnonzero(inked[:, reach:].any(axis=1))
    if band[0] < 2 or band[-1] >= height - 1:
        return [strip]
    last = int(np.flatnonzero(inked[: band[0]].any(axis=0) | inked[band[-1] + 1 :].any(axis=0))[-1])
    cut = last + 1 + int(inked[:, last + 1 : last + 1 + height // 2].sum(axis=0).argmin())
    # Sums, in which the fringes of subpixel type cancel out.
    tints = [part.sum(axis=(0, 1)) for part in (difference[:, :cut], difference[:, cut:])]
    own, other = (tint / max(float(np.linalg.norm(tint)), 1) for tint in tints)
    if cut < 0.65 * height or cut >= width - 4 or np.linalg.norm(own - other) < 0.12:
        return [strip]
    return [strip.columns(0, cut), strip.columns(cut, width)]


def apart_from_icons(strip: Strip) -> list[Strip]:
    """Set apart a squarish shape at either end that does not keep to the line of the text."""
    height, width = strip.ink.shape
    gaps = [(a[1], b[0]) for a, b in pairwise(strip.glyphs()) if b[0] - a[1] >= max(3, int(0.18 * height))]
    ends = [(0, start, end, width) for start, end in gaps if start <= 1.5 * height][:2]
    ends += [(end, width, 0, start) for start, end in gaps[::-1] if width - end <= 1.5 * height][:2]
    for start, end, rest_start, rest_end in ends:
        shape, rest = strip.columns(start, end), strip.columns(rest_start, rest_end)
        if not (start and len(shape.glyphs()) > 2) and _stands_astride(shape.box, rest):
            return [shape, *apart_from_icons(rest)]
    return [strip]


def _stands_astride(shape: PixelBox, words: Strip) -> bool:
    """A capital stands above small letters too, but on their baseline."""
    if not 10 <= shape.height <= 3 * words.box.height or not 0.65 <= shape.width / shape.height <= 1.5:
        return False
    words = without_decorations(words) or words
    above, below = words.box.y - shape.y, shape.bottom - words.box.y - baseline(words.ink >= INKED)
    if abs(shape.width - shape.height) <= 1 and above >= -1 and below >= 0.1 * shape.height:
        return True
    if below >= 0.06 * shape.height:
        return above >= 0 and above + shape.bottom - words.box.bottom >= 1
    return above >= 2 and below >= 0 and words.box.height >= 0.85 * shape.height
