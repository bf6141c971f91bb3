"""The `Accessibility` port over UI Automation."""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from truehand.model.geometry import Point, Rect
from truehand.model.ports import Windows
from truehand.model.screen import Listing, Node, Window, WindowId
from truehand.platforms.desktops.windows.automation import Automation
from truehand.platforms.desktops.windows.controls import nodes_of
from truehand.platforms.desktops.windows.session import Session

T = TypeVar("T")

_DEADLINE = 3.0
_STARTING = 30.0  # The first time, comtypes writes its bindings.
_TRUSTED_FOR = 1.0
_SHUNNED_FOR = 10.0
_MOST_WINDOWS = 16


@dataclass(frozen=True, slots=True)
class _Reading:
    window: Window
    began: float
    nodes: tuple[Node, ...]
    elements: dict[str, Any]


class WindowsAccessibility:
    _automation: Automation

    def __init__(self, session: Session, windows: Windows) -> None:
        self._session, self._windows = session, windows
        self._thread = session.thread("automation")
        self._readings: OrderedDict[WindowId, _Reading] = OrderedDict()
        self._silent: dict[WindowId, float] = {}

    async def start(self, connect: Callable[[], Automation] = Automation) -> bool:
        """False where the system has no UI Automation."""
        if automation := await self._ask(connect, _STARTING):
            self._automation = automation
        return automation is not None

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
        began, last = time.monotonic(), self._readings.get(window.id)
        undisturbed = last and max(self._session.stirred_at, began - _TRUSTED_FOR) < last.began
        if last and undisturbed and last.window == window and not fresh:
            return last.nodes or None
        self._silent = {each: since for each, since in self._silent.items() if began - since < _SHUNNED_FOR}
        if not window.visible or window.id in self._silent:
            return None
        others = [other.id for other in await self._windows.stack() if other.id != window.id]
        self._readings.pop(window.id, None)
        if not (read := await self._ask(lambda: self._automation.read(window.id))):
            if time.monotonic() - began > _DEADLINE / 2:  # Each look at a hung program would take that long.
                self._silent[window.id] = began
            return None
        nodes = nodes_of(read[0], window.rect, others)
        self._readings[window.id] = _Reading(window, began, nodes, read[1])
        if len(self._readings) > _MOST_WINDOWS:
            self._readings.popitem(last=False)
        return nodes or None

    async def refresh(self, node: Node, window: Window) -> Node | None:
        return next(
            (each for each in await self.nodes(window, fresh=True) or () if each.ref == node.ref), None
        )

    async def on_top(self, node: Node, window: Window, at: Point) -> bool | None:
        reading, line = self._readings.get(window.id), await self._ask(lambda: self._automation.refs_at(at))
        if not (reading and line):
            return None
        if node.ref in line:
            return True
        by_ref = {each.ref: each for each in reading.nodes}
        own, reached = [node], next((by_ref[ref] for ref in line if ref in by_ref), None)
        while (parent := by_ref.get(own[-1].parent or "")) and parent not in own:
            own.append(parent)
        # Many programs stop at a container, and a control's own label hides nothing.
        if reached is None or reached in own or (reached.role == "label" and reached.parent == node.parent):
            return None
        return False

    async def invoke(self, node: Node) -> bool:
        known = (reading.elements.get(node.ref) for reading in reversed(self._readings.values()))
        element = next((each for each in known if each is not None), None)
        action = (
            None if element is None else await self._ask(lambda: self._automation.default_action(element))
        )
        if action is None:
            return False
        await self._ask(action)  # An error proves nothing: a dialog that it opened keeps the reply waiting.
        self._session.stir()
        return True

    async def _ask(self, function: Callable[[], T], seconds: float | None = None) -> T | None:
        """None for silence, and for whatever COM raises about a program that is gone or at fault."""
        self._session.check()
        with suppress(Exception):
            return await self._thread.within(seconds or _DEADLINE, function)
        return None
