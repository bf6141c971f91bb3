"""The `Accessibility` port over AT-SPI. It connects when first asked, and again if the bus is replaced."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from truehand.model.geometry import Point, Rect
from truehand.model.ports import Accessibility
from truehand.model.screen import Listing, Node, Window
from truehand.platforms.atspi.bus import Bus, Declined, Silent, Stalled
from truehand.platforms.atspi.session import Session
from truehand.platforms.atspi.tree import Entry, Tree

_DEADLINE = 3.0
"""For a program that keeps answering. What was read by then is kept for the next call."""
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
            await session.bus.close()

    async def nodes(
        self, window: Window, *, fresh: bool = False, within: Rect | None = None
    ) -> Listing | None:
        nodes = await self._nodes(window, fresh=fresh)
        return None if nodes is None else Listing(nodes)

    async def focus(self, window: Window) -> Listing | None:
        nodes = await self.nodes(window, fresh=True)
        return nodes and nodes.focus()

    async def cells(self, table: Node, window: Window, within: Rect | None = None) -> Listing | None:
        nodes = await self.nodes(window, fresh=True)
        return nodes and nodes.cells(table, within)

    async def cell(self, table: Node, window: Window, row: int, column: int) -> Node | None:
        cells = await self.cells(table, window) or ()
        return next((each for each in cells if each.cell == (row, column)), None)

    async def _nodes(self, window: Window, *, fresh: bool = False) -> tuple[Node, ...] | None:
        with suppress(Silent, Declined, TimeoutError):
            async with asyncio.timeout(_DEADLINE):
                if window.visible and (session := await self._connect()):
                    view = session.view(window)
                    async with view.lock:
                        return await session.read(view, window, fresh=fresh)
        return None

    async def refresh(self, node: Node, window: Window) -> Node | None:
        if self._session and (tree := self._session.view(window).tree):
            for entry in _ancestry(tree, _path(node)):
                tree.touch(entry.path)
            # The rest of a sentence is in the siblings of its first part.
            if node.role == "label" and len(line := _ancestry(tree, _path(node))) > 1 and line[-1].in_page:
                for entry in line[-2].walk():
                    tree.touch(entry.path, rearranged=True)
        return next((found for found in await self.nodes(window) or () if found.ref == node.ref), None)

    async def on_top(self, node: Node, window: Window, at: Point) -> bool | None:
        if not self._session or not (tree := self._session.view(window).tree):
            return None
        if not (line := _ancestry(tree, _path(node))):
            return None
        point = line[-1].placement.to_program(at)
        with suppress(Silent, TimeoutError):
            async with asyncio.timeout(_DEADLINE):
                if line[-1].in_page:
                    return await _on_top_in_page(tree, line, point)
                # Widget toolkits answer with the first child at the point, not the topmost one.
                related = {*line, *line[-1].walk()}
                rivals = (e for e in tree.entries.values() if e.showing and e.role and e not in related)
                if not any(e.rect.clip(e.view).contains(at) for e in rivals):
                    return line[-1].path in await _hits(tree, line[0].path, point) or None
        return None

    async def invoke(self, node: Node) -> bool:
        program = self._session and self._session.programs.get(node.ref.partition("/")[0])
        if not program:
            return False
        try:
            action = await program.default_action(_path(node))
        except Silent:
            return False
        try:
            return action is not None and await program.act(_path(node), action)
        except Stalled:
            return False
        except Silent:
            return True  # It was sent, and may be what the program is busy with.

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
    return "/" + node.ref.partition("/")[2]


def _ancestry(tree: Tree, path: str) -> list[Entry]:
    """From the root down to the object; empty if it is not in the tree."""
    parents = {child: entry for entry in tree.entries.values() for child in entry.children}
    line, entry = [], tree.entries.get(path)
    while entry and entry not in line:
        line.append(entry)
        entry = parents.get(entry)
    return line[::-1]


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
    # Another part of the same sentence, or a control's own label, hides nothing.
    return None if reached[-1].role == "label" and reached[:-1] == line[:-1] else False
