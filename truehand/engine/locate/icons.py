"""Labels whose icon or tick box was read as their first character."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import regex

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Shape
from truehand.observers.controls import tick_box
from truehand.observers.controls.fusion import is_field
from truehand.observers.sight import Look
from truehand.policies.captions import ACTS_IF_CHECKED
from truehand.policies.labels import same_label
from truehand.policies.wording import negates

_SURELY_A_LETTER = 0.9
# A sign, or a character that looks like a plus, a box or a lens and belongs to another script than its label.
_ICON = regex.compile(
    r"[▼▲▶►▾▸▽▷]\s*\p{L}{2}|"
    r"[+*<>»«›‹•·□■○●▶►→←@©®=≡]\s+\p{L}{2}|[十口日目回田三]\s*\p{Latin}{2}[\p{Latin}\W]*$|Q\s+\p{Han}{2}"
)


def after_icon(line: Element) -> Element | None:
    """The words of a label whose icon was read as a character, as in "+ New"."""
    if line.source != "ocr":
        return None
    first, words, node = line.text[:1], line.text[1:].lstrip(), line.node
    if node and node.name and not is_field(node):
        # The tree says which part is the label, but it may lag behind a text that has changed.
        meaningful = first.isdigit() or negates(first, "") or not _stands_apart(line)
        if meaningful or not same_label(words, node.name):
            return None
        return replace(line, text=node.name, centers=(), confidence=1.0)
    return replace(line, text=words, centers=()) if _ICON.match(line.text) else None


def _stands_apart(line: Element) -> bool:
    """Whether a gap follows the first character. Between Chinese characters, none is written."""
    centers = line.centers
    if line.text[1:2].isspace() or not line.text[:1].isalnum():
        return True
    return len(centers) > 2 and centers[1] - centers[0] > 1.3 * max(centers[2] - centers[1], line.rect.height)


def after_tick_box(look: Look, line: Element) -> Element | None:
    """The line without its first character, if that is really a tick box that was read as one."""
    text = line.text[1:].lstrip()
    if line.source != "ocr" or not text or len(line.centers) != len(line.text):
        return None
    if not _first_as_box(look, line):
        return None
    rest = _rest(line)
    # The line's own confidence is that of its worst character, which was the box.
    return replace(line, text=text, rect=rest, centers=(), confidence=max(line.confidence, ACTS_IF_CHECKED))


def icon_on_button(line: Element, shapes: Sequence[Shape]) -> list[Shape]:
    """A button's words seldom begin with a lone letter, and its icon is often read as one."""
    if (
        line.text[1:2] != " "
        or not line.centers
        or any(s.role == "icon" and s.rect.overlaps(line.rect) for s in shapes)
    ):
        return []
    first = Rect(line.rect.x, line.rect.y, 2 * (line.centers[0] - line.rect.x), line.rect.height)
    on_button = any(shape.role == "button" and shape.rect.encloses(line.rect) for shape in shapes)
    return [Shape("icon", first)] if on_button else []


def ticks_read_in(look: Look, line: Element, known: Sequence[Rect]) -> list[Shape]:
    """The tick boxes, beyond those `known`, that were read as the last character of one of its words."""
    found = []
    for end in regex.finditer(r"\S(?= \S)", line.text) if len(line.centers) == len(line.text) else ():
        rest = replace(line, text=line.text[end.start() :], centers=line.centers[end.start() :])
        if (box := _first_as_box(look, rest)) and not any(map(box.overlaps, known)):
            found.append(Shape("checkbox", box))
    return found


def _first_as_box(look: Look, line: Element) -> Rect | None:
    found = line.window and tick_box(look.frame, look.pixels(_rest(line)), look.pixels(line.window.rect))
    box = look.layout.to_desktop(found[0]) if found else None
    return box if box and box.x <= line.centers[0] <= box.right and not _is_writing(line, box) else None


def _rest(line: Element) -> Rect:
    left = line.centers[-len(line.text[1:].lstrip())] - line.rect.height // 2
    return Rect.from_edges(left, line.rect.y, line.rect.right, line.rect.bottom)


def _is_writing(line: Element, outline: Rect) -> bool:
    """Whether what has the outline of a tick box is a real character, as in "0 files" or "Open"."""
    first, second = line.text[0], line.text[1]
    if first.isdigit():
        return outline.height < 11 or outline.width < outline.height - 1
    one_word = (
        second.islower()
        if first.isascii()
        else first not in "口囗" and second.isalpha() and not second.isascii()
    )
    return negates(first, "") or (first.isalpha() and one_word and line.confidence >= _SURELY_A_LETTER)
