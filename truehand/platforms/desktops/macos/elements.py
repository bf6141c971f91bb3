"""Reads the Accessibility API, whose every call may fail or time out."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from truehand.model.geometry import Point, Rect
from truehand.platforms.desktops.macos.frameworks import Mac, rect_of

Element = Any
INVALID_ELEMENT, CANNOT_COMPLETE, ACTION_UNSUPPORTED = -25202, -25204, -25206
_PATIENCE = 0.5
_POINT, _SIZE, _RANGE = 1, 2, 4


class Silent(Exception):
    """The program did not answer in time."""


class Elements:
    def __init__(self, mac: Mac) -> None:
        self._api = mac.services
        self.system = self._api.AXUIElementCreateSystemWide()
        self._api.AXUIElementSetMessagingTimeout(self.system, _PATIENCE)  # This sets it for every element.

    def program(self, pid: int) -> Element:
        return self._api.AXUIElementCreateApplication(pid)

    def get(self, element: Element, attribute: str) -> Any:
        error, value = self._api.AXUIElementCopyAttributeValue(element, attribute, None)
        if error == CANNOT_COMPLETE:
            raise Silent
        return None if error else value

    def exists(self, element: Element) -> bool:
        """Also if its program is too busy to say."""
        return bool(self._api.AXUIElementCopyAttributeValue(element, "AXRole", None)[0] != INVALID_ELEMENT)

    def rect(self, element: Element) -> Rect | None:
        corner, size = self.get(element, "AXPosition"), self.get(element, "AXSize")
        if corner is None or size is None:
            return None
        has_corner, corner = self._api.AXValueGetValue(corner, _POINT, None)
        has_size, size = self._api.AXValueGetValue(size, _SIZE, None)
        try:
            return rect_of(*corner, *size) if has_corner and has_size else None
        except (OverflowError, ValueError):  # What has no place may be at infinity.
            return None

    def start(self, element: Element, attribute: str) -> int | None:
        """Where a range begins."""
        if (value := self.get(element, attribute)) is None:
            return None
        is_range, extent = self._api.AXValueGetValue(value, _RANGE, None)
        return int(extent[0]) if is_range else None

    def cell(self, table: Element, row: int, column: int) -> Element | None:
        error, cell = self._api.AXUIElementCopyParameterizedAttributeValue(
            table, "AXCellForColumnAndRow", [column, row], None
        )
        if error == CANNOT_COMPLETE:
            raise Silent
        return None if error else cell

    def focused_pid(self, candidates: Iterable[int]) -> int | None:
        """Where the system does not say which program it is, the programs are asked."""
        with suppress(Silent):
            if (program := self.get(self.system, "AXFocusedApplication")) is not None:
                error, pid = self._api.AXUIElementGetPid(program, None)
                return None if error else int(pid)
        for pid in candidates:
            with suppress(Silent):
                if self.get(self.program(pid), "AXFrontmost"):
                    return pid
        return None

    def at(self, pid: int, point: Point) -> Element | None:
        error, found = self._api.AXUIElementCopyElementAtPosition(self.program(pid), point.x, point.y, None)
        return None if error else found

    def switch(self, element: Element, attribute: str, on: bool) -> None:
        self._api.AXUIElementSetAttributeValue(element, attribute, on)

    def perform(self, element: Element, action: str) -> bool:
        """False only if nothing was done. An action that opens a dialog times out, and has still worked."""
        return self._api.AXUIElementPerformAction(element, action) not in (
            ACTION_UNSUPPORTED,
            INVALID_ELEMENT,
        )
