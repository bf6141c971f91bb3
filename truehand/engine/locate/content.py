"""Reads a field, a cell or a text without touching it: whole, or not at all."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from truehand.engine.locate import shapes
from truehand.model.geometry import Rect
from truehand.model.screen import CELL_ROLES, BoxText, Element, Node, Wanted, Window
from truehand.model.text import label_key, squeezed
from truehand.observers.controls import has_ink, is_masked
from truehand.observers.controls.fusion import STATIC_ROLES, TICK_ROLES, is_field, same_glyphs
from truehand.observers.controls.ink import has_raised_digits, looks_like_a_hint
from truehand.observers.sight import Look
from truehand.observers.tables import whole_words
from truehand.policies import layout
from truehand.policies.labels import same_label

SURE = 0.95
LEGIBLE = 0.9
_DIGITS = re.compile(r"[-+$€£¥]?\d[\d.,]*")
ELLIPSIS = re.compile(r"\s*(?:\.{3}|…)")


@dataclass(frozen=True, slots=True)
class Content:
    text: str | None
    """None if it cannot be read."""
    method: str
    confidence: float = 1.0
    masked: bool = False
    cut: bool = False
    """It cannot be read because not all of it shows."""
    is_hint: bool = False
    """What shows is as pale as a placeholder."""


async def read_field(look: Look, field: Element) -> Content:
    tree, window = look.sight.accessibility, field.window
    if field.is_cell and window:
        return await read_cell(look, window, field.rect, fixed=bool(field.shape and field.shape.fixed))
    node = await tree.refresh(field.node, window) if tree and field.node and window else None
    if node and "masked" in node.states:
        return Content(None, "accessibility", masked=True)
    if node and node.value is not None:
        return Content(node.value, "accessibility")
    if window is None or not look.shows(window, field.rect):
        return Content(None, "ocr")
    box = look.pixels(field.rect)
    if not has_ink(look.frame, box):
        return Content("", "ocr")
    if is_masked(look.frame, box):
        return Content(None, "ocr", masked=True)
    shown = await look.lines(window, wanted=Wanted(areas=(field.rect,)))
    inside = without_label(field, [line for line in shown if field.rect.contains(line.rect.center)])
    lines = layout.reading_order(
        [line if line.confidence >= SURE else await look.reread(line) for line in inside]
    )
    last = lines[-1].rect if lines else field.rect
    under = Rect.from_edges(last.x, last.bottom + 2, last.center.x, field.rect.bottom - 2)
    if _fills(field.rect, lines) or (len(lines) > 1 and has_ink(look.frame, look.pixels(under))):
        return Content(None, "ocr", cut=True)
    if any(looks_like_a_hint(look.frame, look.pixels(line.rect)) for line in lines):
        return Content(None, "ocr", is_hint=True)
    if not lines:  # A lone digit or sign is easily passed over.
        if (outline := await shapes.outline_of(look, field)) and "masked" in outline.states:
            return Content(None, "ocr", masked=True)
        return await read_area(look, window, field.rect)
    text, confidence = " ".join(line.text for line in lines), min(line.confidence for line in lines)
    seen = Element(text, Rect.around(line.rect for line in lines), confidence, "ocr", window)
    if any(map(str.isdigit, text)):
        return await read_text(look, seen, field.rect)
    return Content(text if confidence >= LEGIBLE else None, "ocr", confidence)


def without_label(field: Element, lines: Sequence[Element]) -> list[Element]:
    """A label may float in its field, over the value."""
    rows = layout.rows_of(lines)
    first = " ".join(line.text for line in rows[0]) if len(rows) > 1 else ""
    floats = bool(first) and same_label(first.strip("*＊ "), field.text.strip("*＊ "))
    return [line for row in rows[floats:] for line in row]


def _fills(field: Rect, lines: Sequence[Element]) -> bool:
    """Text that reaches the field's edge, or from its padding to its padding, may go on beyond it."""
    for rect in (line.rect for line in lines):
        left, right = rect.x - field.x, field.right - rect.right
        if right <= 3 or (right <= left + 2 <= rect.height and rect.width > 3 * rect.height):
            return True
    return len(lines) > 1 and field.bottom - lines[-1].rect.bottom < lines[-1].rect.height // 2


async def read_area(look: Look, window: Window, rect: Rect) -> Content:
    return _content(await look.read_box(window, rect))


def _content(seen: BoxText) -> Content:
    confidence = min((line.confidence for line in seen.lines), default=1.0)
    return Content(seen.text, "ocr") if seen.sure else Content(None, "ocr", confidence, cut=seen.cut)


async def read_text(look: Look, text: Element, within: Rect | None = None) -> Content:
    """A line's box may lack a sign or a point, so the ink that adjoins it is read with it."""
    window, node = text.window, text.node
    if _DIGITS.fullmatch(text.text) and has_raised_digits(look.frame, look.pixels(text.rect)):
        return Content(None, "ocr", text.confidence)
    told = label_key(node.name) if node and node.role in STATIC_ROLES and text.source == "ocr" else ""
    if (
        told != label_key(text.text)
        and told.startswith(label_key(text.text))
        and not ELLIPSIS.search(text.text)
    ):
        return Content(None, "ocr", text.confidence, cut=True)
    if window is None or text.source not in ("ocr", "both") or (text.source == "both" and not text.cut):
        return Content(text.text, "ocr", text.confidence)
    room = look.pixels(within or window.rect)
    box = await asyncio.to_thread(whole_words, look.frame, look.pixels(text.rect), room)
    seen = await look.read_box(window, look.layout.to_desktop(box))
    if text.cut or (seen.cut and not ELLIPSIS.search(seen.text + text.text)):
        return Content(None, "ocr", text.confidence, cut=True)
    if seen.sure:  # Something was seen here, so a blank says only that it is no writing.
        return Content(seen.text or None, "ocr")
    text = text if text.confidence >= SURE else await look.reread(text)
    agree = _figures(seen.text) == _figures(text.text)
    return Content(text.text if agree and text.confidence >= LEGIBLE else None, "ocr", text.confidence)


async def read_cell(look: Look, window: Window, rect: Rect, *, fixed: bool = False) -> Content:
    """The tree has the exact text, also of a cell that is too narrow, but it may lag behind the pixels."""
    if fields := await fields_listed_in(look, window, rect):
        field = Element("", fields[0].rect, 1.0, "accessibility", window, fields[0])
        return await read_field(look, field) if len(fields) == 1 else Content(None, "accessibility")
    seen, node = await read_cell_by_eye(look, window, rect, fixed=fixed), await cell_node(look, window, rect)
    return agreed(seen, node.name if node and look.shows(window, rect) else None)


async def read_cell_by_eye(look: Look, window: Window, rect: Rect, *, fixed: bool = False) -> Content:
    """A tick box reads as yes or no, and never as the character that it looks like."""
    seen = await look.read_box(window, rect)
    if fixed and len(seen.lines) == 1 and 2 * seen.lines[0].box.width > look.pixels(rect).width:
        seen = await look.read_box(window, rect, fixed=True)  # One line that fills it has been clipped.
    if len(seen.text) <= 1 and (seen.lines or not seen.sure):
        ticks = [
            s
            for s in await look.shapes(window, rect)
            if s.role in TICK_ROLES and rect.contains(s.rect.center)
        ]
        if ticks:
            on = shapes.is_on(look, ticks[0]) if len(ticks) == 1 else None
            return Content(None if on is None else "yes" if on else "no", "image")
    pale = any(looks_like_a_hint(look.frame, line.box) for line in seen.lines)
    return Content(None, "ocr") if pale and await shapes.fields_in(look, window, rect) else _content(seen)


async def fields_listed_in(look: Look, window: Window, cell: Rect) -> list[Node]:
    """A combo box and the entry in it are one."""
    fields = [
        node for node in await look.nodes(window, cell) or () if is_field(node) and _lies_in(node, cell)
    ]
    return [node for node in fields if not any(other.parent == node.ref for other in fields)]


def agreed(seen: Content, told: str | None) -> Content:
    """A cell's text from the pixels and from the tree."""
    if told is None or (not told.strip() and not seen.cut):
        return seen
    if seen.text is not None and not same_glyphs(seen.text, told):
        # A name may add what only a screen reader is told.
        return seen if not _figures(told) or not seen.text else replace(seen, text=None)
    return Content(" ".join(told.split()), "accessibility")


async def cell_node(look: Look, window: Window, rect: Rect) -> Node | None:
    tree, nodes, middle = look.sight.accessibility, await look.nodes(window, rect), rect.center
    if not nodes:
        return None
    sheet = next((each for each in nodes.sheets if each.rect.contains(middle)), None)
    cells = await tree.cells(sheet, window, Rect.at(middle)) if tree and sheet else nodes
    under = [node for node in cells or () if node.role in CELL_ROLES and node.rect.contains(middle)]
    # One cell may be made of several, such as an icon and a name.
    named = [node for node in under if label_key(node.name)] or under
    return max(named, key=lambda node: node.rect.clip(rect).area, default=None)


def _lies_in(node: Node, cell: Rect) -> bool:
    return (
        node.role not in (*CELL_ROLES, "table", "document")
        and cell.contains(node.rect.center)
        and node.rect.height <= 2 * cell.height
    )


def _figures(text: str) -> list[str]:
    return re.findall(r"[-+(]?[.,]?\d(?:[\d.,]*\d)?", squeezed(text))
