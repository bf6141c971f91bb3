"""The accessibility port, over the Accessibility API."""

from __future__ import annotations

import itertools
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import TypeVar

from truehand.model.geometry import Point, Rect
from truehand.model.screen import Listing, Node, State, Window, WindowId
from truehand.platforms.desktops.macos.elements import Element, Elements, Silent
from truehand.platforms.desktops.macos.frameworks import Worker

T = TypeVar("T")
_NAMES = {
    "button": "AXButton AXMenuButton AXDisclosureTriangle",
    "cell": "AXCell",
    "checkbox": "AXCheckBox",
    "combobox": "AXComboBox AXPopUpButton",
    "dialog": "AXApplicationDialog AXApplicationAlertDialog",
    "document": "AXWebArea",
    "heading": "AXHeading",
    "image": "AXImage",
    "label": "AXStaticText",
    "link": "AXLink",
    "listitem": "AXRow",
    "menuitem": "AXMenuItem",
    "radio": "AXRadioButton",
    "slider": "AXSlider",
    "switch": "AXSwitch",
    "tab": "AXTabButton",
    "textbox": "AXTextField AXTextArea",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_WALK_TAKES = 2.0
_DEEPEST = 80
_REFS_KEPT = 20_000


class MacAccessibility:
    def __init__(
        self, elements: Elements, element_of: Callable[[WindowId], Element | None], worker: Worker
    ) -> None:
        self._elements, self._element_of, self._worker = elements, element_of, worker
        self._refs: OrderedDict[Element, str] = OrderedDict()
        self._places: dict[str, tuple[Element, Rect]] = {}
        """Each control, and what its scrolling ancestors showed, counted from its window's corner."""
        self._numbers = itertools.count()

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
        if (root := self._element_of(window.id)) is None:
            return None
        limit = time.monotonic() + _WALK_TAKES
        return await self._ask(lambda: tuple(self._walk(root, window, window.rect, None, limit, 0)) or None)

    async def refresh(self, node: Node, window: Window) -> Node | None:
        def read() -> Node | None:
            element, shown = self._places.get(node.ref, (None, window.rect))
            rect = None if element is None else self._elements.rect(element)
            rect = rect and rect.clip(shown.moved(window.rect.x, window.rect.y))
            return self._node(element, node.ref, rect, node.parent) if rect and rect.area else None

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

    def _walk(
        self, above: Element, window: Window, shown: Rect, parent: str | None, limit: float, depth: int
    ) -> Iterator[Node]:
        """Half a tree would make the other half seem absent, so one that takes too long is no tree."""
        get = self._elements.get
        rows = get(above, "AXVisibleRows")
        for element in rows or get(above, "AXChildren") or ():
            if time.monotonic() > limit or depth > _DEEPEST:
                raise Silent
            kind, whole = get(element, "AXRole"), self._elements.rect(element)
            rect = whole.clip(shown) if whole and whole.area else None
            if kind == "AXSheet" or (rect and not rect.area):
                continue
            node = rect and self._node(element, self._ref(element, window, shown), rect, parent)
            if node:
                yield node
            inner = rect if rect and kind == "AXScrollArea" else shown
            yield from self._walk(element, window, inner, node.ref if node else parent, limit, depth + 1)

    def _ref(self, element: Element, window: Window, shown: Rect) -> str:
        ref = self._refs[element] = self._refs.pop(element, "") or f"ax{next(self._numbers)}"
        self._places[ref] = (element, shown.moved(-window.rect.x, -window.rect.y))
        if len(self._refs) > _REFS_KEPT:
            del self._places[self._refs.popitem(last=False)[1]]
        return ref

    def _node(self, element: Element, ref: str, rect: Rect, parent: str | None) -> Node | None:
        get = self._elements.get
        kind, variety = get(element, "AXRole"), get(element, "AXSubrole")
        if not (role := _ROLES.get(variety) or _ROLES.get(kind)):
            return None
        masked, ticks = variety == "AXSecureTextField", role in ("checkbox", "radio", "switch")
        value = None if masked else get(element, "AXValue")
        label = get(element, "AXTitleUIElement")
        name = (
            (value if role == "label" else get(element, "AXTitle"))
            or (label is not None and get(label, "AXValue"))
            or get(element, "AXDescription")
            or get(element, "AXPlaceholderValue")
        )
        enabled = get(element, "AXEnabled")
        states: dict[State, object] = {
            "disabled": enabled is not None and not enabled,
            "checked": ticks and value == 1,
            "mixed": ticks and value == 2,
            "selected": get(element, "AXSelected") or (role == "tab" and value == 1),
            "focused": get(element, "AXFocused"),
            "editable": role == "textbox" or kind == "AXComboBox",
            "masked": masked,
            "multiline": kind == "AXTextArea",
            "expanded": get(element, "AXExpanded"),
        }
        if role == "slider" and value is not None:
            value = f"{float(value):g}"
        text = str(value) if role in ("textbox", "combobox", "slider") and value is not None else None
        held = frozenset(state for state, on in states.items() if on)
        return Node(ref, role, str(name or ""), rect, held, text, parent)
