"""The tables in view as rows of text, for a listing of the screen. `read` and `extract` check more."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from truehand.engine.guards.redaction import Redactor
from truehand.engine.locate.content import read_cell_by_eye
from truehand.engine.locate.shapes import by_eye
from truehand.engine.locate.tables import TABLE_ROLES, table_under
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Window, WindowId
from truehand.model.text import unwrapped
from truehand.observers.controls import has_ink
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.addresses import column_letters

_BORDER = 3
_MOST_REREAD = 40
"""Cells of one table that are read singly, which is slow."""


@dataclass(frozen=True, slots=True)
class Cell:
    rect: Rect
    text: str | None
    """None if something is there that cannot be read."""
    selected: bool = False


Rows = list[list[Cell]]


@dataclass(frozen=True, slots=True)
class ShownTable:
    window: WindowId
    rows: tuple[tuple[Cell, ...], ...]
    """The header's first. A spreadsheet's has its letters, and each other row begins with its number."""

    @property
    def rect(self) -> Rect:
        return Rect.around(cell.rect for row in self.rows for cell in row if cell.rect.area)


async def tables_in(
    look: Look, window: Window, elements: Sequence[Element], redactor: Redactor
) -> list[ShownTable]:
    texts = [e for e in elements if e.text and e.source in ("ocr", "both")]
    if await by_eye(look, window):
        areas = [shape.rect for shape in await look.shapes(window) if shape.role == "table"]
        found = [await _seen(look, window, area, texts) for area in areas]
    else:
        nodes = [
            node for node in await look.nodes(window) or () if node.role in TABLE_ROLES and node.rect.area
        ]
        found = [await _listed(look, window, node, texts) for node in nodes]

    def redacted(cell: Cell) -> Cell:
        shown = cell.text and redactor.element(look, Element(cell.text, cell.rect, 1.0, "ocr", window))
        return Cell(cell.rect, shown.text, cell.selected) if shown else cell

    return [
        ShownTable(window.id, tuple(tuple(map(redacted, row)) for row in rows))
        for rows in found
        if len(rows) > 1 and len(rows[0]) > 1
    ]


async def _listed(look: Look, window: Window, table: Node, texts: Sequence[Element]) -> Rows:
    tree, nodes = look.sight.accessibility, await look.nodes(window, table.rect)
    is_sheet = bool(nodes and table in nodes.sheets)
    listing = await tree.cells(table, window) if tree and is_sheet else nodes and nodes.cells(table)
    cells: dict[tuple[int, int], Cell] = {}
    for node in listing or ():
        if node.cell and node.rect.area and look.shows(window, node.rect):
            # One cell may be made of several, such as an icon and a name.
            earlier = cells.get(node.cell)
            text = " ".join(node.name.split()) or (earlier and earlier.text) or _text_in(node.rect, texts)
            rect = Rect.around([earlier.rect, node.rect]) if earlier else node.rect
            cells[node.cell] = Cell(rect, text, "selected" in node.states)
    filled = [place for place, cell in cells.items() if cell.text and not (is_sheet and min(place) < 0)]
    rows, columns = (sorted({place[axis] for place in filled}) for axis in (0, 1))
    nothing = Cell(Rect(0, 0, 0, 0), "")
    grid = [[cells.get((row, column), nothing) for column in columns] for row in rows]
    if not is_sheet:
        return grid
    letters = [nothing, *(Cell(nothing.rect, column_letters(column + 1)) for column in columns)]
    return [letters, *([Cell(nothing.rect, str(n + 1)), *row] for n, row in zip(rows, grid, strict=True))]


async def _seen(look: Look, window: Window, area: Rect, texts: Sequence[Element]) -> Rows:
    lines = layout.rows_of(e for e in texts if area.contains(e.rect.center))
    head = next((line for line in lines if len(line) > 1), None)
    table = await table_under(look, head[len(head) // 2]) if head else None
    if table is None or table.merged:
        return []
    rows: Rows = []
    reread = 0
    for row in table.rows:
        rows.append([])
        for rect in (row.clip(column) for column in table.columns):
            text: str | None = _text_in(rect, texts)
            # A lone digit or a tick box is easily passed over, and must not be listed as an empty cell.
            if not text and has_ink(look.frame, look.pixels(rect.grown(-_BORDER))):
                reread += 1
                text = (await read_cell_by_eye(look, window, rect)).text if reread <= _MOST_REREAD else None
            rows[-1].append(Cell(rect, text))
    return rows


def _text_in(rect: Rect, texts: Sequence[Element]) -> str:
    own = (e for e in texts if rect.grown(_BORDER).encloses(e.rect) and rect.contains(e.rect.center))
    return unwrapped(e.text for e in layout.reading_order(own))
