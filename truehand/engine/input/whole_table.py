"""Reads every row of a table, by scrolling it from its top to its end."""

from __future__ import annotations

import asyncio
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from truehand.engine.input.focus import reveal
from truehand.engine.input.scroll import Wheel, middle_of_scope
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import Content, agreed, read_area, read_cell, read_cell_by_eye
from truehand.engine.locate.tables import TABLE_ROLES, Table, table_under
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.hold import leave_target
from truehand.engine.run.judging import come_to_rest
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Element, Wanted, Window
from truehand.model.text import unwrapped
from truehand.observers.controls import has_ink
from truehand.observers.controls.fusion import same_glyphs
from truehand.observers.sight import Look, Sight
from truehand.observers.stream import Snapshot
from truehand.observers.tables import Stitching, grid_under, is_blank
from truehand.policies import layout

Rows = list[dict[str, str]]
_MOST_TURNS = 1000
_SCROLL_BAR = 20
_EMPTY_ROWS = 10
_MERGED = "some of its cells are merged, or their text runs into the next"


class Incomplete(Refusal):
    def __init__(self, why: str, advice: str | None = None) -> None:
        super().__init__("incomplete", f"The table could not be read whole: {why}.", advice)


@dataclass(frozen=True, slots=True)
class Headed:
    """A table in one look, with the columns that have a name."""

    look: Look
    table: Table
    columns: dict[str, Rect]
    words: list[Rect]
    """The header's, with the one that it was found by first."""

    @property
    def rect(self) -> Rect:
        return Rect.around(self.columns.values())


async def find_table(view: View, target: Target) -> Headed:
    """`target` is the table, or one of its headers."""
    look, found = view.look, await find_one(view, target)
    headers = [found]
    if found.window and found.role in TABLE_ROLES:
        texts = await look.elements([found.window], Wanted(areas=(found.rect,)))
        inside = (e for e in texts if e.source != "accessibility" and found.rect.contains(e.rect.center))
        headers = [row[len(row) // 2] for row in layout.rows_of(inside) if len(row) > 1][:1]
    table = await table_under(look, headers[0]) if headers else None
    if table is None:
        raise NotYet("not_found", f"No table with rows can be made out at {target.describe()}.")
    head = table.rows[0]
    texts = await look.elements([table.window], Wanted(areas=(head,)))
    words = [e for e in texts if e.source != "accessibility" and head.grown(0, 3).encloses(e.rect)]
    columns, seen = dict[str, Rect](), Counter[str]()
    for column in table.columns:
        own = layout.reading_order(e for e in words if column.contains(e.rect.center))
        name = unwrapped(e.text for e in own if len(e.text) > 1 or len(own) == 1)
        name = await _header(look, table, column, name)
        # A sheet's row numbers stand beside its header too.
        if name and not (name.isdecimal() and column == table.columns[0]):
            seen[name] += 1
            columns[name if seen[name] == 1 else f"{name} {seen[name]}"] = column
    if not columns:
        raise NotYet("not_found", f"The table at {target.describe()} has no header that can be read.")
    return Headed(look, table, columns, [headers[0].rect, *(e.rect for e in words if len(e.text) > 1)])


async def _header(look: Look, table: Table, column: Rect, read: str) -> str:
    """Its box is read more exactly than a line of the window is. A tick box or an icon is no name."""
    seen = await look.read_box(table.window, table.rows[0].clip(column))
    if read:  # The box may also hold an arrow or a funnel.
        return seen.text if seen.sure and same_glyphs(seen.text, read) else read
    is_mark = len(seen.text) == 1 and column == table.columns[0]
    return seen.text if any(map(str.isalnum, seen.text)) and not is_mark else ""


class WholeTable:
    def __init__(self, context: StepContext, target: Target) -> None:
        self._context, self._target = context, target
        self._told: list[tuple[PixelBox, str]] = []
        """The tree's cells, by their place in the tall picture."""

    async def find(self) -> Headed:
        context = self._context

        async def attempt(look: Look) -> Headed:
            try:
                return await find_table(context.view(look), self._target)
            except NotYet as why:
                await reveal(context, look, why)
                raise

        context.restart_clock()
        return await context.prepare(attempt)

    async def bring_back(self) -> None:
        """A page that is turned may stay scrolled, with its header out of view."""
        context = self._context
        wheel = Wheel(context, middle_of_scope, "up", 5)
        for _ in range(_MOST_TURNS):
            with suppress(NotYet):
                await find_one(context.view(await context.look()), self._target)
                return
            if not await wheel.advance():
                return

    async def rows(self) -> Rows:
        top = await self._at_top()
        look, window = top.look, top.table.window
        await self._check_width(top)
        area = look.pixels(window.rect)
        columns = look.pixels(Rect(top.rect.x, top.rect.y, top.rect.width - _SCROLL_BAR, top.rect.height))
        stitching, notches = Stitching(look.frame, area, columns), 1
        await self._note_cells(top, look, 0)
        for _ in range(_MOST_TURNS):
            if self._has_run_out(top, look):
                break
            await self._wheel(top, "down", notches).advance()
            look = await self._undisturbed(window)
            distance = await asyncio.to_thread(stitching.add, look.frame)
            if distance is None:
                raise Incomplete("its rows changed as it scrolled, or look too much alike to be counted")
            await self._note_cells(top, look, stitching.scrolled)
            if not distance:
                break
            self._context.progress(f"Scrolled the table by {stitching.scrolled} pixels")
            notches = max(1, min(10, stitching.room * notches // (2 * distance)))
        else:
            raise Incomplete(f"it had not ended after {_MOST_TURNS} turns of the wheel")
        return await (self._stitched(top, stitching) if stitching.scrolled else self._in_view(top))

    async def _at_top(self) -> Headed:
        """A header that stays in place says nothing of the rows above the first one in view."""
        found, notches = await self.find(), 1
        for _ in range(_MOST_TURNS):
            await self._wheel(found, "up", notches).advance()
            await self._undisturbed(found.table.window)
            before, found = found, await self.find()
            rows = (each.look.frame.crop(each.look.pixels(_inside(each))) for each in (before, found))
            if before.words[0] != found.words[0] or next(rows).tobytes() == next(rows).tobytes():
                return found
            notches = 10
        raise Incomplete("it did not stop scrolling up")

    async def _check_width(self, found: Headed) -> None:
        table = found.table
        unnamed = [c for c in table.columns if c.x >= found.rect.right and c.width > 2 * _SCROLL_BAR]
        if unnamed or not await self._wheel(found, "right", 1).turn():
            return
        look = await self._undisturbed(table.window)
        await self._wheel(found, "left", 1).turn()
        if look.frame.changes_since(found.look.frame, look.pixels(found.words[0])):
            raise Incomplete("it is wider than its view", "Widen the window, or narrow the columns.")

    def _wheel(self, found: Headed, way: str, notches: int) -> Wheel:
        """Over the edge of the first column, where no list or spin box would take the wheel."""
        row, first = found.table.rows[1], next(iter(found.columns.values()))
        spot = Rect(first.x, row.center.y - 4, 9, 9)

        async def place(view: View) -> Element:
            if (window := view.look.window(found.table.window.id)) is None:
                raise NotYet("window_not_found", "The table's window has closed.")
            return Element("", spot, 1.0, "position", window)

        return Wheel(self._context, place, way, notches)

    async def _undisturbed(self, window: Window) -> Look:
        """With no row lit by the pointer."""
        context = self._context
        context.pointer_rests_in(window)
        await leave_target(context, before := await context.look())
        await come_to_rest(context, before, window)
        look = await context.look()
        current = look.window(window.id)
        if current is None or current.rect != window.rect or not look.shows(current, current.rect):
            raise Incomplete("its window was moved or covered")
        return look

    def _has_run_out(self, top: Headed, look: Look) -> bool:
        """A sheet scrolls for ever."""
        rows = top.table.rows[1:]
        foot = _inside(top).clip(Rect.around(rows[-_EMPTY_ROWS:]))
        return len(rows) > _EMPTY_ROWS and is_blank(look.frame, look.pixels(foot))

    async def _note_cells(self, top: Headed, look: Look, scrolled: int) -> None:
        window, tree = top.table.window, look.sight.accessibility
        area = Rect(top.rect.x, window.rect.y, top.rect.width, window.rect.height)
        corner = look.pixels(window.rect)
        for table in await look.nodes(window, area) or ():
            if tree and table.role in TABLE_ROLES and table.rect.overlaps(area):
                cells = await tree.cells(table, window, area) or ()
                self._told += [
                    (look.pixels(cell.rect).moved(-corner.x, scrolled - corner.y), cell.name)
                    for cell in cells
                    if cell.role == "cell"
                ]

    async def _in_view(self, top: Headed) -> Rows:
        if top.table.goes_on:
            raise Incomplete("it cannot be told where it ends")
        if any(cell.overlaps(top.rect) for cell in top.table.merged):
            raise Incomplete(_MERGED)
        look, window = top.look, top.table.window
        return _as_rows(
            [
                {
                    name: await read_cell(look, window, row.clip(column), fixed=top.table.is_fixed(column))
                    for name, column in top.columns.items()
                }
                for row in top.table.rows[1:]
            ]
        )

    async def _stitched(self, top: Headed, stitching: Stitching) -> Rows:
        corner, frame = top.look.pixels(top.table.window.rect), await asyncio.to_thread(stitching.whole)

        def placed(rect: Rect) -> PixelBox:
            return top.look.pixels(rect).moved(-corner.x, -corner.y)

        words = [placed(word) for word in top.words]
        grid = await asyncio.to_thread(grid_under, frame, words[0], frame.box, words)
        if grid is None or grid.goes_on:
            raise Incomplete("it cannot be told where it ends")
        if any(cell.overlaps(placed(top.rect).grown(0, frame.box.height)) for cell in grid.merged):
            raise Incomplete(_MERGED)
        columns = {}
        for name, column in top.columns.items():
            heads = [word for word in words if word.overlaps(placed(column))] or [placed(column)]
            if not (
                own := [
                    each for each in grid.columns if each.overlaps(heads[0].grown(-heads[0].width // 3, 0))
                ]
            ):
                raise Incomplete(f'it cannot be told which values are under "{name}"')
            columns[name] = own[0]
        tall = Sight(top.look.sight.reader, None).look(Snapshot(frame, None))

        async def read(cell: PixelBox, name: str) -> Content:
            middle = cell.grown(1 - cell.width // 2, 1 - cell.height // 2)
            told = max((text for box, text in self._told if box.overlaps(middle)), key=len, default=None)
            rect = frame.layout.to_desktop(cell)
            margin = PixelBox(cell.right - 2 * _SCROLL_BAR, cell.y + 2, _SCROLL_BAR, cell.height - 4)
            seen = await read_cell_by_eye(
                tall, tall.stack[0], rect, fixed=top.table.is_fixed(top.columns[name])
            )
            if (
                seen.text is None
                and cell.right > grid.rows[0].right - _SCROLL_BAR
                and not has_ink(frame, margin)
            ):
                # Pieces of a scroll bar that floats over the last column, well clear of its text.
                seen = await read_area(tall, tall.stack[0], replace(rect, width=rect.width - _SCROLL_BAR))
            return agreed(seen, told)

        return _as_rows(
            [
                {name: await read(row.clip(column), name) for name, column in columns.items()}
                for row in grid.rows[1:]
            ]
        )


def _inside(found: Headed) -> Rect:
    """Its rows, clear of a scroll bar that fades."""
    rect, top = found.rect, found.table.rows[1].y
    return Rect.from_edges(rect.x, top, rect.right - _SCROLL_BAR, rect.bottom)


def _as_rows(rows: list[dict[str, Content]]) -> Rows:
    for number, row in enumerate(rows, 1):
        for name, cell in row.items():
            if cell.text is None:
                why = "does not show whole" if cell.cut else "cannot be read with certainty"
                raise Incomplete(f'the cell under "{name}" in row {number} {why}', "Widen it, or zoom in.")
    texts = ({name: cell.text or "" for name, cell in row.items()} for row in rows)
    return [row for row in texts if any(row.values())]
