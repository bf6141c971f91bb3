"""The tables in view as rows of text, for a listing of the screen. `read` and `extract` check more."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from truehand.engine.guards.redaction import Redactor
from truehand.engine.locate.content import read_cell_by_eye
from truehand.engine.locate.tables import TABLE_ROLES, letter_of_a_sheet, table_under
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Window, WindowId
from truehand.model.text import unwrapped
from truehand.observers.controls import has_ink
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.addresses import column_letters, column_number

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
    rect: Rect
    """With the empty rows and columns, which `rows` leaves out."""
    rows: tuple[tuple[Cell, ...], ...]
    """The header's first. A spreadsheet's has its letters, and each other row begins with its number."""

    @property
    def is_sheet(self) -> bool:
        corner, *letters = self.rows[0]
        return not corner.text and all(column_number(cell.text or "") for cell in letters)


async def tables_in(
    look: Look, window: Window, elements: Sequence[Element], redactor: Redactor
) -> list[ShownTable]:
    texts = [e for e in elements if e.text and e.source in ("ocr", "both")]
    nodes = [n for n in await look.nodes(window) or () if n.role in TABLE_ROLES and n.rect.area]
    found = [(node.rect, rows) for node in nodes if (rows := await _listed(look, window, node, texts))]
    # A program with a tree may still draw its grid itself.
    areas = [shape.rect for shape in await look.shapes(window) if shape.role == "table"]
    for header in filter(None, [letter_of_a_sheet(texts), *(_header_in(area, texts) for area in areas)]):
        if not any(rect.contains(header.rect.center) for rect, _ in found):
            found += await _seen(look, window, header, texts)

    def redacted(cell: Cell) -> Cell:
        shown = cell.text and redactor.element(look, Element(cell.text, cell.rect, 1.0, "ocr", window))
        return Cell(cell.rect, shown.text, cell.selected) if shown else cell

    return [
        ShownTable(window.id, rect, tuple(tuple(map(redacted, row)) for row in rows))
        for rect, rows in found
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
    if not (is_sheet and grid):
        return grid
    letters = [nothing, *(Cell(nothing.rect, column_letters(column + 1)) for column in columns)]
    return [letters, *([Cell(nothing.rect, str(n + 1)), *row] for n, row in zip(rows, grid, strict=True))]


def _header_in(area: Rect, texts: Sequence[Element]) -> Element | None:
    lines = layout.rows_of(e for e in texts if area.contains(e.rect.center))
    return next((line[len(line) // 2] for line in lines if len(line) > 1), None)


async def _seen(
    look: Look, window: Window, header: Element, texts: Sequence[Element]
) -> list[tuple[Rect, Rows]]:
    table = await table_under(look, header)
    if table is None:
        return []
    # Two lines in a row may be two rows, and a plain list of texts is better than a wrong table.
    if any(
        len(layout.rows_of(e for e in texts if row.contains(e.rect.center))) > 1 for row in table.rows[1:]
    ):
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
    return [(table.rect, _in_use(rows))]


def _in_use(rows: Rows) -> Rows:
    """Without the empty rows, and for a spreadsheet without the empty columns too."""
    letters = [column_number(cell.text or "") for cell in rows[0][1:4]]
    is_sheet = bool(letters) and letters == [(letters[0] or 0) + step for step in range(3)]
    body = [row for row in rows[1:] if any(cell.text != "" for cell in row[is_sheet:])]
    used = [n for n in range(len(rows[0])) if not is_sheet or any(row[n].text != "" for row in body)]
    return [[row[n] for n in used] for row in (rows[0], *body)]


def _text_in(rect: Rect, texts: Sequence[Element]) -> str:
    own = (e for e in texts if rect.grown(_BORDER).encloses(e.rect) and rect.contains(e.rect.center))
    return unwrapped(e.text for e in layout.reading_order(own))
