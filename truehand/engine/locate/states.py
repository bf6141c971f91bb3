"""The state of a control, from the accessibility tree or else from its pixels."""

from __future__ import annotations

from truehand.model.screen import Element, Node
from truehand.observers.controls import has_ink, looks_disabled, tick_box
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.observers.sight import Look


def is_disabled(look: Look, element: Element, node: Node | None) -> bool:
    if node is not None:
        return "disabled" in node.states
    return (
        element.source == "ocr"
        and bool(element.text)
        and has_ink(look.frame, look.pixels(element.rect))  # An empty field has no text to be grey.
        and looks_disabled(look.frame, look.pixels(element.rect))
    )


def tick_state(look: Look, element: Element, node: Node | None) -> bool | None:
    if node is not None and (node.role in TICK_ROLES or "checked" in node.states):
        return None if "mixed" in node.states else "checked" in node.states
    if element.window is None:
        return None
    found = tick_box(look.frame, look.pixels(element.rect), look.pixels(element.window.rect))
    if found is None:
        return None
    # A short word in the field beside the label can have the outline of a box or a switch.
    words = (e.rect for e in look.already_read([element.window]) if e.centers and len(e.text) > 1)
    others = (look.pixels(rect).grown(2) for rect in words if not rect.overlaps(element.rect))
    return None if any(other.encloses(found[0]) for other in others) else found[1]
