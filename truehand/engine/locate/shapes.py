"""Controls by eye, for windows with no tree: what the detector proposes, held against the geometric rules."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from truehand.model.geometry import Rect
from truehand.model.screen import Element, Shape, State, Wanted, Window
from truehand.observers.controls import tick_box
from truehand.observers.controls.fusion import is_control
from truehand.observers.controls.ink import apart, text_colours
from truehand.observers.controls.ticks import is_dash, tick_in
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.captions import FIELDS, TICKS, caption_of, parted, with_shapes
from truehand.policies.labels import same_label

ROLES = FIELDS | TICKS | {"button", "tab", "table", "list", "slider"}
_BORDER = 3
_CHECKED: frozenset[State] = frozenset(["checked"])
_FAINT = 170


async def by_eye(look: Look, window: Window) -> bool:
    """Whether only the pixels can tell its controls. A browser may list its frame and not its page."""
    nodes = await look.nodes(window)
    return window.visible and (nodes is None or not (nodes.unread or any(map(is_control, nodes))))


async def controls_in(look: Look, window: Window) -> list[Element]:
    """All its elements, each with a role where the tree or the detector has one."""
    elements = await look.elements([window])
    return (
        with_shapes(window, elements, await look.shapes(window)) if await by_eye(look, window) else elements
    )


async def field_of(look: Look, window: Window, label: Element, texts: list[Element]) -> Rect | None:
    """The inside of the label's field. A plain box beside the label needs no slow second opinion."""
    ruled = await look.field_beside(window, label.rect, (e.rect for e in texts if e.rect != label.rect))
    if ruled and layout.same_row(ruled, label.rect):
        return ruled
    unit = label.rect.height
    reach = Rect.from_edges(
        label.rect.x - 2 * unit, label.rect.y, window.rect.right, label.rect.bottom + 4 * unit
    )
    shapes = await look.shapes(window, reach)
    own = _captioned(label, FIELDS, texts, shapes)
    if own:
        return ruled if ruled and own.rect.contains(ruled.center) else inside(own)
    there = [s for s in shapes if ruled and s.rect.contains(ruled.center) and s.rect.area < 2 * ruled.area]
    is_anothers = any(
        s.role == "button" or (s.role in FIELDS and caption_of(s, texts, shapes)) for s in there
    )
    return None if is_anothers else ruled


async def fields_in(look: Look, window: Window, cell: Rect) -> list[Rect]:
    """The fields that a cell holds. The frame round a sheet's current cell is none."""
    own = (s for s in await look.shapes(window, cell) if s.role in FIELDS and cell.contains(s.rect.center))
    return [inside(s) for s in own if s.rect.area < 0.85 * cell.area and s.rect.width < cell.width]


async def outline_of(look: Look, element: Element, roles: Collection[str] = FIELDS) -> Shape | None:
    """The field, or other such control, that the element lies in."""
    shapes = await look.shapes(element.window, element.rect) if element.window else []
    round_it = (s for s in shapes if s.role in roles and s.rect.contains(element.rect.center))
    return min(round_it, key=lambda shape: shape.rect.area, default=None)


async def hinted_by(look: Look, text: Element, others: Sequence[Element]) -> Shape | None:
    """The field whose placeholder or floating label the text is. What was typed is not so faint."""
    is_read, rect = text.source in ("ocr", "both"), text.rect
    is_faint = is_read and apart(*text_colours(look.frame, look.pixels(rect))) < _FAINT
    values = [e.rect for e in others if is_read and layout.wraps_to(text, e) and abs(e.rect.x - rect.x) <= 2]
    if not is_faint and values and (holder := await outline_of(look, text)):
        both = Rect.around([rect, values[0]])
        return holder if holder.rect.encloses(both) and holder.rect.height < 2 * both.height + 8 else None
    holder = await outline_of(look, text) if is_faint else None
    return holder if holder and holder.rect.encloses(text.rect) else None


async def tick_of(look: Look, window: Window, label: Element) -> tuple[Rect, bool | None] | None:
    """The label's tick box, radio button or switch, and whether it is on, unless the two disagree."""
    if label.is_cell:
        return await _tick_in_cell(look, window, label)
    if label.shape and label.source == "shape":
        return (label.rect, is_on(look, label.shape)) if label.role in TICKS else None
    row = Rect(window.rect.x, label.rect.y, window.rect.width, label.rect.height)
    texts = [e for e in await look.elements([window], Wanted(areas=(row,))) if e.source != "accessibility"]
    shapes = await _ticks_in(look, window, row)
    # A line that is read rightly may still reach over the box beside it.
    texts = [part for text in texts for part in parted(replace(text, source="ocr"), shapes)]
    label = next((e for e in texts if e.text == label.text and label.rect.encloses(e.rect)), label)
    found = tick_box(look.frame, look.pixels(label.rect), look.pixels(window.rect))
    # A short word in the field beside the label can have the outline of a box or a switch.
    words = (
        look.pixels(e.rect).grown(2) for e in texts if len(e.text) > 1 and not e.rect.overlaps(label.rect)
    )
    if found and any(word.encloses(found[0]) for word in words):
        found = None
    ruled = look.layout.to_desktop(found[0]) if found else None
    same = next((s for s in shapes if ruled and s.role in TICKS and s.rect.contains(ruled.center)), None)
    own = _captioned(label, TICKS, texts, shapes)
    if own and own is not same:
        return own.rect, is_on(look, own)
    if not (found and ruled) or (same and not own and caption_of(same, texts, shapes)):
        return None
    states = {found[1], same and is_on(look, same)} - {None}
    return ruled, bool(states.pop()) if len(states) == 1 else None


async def _tick_in_cell(look: Look, window: Window, cell: Element) -> tuple[Rect, bool | None] | None:
    rect = cell.rect
    if own := [shape for shape in await _ticks_in(look, window, rect) if rect.contains(shape.rect.center)]:
        return (own[0].rect, is_on(look, own[0])) if len(own) == 1 and own[0].role in TICKS else None
    cells = [node for node in await look.nodes(window) or () if node.role == "cell" and not node.name]
    column = [node for node in cells if node.rect.x <= rect.center.x < node.rect.right]
    told = next((node for node in column if node.rect.contains(rect.center)), None)
    if told and any("checked" in node.states for node in column):  # Swing's cell is itself the box.
        return told.rect, "checked" in told.states
    # The detector misses boxes that fill their rows.
    found = None if cell.text else tick_in(look.frame, look.pixels(rect))
    return found and (look.layout.to_desktop(found[0]), found[1])


async def _ticks_in(look: Look, window: Window, area: Rect) -> list[Shape]:
    """Those that the tree lists, and whatever else the detector sees. A page may hide its real ones."""
    nodes = await look.nodes(window, area) or ()
    listed = [n for n in nodes if n.role in TICKS and n.rect.overlaps(area) and n.rect.height > 2 * _BORDER]
    seen = [shape for shape in await look.shapes(window, area) if shape.role != "table"]
    told = []
    for node in listed:  # The real one may lie a little off the one that is drawn for it.
        drawn = next((s.rect for s in seen if s.role in TICKS and s.rect.overlaps(node.rect)), node.rect)
        told.append(Shape(node.role, drawn, node.states, _CHECKED if "mixed" in node.states else frozenset()))
    return told + [shape for shape in seen if not any(shape.rect.overlaps(each.rect) for each in told)]


def inside(field: Shape) -> Rect:
    return field.rect.grown(-_BORDER)


def _captioned(
    label: Element, roles: Collection[str], texts: list[Element], shapes: list[Shape]
) -> Shape | None:
    texts = [part for text in texts for part in parted(text, shapes)]
    own = [
        shape
        for shape in shapes
        if shape.role in roles
        and (caption := caption_of(shape, texts, shapes))
        and _is_its_near_end(label, caption, shape.rect)
    ]
    return min(own, key=lambda shape: layout.distance(shape.rect, "near", label.rect), default=None)


def _is_its_near_end(label: Element, caption: Element, control: Rect) -> bool:
    """Several labels may have been read as one line. The control's own is at its end of that."""
    farther = layout.gap(label.rect, control) - layout.gap(caption.rect, control)
    is_all = same_label(label.text, caption.text)
    return caption.rect.contains(label.rect.center) and (is_all or farther <= 2 * caption.rect.height)


def is_on(look: Look, tick: Shape) -> bool | None:
    partly = tick.role == "checkbox" and is_dash(look.frame.crop(look.pixels(tick.rect)))
    return None if partly or "checked" in tick.unsure else "checked" in tick.states
