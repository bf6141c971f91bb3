"""The accessibility port, over the Accessibility API."""

from __future__ import annotations

import itertools
import math
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Listing, Node, Window, WindowId
from truehand.platforms.desktops.macos.controls import children_of, is_sheet, node_of
from truehand.platforms.desktops.macos.elements import Element, Elements, Silent
from truehand.platforms.desktops.macos.frameworks import Worker
from truehand.platforms.desktops.walks import Part, Walk, Walks

T = TypeVar("T")
_DEEPEST = 80
_REFS_KEPT = 20_000
_NOWHERE = Rect(0, 0, 0, 0)


@dataclass(slots=True)
class _Branch:
    """One element of a walk. It has no node until it has been read, or if it only lays things out."""

    element: Element
    shown: Rect
    """What its scrolling ancestors show."""
    parent: str | None = None
    depth: int = 0
    node: Node | None = None
    sheet: bool = False
    children: list[_Branch] = field(default_factory=list)

    def walk(self) -> Iterator[_Branch]:
        yield self
        for child in self.children:
            yield from child.walk()

    def listing(self) -> Listing:
        listed = [(branch.node, branch.sheet) for branch in self.walk() if branch.node]
        return Listing((node for node, _ in listed), (), (node for node, sheet in listed if sheet))


class MacAccessibility:
    def __init__(
        self,
        elements: Elements,
        element_of: Callable[[WindowId], Element | None],
        worker: Worker,
        last_input: Callable[[], float],
    ) -> None:
        self._elements, self._element_of, self._worker = elements, element_of, worker
        self._last_input, self._walks = last_input, Walks(self._run)
        self._refs: OrderedDict[Element, str] = OrderedDict()
        self._places: dict[str, tuple[Element, Rect]] = {}
        """Each control, and what its scrolling ancestors showed, counted from its window's corner."""
        self._numbers = itertools.count()

    async def nodes(
        self, window: Window, *, fresh: bool = False, within: Rect | None = None
    ) -> Listing | None:
        if (element := self._element_of(window.id)) is None:
            return None
        # Nothing tells of a change, so a walk is given whole only once.
        if fresh or not (walk := self._walks.current(window, self._last_input(), math.inf)):
            root = _Branch(element, window.rect)
            start = Part(
                window.rect, window.rect, partial(self._open, root, window, window.rect, window.rect)
            )
            walk = self._walks.begin(window, start, root.listing)
        return await walk.listing(window.rect if fresh else within)

    async def focus(self, window: Window) -> Listing | None:
        if (root := self._element_of(window.id)) is None:
            return None

        def read() -> Listing:
            focused = self._elements.get(self._elements.program(window.client), "AXFocusedUIElement")
            line = [] if focused is None else self._lineage(focused)
            nodes: list[Node] = []
            shown = window.rect
            for element in reversed(line[: line.index(root)] if root in line else []):
                node, _, shown = self._describe(element, window, shown, nodes[-1].ref if nodes else None)
                nodes += [node] if node else []
            return Listing(nodes).focus()

        line = await self._ask(read)
        return Listing((), [window.rect]) if line is None else line

    async def cells(self, table: Node, window: Window, within: Rect | None = None) -> Listing | None:
        if not (now := await self.refresh(table, window)):
            return None
        area = within or now.rect
        root = _Branch(self._places[table.ref][0], now.rect, now.ref)
        start = Part(area, area, partial(self._open, root, window, now.rect, area))
        nodes = await Walk(window, start, root.listing, self._run).listing(area)
        return (nodes or Listing((), () if nodes is None else nodes.unread)).cells(now, area)

    async def cell(self, table: Node, window: Window, row: int, column: int) -> Node | None:
        def read() -> Node | None:
            element = self._elements.cell(self._places[table.ref][0], row, column)
            if element is None:
                return None
            whole = self._elements.rect(element) or _NOWHERE
            rect = whole.clip(now.rect) if now and whole.overlaps(now.rect) else _NOWHERE
            return node_of(self._elements, element, self._ref(element, window, table.rect), rect, table.ref)

        if row < 0:
            return next((n for n in await self.cells(table, window) or () if n.cell == (row, column)), None)
        now = await self.refresh(table, window)
        return await self._ask(read) if now and column >= 0 else None

    async def refresh(self, node: Node, window: Window) -> Node | None:
        def read() -> Node | None:
            element, shown = self._places.get(node.ref, (None, window.rect))
            shown = shown.moved(window.rect.x, window.rect.y)
            return None if element is None else self._describe(element, window, shown, node.parent)[0]

        return await self._ask(read)

    async def on_top(self, node: Node, window: Window, at: Point) -> bool | None:
        def hit() -> bool | None:
            found = self._elements.at(window.client, at)
            if node.ref not in self._places or found is None:
                return None
            element = self._places[node.ref][0]
            if element in self._lineage(found):
                return True
            return None if found in self._lineage(element) else False

        return await self._ask(hit)

    async def invoke(self, node: Node) -> bool:
        place = self._places.get(node.ref)
        return place is not None and await self._worker.call(self._elements.perform, place[0], "AXPress")

    async def _ask(self, question: Callable[[], T]) -> T | None:
        try:
            return await self._worker.call(question)
        except Silent:
            return None

    def _lineage(self, element: Element) -> list[Element]:
        line = [element]
        while len(line) < _DEEPEST and (parent := self._elements.get(line[-1], "AXParent")) is not None:
            line.append(parent)
        return line

    async def _run(self, function: Callable[[], None]) -> bool:
        try:
            await self._worker.call(function)
        except Silent:
            return False
        return True

    def _read(self, branch: _Branch, window: Window, area: Rect) -> list[Part]:
        if self._elements.get(branch.element, "AXRole") == "AXSheet":
            return []  # It is a window of its own.
        node, rect, inner = self._describe(branch.element, window, branch.shown, branch.parent)
        if rect and not rect.overlaps(area):
            return []
        branch.sheet = node is not None and node.role == "table" and is_sheet(self._elements, branch.element)
        branch.node = node
        if branch.sheet or (node and node.role == "scrollbar"):
            return []
        return self._open(branch, window, inner, area)

    def _open(self, branch: _Branch, window: Window, inner: Rect, area: Rect) -> list[Part]:
        if branch.depth >= _DEEPEST:
            raise Silent
        parent, near = (branch.node.ref, branch.node.rect) if branch.node else (branch.parent, inner)
        inside = children_of(self._elements, branch.element)
        branch.children = [_Branch(element, inner, parent, branch.depth + 1) for element in inside]
        return [Part(near, inner, partial(self._read, child, window, area)) for child in branch.children]

    def _describe(
        self, element: Element, window: Window, shown: Rect, parent: str | None
    ) -> tuple[Node | None, Rect | None, Rect]:
        """Its node, what shows of it if it has a place, and what shows of its children."""
        if not (whole := self._elements.rect(element)) or not whole.area:
            return None, None, shown
        rect, node = whole.clip(shown), None
        if rect.area:
            node = node_of(self._elements, element, self._ref(element, window, shown), rect, parent)
        return node, rect, rect if self._elements.get(element, "AXRole") == "AXScrollArea" else shown

    def _ref(self, element: Element, window: Window, shown: Rect) -> str:
        ref = self._refs[element] = self._refs.pop(element, "") or f"ax{next(self._numbers)}"
        self._places[ref] = (element, shown.moved(-window.rect.x, -window.rect.y))
        if len(self._refs) > _REFS_KEPT:
            del self._places[self._refs.popitem(last=False)[1]]
        return ref
