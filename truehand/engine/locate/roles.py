"""Finds the controls that have a role."""

from __future__ import annotations

from dataclasses import replace

from truehand.engine.locate import shapes
from truehand.engine.locate.containers import HOLDERS, listed_containers
from truehand.engine.locate.labels import labelled, names_text, says, wanted_for
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.screen import Element, Node
from truehand.model.text import label_key, plain
from truehand.model.windows import window_name
from truehand.policies.captions import TICKS

_ALIASES = {"field": "textbox", "entry": "textbox", "input": "textbox", "pushbutton": "button"}


def role_of(target: Target) -> str | None:
    role = plain(target.role or "").replace(" ", "")
    return _ALIASES.get(role, role) or None


async def with_role(view: View, target: Target) -> list[Element]:
    role, seen = role_of(target), []
    for window in view.windows if role in shapes.ROLES else ():
        if await shapes.by_eye(view.look, window):
            seen += [each for each in await shapes.controls_in(view.look, window) if each.role == role]
    seen = [each for each in seen if view.admits(each.window, each.rect)]
    seen = await labelled(view, target, seen, marks=True) if seen and names_text(target) else seen
    if found := seen + await _listed(view, target):
        return found
    # A page may draw its own tick boxes, and hide the real ones from the tree.
    for window in (
        each for each in view.windows if each.visible and role in TICKS and not names_text(target)
    ):
        drawn = (shape for shape in await view.look.shapes(window) if shape.role == role)
        found += [Element("", shape.rect, 1.0, "shape", window, shape=shape) for shape in drawn]
    return [each for each in found if view.admits(each.window, each.rect)]


async def _listed(view: View, target: Target) -> list[Element]:
    role, found = role_of(target), dict[str, Element]()
    if role in HOLDERS - {"dialog", "alert", "menu"}:
        listed = await listed_containers(view.look, view.windows, lambda node: node.role == role)
        return [each for each in listed if says(target, each.text) and view.admits(each.window, each.rect)]
    await _require_listed(view, target)
    for element in await view.elements(wanted_for(target)):
        node = element.node if element.node and element.role == role else _twin(view, element, role)
        shown = [element.text, *(part.text for part in element.parts if element.source == "accessibility")]
        if node and any(says(target, text) for text in (node.name, *shown)):
            whole = replace(element, text=node.name or element.text, rect=node.rect, node=node)
            found.setdefault(node.ref, whole)
    return list(found.values())


async def _require_listed(view: View, target: Target) -> None:
    """A twin of the target may be where the tree has not been read, unless its words are not there."""
    for window in (each for each in view.windows if each.visible):
        nodes = await view.look.nodes(window, window.rect)
        if nodes is None or not nodes.unread:
            continue
        shown = await view.look.elements([window], wanted_for(target))
        if not names_text(target) or any(says(target, e.text) and not nodes.covers(e.rect) for e in shown):
            raise NotYet("busy", f"{window_name(window)} has not listed all its controls yet.")


def _twin(view: View, element: Element, role: str | None) -> Node | None:
    """A tab and its link are one element, which answers to either role."""
    nodes = view.look.known_nodes(element.window) if element.window and element.node else None
    name, middle = label_key(element.text), element.rect.center
    alike = (node for node in nodes or () if node.role == role and node.rect.contains(middle))
    return next((node for node in alike if name and label_key(node.name) == name), None)
