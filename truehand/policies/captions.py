"""Which text names which control, for controls that only the pixels show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Shape, Window
from truehand.model.text import unwrapped
from truehand.policies import layout
from truehand.policies.wording import negates

TICKS = frozenset({"checkbox", "radio", "switch"})
FIELDS = frozenset({"textbox", "combobox"})
ACTS_IF_CHECKED = 0.8
_CAPTIONED_OUTSIDE = FIELDS | {"list", "slider"}
_CAPTIONED_INSIDE = frozenset({"button", "tab"})


def with_shapes(window: Window, texts: Sequence[Element], shapes: Sequence[Shape]) -> list[Element]:
    """One element for each control. A field is listed beside its label, as the tree lists it."""
    elements = [part for text in without_icons(texts, shapes) for part in parted(text, shapes)]
    for shape in shapes:
        inside = [e for e in elements if e.shape is None and shape.rect.contains(e.rect.center)]
        caption = caption_of(shape, elements, shapes)
        if shape.role in _CAPTIONED_INSIDE and inside:
            elements = [e for e in elements if e not in inside] + [replace(_as_one(inside), shape=shape)]
        elif shape.role in TICKS and caption:
            elements = [replace(e, shape=shape) if e is caption else e for e in elements]
        elif shape.role != "icon" or _stands_alone(shape, elements, shapes):
            elements.append(
                Element(caption.text if caption else "", shape.rect, 1.0, "shape", window, shape=shape)
            )
    return elements


def without_icons(texts: Sequence[Element], shapes: Sequence[Shape]) -> list[Element]:
    """An icon or a tick box may have been read as a character."""
    marks = [shape.rect.grown(3) for shape in shapes if shape.role == "icon" or shape.role in TICKS]
    return [
        e
        for e in texts
        if len(e.text) > 2 or e.text.strip("0").isdigit() or not any(mark.encloses(e.rect) for mark in marks)
    ]


def parted(line: Element, shapes: Sequence[Shape]) -> list[Element]:
    """The labels that were read as one line across a tick box, or with an icon at either end."""
    if line.source != "ocr" or len(line.centers) != len(line.text):
        return [line]
    marks = [s for s in shapes if s.role in (*TICKS, "icon") and s.rect.overlaps(line.rect.grown(0, -2))]
    letters = [(x, letter) for x, letter in zip(line.centers, line.text, strict=True) if not letter.isspace()]
    cuts = []
    for mark in marks:
        under = [letter for x, letter in letters if mark.rect.x <= x < mark.rect.right]
        sides = [[x for x, _ in letters if x < mark.rect.x], [x for x, _ in letters if x >= mark.rect.right]]
        # Writing runs on without a gap, and a digit or a negation must never be lost.
        gaps = [
            min(abs(x - mark.rect.center.x) for x in side) - mark.rect.width / 2 for side in sides if side
        ]
        size = line.rect.height if mark.role == "icon" else min(line.rect.height, mark.rect.height)
        apart = bool(gaps) and (min(gaps) >= 0.45 * size or (mark.role in TICKS and not under))
        meaningful = any(letter.isdigit() or letter in "-−" or negates(letter, "") for letter in under)
        if apart and len(under) <= 1 and not (mark.role == "icon" and (meaningful or all(sides))):
            cuts += [] if meaningful and under != ["0"] else [mark.rect]
    edges = [
        line.rect.x,
        *(x for cut in sorted(cuts, key=lambda rect: rect.x) for x in (cut.x, cut.right)),
        line.rect.right,
    ]
    parts = (_between(line, left, right) for left, right in zip(edges[::2], edges[1::2], strict=True))
    return [part for part in parts if part] if cuts else [line]


def _between(line: Element, left: int, right: int) -> Element | None:
    own = [n for n, x in enumerate(line.centers) if left <= x < right and not line.text[n].isspace()]
    if not own:
        return None
    centers, half = line.centers[own[0] : own[-1] + 1], line.rect.height // 2
    rect = Rect.from_edges(
        max(left + 2, centers[0] - half), line.rect.y, min(right - 2, centers[-1] + half), line.rect.bottom
    )
    # The line's confidence is that of its worst character, which was the mark.
    confidence = max(line.confidence, ACTS_IF_CHECKED)
    return replace(
        line, text=line.text[own[0] : own[-1] + 1], rect=rect, centers=centers, confidence=confidence
    )


def caption_of(shape: Shape, texts: Sequence[Element], shapes: Sequence[Shape]) -> Element | None:
    shapes = [each for each in shapes if not _is_focus_ring(each, texts)]
    holders = [s.rect for s in shapes if s.role in _CAPTIONED_OUTSIDE | _CAPTIONED_INSIDE]
    words = [e for e in texts if e.source != "shape" and any(map(str.isalnum, e.text))]
    free = [e for e in words if not any(holder.contains(e.rect.center) for holder in holders)]
    if shape.role in TICKS:
        return _of_tick(shape, free, shapes)
    if shape.role not in _CAPTIONED_OUTSIDE:
        return None
    rect, ticks = shape.rect, [s for s in shapes if s.role in TICKS]
    left = _next_to(
        rect, "left_of", free, [s.rect for s in shapes if s is not shape and s.role not in ("icon", "table")]
    )
    if left and any(_next_to(tick.rect, "right_of", free, ()) is left for tick in ticks):
        left = left if _above(rect, free) is None else None
    above = _above(rect, free)
    if left and above:
        # In a column of labels beside their fields, what is above is a heading or the last field's hint.
        far = layout.gap(left.rect, rect) > 12 * left.rect.height
        heads_another = any(_above(s.rect, free) is left for s in shapes if s.role in _CAPTIONED_OUTSIDE)
        return above if far or heads_another else left
    return left or above


def _is_focus_ring(shape: Shape, texts: Sequence[Element]) -> bool:
    """It can pass for a button, but leaves its label no padding."""
    return shape.role == "button" and any(
        e.source != "shape" and e.rect.grown(e.rect.height // 2).encloses(shape.rect) for e in texts
    )


def _of_tick(tick: Shape, free: Sequence[Element], shapes: Sequence[Shape]) -> Element | None:
    others = [s.rect for s in shapes if s is not tick and s.role not in ("icon", "table", "list")]
    right, left = (_next_to(tick.rect, side, free, others) for side in ("right_of", "left_of"))
    if right and layout.gap(right.rect, tick.rect) > 3 * max(tick.rect.height, right.rect.height):
        right = None
    # In a close row of labels and boxes, the box at either end tells which way all of them pair up.
    if left and _row_ends_on_a_box(tick, "right_of", free, shapes):
        return left
    if right and _row_ends_on_a_box(tick, "left_of", free, shapes):
        return right
    if right and left and layout.gap(left.rect, tick.rect) * 1.5 < layout.gap(right.rect, tick.rect):
        return left
    return right or left


def _row_ends_on_a_box(tick: Shape, side: str, free: Sequence[Element], shapes: Sequence[Shape]) -> bool:
    things = [*((e.rect, False) for e in free), *((s.rect, True) for s in shapes if s.role in TICKS)]
    beside = [each for each in things if layout.stands(each[0], side, tick.rect)]
    last, is_box = tick.rect, True
    for rect, box in sorted(beside, key=lambda each: layout.gap(each[0], tick.rect)):
        if layout.gap(last, rect) > 3 * tick.rect.height or box == is_box:
            break
        last, is_box = rect, box
    return is_box


def _next_to(rect: Rect, side: str, texts: Sequence[Element], others: Sequence[Rect]) -> Element | None:
    """The nearest text on that side, if no other control is nearer."""
    beside = [text for text in texts if layout.stands(text.rect, side, rect)]
    text = min(beside, key=lambda each: (layout.gap(each.rect, rect) // 8, each.rect.y), default=None)
    between = (layout.gap(other, rect) for other in others if layout.stands(other, side, rect))
    return None if text is None or any(gap < layout.gap(text.rect, rect) for gap in between) else text


def _above(rect: Rect, texts: Sequence[Element]) -> Element | None:
    over = [
        text
        for text in texts
        if layout.stands(text.rect, "above", rect)
        and rect.y - text.rect.bottom <= 2 * text.rect.height
        and min(abs(text.rect.x - rect.x), abs(text.rect.center.x - rect.center.x)) <= 2 * text.rect.height
    ]
    return max(over, key=lambda text: text.rect.bottom, default=None)


def _stands_alone(icon: Shape, texts: Sequence[Element], shapes: Sequence[Shape]) -> bool:
    """Unlike the arrow of a list, or the picture before a label."""
    near = icon.rect.grown(icon.rect.height, icon.rect.height // 2)
    held = any(s is not icon and s.role != "table" and s.rect.contains(icon.rect.center) for s in shapes)
    return not held and not any(
        text.text and text.source != "shape" and text.rect.overlaps(near) for text in texts
    )


def _as_one(lines: Sequence[Element]) -> Element:
    """A button's words, however they are spaced or wrapped."""
    if len(lines) == 1:
        return lines[0]
    lines = layout.reading_order(lines)
    return replace(
        lines[0],
        text=unwrapped(line.text for line in lines),
        rect=Rect.around(line.rect for line in lines),
        confidence=min(line.confidence for line in lines),
        centers=(),
        parts=tuple(lines),
    )
