"""Whether two lines are one label that was wrapped."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Element, WindowKind
from truehand.model.text import is_wide, unwrapped
from truehand.observers.controls.ink import (
    FAINTEST_INK,
    background,
    chroma,
    distance,
    same_style,
    text_colours,
)
from truehand.observers.controls.surfaces import Surfaces

_GOES_ON = re.compile(r"[a-zà-ÿ][a-zà-ÿ'’-]*(?:\s|[,.;!?]?$)")
_ENDS = tuple(".!?:。！？：")
_MOST_LINES = 6


def as_one(lines: Sequence[Element]) -> Element:
    return Element(
        unwrapped(line.text for line in lines),
        Rect.around(line.rect for line in lines),
        min(line.confidence for line in lines),
        lines[0].source,
        lines[0].window,
        lines[0].node,
        cut=any(line.cut for line in lines),
        parts=tuple(lines),
    )


def join_wrapped(frame: Frame, elements: Sequence[Element]) -> list[Element]:
    """Only where the pixels leave no doubt. What the tree has named is already whole."""
    lines = sorted((e for e in elements if e.source == "ocr" and not e.parts), key=lambda e: e.rect.y)
    tops, whole = [line.rect.y for line in lines], dict[int, Element | None]()
    for first in lines:
        if id(first) in whole or (first.window and first.window.kind == WindowKind.MENU):
            continue
        run = [first]
        while len(run) <= _MOST_LINES:
            last = run[-1].rect
            near = lines[
                bisect_left(tops, last.center.y + 1) : bisect_left(tops, last.bottom + last.height + 1)
            ]
            if not (following := next((line for line in near if is_next_line(run[-1], line)), None)):
                break
            run.append(following)
        if len(run) > 1:
            joined = len(run) <= _MOST_LINES and _is_one_label(frame, run)
            whole |= {id(line): None if joined else line for line in run}
            whole[id(first)] = as_one(run) if joined else first
    return [kept for element in elements if (kept := whole.get(id(element), element))]


def is_next_line(upper: Element, lower: Element) -> bool:
    """Set as closely as the lines of a paragraph, and flush or centred with each other."""
    a, b = upper.rect, lower.rect
    height = max(a.height, b.height)
    aligned = min(abs(a.x - b.x), abs(a.center.x - b.center.x), abs(a.right - b.right)) <= max(2, height // 4)
    return aligned and a.center.y < b.y and b.y - a.bottom <= height and upper.node == lower.node


def may_run_on(frame: Frame, upper: Element, lower: Element) -> bool:
    """Whether a sentence seems to go on in the next line. It could also be a label over its value."""
    boxes = [frame.layout.to_pixels(line.rect) for line in (upper, lower)]
    words = _GOES_ON.match(lower.text) and not upper.text.endswith(_ENDS) and not _is_monospaced(upper)
    return (
        bool(words)
        and is_next_line(upper, lower)
        and same_style(frame, *boxes)
        and not _are_rows(frame, *boxes)
    )


def _is_one_label(frame: Frame, run: Sequence[Element]) -> bool:
    boxes = [frame.layout.to_pixels(line.rect) for line in run]
    block, unit = PixelBox.around(boxes), max(box.height for box in boxes)
    flush = max(box.x for box in boxes) - block.x <= 2
    centred = all(abs(2 * (box.x - block.x) + box.width - block.width) <= unit // 2 + 1 for box in boxes)
    sentence = not run[0].text[:1].islower() and all(_GOES_ON.match(line.text) for line in run[1:])
    unspaced = all(is_wide(upper.text[-1:] + lower.text[:1]) for upper, lower in pairwise(run))
    if not (centred or sentence or unspaced) or not all(same_style(frame, boxes[0], b) for b in boxes[1:]):
        return False
    if (holder := _own_box(frame, boxes, unit)) is None:
        # A caption under an icon, a flat button or a link.
        set_apart = (centred and not flush) or chroma(text_colours(frame, boxes[0])[0]) > 80
        return sentence and set_apart and all(may_run_on(frame, *pair) for pair in pairwise(run))
    if centred and abs(2 * (block.x - holder.x) + block.width - holder.width) <= unit:
        return sentence or unspaced or not flush or len(run) == 2
    margin = holder.right - (block.x - holder.x)
    return (sentence or unspaced) and all(
        box.right + _first_word(lower.text, below.width) > margin
        for (box, below), lower in zip(pairwise(boxes), run[1:], strict=True)
    )


def _own_box(frame: Frame, lines: Sequence[PixelBox], unit: int) -> PixelBox | None:
    """The button or the panel that holds just these lines."""
    block = PixelBox.around(lines)
    surfaces = Surfaces(frame, block.grown(12 * unit, 3 * unit), shaded=True)
    surface = surfaces.behind(lines[0])
    if surface is None or not surfaces.box.grown(-1).encloses(surface.box) or not surfaces.is_box(surface):
        return None
    above, below = block.y - surface.box.y, surface.box.bottom - block.bottom
    return surface.box if surface.box.encloses(block) and abs(above - below) <= unit else None


def _are_rows(frame: Frame, upper: PixelBox, lower: PixelBox) -> bool:
    """Whether a rule parts them, or each has a neighbour of its own to one side, as in a table."""
    block = PixelBox.around((upper, lower))
    between = PixelBox.from_edges(block.x, upper.bottom + 1, block.right, lower.y - 1)
    paper = background(frame.crop(block))

    def inked(box: PixelBox) -> bool:
        return bool(box.clip(frame.box).area and (distance(frame.crop(box), paper) > FAINTEST_INK).any())

    def is_written(x: int, width: int, line: PixelBox) -> bool:
        pixels = frame.crop(PixelBox(x, line.y, width, line.height)).astype(int)
        return bool(pixels.size and abs(pixels[1:] - pixels[:-1]).max(initial=0) > FAINTEST_INK)

    reach = 16 * upper.height
    sides = (block.x - upper.height - reach, block.right + upper.height)
    return inked(between) or any(
        is_written(x, reach, upper) and is_written(x, reach, lower) and not is_written(x, reach, between)
        for x in sides
    )


def _first_word(text: str, width: int) -> float:
    """Its width with the space before it, and some room for error."""
    letters = 1 if is_wide(text[:1]) else len(text.split()[0]) + 1
    return 1.3 * width * letters / len(text)


def _is_monospaced(line: Element) -> bool:
    """A terminal breaks its lines on purpose."""
    steps = [after - before for before, after in pairwise(line.centers)]
    return len(steps) > 6 and max(steps) - min(steps) <= 0.5 * max(steps) and not is_wide(line.text[:1])
