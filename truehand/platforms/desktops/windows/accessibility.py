"""The `Accessibility` port over UI Automation."""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

from truehand.model.geometry import Point, Rect
from truehand.model.ports import Windows
from truehand.model.screen import Listing, Node, Window, WindowId
from truehand.platforms.desktops.walks import Part, Walks
from truehand.platforms.desktops.windows.automation import Automation
from truehand.platforms.desktops.windows.controls import Control, cell_node, nodes_of
from truehand.platforms.desktops.windows.session import Session
from truehand.platforms.spreadsheets import position_named

T = TypeVar("T")

_DEADLINE = 3.0
_STARTING = 30.0  # The first time, comtypes writes its bindings.
_SHUNNED_FOR = 10.0
_MOST_ELEMENTS = 20_000


class WindowsAccessibility:
    _automation: Automation

    def __init__(self, session: Session, windows: Windows) -> None:
        self._session, self._windows = session, windows
        self._thread = session.thread("automation")
        self._walks = Walks(self._run)
        self._known: OrderedDict[str, tuple[Node, Any]] = OrderedDict()
        """Each node that was given out, with its element."""
        self._silent: dict[WindowId, float] = {}

    async def start(self, connect: Callable[[], Automation] = Automation) -> bool:
        """False where the system has no UI Automation."""
        if automation := await self._ask(connect, _STARTING):
            self._automation = automation
        return automation is not None

    async def nodes(
        self, window: Window, *, fresh: bool = False, within: Rect | None = None
    ) -> Listing | None:
        if not window.visible:
            return None
        session = self._session
        if fresh or not (walk := self._walks.current(window, session.acted_at, session.stirred_at)):
            if self._is_silent(window):
                return Listing((), [window.rect])
            others = [other.id for other in await self._windows.stack() if other.id != window.id]
            top = Control({})
            root = Part(window.rect, window.rect, partial(self._open, window, others, top, window.rect))
            walk = self._walks.begin(window, root, lambda: self._list(top, window, others))
        return await walk.listing(window.rect if fresh else within)

    async def focus(self, window: Window) -> Listing | None:
        line = await self._ask_about(window, lambda: self._automation.line(self._automation.focused()))
        if line is None:
            return Listing((), [window.rect]) if self._is_silent(window) else None
        return self._along(line, window).focus()

    async def cells(self, table: Node, window: Window, within: Rect | None = None) -> Listing | None:
        def read(element: Any) -> list[Control]:
            return [self._automation.read(element, deep=True), *self._automation.line(element)[1:]]

        if not (line := await self._ask_of(table, window, read)):
            return Listing((), [table.rect]) if self._is_silent(window) else None
        nodes = self._along(line, window)
        now = next((node for node in nodes if node.ref == table.ref), None)
        return nodes.cells(now, within) if now else None

    async def cell(self, table: Node, window: Window, row: int, column: int) -> Node | None:
        def read(element: Any) -> tuple[Control, bool]:
            grid, found = self._automation.read(element), self._automation.item(element, row, column)
            # A spreadsheet may count its headers as a row and a column, but names each cell by its address.
            if grid.is_sheet and (named := position_named(found.name)) != (row, column):
                rows, columns = (row - named[0], column - named[1]) if named else (1, 1)
                found = self._automation.item(element, row + rows, column + columns)
            return found, grid.is_sheet

        if min(row, column) < 0:
            return next((n for n in await self.cells(table, window) or () if n.cell == (row, column)), None)
        if not (found := await self._ask_of(table, window, read)):
            return None
        node = cell_node(found[0], table, in_sheet=found[1])
        if node is None or (found[1] and node.cell != (row, column)):
            return None
        self._keep([node], found[0])
        return node

    async def refresh(self, node: Node, window: Window) -> Node | None:
        def read(element: Any) -> list[Control]:
            line = self._automation.line(element)
            if node.role == "label" and len(line) > 1:  # The rest of its sentence is in its siblings.
                return [self._automation.read(line[1].element), *line[2:]]
            return [self._automation.read(element, deep=True), *line[1:]] if node.cell else line

        nodes = self._along(await self._ask_of(node, window, read) or (), window)
        now = next((each for each in nodes if each.ref == node.ref), None)
        return replace(now, cell=now.cell or node.cell) if now else None

    async def on_top(self, node: Node, window: Window, at: Point) -> bool | None:
        if not (line := await self._ask(lambda: self._automation.refs_at(at))):
            return None
        if node.ref in line:
            return True
        own, reached = [node], next((self._known[ref][0] for ref in line if ref in self._known), None)
        while (parent := self._known.get(own[-1].parent or "")) and parent[0] not in own:
            own.append(parent[0])
        # Many programs stop at a container, and a control's own label hides nothing.
        if reached is None or reached in own or (reached.role == "label" and reached.parent == node.parent):
            return None
        return False

    async def invoke(self, node: Node) -> bool:
        element = self._known.get(node.ref, (node, None))[1]
        action = (
            None if element is None else await self._ask(lambda: self._automation.default_action(element))
        )
        if action is None:
            return False
        await self._ask(action)  # An error proves nothing: a dialog that it opened keeps the reply waiting.
        self._session.stir()
        return True

    def _open(self, window: Window, others: Sequence[int], control: Control, view: Rect) -> list[Part]:
        """On the thread. What can hold very many controls is read one level at a time, and the rest whole."""
        began, deep = time.monotonic(), bool(control.facts) and not control.is_vast
        try:
            element = control.element if control.facts else self._automation.window(window.id)
            control.children = self._automation.read(element, deep=deep).children
        except Exception:  # COM's errors for what is gone come at once, and those for silence late.
            if time.monotonic() - began > _DEADLINE / 2:
                self._silent[window.id] = began
                raise
            return []
        return [] if deep else list(self._parts(window, others, control, view))

    def _parts(self, window: Window, others: Sequence[int], control: Control, view: Rect) -> Iterator[Part]:
        for child in control.children:
            if child.has_content(others) and not (child.is_sheet or child.is_leaf):
                inside = child.view_inside(view)
                yield Part(child.rect, inside, partial(self._open, window, others, child, inside))

    def _list(self, top: Control, window: Window, others: Sequence[int] = ()) -> Listing:
        nodes = nodes_of(top, window.rect, others)
        self._keep(nodes, top)
        return nodes

    def _keep(self, nodes: Sequence[Node], top: Control) -> None:
        elements = {control.ref: control.element for control in top.walk()}
        for node in nodes:
            self._known[node.ref] = node, elements.get(node.ref)
            self._known.move_to_end(node.ref)
        while len(self._known) > _MOST_ELEMENTS:
            self._known.popitem(last=False)

    def _along(self, line: Sequence[Control], window: Window) -> Listing:
        """The nodes of a control and its ancestors. There are none if it belongs to another window."""
        handles = [control.facts.get("NativeWindowHandle") for control in line]
        if window.id not in handles:
            return Listing()
        line = line[: handles.index(window.id) + 1]
        for child, parent in pairwise(line):
            parent.children = [child]
        return self._list(line[-1], window)

    def _is_silent(self, window: Window) -> bool:
        """Each look at a hung program would take the whole deadline."""
        now = time.monotonic()
        self._silent = {
            each: since for each, since in list(self._silent.items()) if now - since < _SHUNNED_FOR
        }
        return window.id in self._silent

    async def _ask_of(self, node: Node, window: Window, question: Callable[[Any], T]) -> T | None:
        element = self._known.get(node.ref, (node, None))[1]
        return None if element is None else await self._ask_about(window, partial(question, element))

    async def _ask_about(self, window: Window, function: Callable[[], T]) -> T | None:
        if self._is_silent(window):
            return None
        began, answer = time.monotonic(), await self._ask(function)
        if answer is None and time.monotonic() - began > _DEADLINE / 2:
            self._silent[window.id] = began
        return answer

    async def _run(self, function: Callable[[], None]) -> bool:
        with suppress(Exception):
            await self._thread.within(_DEADLINE, function)
            return True
        return False

    async def _ask(self, function: Callable[[], T], seconds: float | None = None) -> T | None:
        """None for silence, and for whatever COM raises about a program that is gone or at fault."""
        self._session.check()
        with suppress(Exception):
            return await self._thread.within(seconds or _DEADLINE, function)
        return None
