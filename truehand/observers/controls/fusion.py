"""Joins what the pixels say with what the accessibility tree says. The pixels decide what is there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from truehand.model.geometry import Rect
from truehand.model.screen import CELL_ROLES, Element, Node, Window
from truehand.model.text import label_key
from truehand.observers.controls.wrapping import as_one, is_next_line

FIELD_ROLES = frozenset({"textbox", "combobox", "spinbutton"})
TICK_ROLES = frozenset({"checkbox", "radio", "switch"})
CONTROL_ROLES = FIELD_ROLES | TICK_ROLES | {"button", "listitem", "menu", "menuitem", "tab", "link", "slider"}
STATIC_ROLES = frozenset({"label", "heading"})
_PRESSED = frozenset({"button", "link", "tab", "menuitem", *TICK_ROLES})
_STATEFUL = frozenset({"tab", "menuitem", *TICK_ROLES})
_SAME_GLYPH = str.maketrans("i1|0", "lllo")
_TRUSTED = 0.95


def is_field(node: Node) -> bool:
    return node.role in FIELD_ROLES or "editable" in node.states


def is_control(node: Node) -> bool:
    return node.role in CONTROL_ROLES or is_field(node)


def same_glyphs(one: str, other: str) -> bool:
    """Whether two texts differ at most in characters that look alike."""
    return label_key(one).translate(_SAME_GLYPH) == label_key(other).translate(_SAME_GLYPH)


def fuse(
    window: Window, lines: Sequence[Element], nodes: Sequence[Node], painted: Callable[[Rect], bool]
) -> list[Element]:
    """`painted` says whether anything can be seen in an area."""
    by_ref = {node.ref: node for node in nodes}
    smallest_first = sorted(nodes, key=lambda node: node.rect.area)
    elements: list[Element] = []
    paragraphs: dict[str, list[Element]] = {}
    for line in lines:
        middle = line.rect.center
        under = [node for node in smallest_first if node.rect.contains(middle)]
        if named := next((node for node in under if _reads_as(line, node)), None):
            control = _control_of(named, by_ref)
            elements.append(replace(line, text=named.name, confidence=1.0, source="both", node=control))
        elif whole := next((node for node in under if _is_part_of(line, node)), None):
            paragraphs.setdefault(whole.ref, []).append(line)
        else:
            controls = (node for node in under if is_control(node) and not _runs_past(line, node))
            own = (node for node in controls if not _is_displaced(line, node, nodes))
            elements.append(replace(line, node=next(own, None)))
    for ref, parts in paragraphs.items():
        elements += _paragraph(parts, by_ref[ref], _control_of(by_ref[ref], by_ref))

    spoken_for = {element.node.ref for element in elements if element.node and element.source == "both"}
    boxes = [node.rect for node in nodes if is_field(node) or node.role in TICK_ROLES]
    doubtful = [
        e.rect for e in elements if e.confidence < 0.8 or any(_straddles(e.rect, box) for box in boxes)
    ]
    for node in nodes:
        garbled = node.role in STATIC_ROLES and any(line.overlaps(node.rect) for line in doubtful)
        wanted = is_control(node) or (node.name and (node.role == "image" or garbled))
        if not wanted or node.ref in spoken_for or _has_twin(node, by_ref, elements):
            continue
        if is_field(node) or _shows(node, elements, painted):
            # The B on Bold, or an icon that was read as a character, is the control itself.
            drawn = [e for e in elements if node.role in (*_PRESSED, "image") and _is_mark_on(e, node)]
            elements = [element for element in elements if element not in drawn] if drawn else elements
            elements.append(
                Element(node.name, node.rect, 1.0, "accessibility", window, node, parts=tuple(drawn))
            )
    return elements


def _is_displaced(line: Element, node: Node, nodes: Sequence[Node]) -> bool:
    """Whether the line is another such control's label. The tree has them all in the wrong places, then."""
    named = node.role in _STATEFUL and node.name and label_key(line.text) not in label_key(node.name)
    return bool(named) and any(n.role == node.role and same_glyphs(n.name, line.text) for n in nodes)


def _is_mark_on(line: Element, node: Node) -> bool:
    lone = line.source == "ocr" and len(line.text) == 1 and bool(node.name)
    return lone and node.rect.contains(line.rect.center) and node.rect.width <= 3 * node.rect.height


def _has_twin(node: Node, by_ref: dict[str, Node], elements: Sequence[Element]) -> bool:
    """Whether it is listed already as the control round it or inside it, as a tab and its link are."""
    if is_field(node) or not node.name:
        return False
    others = (e.node for e in elements if e.node and e.source != "ocr" and e.rect.overlaps(node.rect))
    return any(
        is_control(other)
        and label_key(other.name) == label_key(node.name)
        and (other.ref in _ancestors(node, by_ref) or node.ref in _ancestors(other, by_ref))
        for other in others
    )


def _ancestors(node: Node, by_ref: dict[str, Node]) -> list[str]:
    refs: list[str] = []
    while node.parent in by_ref and node.parent not in refs:
        refs.append(node.parent)
        node = by_ref[node.parent]
    return refs


def _reads_as(line: Element, node: Node) -> bool:
    """A confident reading that differs from the name means that the node is stale or lies beneath."""
    if not node.name or node.role in ("textbox", "dialog", "document", "row", "table"):
        return False
    seen, name = label_key(line.text), label_key(node.name)
    if same_glyphs(line.text, node.name):
        return True
    if line.confidence >= _TRUSTED or seen in name or name in seen or abs(len(seen) - len(name)) > 1:
        return False
    return SequenceMatcher(None, seen, name).ratio() >= 0.66


def _is_part_of(line: Element, node: Node) -> bool:
    wraps = node.role in STATIC_ROLES or node.role in CELL_ROLES or node.role in _PRESSED
    return wraps and label_key(line.text) in label_key(node.name) and not _runs_past(line, node)


def _paragraph(parts: list[Element], label: Node, control: Node) -> list[Element]:
    """Lines that the program only wrapped are one text. Lines that it broke on purpose stay apart."""
    own_lines = {label_key(line) for line in label.name.splitlines()}
    parts = sorted(parts, key=lambda part: part.rect.y)
    stacked = len(parts) > 1 and all(is_next_line(*pair) for pair in pairwise(parts))
    if label.role not in STATIC_ROLES and not stacked:  # Such as an item and its shortcut.
        return [replace(part, node=control if is_control(control) else None) for part in parts]
    if not all(a.rect.grown(2 * a.rect.height).overlaps(b.rect) for a, b in pairwise(parts)):
        return parts  # A browser gives the texts of plain boxes as if they ran on.
    if control.role not in _PRESSED and all(label_key(part.text) in own_lines for part in parts):
        return [replace(part, confidence=1.0, source="both", node=control) for part in parts]
    read = sum(len(label_key(part.text)) for part in parts)
    if read < 0.9 * len(label_key(label.name)):
        return [replace(part, node=control) for part in parts]
    whole = as_one([replace(part, node=control) for part in parts])
    text, lines = " ".join(label.name.split()), whole.parts if len(parts) > 1 else ()
    return [replace(whole, text=text, confidence=1.0, source="both", parts=lines)]


def _control_of(node: Node, by_ref: dict[str, Node]) -> Node:
    """The control that a text is the label of. A tab has the state that the link in it lacks."""
    control = node
    for outer in (by_ref[ref] for ref in _ancestors(node, by_ref)[:2]):
        labels = control is node and is_control(outer) and not is_control(node) and outer.ref == node.parent
        if labels or (outer.role in _STATEFUL and label_key(outer.name) == label_key(node.name)):
            control = outer
    return control


def _straddles(line: Rect, control: Rect) -> bool:
    """Whether a label and the control set close beside it were read as one."""
    return control.overlaps(line) and line.x < control.x - line.height


def _runs_past(line: Element, node: Node) -> bool:
    """Whether the control is only some words of the line, as a link in a sentence is."""
    beyond = max(node.rect.x - line.rect.x, line.rect.right - node.rect.right)
    return beyond > line.rect.height and bool(node.name) and label_key(node.name) in label_key(line.text)


def _shows(node: Node, elements: Sequence[Element], painted: Callable[[Rect], bool]) -> bool:
    """A control that no reading names is believed only if it looks like an icon or a tick box."""
    words = [
        element
        for element in elements
        if element.source != "accessibility"
        and len(element.text) > 1
        and node.rect.contains(element.rect.center)
        and not _runs_past(element, node)
    ]
    own = all(label_key(word.text) in label_key(node.name) or word.confidence < 0.8 for word in words)
    stale = any(len(label_key(node.name)) - len(label_key(word.text)) == 1 for word in words)
    # A list that has scrolled may still report its old rows, so a row must be read to be believed.
    unread_row = (
        node.role in ("menuitem", "listitem") and not words and node.rect.width > 2 * node.rect.height
    )
    # Another node's words run into it from outside, so that one lies on top.
    overlaid = node.role == "button" and any(
        element.source == "both"
        and element.node is not None
        and element.node.ref != node.parent
        and element.node.role in ("button", *STATIC_ROLES)
        and element.rect.overlaps(node.rect.grown(-3))
        for element in elements
    )
    return own and not (stale or unread_row or overlaid) and painted(node.rect)
