"""Tables, rows and cells: from the tree where it lists them, and otherwise from the pixels."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from truehand.engine.locate.content import cell_node, read_cell
from truehand.engine.run.endings import NotYet
from truehand.model.geometry import Rect
from truehand.model.screen import CELL_ROLES, Element, Node, Shape, Wanted, Window
from truehand.observers.controls import same_style
from truehand.observers.sight import Look
from truehand.observers.tables import grid_under, row_round
from truehand.policies import layout
from truehand.policies.addresses import column_number, place_of

TABLE_ROLES = ("table", "tree")
_LETTERS_OF_A_SHEET = 3


@dataclass(frozen=True, slots=True)
class Table:
    """As much of it as shows."""

    window: Window
    rows: tuple[Rect, ...]
    """The header's first."""
    columns: tuple[Rect, ...]
    goes_on: bool = False
    """It may have more rows in view than could be made out."""
    merged: tuple[Rect, ...] = ()

    def is_merged(self, cell: Rect) -> bool:
        return any(each.contains(cell.center) for each in self.merged)

    def is_fixed(self, column: Rect) -> bool:
        """Columns that were sized to their texts are not as wide as each other."""
        return sum(abs(each.width - column.width) <= 2 for each in self.columns) > 2

    @property
    def rect(self) -> Rect:
        return Rect.around(self.rows)

    def column_of(self, element: Element) -> Rect | None:
        return next((column for column in self.columns if column.contains(element.rect.center)), None)

    def row_of(self, element: Element) -> Rect | None:
        rows = self.rows[1:] if element.window == self.window else ()
        return next((row for row in rows if row.contains(element.rect.center)), None)


async def table_under(look: Look, header: Element) -> Table | None:
    window = header.window
    table = window and (await _listed_under(look, window, header) or await _seen_under(look, window, header))
    return await _until_next_header(look, table, header) if table else None


async def _until_next_header(look: Look, table: Table, header: Element) -> Table:
    """A row of words in the header's own style, after rows in another, heads other columns."""
    shown = await look.elements([table.window], Wanted(areas=(table.rect,)))
    texts = [e for e in shown if e.source != "accessibility" and len(e.text) > 1]
    own, plain_rows = look.pixels(header.parts[0].rect if header.parts else header.rect), 0
    for index, row in enumerate(table.rows[1:], 1):
        cells = [e for e in texts if row.contains(e.rect.center)]
        alike = [same_style(look.frame, own, look.pixels(e.rect)) for e in cells]
        is_words = len(cells) >= max(2, len(table.columns) - 1) and not any(map(layout.is_figure, cells))
        if is_words and all(alike) and plain_rows == index - 1 > 0:
            return replace(table, rows=table.rows[:index], goes_on=True)
        plain_rows += not any(alike)
    return table


async def _seen_under(look: Look, window: Window, header: Element) -> Table | None:
    strip = Rect(window.rect.x, header.rect.y, window.rect.width, header.rect.height).grown(
        0, header.rect.height
    )
    # A lone mark in a header is more likely its arrow or its funnel than a name.
    words = [
        e
        for e in await look.elements([window], Wanted(areas=(strip,)))
        if len(e.text) > 1 and e.source != "accessibility"
    ]
    boxes = [look.pixels(word.rect) for word in words]
    first = header.parts[0] if header.parts else header
    grid = await asyncio.to_thread(
        grid_under, look.frame, look.pixels(first.rect), look.pixels(window.rect), boxes
    )
    if grid is None:
        return None
    rows, columns, merged = (
        tuple(map(look.layout.to_desktop, b)) for b in (grid.rows, grid.columns, grid.merged)
    )
    return Table(window, rows, columns, grid.goes_on, merged)


async def row_of(look: Look, text: Element) -> Rect:
    window, middle = text.window, text.rect.center
    if window is None:
        return text.rect
    nodes = await look.nodes(window, text.rect) or ()
    if row := _smallest(node for node in nodes if node.role == "row" and node.rect.contains(middle)):
        return row.rect
    table = _smallest(node for node in nodes if node.role in TABLE_ROLES and node.rect.contains(middle))
    if table and (cell := await cell_node(look, window, Rect.at(middle))):
        return Rect(table.rect.x, cell.rect.y, table.rect.width, cell.rect.height)
    box = await asyncio.to_thread(row_round, look.frame, look.pixels(text.rect), look.pixels(window.rect))
    return look.layout.to_desktop(box)


async def crossings(look: Look, headers: Sequence[Element], keys: Sequence[Element] | None) -> list[Element]:
    """The cells under these headers, in the rows that hold one of `keys`, or else in every row."""
    found: dict[Rect, Element] = {}
    taken: set[Element] = set()
    made_out = False
    # Of two tables with the same header, a row belongs to the one whose header is nearer.
    for header in sorted(headers, key=lambda header: -header.rect.y):
        table = await table_under(look, header)
        column = table.column_of(header) if table else None
        if table is None or column is None:
            continue
        made_out = True
        rows = {row: key for key in keys or () if key not in taken and (row := table.row_of(key))}
        twins = [h for h in headers if h != header and layout.same_row(h.rect, header.rect)]
        taken.update(() if twins else rows.values())
        for row in table.rows[1:] if keys is None else rows:
            if keys and (table.is_merged(row.clip(column)) or table.is_merged(rows[row].rect)):
                message = f'The row of "{rows[row].text}" has a cell that is merged with others.'
                raise NotYet(
                    "ambiguous", message, "Name the row by another of its cells, or the cell by its text."
                )
            confidence = min(each.confidence for each in (header, rows.get(row, header)))
            cell = row.clip(column)
            found[cell] = await cell_at(look, table.window, cell, confidence, fixed=table.is_fixed(column))
    if not made_out:  # So a condition about it is unknown, and not false.
        raise NotYet("low_confidence", f'No column of a table can be made out under "{headers[0].text}".')
    return list(found.values())


async def cell_at(
    look: Look, window: Window, rect: Rect, confidence: float = 1.0, *, fixed: bool = False
) -> Element:
    text = (await read_cell(look, window, rect, fixed=fixed)).text
    node = await cell_node(look, window, rect)
    return Element(
        text or "", rect, confidence, "shape", window, node, shape=Shape("cell", rect, fixed=fixed)
    )


async def addressed(look: Look, window: Window, row: int, column: int) -> Element | None:
    """A spreadsheet's cell; None if the window has no sheet. Both numbers count from 1."""
    tree, nodes = look.sight.accessibility, await look.nodes(window)
    for sheet in nodes.sheets if nodes else ():  # Frozen panes are several views of one sheet.
        node = await tree.cell(sheet, window, row - 1, column - 1) if tree else None
        if node and node.rect.area:
            return await cell_at(look, window, node.rect)
    elements = await look.elements([window])
    letter = letter_of_a_sheet(elements)
    table = await table_under(look, letter) if letter else None
    if table is None:
        return None

    async def place(wanted: int, cells: Sequence[Rect], number: Callable[[str], int | None]) -> int | None:
        """A lone letter or digit may have been passed over, but reading each heading by itself is slow."""
        texts = ["".join(e.text for e in elements if cell.contains(e.rect.center)) for cell in cells]
        if (found := place_of(wanted, list(map(number, texts)))) is not None:
            return found
        texts = [
            text if number(text) else (await look.read_box(window, c)).text
            for text, c in zip(texts, cells, strict=True)
        ]
        return place_of(wanted, list(map(number, texts)))

    top, side = table.rows[0], table.columns[0]
    across = await place(column, [top.clip(each) for each in table.columns[1:]], column_number)
    down = await place(row, [side.clip(each) for each in table.rows[1:]], _number)
    if across is None or down is None:
        raise NotYet("off_screen", "That cell is not in view.", "Scroll to it, or go to it by its address.")
    return await cell_at(look, window, table.rows[down + 1].clip(table.columns[across + 1]))


def letter_of_a_sheet(elements: Sequence[Element]) -> Element | None:
    """One of a row of column letters that follow each other."""
    for row in layout.rows_of(e for e in elements if e.source != "accessibility" and column_number(e.text)):
        numbers = [column_number(letter.text) or 0 for letter in row]
        for index in range(len(row) - _LETTERS_OF_A_SHEET + 1):
            if numbers[index : index + 3] == [numbers[index] + step for step in range(3)]:
                return row[index + 1]
    return None


async def _listed_under(look: Look, window: Window, header: Element) -> Table | None:
    nodes, middle = await look.nodes(window, header.rect), header.rect.center
    table = _smallest(n for n in nodes or () if n.role in TABLE_ROLES and n.rect.contains(middle))
    nodes = await look.nodes(window, table.rect) if table else None
    if not nodes or table is None or table in nodes.sheets or not nodes.covers(table.rect):
        return None
    cells = [node for node in nodes.cells(table) if node.role in CELL_ROLES and node.rect.area]
    head = _smallest(node for node in cells if node.rect.contains(middle))
    if head is None:
        return None
    heads = sorted({n.rect for n in cells if n.rect.y <= middle.y < n.rect.bottom}, key=lambda rect: rect.x)
    bands: dict[int, Rect] = {}
    for node in cells:
        # A cell that spans several rows is higher than the others of its first row.
        if node.cell and node.rect.center.y > head.rect.bottom:
            bands[node.cell[0]] = min(node.rect, bands.get(node.cell[0], node.rect), key=lambda r: r.height)
    if not bands:  # A header that stays in place may be a table of its own.
        return None
    area = Rect.around(node.rect for node in cells)
    rows = [head.rect, *sorted(bands.values(), key=lambda rect: rect.y)]
    return Table(
        window,
        tuple(Rect(area.x, row.y, area.width, row.height) for row in rows),
        tuple(Rect(each.x, area.y, each.width, area.height) for each in heads),
        merged=tuple(
            cell
            for cell in (node.rect for node in cells if node.rect.center.y > head.rect.bottom)
            if sum(cell.y <= row.center.y < cell.bottom for row in rows) > 1
            or sum(cell.x <= each.center.x < cell.right for each in heads) > 1
        ),
    )


def _smallest(nodes: Iterable[Node]) -> Node | None:
    return min(nodes, key=lambda node: node.rect.area, default=None)


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() else None
