"""Reads a table by row and column, so that its size does not matter. Its children may number billions."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import median_low

from truehand.model.geometry import Point, Rect
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.placement import Placement
from truehand.platforms.atspi.program import NOWHERE, Program, each
from truehand.platforms.spreadsheets import SHEET_COLUMNS, position_named

HEADER = -1
"""The row of the column headers, and the column of the row headers."""
_BATCH = 8
_MOVABLE_COLUMNS = 32
"""Up to so many are all looked at, since a user may have put them in any order."""
_GAP = 4
"""The most that a grid line and padding put between two cells, in the program's units."""


@dataclass(frozen=True, slots=True)
class Cell:
    row: int
    column: int
    text: str
    rect: Rect
    """Clipped to what shows of it."""
    bits: int
    path: str = field(compare=False)
    """A program may drop the object after some seconds, and make another for the same cell."""

    @property
    def role(self) -> str:
        return "columnheader" if self.row == HEADER else "rowheader" if self.column == HEADER else "cell"


@dataclass(frozen=True, slots=True)
class Grid:
    program: Program
    path: str
    rows: int
    columns: int
    placement: Placement
    view: Rect

    @classmethod
    async def of(cls, program: Program, path: str, placement: Placement, view: Rect) -> Grid | None:
        """None for a table that has no cells, or does not give them by row and column."""
        rows, columns = await program.table_size(path)
        return cls(program, path, rows, columns, placement, view) if rows > 0 and columns > 0 else None

    @property
    def is_spreadsheet(self) -> bool:
        return self.columns >= SHEET_COLUMNS

    async def cell(self, row: int, column: int) -> Cell | None:
        if not (HEADER <= row < self.rows and HEADER <= column < self.columns):
            return None
        rows, columns = await self.lines_in(self.view) if HEADER in (row, column) else ([], [])
        cells = await self.read(
            rows[:1] if row == HEADER else [row], columns[:1] if column == HEADER else [column]
        )
        return next((cell for cell in cells if (cell.row, cell.column) == (row, column)), None)

    async def read(self, rows: Sequence[int], columns: Sequence[int]) -> list[Cell]:
        """The cells where these rows and columns cross, with their headers. Some may be out of view."""
        body: list[Cell] = []
        for row in rows:
            body += await self._read([(row, column) for column in columns])
        tops = _aligned(await self._read([(HEADER, column) for column in columns]), body, across=True)
        sides = _aligned(await self._read([(row, HEADER) for row in rows]), body, across=False)
        # Cells scroll under the headers.
        view = self.view
        top = max((cell.rect.bottom for cell in tops if cell.rect.area), default=view.y)
        left = max((c.rect.right for c in sides if c.rect.area and c.rect.x < view.center.x), default=view.x)
        cells = [
            *_clipped(tops, Rect.from_edges(left, view.y, view.right, view.bottom).clip(view)),
            *_clipped(sides, Rect.from_edges(view.x, top, view.right, view.bottom).clip(view)),
            *_clipped(_unmerged(body), Rect.from_edges(left, top, view.right, view.bottom).clip(view)),
        ]
        return sorted(cells, key=lambda cell: (cell.row, cell.column))

    async def lines_in(self, area: Rect) -> tuple[list[int], list[int]]:
        """The rows and the columns that cross the area. GTK and Calc give no place for a cell out of view."""
        area = area.clip(self.view)
        seed = await self._seed(area) or await self._seed(self.view) or (0, 0)
        reach = area if (await self._place(*seed)).overlaps(area) else self.view
        across = Rect(reach.x, self.view.y, reach.width, self.view.height)
        down = Rect(self.view.x, reach.y, self.view.width, reach.height)
        columns = await self._line(seed, 1, across, lambda column: self._place(seed[0], column))
        shown = seed[1] if seed[1] in columns else min(columns, default=0)
        rows = await self._line(seed, 0, down, lambda row: self._place(row, shown))
        return (
            sorted(n for n, rect in rows.items() if rect.y < area.bottom and rect.bottom > area.y),
            sorted(n for n, rect in columns.items() if rect.x < area.right and rect.right > area.x),
        )

    async def _line(
        self, seed: tuple[int, int], axis: int, area: Rect, place: Callable[[int], Awaitable[Rect]]
    ) -> dict[int, Rect]:
        """Goes both ways from the seed, along the rows (0) or the columns (1), until the area ends."""
        count, found = (self.rows, self.columns)[axis], dict[int, Rect]()

        async def look(batch: Sequence[int]) -> None:
            placed = zip(batch, await each(map(place, batch)), strict=True)
            found.update((index, rect) for index, rect in placed if rect.overlaps(area))

        if axis and count <= _MOVABLE_COLUMNS:
            await look(range(count))
            return found
        for step in (1, -1):
            start, tried = seed[axis] - (step < 0), set[int]()
            while 0 <= start < count and start not in tried:
                tried.add(start)
                await look(batch := [n for n in range(start, start + step * _BATCH, step) if 0 <= n < count])
                if batch[-1] in found:
                    start = batch[-1] + step
                # A filter may hide thousands, so the next one is found by its place.
                elif found and area.contains(point := self._beyond(list(found.values()), axis, step)):
                    hit = await self._hit(point)
                    start = hit[axis] if hit and hit[axis] not in found else start
        return found

    def _beyond(self, rects: list[Rect], axis: int, step: int) -> Point:
        whole, gap = Rect.around(rects), round(_GAP * self.placement.scale)
        middle = rects[0].clip(self.view).center
        if axis:
            return Point(whole.right + gap if step > 0 else whole.x - gap, middle.y)
        return Point(middle.x, whole.bottom + gap if step > 0 else whole.y - gap)

    async def _seed(self, area: Rect) -> tuple[int, int] | None:
        """Some cell in the area. A short table has its cells near the top left, just past the headers."""
        if area.area and (hit := await self._hit(area.center)):
            return hit
        steps = [round(offset * self.placement.scale) for offset in (_GAP, 32, 56, 80)]
        points = (Point(area.x + across, area.y + down) for down in steps for across in steps)
        return next(filter(None, await each(map(self._hit, filter(area.contains, points)))), None)

    async def _hit(self, point: Point) -> tuple[int, int] | None:
        program = self.program
        path = await program.at(self.path, self.placement.to_program(point))
        if path is None or path == self.path:
            return None
        # Far down a spreadsheet, a cell's index no longer fits in 32 bits.
        if self.is_spreadsheet and (position := position_named(await program.own_name(path))):
            return position
        return await program.position_in(self.path, path)

    async def _place(self, row: int, column: int) -> Rect:
        path = await self.program.cell_at(self.path, row, column)
        return self.placement.to_desktop(await self.program.extents(path)) if path else NOWHERE

    async def _read(self, places: Sequence[tuple[int, int]]) -> list[Cell]:
        program = self.program

        async def read(row: int, column: int) -> Cell | None:
            if not (path := await program.cell_at(self.path, row, column)):
                return None
            text, extents = await program.cell_text(path, in_page=False), await program.extents(path)
            bits = await program.states(path)  # Last, since a cell that has gone gives a blank text too.
            if not bits or bits & words.DEFUNCT:
                return None
            rect = self.placement.to_desktop(extents) if program.shows(bits) else NOWHERE
            return Cell(row, column, text, rect, bits, path)

        return [cell for cell in await each(read(*place) for place in places) if cell]


def _aligned(headers: list[Cell], body: Sequence[Cell], *, across: bool) -> list[Cell]:
    """Qt says where a header would be if the table had not scrolled."""
    ends = {
        cell.column if across else cell.row: cell.rect.right if across else cell.rect.bottom
        for cell in body
        if cell.rect.area
    }
    offsets = [
        ends[line] - (header.rect.right if across else header.rect.bottom)
        for header in headers
        if header.rect.area and (line := header.column if across else header.row) in ends
    ]
    if not offsets or abs(offset := median_low(offsets)) <= _GAP:
        return headers
    by = (offset, 0) if across else (0, offset)
    return [replace(header, rect=header.rect.moved(*by)) for header in headers]


def _unmerged(cells: Sequence[Cell]) -> list[Cell]:
    """Without those that a merged cell lies over."""
    boxes: dict[tuple[int, int], Rect] = {}
    kept = []
    for cell in cells:
        before = (boxes.get((cell.row, cell.column - 1)), boxes.get((cell.row - 1, cell.column)))
        over = next((box for box in before if box and cell.rect.area and box.encloses(cell.rect)), None)
        boxes[cell.row, cell.column] = over or cell.rect
        kept += [] if over else [cell]
    return kept


def _clipped(cells: Sequence[Cell], view: Rect) -> list[Cell]:
    return [replace(c, rect=c.rect.clip(view) if c.rect.overlaps(view) else NOWHERE) for c in cells]
