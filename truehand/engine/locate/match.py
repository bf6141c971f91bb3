"""Finds everything in view that a target describes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from truehand.engine.locate import containers, relations, tables
from truehand.engine.locate.content import SURE
from truehand.engine.locate.labels import labelled, names_text, says, wanted_for
from truehand.engine.locate.roles import role_of, with_role
from truehand.engine.locate.shapes import controls_in
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Node, WindowKind
from truehand.model.windows import place_in, top_at
from truehand.observers.close_look import closer
from truehand.observers.controls import has_ink
from truehand.observers.controls.fusion import TICK_ROLES, is_control, is_field
from truehand.policies import layout
from truehand.policies.addresses import parse_address
from truehand.policies.labels import likeness
from truehand.policies.popups import is_dialog
from truehand.policies.same_element import is_same

DOUBTFUL = 0.8


def names_dialog(target: Target) -> bool:
    return role_of(target) == "dialog"


async def find_all(view: View, target: Target, *, titles: bool = False) -> list[Element]:
    """In reading order. With `titles`, a window's title counts as text in it."""
    view = view.named(target.window)
    view.check_one_program()
    if not view.proving and (unseen := await unlisted.unseen_window(view)):
        raise unseen
    found = [] if target.in_table and _is_cell(target) else await _candidates(view, target, titles)
    found = await _narrow(view, target, await unlisted.confined(view, found))
    if view.closely and names_text(target) and all(each.confidence < SURE for each in found):
        again = await find_all(replace(view, screen=closer(view.look), closely=False), target, titles=titles)
        return again if len(again) >= len(found) else found
    return found


async def dialog_windows(view: View, target: Target) -> list[Element]:
    """For `role: dialog`. A window is not one of its own controls, so no tree lists it."""
    if not names_dialog(target):
        return []
    view = view.named(target.window)
    dialogs = [w for w in view.windows if w.visible and is_dialog(w) and w.kind != WindowKind.NOTIFICATION]
    found = [Element(w.title, w.rect, 1.0, "window", w) for w in dialogs if says(target, w.title)]
    return await _narrow(view, target, found) if found else []


async def _narrow(view: View, target: Target, found: list[Element]) -> list[Element]:
    landmarks = [(relation, await _anchor(view, described)) for relation, described in target.relations()]
    if target.in_table:
        found = await _in_table(view, target, found)
    elif cell := await relations.cell_named_by(view.look, landmarks):
        # Words can stand anywhere in the row if what is above is only the list's heading. A value cannot.
        in_row = relations.related(found, landmarks, nearest=False)
        is_word = len(in_row) == 1 and target.label and not any(map(str.isdigit, target.label))
        found, landmarks = _in_cells(target, [cell], found) or (in_row if is_word else []), []
    elif not target.label:
        found = relations.in_line(found, landmarks)
    if target.within:
        holder = await container(view, target.within)
        found = [e for e in found if e.window == holder.window and holder.rect.contains(e.rect.center)]
    if target.region:
        found = [e for e in found if any(area.contains(e.rect.center) for area in _areas(view, target))]
    found = layout.reading_order(relations.related(found, landmarks, nearest=target.index is None))
    if target.index is None:
        return found
    return [found[target.index]] if -len(found) <= target.index < len(found) else []


async def container(view: View, described: Target) -> Element:
    """The one group, dialog, tab page, table or section that `within` names."""
    view, role = view.named(described.window), role_of(described)
    look = view.look

    def fits(node: Node) -> bool:
        return node.role == (role or node.role) and says(described, node.name)

    listed = (
        await containers.listed_containers(look, view.windows, fits) if role or names_text(described) else []
    )
    titled = [w for w in view.windows if w.visible and is_dialog(w) and says(described, w.title)]
    if role == "dialog" or (role is None and names_text(described)):
        listed += [Element(w.title, w.rect, 1.0, "window", w) for w in titled]
    # A row takes its name from its cells, so it is meant only if asked for.
    listed = [each for each in listed if role or each.role != "row"]
    found = await _narrow(view, described, listed) if listed else []
    if not found:
        named = described.model_copy(update={"role": None}) if role in ("group", "tabpanel") else described
        for each in only_controls(await find_all(view, named)):
            whole = each.role in containers.HOLDERS or each.is_cell
            if area := each.rect if whole else await containers.area_titled(look, each):
                found.append(replace(each, rect=area))
    found = _innermost(found)
    if len(found) == 1:
        return found[0]
    if found:
        message = f"The group {described.describe()} is there {len(found)} times: {listing(found)}."
        raise NotYet("ambiguous", message, "Narrow `within` as you would any target.", candidates=found)
    raise NotYet("not_found", f"No group, dialog, tab page or table is called {described.describe()}.")


def _innermost(found: Sequence[Element]) -> list[Element]:
    """A frame and the panel in it often share one name."""
    kept: list[Element] = []
    for each in sorted(found, key=lambda element: element.rect.area):
        if not any(each.window == k.window and each.rect.grown(4).encloses(k.rect) for k in kept):
            kept.append(each)
    return kept


async def _in_table(view: View, target: Target, found: list[Element]) -> list[Element]:
    if target.cell:
        return _in_cells(target, await _addressed(view, target.cell), found)
    keys = await _keys(view, target, target.row) if target.row else None
    if target.column:
        headers = await _keys(view, target, target.column, "The column")
        return _in_cells(target, await tables.crossings(view.look, headers, keys), found)
    if _is_cell(target) and not names_text(target):
        return keys or []
    found = await labelled(view, target, await view.elements(), marks=False) if _is_cell(target) else found
    rows = [(key.window, await tables.row_of(view.look, key)) for key in keys or ()]
    return [e for e in found if any(e.window == w and row.contains(e.rect.center) for w, row in rows)]


async def _addressed(view: View, cell: str) -> list[Element]:
    if (address := parse_address(cell)) is None:
        raise Refusal("bad_input", f'"{cell}" is not the address of a cell, such as C5.')
    windows = [window for window in view.windows if window.visible and window.kind != WindowKind.TOOLTIP]
    if cells := [found for w in windows if (found := await tables.addressed(view.look, w, *address))]:
        return cells
    raise NotYet("not_found", "No sheet with lettered columns and numbered rows is in view.")


async def _keys(view: View, target: Target, described: Target, what: str = "The row") -> list[Element]:
    """The texts by which a row or a column is known."""
    found = await find_all(view, described.model_copy(update={"within": described.within or target.within}))
    read = [each for each in found if each.source != "accessibility"] or found
    if not read:
        raise NotYet("not_found", f"{what} {described.describe()} is not on the screen.")
    return [each for each in read if not (each.node and is_field(each.node))] or read


def _is_cell(target: Target) -> bool:
    """Whether it means a whole cell, and not something in one."""
    return target.is_only_a_place or role_of(target) == "cell"


def _in_cells(target: Target, cells: Sequence[Element], others: Sequence[Element]) -> list[Element]:
    """A cell's text is read more exactly than a line of the window is, so it has the last word."""
    if _is_cell(target):
        return [cell for cell in cells if says(target, cell.text)]
    found = []
    for cell in cells:
        inside = [e for e in others if e.window == cell.window and cell.rect.contains(e.rect.center)]
        if names_text(target) and not target.role and cell.text:
            exact = says(target, cell.text)
            if exact and (target.regex or not inside):
                inside = [cell]
            elif not exact:
                inside = [e for e in inside if e.source == "accessibility" or e.text in cell.text.split()]
        found += inside
    return found


async def near_misses(view: View, target: Target) -> list[Element]:
    """The texts most like the target's, with their likeness as confidence."""
    wanted = target.label or target.contains
    if not wanted:
        return []
    texts = [e for e in await view.named(target.window).elements() if e.text]
    scored = [replace(e, confidence=round(likeness(e.text, wanted) * e.confidence, 3)) for e in texts]
    return sorted((e for e in scored if e.confidence >= 0.4), key=lambda e: -e.confidence)[:3]


def listing(elements: Sequence[Element]) -> str:
    shown = [f'"{e.text}" at {e.rect.center.x}, {e.rect.center.y}' for e in elements[:6]]
    return "; ".join(shown) + (f"; and {len(elements) - 6} more" if len(elements) > 6 else "")


async def _candidates(view: View, target: Target, titles: bool) -> list[Element]:
    if target.image:
        pictures = await view.look.pictures(view.path(target.image), view.windows, any_theme=target.any_theme)
        return [picture for picture in pictures if view.admits(picture.window, picture.rect)]
    if target.at:
        return _at(view, target, Point(*target.at))
    if target.id:
        return await _listed(view, target.id)
    if target.role:
        return await with_role(view, target)
    elements = await view.elements(wanted_for(target))
    if titles and view.scope.panel is None:
        elements += [
            Element(w.title, w.rect, 1.0, "window", w) for w in view.windows if w.visible and w.title
        ]
    return await labelled(view, target, elements, marks=not titles)


def _origins(view: View, target: Target) -> list[Point]:
    if target.window is None:
        return [Point(0, 0)]
    if view.look.snapshot.windows is None:
        raise NotYet(
            "window_not_found",
            "This desktop cannot list its windows, so a place counted from a window's corner is not known.",
            "Leave out the target's `window`, and count from the corner of the screen.",
        )
    heads = view.scope.heads(view.look.stack) or view.windows
    return [Point(window.rect.x, window.rect.y) for window in heads]


def _areas(view: View, target: Target) -> list[Rect]:
    return [Rect(*target.region).moved(o.x, o.y) for o in _origins(view, target)] if target.region else []


def _at(view: View, target: Target, offset: Point) -> list[Element]:
    found = []
    for origin in _origins(view, target):
        point = Point(origin.x + offset.x, origin.y + offset.y)
        rect = Rect.at(point)
        window = top_at(view.windows, point)
        if window and view.admits(window, rect):
            found.append(Element("", rect, 1.0, "position", window))
    return found


async def _listed(view: View, element_id: str) -> list[Element]:
    """An id stands for the same text at the same place in the same window, or for nothing."""
    old = view.listed.get(element_id)
    window = view.look.window(old.window.id) if old and old.window else None
    if old and old.window and window in view.windows and window:
        place = view.look.pixels(place_in(old.rect, old.window, window))
        elements = controls_in(view.look, window) if old.shape else view.look.elements([window])
        same = [element for element in await elements if is_same(old, element)]
        if same and (old.node or old.shape or has_ink(view.look.frame, place)):
            return same[:1]
    raise Refusal(
        "stale_element",
        f"Element {element_id} is not on the screen as it was when it was listed.",
        "Look at the screen again and use a new id, or name the element by its label.",
    )


async def _anchor(view: View, described: Target) -> Element:
    anchors = await find_all(view, described)
    read = [anchor for anchor in anchors if anchor.source != "accessibility"]
    anchors = read or anchors
    if len(anchors) == 1:
        return anchors[0]
    if anchors:
        message = f"The landmark {described.describe()} is there {len(anchors)} times: {listing(anchors)}."
        advice = "Choose a landmark that appears once, or name the place with `row`, `column` or `within`."
        raise NotYet("ambiguous", message, advice, candidates=anchors)
    raise NotYet("not_found", f"The landmark {described.describe()} is not on the screen.")


def _captions(text: Element, control: Element) -> bool:
    """A tick box or a field takes its name from text beside it, which the tree may not list."""
    node = control.node
    labelled = node is not None and (node.role in TICK_ROLES or is_field(node))
    near = (
        layout.same_row(text.rect, control.rect)
        or layout.gap(text.rect, control.rect) <= 2 * text.rect.height
    )
    return labelled and near and control.source == "accessibility" and text.window == control.window


def only_controls(found: Sequence[Element]) -> list[Element]:
    """Drop captions and typed text that repeat a control's name, and second sightings of one control."""
    named = [e for e in found if not (e.source == "ocr" and e.node and is_field(e.node))] or found
    controls = {e.node.ref: e for e in reversed(named) if e.node and is_control(e.node)}
    if controls and all(e.node or any(_captions(e, control) for control in controls.values()) for e in found):
        return layout.reading_order(controls.values())
    return list(found)
