"""Joins what the pixels say with what the accessibility tree says. The pixels decide what is there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Window
from truehand.model.text import label_key

FIELD_ROLES = frozenset({"textbox", "combobox", "spinbutton"})
TICK_ROLES = frozenset({"checkbox", "radio", "switch"})
CONTROL_ROLES = FIELD_ROLES | TICK_ROLES | {"button", "listitem", "menu", "menuitem", "tab", "link", "slider"}
STATIC_ROLES = frozenset({"label", "heading"})
_SAME_GLYPH = str.maketrans("i1|0", "lllo")
_TRUSTED = 0.95


def is_field(node: Node) -> bool:
    return node.role in FIELD_ROLES or "editable" in node.states


def is_control(node: Node) -> bool:
    return node.role in CONTROL_ROLES or is_field(node)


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
            elements.append(replace(line, node=next(controls, None)))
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
        if wanted and node.ref not in spoken_for and (is_field(node) or _shows(node, elements, painted)):
            elements.append(Element(node.name, node.rect, 1.0, "accessibility", window, node))
    return elements


def _reads_as(line: Element, node: Node) -> bool:
    """A confident reading that differs from the name means that the node is stale or lies beneath."""
    if not node.name or node.role == "textbox" or node.role in ("dialog", "document"):
        return False
    seen, name = label_key(line.text), label_key(node.name)
    if seen.translate(_SAME_GLYPH) == name.translate(_SAME_GLYPH):
        return True
    if line.confidence >= _TRUSTED or seen in name or name in seen or abs(len(seen) - len(name)) > 1:
        return False
    return SequenceMatcher(None, seen, name).ratio() >= 0.66


def _is_part_of(line: Element, node: Node) -> bool:
    return node.role in STATIC_ROLES and label_key(line.text) in label_key(node.name)


def _paragraph(parts: list[Element], label: Node, control: Node) -> list[Element]:
    """Lines that the program only wrapped are one text. Lines that it broke on purpose stay apart."""
    own_lines = {label_key(line) for line in label.name.splitlines()}
    if all(label_key(part.text) in own_lines for part in parts):
        return [replace(part, confidence=1.0, source="both", node=control) for part in parts]
    read = sum(len(label_key(part.text)) for part in parts)
    if read < 0.9 * len(label_key(label.name)):
        return [replace(part, node=control) for part in parts]
    rect = Rect.around(part.rect for part in parts)
    text = " ".join(label.name.split())
    return [Element(text, rect, 1.0, "both", parts[0].window, control, cut=any(part.cut for part in parts))]


def _control_of(node: Node, by_ref: dict[str, Node]) -> Node:
    parent = by_ref.get(node.parent or "")
    return parent if parent and is_control(parent) and not is_control(node) else node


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
    # Another control's words run into it from outside, so that one lies on top.
    overlaid = node.role == "button" and any(
        element.source == "both"
        and element.node is not None
        and element.node.ref != node.parent
        and element.node.role == "button"
        and element.rect.overlaps(node.rect.grown(-3))
        for element in elements
    )
    return own and not (stale or unread_row or overlaid) and painted(node.rect)
