"""Finds the texts that a target's `text`, `contains` or `regex` describes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import regex

from truehand.engine.locate.content import SURE
from truehand.engine.locate.icons import after_icon, after_tick_box, icon_on_button, ticks_read_in
from truehand.engine.run.endings import Refusal
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import BoxText, Element, Wanted, WindowKind
from truehand.model.text import label_key
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.captions import ACTS_IF_CHECKED, parted
from truehand.policies.labels import has_part, likeness, required_words, same_label

NEAR_MISS = 0.6
_REGEX_SECONDS = 0.05
_STAR = regex.compile(r"^[*＊]|[*＊](?=[\s:：]*$)")
_MOST_DOUBTS = 3
"""More lines than this that hold the words are prose, and not worth the detector's time."""


def search(pattern: str, text: str) -> regex.Match[str] | None:
    try:
        return regex.search(pattern, text, timeout=_REGEX_SECONDS)
    except TimeoutError:
        message = f"The pattern /{pattern}/ took more than {_REGEX_SECONDS * 1000:g} ms on one line."
        raise Refusal("regex_too_slow", message, "Simplify it; nested repeats are the usual cause.") from None


def says(target: Target, text: str) -> bool:
    if target.label:
        return same_label(text, target.label)
    if target.contains:
        return has_part(text, target.contains)
    return search(target.regex, text) is not None if target.regex else True


def names_text(target: Target) -> bool:
    return bool(target.label or target.contains or target.regex)


def wanted_for(target: Target) -> Wanted | None:
    """What must be read to find the target. None for everything."""
    if target.label:
        return Wanted(labels=(target.label,))
    part = target.contains or (target.regex and required_words(target.regex))
    return Wanted(parts=(part,)) if part else None


async def labelled(view: View, target: Target, elements: Sequence[Element], *, marks: bool) -> list[Element]:
    """With `marks`, also a label whose icon, tick box or star was read as a part of it."""
    elements = await _second_look(view, target, elements)
    found = [each for element in elements for each in _saying(target, element)]
    if target.label and marks:
        found += _after_marks(view.look, target, elements, found)
        found += [e for e in elements if _is_required(target, e, found)]
    if not found and target.label:
        found = await _beside_marks(view.look, target, elements, icons=marks)
    if not found and names_text(target):
        found = _wrapped(target, elements)
    if not found and target.label and view.closely:
        found = await _where_listed(view, target)
    return [_matched_part(target, element) for element in found if element.text]


def _saying(target: Target, element: Element) -> list[Element]:
    """One line of a wrapped label is no label, but it is the place of some of its words."""
    by_words = target.contains or target.regex
    if by_words or (target.label and element.source == "accessibility"):
        lines = [replace(part, parts=()) for part in element.parts if says(target, part.text)]
        if lines and (target.label or element.source != "accessibility"):
            return [replace(line, confidence=max(line.confidence, element.confidence)) for line in lines]
    return [element] if says(target, element.text) else []


async def _beside_marks(
    look: Look, target: Target, lines: Sequence[Element], *, icons: bool
) -> list[Element]:
    """Where the label is a part of a line that the detector sees a tick box or an icon in."""
    found = []
    holding = [e for e in lines if e.source == "ocr" and not e.node and has_part(e.text, target.label or "")]
    for line in holding if len(holding) <= _MOST_DOUBTS else ():
        shapes = await look.shapes(line.window, line.rect) if line.window else []
        marks = [shape for shape in shapes if icons or shape.role != "icon"]
        marks += icon_on_button(line, shapes) if icons else []
        parts = parted(line, marks + ticks_read_in(look, line, [mark.rect for mark in marks]))
        for part in (each for each in parts if says(target, each.text)):
            if says(target, (again := await look.reread(part)).text):
                found.append(replace(part, confidence=max(part.confidence, again.confidence)))
    return found


def _after_marks(
    look: Look, target: Target, elements: Sequence[Element], exact: Sequence[Element]
) -> list[Element]:
    """Lines that are the label behind a tick box or an icon."""
    found = []
    for line in (e for e in elements if says(target, e.text[1:]) and not says(target, e.text)):
        # An open menu's item must not lose to the same word in the bar behind it.
        rival = not exact or line.node or (line.window and line.window.kind == WindowKind.MENU)
        if own := after_tick_box(look, line) or (after_icon(line) if rival else None):
            found.append(own)
    return found


def _is_required(target: Target, line: Element, found: Sequence[Element]) -> bool:
    """Whether it is the label with the star of a required field."""
    return says(target, _STAR.sub("", line.text)) and not any(
        each.rect.overlaps(line.rect) and each.node == line.node for each in found
    )


async def _second_look(view: View, target: Target, elements: Sequence[Element]) -> list[Element]:
    """Read again whatever was read doubtfully and is, or nearly is, the target."""

    def matters(element: Element) -> bool:
        wanted = target.label or target.contains
        return says(target, element.text) or bool(wanted and likeness(element.text, wanted) >= NEAR_MISS)

    return [
        await view.look.reread(e)
        if e.source == "ocr" and not e.parts and e.confidence < SURE and names_text(target) and matters(e)
        else e
        for e in elements
    ]


async def _where_listed(view: View, target: Target) -> list[Element]:
    """A short word can be lost in a window's reading. The tree says where to read again."""
    look, found = view.look, []
    for window in view.windows:
        rows = (node for node in look.known_nodes(window) or () if node.role in ("listitem", "menuitem"))
        for node in (row for row in rows if says(target, row.name) and view.admits(window, row.rect)):
            seen = await look.read_box(window, node.rect)
            # A row that has scrolled away leaves another in its place, and that one reads surely.
            if len(seen.lines) == 1 and (says(target, seen.text) or _may_be(seen, node.name)):
                rect = look.layout.to_desktop(seen.lines[0].box)
                found.append(Element(node.name, rect, ACTS_IF_CHECKED, "both", window, node))
    return found


def _may_be(seen: BoxText, name: str) -> bool:
    no_figures = not any(map(str.isdigit, name))
    return no_figures and not (seen.sure or seen.cut) and likeness(seen.text, name) > 0.5


def _wrapped(target: Target, elements: Sequence[Element]) -> list[Element]:
    wanted = label_key(target.label or target.contains or "")
    if target.regex or not wanted:
        return []
    if target.label:
        firsts = [e for e in elements if wanted.startswith(label_key(e.text))]
    else:
        firsts = [
            e for e in elements if any(label_key(e.text).endswith(wanted[:n]) for n in range(1, len(wanted)))
        ]
    found: dict[tuple[int, int], Element] = {}
    for first in firsts:
        if whole := next((p for p in layout.paragraphs(elements, [first]) if says(target, p.text)), None):
            found[whole.rect.right, whole.rect.bottom] = whole
    return list(found.values())


def _matched_part(target: Target, element: Element) -> Element:
    """Aim at the words that matched, not at the middle of a long line."""
    pattern = target.regex or (target.contains and "(?i)" + regex.escape(target.contains))
    found = search(pattern, element.text) if pattern and len(element.centers) == len(element.text) else None
    if not found or not found[0]:
        return element
    rect, half = element.rect, element.rect.height // 3
    left, right = element.centers[found.start()] - half, element.centers[found.end() - 1] + half
    return replace(element, rect=Rect.from_edges(left, rect.y, right, rect.bottom))
