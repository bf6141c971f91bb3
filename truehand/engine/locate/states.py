"""The state of a control, from the accessibility tree or else from its pixels."""

from __future__ import annotations

from truehand.engine.locate.shapes import tick_of
from truehand.model.screen import Element, Node
from truehand.observers.controls import has_ink, looks_disabled
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.observers.sight import Look


def is_disabled(look: Look, element: Element, node: Node | None) -> bool:
    if node is not None:
        return "disabled" in node.states
    if element.source == "shape" and element.shape:
        return "disabled" in element.shape.states
    return (
        element.source == "ocr"
        and bool(element.text)
        and has_ink(look.frame, look.pixels(element.rect))  # An empty field has no text to be grey.
        and looks_disabled(look.frame, look.pixels(element.rect))
    )


async def tick_state(look: Look, element: Element, node: Node | None) -> bool | None:
    if node is not None and (node.role in TICK_ROLES or "checked" in node.states):
        return None if "mixed" in node.states else "checked" in node.states
    found = await tick_of(look, element.window, element) if element.window else None
    return found[1] if found else None
