"""The `Accessibility` port over AT-SPI. It connects when first asked, and again if the bus is replaced."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from truehand.model.geometry import Point, Rect
from truehand.model.ports import Accessibility
from truehand.model.screen import Listing, Node, Window
from truehand.platforms.atspi import vocabulary as words
from truehand.platforms.atspi.bus import Bus, Declined, Silent, Stalled
from truehand.platforms.atspi.entry import Entry
from truehand.platforms.atspi.nodes import PART, cell_node, nodes_of
from truehand.platforms.atspi.options import options_of
from truehand.platforms.atspi.program import NOWHERE
from truehand.platforms.atspi.reader import Reader
from truehand.platforms.atspi.session import Session
from truehand.platforms.atspi.tree import Tree

T = TypeVar("T")

_GLANCE, _DEADLINE, _SHEET_DEADLINE = 1.0, 3.0, 15.0
"""Seconds for a listing, for an answer that a step needs, and for a screenful of cells."""
_RECONNECT_GAP = 0.5
_HIT_TEST_DELAY = 0.03
_DEEPEST_HIT = 80


@asynccontextmanager
async def open_accessibility(
    env: Mapping[str, str], *, anchored: bool = True
) -> AsyncIterator[Accessibility]:
    """Never fails: with no bus, there is no tree. Only reads, so the user's settings stay as they are.

    Programs are `anchored` if they know where their windows are, which on Wayland they do not.
    """
    adapter = _Adapter(env, anchored)
    try:
        yield adapter
    finally:
        await adapter.close()


class _Adapter:
    def __init__(self, env: Mapping[str, str], anchored: bool) -> None:
        self._env, self._anchored = env, anchored
        self._session: Session | None = None
        self._connecting = asyncio.Lock()
        self._next_attempt = -math.inf

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def nodes(
        self, window: Window, *, fresh: bool = False, within: Rect | None = None
    ) -> Listing | None:
        current: Reader | None = None

        async def read() -> bool:
            nonlocal current
            if current is None and (reader := await self._reader(window, fresh=fresh)):
                await reader.catch_up()
                current = reader
            if current:
                await current.read(within)
            return current is not None

        needed = fresh or within is not None
        has_tree = await self._ask(read, True, _DEADLINE if needed else _GLANCE, patient=needed)
        if current is None or not has_tree:
            return Listing((), [window.rect]) if has_tree else None
        return current.listing().or_no_tree()

    async def focus(self, window: Window) -> Listing | None:
        async def read() -> Listing | None:
            reader = await self._reader(window)
            return await reader.line_to_focus() if reader else None

        return await self._ask(read, Listing((), [window.rect]))

    async def cells(self, table: Node, window: Window, within: Rect | None = None) -> Listing | None:
        area = within or window.rect

        async def read() -> Listing | None:
            # A page's cells are elements like any other, with controls inside them.
            found = await self._reread(table, window, lambda e: e.in_page and e.rect.overlaps(area))
            if not found:
                return None
            tree, entry, now = found
            if entry.in_page or not (grid := await tree.grid(entry)):
                return nodes_of(tree).cells(now, area.clip(now.rect))
            cells = await grid.read(*await grid.lines_in(area))
            return Listing(cell_node(now, cell) for cell in cells if cell.rect.overlaps(area))

        return await self._ask(read, Listing((), [area.clip(table.rect)]), _SHEET_DEADLINE)

    async def cell(self, table: Node, window: Window, row: int, column: int) -> Node | None:
        async def read() -> Node | None:
            if not (found := await self._reread(table, window)):
                return None
            tree, entry, now = found
            if not (grid := await tree.grid(entry)):
                return None
            if not entry.in_page:
                cell = await grid.cell(row, column)
                return cell_node(now, cell) if cell else None
            inside = 0 <= row < grid.rows and 0 <= column < grid.columns
            if not (inside and (path := await tree.program.cell_at(entry.path, row, column))):
                return None
            text, ref = await tree.program.cell_text(path, in_page=True), tree.program.name + path
            unseen = Node(ref, "cell", text.strip(), NOWHERE, parent=now.ref, cell=(row, column))
            return (await self.refresh(unseen, window) if path in tree.entries else None) or unseen

        return await self._ask(read, None)

    async def refresh(self, node: Node, window: Window) -> Node | None:
        if node.cell and PART in node.ref:
            cell = await self.cell(replace(node, ref=node.parent or ""), window, *node.cell)
            return cell if cell and cell.rect.area else None
        found = await self._ask(lambda: self._reread(node, window), None)
        return found[2] if found else None

    async def on_top(self, node: Node, window: Window, at: Point) -> bool | None:
        async def ask() -> bool | None:
            if PART in node.ref or not (reader := await self._reader(window)):
                return None
            await reader.read(Rect.at(at))
            if not (line := _ancestry(tree := reader.tree, _path(node))):
                return None
            point = line[-1].placement.to_program(at)
            if line[-1].in_page:
                return await _on_top_in_page(tree, line, point)
            # Widget toolkits answer with the first child at the point, not the topmost one.
            related = {*line, *line[-1].walk()}
            rivals = (e for e in tree.entries.values() if e.showing and e.role and e not in related)
            if any(e.rect.clip(e.view).contains(at) for e in rivals):
                return None
            return line[-1].path in await _hits(tree, line[0].path, point) or None

        return await self._ask(ask, None)

    async def options(self, node: Node) -> list[str]:
        program = self._session and self._session.programs.get(node.ref.partition("/")[0])
        return await self._ask(lambda: options_of(program, _path(node)), []) if program else []

    async def invoke(self, node: Node) -> bool:
        program = self._session and self._session.programs.get(node.ref.partition("/")[0])
        if not program:
            return False
        try:
            path = _path(node)
            if PART in node.ref:
                path = (await program.cell_at(path, *node.cell) if node.cell else None) or ""
            action = await program.default_action(path) if path else None
        except Silent:
            return False
        try:
            return action is not None and await program.act(path, action)
        except Stalled:
            return False
        except Silent:
            return True  # It was sent, and may be what the program is busy with.

    async def _ask(
        self,
        question: Callable[[], Awaitable[T]],
        unanswered: T,
        seconds: float = _DEADLINE,
        *,
        patient: bool = True,
    ) -> T:
        """If `patient`, it asks again when a program that was busy has woken."""
        await self._connect()
        with suppress(Silent, TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    try:
                        return await question()
                    except Silent as silence:
                        if not (patient and self._session):
                            raise
                        await self._session.bus.revival(silence)
        return unanswered

    async def _reader(self, window: Window, *, fresh: bool = False) -> Reader | None:
        with suppress(Declined):  # The bus has no registry.
            if window.visible and self._session:
                return await self._session.reader(window, fresh=fresh)
        return None

    async def _reread(
        self, node: Node, window: Window, descendants: Callable[[Entry], bool] = lambda _: False
    ) -> tuple[Tree, Entry, Node] | None:
        if not (reader := await self._reader(window)):
            return None
        tree, path = reader.tree, _path(node)
        if path not in tree.entries:  # The window has moved, or the object has come back into view.
            await reader.catch_up()
            await reader.until(lambda _: path not in tree.entries)
        if not (entry := tree.entries.get(path)):
            return None
        if node.role == "label" and entry.in_page and entry.parent:
            # The rest of a sentence is in the siblings of its first part.
            await reader.reread(entry.parent, lambda e: e.number == entry.number or e is entry.parent)
        else:
            await reader.reread(entry, descendants)
        now = next((each for each in nodes_of(tree, entry) if each.ref == node.ref), None)
        return (tree, entry, now) if now else None

    async def _connect(self) -> Session | None:
        async with self._connecting:
            if self._session and not self._session.bus.connected:
                await self.close()
            clock = asyncio.get_running_loop().time
            if self._session is None and clock() >= self._next_attempt:
                try:
                    bus = await Bus.find(self._env)
                finally:
                    self._next_attempt = clock() + _RECONNECT_GAP
                self._session = Session(bus, self._anchored) if bus else None
            return self._session


def _path(node: Node) -> str:
    return "/" + node.ref.partition("/")[2].partition(PART)[0]


def _ancestry(tree: Tree, path: str) -> list[Entry]:
    """From the root down to the object; empty if it is not in the tree."""
    return list(tree.entries[path].lineage())[::-1] if path in tree.entries else []


async def _hits(tree: Tree, path: str, point: Point) -> list[str]:
    """Each object at the point, from this one inwards."""
    hits = [path]
    while len(hits) < _DEEPEST_HIT and (hit := await tree.program.at(hits[-1], point)) and hit not in hits:
        hits.append(hit)
    return hits


async def _on_top_in_page(tree: Tree, line: list[Entry], point: Point) -> bool | None:
    page = next(entry for entry in line if entry.role == "document")
    # A browser guesses from rectangles at first, and has the page's true answer a moment later.
    await tree.program.at(page.path, point)
    await asyncio.sleep(_HIT_TEST_DELAY)
    hit = exact = await tree.program.at(page.path, point)
    for _ in range(_DEEPEST_HIT):
        if hit is None or hit in tree.entries:
            break
        hit = await tree.program.parent(hit)  # Such as the text inside a button.
    reached = _ancestry(tree, hit or "")
    if line[-1] in reached:
        return True
    if not reached:
        return None
    if reached[-1] in line:
        return None if hit == exact else False  # Something that has appeared since the tree was read.
    if any(entry.number == words.LABEL and entry in reached for entry in line):
        return None  # A click anywhere in a label goes to its control, which may be hidden under a drawn one.
    own, over = line[-1], reached[-1]
    in_its_row = own.rect.y - 2 <= over.rect.y and over.rect.bottom <= own.rect.bottom + 2
    if own.role == "combobox" and over.role in (None, "label") and in_its_row:
        return None  # A list that a script draws lays its choice over its input.
    if own.role == "textbox" and over.role in (None, "textbox") and own.rect.grown(2).encloses(over.rect):
        return None  # Or it lays a box to search in over the one that has its value.
    # Another part of the same sentence, or a control's own label, hides nothing.
    return None if reached[-1].role == "label" and reached[:-1] == line[:-1] else False
