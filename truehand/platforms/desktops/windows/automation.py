"""UI Automation's COM interfaces, through comtypes. Every call may wait on another program."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from ctypes.wintypes import POINT
from typing import Any

from truehand.model.geometry import Point
from truehand.platforms.desktops.windows.controls import PROPERTIES, Control

_MULTITHREADED = 0
_ELEMENT, _WITH_CHILDREN, _SUBTREE = 1, 3, 7
_PATIENCE_MS = 2500
_DEEPEST = 100
_ACTIONS = (
    ("Invoke", "Invoke"),
    ("Toggle", "Toggle"),
    ("SelectionItem", "Select"),
    ("ExpandCollapse", "Expand"),
)


class Automation:
    """Raises if the system has none. Its methods raise when a program is gone or silent."""

    def __init__(self) -> None:
        vars(sys).setdefault("coinit_flags", _MULTITHREADED)  # comtypes reads it as it is imported.
        import comtypes.client

        comtypes.CoInitializeEx(_MULTITHREADED)
        self._names = names = comtypes.client.GetModule("UIAutomationCore.dll")
        self._root = root = comtypes.client.CreateObject(names.CUIAutomation8, interface=names.IUIAutomation2)
        root.ConnectionTimeout = root.TransactionTimeout = _PATIENCE_MS
        root.AutoSetFocus = False
        self._ids = {name: getattr(names, f"UIA_{name}PropertyId") for name in PROPERTIES}
        showing = root.CreatePropertyCondition(self._ids["IsOffscreen"], False)
        self._requests = {scope: root.CreateCacheRequest() for scope in (_ELEMENT, _WITH_CHILDREN, _SUBTREE)}
        for scope, request in self._requests.items():
            for number in self._ids.values():
                request.AddProperty(number)
            request.TreeScope = scope
            if scope != _ELEMENT:
                request.TreeFilter = root.CreateAndCondition(root.ControlViewCondition, showing)

    def window(self, handle: int) -> Any:
        return self._root.ElementFromHandle(handle)

    def focused(self) -> Any:
        return self._root.GetFocusedElement()

    def read(self, element: Any, *, deep: bool = False) -> Control:
        """In one request, the element with its showing children or with all its showing descendants."""
        request = self._requests[_SUBTREE if deep else _WITH_CHILDREN]
        return self._control(element.BuildUpdatedCache(request), _DEEPEST if deep else 1)

    def line(self, element: Any) -> list[Control]:
        """The element, then its ancestors."""
        line: list[Control] = []
        request, walker = self._requests[_ELEMENT], self._root.ControlViewWalker
        element = element.BuildUpdatedCache(request)
        while element and len(line) < _DEEPEST:
            line.append(self._control(element, 0))
            element = walker.GetParentElementBuildCache(element, request)
        return line

    def item(self, table: Any, row: int, column: int) -> Control:
        offered = table.GetCurrentPattern(self._names.UIA_GridPatternId)
        grid = offered.QueryInterface(self._names.IUIAutomationGridPattern)
        return self._control(grid.GetItem(row, column).BuildUpdatedCache(self._requests[_ELEMENT]), 0)

    def _control(self, element: Any, levels: int) -> Control:
        facts = {name: element.GetCachedPropertyValueEx(number, True) for name, number in self._ids.items()}
        listed = element.GetCachedChildren() if levels else None
        inside = [listed.GetElement(at) for at in range(listed.Length)] if listed else []
        # What a control does not support comes back as a COM object.
        plain = {name: fact for name, fact in facts.items() if isinstance(fact, int | float | str | tuple)}
        return Control(plain, [self._control(child, levels - 1) for child in inside], element)

    def refs_at(self, point: Point) -> list[str]:
        """The control that the program says is at the point, then its ancestors."""
        refs: list[str] = []
        element, walker = self._root.ElementFromPoint(POINT(point.x, point.y)), self._root.RawViewWalker
        while element and len(refs) < _DEEPEST:
            refs.append(Control({"RuntimeId": element.GetRuntimeId()}).ref)
            element = walker.GetParentElement(element)
        return refs

    def default_action(self, element: Any) -> Callable[[], object] | None:
        for pattern, method in _ACTIONS:
            with suppress(ValueError):  # comtypes' word for a null pointer
                offered = element.GetCurrentPattern(getattr(self._names, f"UIA_{pattern}PatternId"))
                if offered:
                    interface = getattr(self._names, f"IUIAutomation{pattern}Pattern")
                    action: Callable[[], object] = getattr(offered.QueryInterface(interface), method)
                    return action
        return None
