"""Finds the field that a label names, and reads it without touching it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from truehand.engine.locate import shapes
from truehand.engine.locate.choose import choose, missing
from truehand.engine.locate.content import fields_listed_in
from truehand.engine.locate.frameless import frameless_field
from truehand.engine.locate.labels import names_text
from truehand.engine.locate.match import find_all
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Wanted, Window
from truehand.model.windows import window_name
from truehand.observers.controls.fusion import FIELD_ROLES, is_control, is_field
from truehand.observers.controls.ink import looks_like_a_hint
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.labels import has_part, same_label


async def find_field(view: View, target: Target, also: Collection[str] = ()) -> Element:
    """The field named by the label, or round it, or right of it, or else below it. Its `text` is the label.

    Controls with the roles in `also` count as fields, where the tree lists them.
    """
    view = view.named(target.window)
    found = await find_all(view, target)
    if not found:
        raise await missing(view, target)
    fields: dict[object, Element] = {}
    for element in found:
        field = await _field_of(view.look, element, target, also)
        if field is not None:
            fields.setdefault(field.node.ref if field.node else field.rect, field)
    if not fields:
        raise NotYet(
            "not_found",
            f"{target.describe()} is on the screen, but no field is right of it or below it.",
            "Name the field by `role`, `image` or `at` instead.",
            candidates=found,
        )
    if len(fields) > 1 and not any(field.node for field in fields.values()):
        # The box under a column's heading passes for a field too.
        fields = {key: f for key, f in fields.items() if await shapes.outline_of(view.look, f)} or fields
    named = [field for field in fields.values() if field.source == "accessibility"]
    return choose(view, target, named if len(named) == 1 == len(_labels(found)) else list(fields.values()))


def _labels(found: list[Element]) -> list[Element]:
    return [element for element in found if element.source != "accessibility"]


async def _field_of(look: Look, label: Element, target: Target, also: Collection[str]) -> Element | None:
    def takes_value(node: Node) -> bool:
        return is_field(node) or node.role in also

    window, node = label.window, label.node
    if window and label.is_cell:
        return await _field_in_cell(look, window, label)
    if node and node.role == "document" and label.source == "ocr" and names_text(target) and not target.role:
        return None  # A word in a sheet or a letter does not name all of it.
    if window is None or target.image or target.at:
        nodes = await look.nodes(window) if window else None
        under = next((n for n in nodes or () if is_field(n) and n.rect.contains(label.rect.center)), None)
        return replace(label, node=under, rect=under.rect if under else label.rect)
    if label.shape and label.role in FIELD_ROLES and node is None:
        return replace(label, rect=shapes.inside(label.shape))
    if node and takes_value(node):
        typed = (
            names_text(target) and label.source == "ocr" and not target.role and _is_value(look, label, node)
        )
        return None if typed else replace(label, rect=node.rect, node=node, cut=False)
    if node and label.source != "ocr" and (node.role in ("button", "tab", "menuitem") or _is_menu(node)):
        return None  # A button's words name the button, and not the field after it.
    line = label.rect.height
    near = Rect(window.rect.x, label.rect.y - 4 * line, window.rect.width, 16 * line)
    listed = await look.nodes(window, near)
    if listed is not None and not listed.covers(near):  # The nearest field may be among those to come.
        raise NotYet("busy", f"{window_name(window)} has not listed all its controls yet.")
    texts = [e for e in await look.elements([window], Wanted(areas=(near,))) if e.source != "accessibility"]
    candidates = [node for node in listed or () if takes_value(node)]
    if holder := await _node_round(look, window, label, candidates):
        return (
            None
            if _is_value(look, label, holder)
            else replace(label, rect=holder.rect, node=holder, source="both")
        )
    # A placeholder names the field that it is in, even if the tree leaves that one out.
    is_hint = _is_pale(look, label) and await shapes.hinted_by(look, label, texts)
    others = [text for text in texts if text.rect != label.rect]
    if not is_hint and (beside := _node_beside(label, candidates, others)):
        return replace(label, rect=beside.rect, node=beside, source="both")
    drawn = await _drawn_field(look, window, label, texts)
    if drawn and candidates:  # A script may draw a list of its own, and tell the tree nothing of it.
        is_listed = any(is_control(node) and node.rect.contains(drawn.rect.center) for node in listed or ())
        return None if (is_listed and not is_hint) or not await shapes.outline_of(look, drawn) else drawn
    return drawn


def _is_menu(node: Node) -> bool:
    """One in a bar. A page gives this role to any panel that pops up, but no name."""
    return node.role == "menu" and bool(node.name)


def _is_value(look: Look, text: Element, field: Node) -> bool:
    """Any other text inside a field is its placeholder, or a label that floats in it."""
    # A program may put in a placeholder as if it were the text.
    return has_part(field.value or "", text.text) and ("disabled" in field.states or not _is_pale(look, text))


def _is_pale(look: Look, text: Element) -> bool:
    return text.source == "ocr" and looks_like_a_hint(look.frame, look.pixels(text.rect))


async def _drawn_field(look: Look, window: Window, label: Element, texts: list[Element]) -> Element | None:
    if holder := await shapes.hinted_by(look, label, texts):
        return replace(label, rect=shapes.inside(holder), source="shape", shape=holder, node=None, centers=())
    if rect := await shapes.field_of(look, window, label, texts):
        return replace(label, rect=rect, node=None, centers=())
    rect = frameless_field(look, label, texts) if await shapes.by_eye(look, window) else None
    return replace(label, rect=rect, source="shape", shape=None, node=None, centers=()) if rect else None


async def _field_in_cell(look: Look, window: Window, cell: Element) -> Element:
    """Or else the cell itself."""
    nodes = await fields_listed_in(look, window, cell.rect)
    found = [replace(cell, rect=node.rect, node=node, shape=None, source="accessibility") for node in nodes]
    if not (found or cell.node):
        found = [
            replace(cell, rect=rect, shape=None) for rect in await shapes.fields_in(look, window, cell.rect)
        ]
    if len(found) > 1:
        advice = "Add `role: textbox` and an `index`."
        raise NotYet("ambiguous", f"That cell holds {len(found)} fields.", advice, candidates=found)
    return found[0] if found else cell


async def _node_round(look: Look, window: Window, label: Element, fields: list[Node]) -> Node | None:
    """The field that the label floats in, and not one that lies under the label's dialog."""
    tree, middle = look.sight.accessibility, label.rect.center
    for field in sorted(fields, key=lambda field: field.rect.area):
        if field.role in FIELD_ROLES and field.rect.contains(middle):
            is_under = tree and await tree.on_top(field, window, middle) is False
            if has_part(field.name, label.text) or not is_under:
                return field
    return None


def _node_beside(label: Element, fields: list[Node], texts: list[Element]) -> Node | None:
    """The nearest field on the right, unless another label claims it; else the one just below."""
    mark = label.rect
    fields = [field for field in fields if not (field.role == "document" and field.rect.encloses(mark))]

    def nearest(among: list[Node]) -> Node | None:
        # A combo box and the entry inside it start together; the smaller one takes the text.
        return min(
            among, key=lambda field: (layout.gap(field.rect, mark) // 8, field.rect.area), default=None
        )

    right = nearest([field for field in fields if layout.stands(field.rect, "right_of", mark)])
    if right and not any(
        any(character.isalnum() for character in text.text)
        and layout.stands(text.rect, "right_of", mark)
        and text.rect.right <= right.rect.x
        for text in texts
    ):
        return right
    below = [f for f in fields if layout.stands(f.rect, "below", mark) and layout.same_column(f.rect, mark)]
    under = nearest([field for field in below if field.rect.y - mark.bottom <= 3 * mark.height])
    return None if under is None or _is_anothers(under, label, texts) else under


def _is_anothers(field: Node, label: Element, texts: list[Element]) -> bool:
    """Whether the field has a label of its own: one that it is named after, or one between the two."""
    outside = [text for text in texts if not field.rect.contains(text.rect.center)]
    renamed = bool(field.name) and not has_part(field.name, label.text)
    return any(
        (renamed and same_label(text.text, field.name))
        or (
            layout.same_column(text.rect, label.rect)
            and label.rect.bottom <= text.rect.center.y < field.rect.y
        )
        for text in outside
    )
