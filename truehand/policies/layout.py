"""How things on a screen stand to each other."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from truehand.model.geometry import Rect
from truehand.model.screen import Element

_LONGEST_PARAGRAPH = 6
_FULL_STOPS = tuple(".!?。！？")


def gap(one: Rect, other: Rect) -> float:
    across = max(0, one.x - other.right, other.x - one.right)
    down = max(0, one.y - other.bottom, other.y - one.bottom)
    return math.hypot(across, down)


def same_row(one: Rect, other: Rect) -> bool:
    return min(one.bottom, other.bottom) - max(one.y, other.y) >= min(one.height, other.height) / 2


def stands(rect: Rect, relation: str, anchor: Rect) -> bool:
    if relation == "right_of":
        return same_row(rect, anchor) and rect.x >= anchor.right - 4
    if relation == "left_of":
        return stands(anchor, "right_of", rect)
    if relation == "below":
        return rect.center.y > anchor.bottom
    if relation == "above":
        return rect.center.y < anchor.y
    return rect != anchor


def same_column(one: Rect, other: Rect) -> bool:
    return one.x < other.right and other.x < one.right


def distance(rect: Rect, relation: str, anchor: Rect) -> float:
    """In a table, whatever shares the anchor's row is nearer than anything on the next one."""
    in_line = same_column(rect, anchor) if relation in ("below", "above") else same_row(rect, anchor)
    return gap(rect, anchor) / (10 if in_line else 1)


def reading_order(elements: Iterable[Element]) -> list[Element]:
    return [element for row in rows_of(elements) for element in row]


def rows_of(elements: Iterable[Element]) -> list[list[Element]]:
    rows: list[list[Element]] = []
    for element in sorted(elements, key=lambda element: element.rect.center.y):
        if rows and same_row(rows[-1][0].rect, element.rect):
            rows[-1].append(element)
        else:
            rows.append([element])
    return [sorted(row, key=lambda element: element.rect.x) for row in rows]


def is_figure(text: Element) -> bool:
    return sum(map(str.isdigit, text.text)) > sum(map(str.isalpha, text.text))


def wraps_to(upper: Element, lower: Element) -> bool:
    """Whether two lines are set so closely that they may be one sentence."""
    a, b = upper.rect, lower.rect
    height = max(a.height // (len(upper.parts) or 1), b.height // (len(lower.parts) or 1))
    aligned = min(abs(a.x - b.x), abs(a.center.x - b.center.x), abs(a.right - b.right)) <= height
    close = a.center.y < b.y and b.y - a.bottom <= 1.1 * height
    read = {upper.source, lower.source} <= {"ocr", "both"}
    same_control = upper.node == lower.node or {n.role for n in (upper.node, lower.node) if n} <= {
        "label",
        "heading",
    }
    return close and aligned and read and same_control and upper.window == lower.window


def wrapped_round(line: Element, elements: Sequence[Element]) -> tuple[str, str]:
    """The lines above and below that may belong to the same sentence, or empty texts."""
    above = next((element.text for element in elements if wraps_to(element, line)), "")
    below = next((element.text for element in elements if wraps_to(line, element)), "")
    dangling = above.lower().endswith(("not", "n't", "never", " be", " been"))
    starts_afresh = (line.text[:1].isupper() and not dangling) or above.endswith(_FULL_STOPS)
    ends_here = below[:1].isupper() or line.text.endswith(_FULL_STOPS)
    return "" if starts_afresh else above, "" if ends_here else below


def paragraphs(elements: Sequence[Element], firsts: Iterable[Element]) -> Iterator[Element]:
    """Each run of two or more wrapped lines that begins with one of `firsts`, joined."""
    for first in firsts:
        joined = last = first
        for _ in range(_LONGEST_PARAGRAPH - 1):
            following = next((element for element in elements if wraps_to(last, element)), None)
            if following is None:
                break
            last = following
            joined = replace(
                joined,
                text=f"{joined.text} {last.text}",
                rect=Rect.around((joined.rect, last.rect)),
                confidence=min(joined.confidence, last.confidence),
                centers=(),
                cut=joined.cut or last.cut,
            )
            yield joined
