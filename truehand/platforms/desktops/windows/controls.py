"""Turns UI Automation's elements into the controls that a person would name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from truehand.model.geometry import Rect
from truehand.model.screen import CELL_ROLES, CONTAINER_ROLES, Listing, Node, State, name_in_words
from truehand.platforms.spreadsheets import SHEET_COLUMNS, position_named

PROPERTIES = (
    *("RuntimeId", "ControlType", "Name", "BoundingRectangle", "IsOffscreen", "AriaRole"),
    *("IsEnabled", "HasKeyboardFocus", "IsPassword", "LegacyIAccessibleState", "WindowIsModal"),
    *("ValueValue", "ValueIsReadOnly", "RangeValueValue", "ToggleToggleState", "SelectionItemIsSelected"),
    *("ExpandCollapseExpandCollapseState", "IsScrollPatternAvailable", "NativeWindowHandle"),
    *("GridColumnCount", "GridItemRow", "GridItemColumn", "IsDataValidForForm"),
)
"""Each is `UIA_…PropertyId`."""

_TEXT, _DOCUMENT, _WINDOW = 50020, 50030, 50032
_EDIT, _SCROLL_BAR, _TAB_ITEM, _CUSTOM, _DATA_ITEM, _TITLE_BAR = 50004, 50014, 50019, 50025, 50029, 50037
_VAST = (50008, 50018, _TAB_ITEM, 50023, _CUSTOM, 50028, _DOCUMENT, _WINDOW, 50033, 50036)
"""Lists, tab controls, trees, tables, panes and others that may hold any number of controls."""
_ROLES = {
    50000: "button",
    50002: "checkbox",
    50003: "combobox",
    _EDIT: "textbox",
    50005: "link",
    50006: "image",
    50007: "listitem",
    50008: "list",
    50009: "menu",
    50010: "menubar",
    50011: "menuitem",
    50012: "progressbar",
    50013: "radio",
    _SCROLL_BAR: "scrollbar",
    50015: "slider",
    50017: "status",
    _TAB_ITEM: "tab",
    _TEXT: "label",
    50022: "tooltip",
    50023: "tree",
    50024: "treeitem",
    50026: "group",
    50028: "table",
    _DATA_ITEM: "cell",
    _DOCUMENT: "document",
    50031: "button",
    _WINDOW: "dialog",
    50035: "columnheader",
    50036: "table",
}
_ARIA_ROLES = {
    "alertdialog": "alert",
    **{role: role for role in ("alert", "dialog", "heading", "switch", "tabpanel", "row")},
    **{role: role for role in ("columnheader", "rowheader")},
}
_NAMED_UNSEEN = ("document", "dialog", "alert", "status", *CONTAINER_ROLES)
_LEGACY_CHECKED, _LEGACY_DEFAULT = 0x10, 0x100
_NOWHERE = Rect(0, 0, 0, 0)


@dataclass(slots=True)
class Control:
    facts: Mapping[str, Any]
    """By name in `PROPERTIES`. One that the control does not support is absent."""
    children: Sequence[Control] = ()
    """Those that have been read."""
    element: Any = None

    @property
    def ref(self) -> str:
        return ".".join(map(str, self.facts.get("RuntimeId") or ()))

    @property
    def rect(self) -> Rect:
        return Rect(*map(round, self.facts.get("BoundingRectangle") or (0, 0, 0, 0)))

    @property
    def kind(self) -> int:
        return int(self.facts.get("ControlType", 0))

    @property
    def name(self) -> str:
        return str(self.facts.get("Name") or "").strip()

    @property
    def is_sheet(self) -> bool:
        return bool(self.facts.get("GridColumnCount", 0) >= SHEET_COLUMNS)

    @property
    def is_vast(self) -> bool:
        return self.kind in _VAST

    @property
    def is_leaf(self) -> bool:
        return self.kind in (_EDIT, _SCROLL_BAR)

    def has_content(self, other_windows: Sequence[int]) -> bool:
        """A window's dialogs are listed among its children, and are left to be asked for themselves."""
        return self.kind != _TITLE_BAR and self.facts.get("NativeWindowHandle") not in other_windows

    def view_inside(self, view: Rect) -> Rect:
        return view.clip(self.rect) if self.facts.get("IsScrollPatternAvailable") else view

    def walk(self) -> Iterator[Control]:
        yield self
        for child in self.children:
            yield from child.walk()


def nodes_of(window: Control, view: Rect, other_windows: Sequence[int] = ()) -> Listing:
    nodes: list[Node] = []
    sheets: list[Node] = []

    def add(controls: Sequence[Control], view: Rect, parent: Node | None, in_page: bool) -> None:
        for control in _with_whole_sentences(controls) if in_page else controls:
            if not control.has_content(other_windows):
                continue
            in_sheet = any(sheet.rect.overlaps(control.rect) for sheet in sheets)
            node = _node(control, view, parent, in_sheet=in_sheet)
            nodes.extend([node] if node else [])
            sheets.extend([node] if node and control.is_sheet else [])
            page = node and _page_of(control, node, view)
            nodes.extend([page] if page else [])
            if control.kind != _SCROLL_BAR:
                inner = control.view_inside(view)
                add(control.children, inner, page or node or parent, in_page or control.kind == _DOCUMENT)

    add(window.children, view, None, False)
    return Listing((_headed(node, nodes) for node in nodes), (), sheets)


def cell_node(control: Control, table: Node, *, in_sheet: bool) -> Node | None:
    """Also for one that is out of view."""
    whole = replace(control, facts={**control.facts, "IsOffscreen": False, "BoundingRectangle": (0, 0, 2, 2)})
    node = _node(whole, whole.rect, table, in_sheet=in_sheet)
    shows = control.rect.overlaps(table.rect) and not control.facts.get("IsOffscreen")
    return node and replace(node, rect=control.rect.clip(table.rect) if shows else _NOWHERE)


def _page_of(control: Control, tab: Node, view: Rect) -> Node | None:
    """WPF hangs a page's contents under its tab."""
    parts = [child.rect.clip(view) for child in control.children] if control.kind == _TAB_ITEM else []
    if not (outside := [rect for rect in parts if rect.area and not tab.rect.contains(rect.center)]):
        return None
    return Node(f"{tab.ref}#page", "tabpanel", tab.name, Rect.around(outside), parent=tab.parent)


def _headed(node: Node, nodes: Sequence[Node]) -> Node:
    """A header that is not one of the grid's items belongs to the nearest cell below it, or right of it."""
    if node.role != "columnheader" or node.cell:
        return node
    middle, placed = node.rect.center, [each for each in nodes if each.role == "cell" and each.cell]
    beside = [n for n in placed if n.rect.y <= middle.y < n.rect.bottom and n.rect.x >= middle.x]
    if (cell := min(beside, key=lambda n: n.rect.x, default=None)) and cell.rect.x <= node.rect.right + 2:
        return replace(node, role="rowheader", cell=cell.cell and (cell.cell[0], -1))
    below = [n for n in placed if n.rect.x <= middle.x < n.rect.right and n.rect.y >= middle.y]
    if (cell := min(below, key=lambda n: n.rect.y, default=None)) and cell.rect.y <= node.rect.bottom + 8:
        return replace(node, cell=cell.cell and (-1, cell.cell[1]))
    return node


def _role(control: Control) -> str | None:
    facts = control.facts
    if role := _ARIA_ROLES.get(facts.get("AriaRole", "")):
        return role
    if control.kind == _DATA_ITEM and any("GridItemRow" in child.facts for child in control.children):
        return "row"
    if control.kind in (_EDIT, _TEXT, _CUSTOM) and "GridItemRow" in facts:
        return "cell"
    if control.kind == _DOCUMENT and facts.get("ValueIsReadOnly") is False:
        return "textbox"
    return _ROLES.get(control.kind)


def _node(control: Control, view: Rect, parent: Node | None, *, in_sheet: bool) -> Node | None:
    facts, rect, role = control.facts, control.rect.clip(view), _role(control)
    name, writable, cell = name_in_words(role, control.name), facts.get("ValueIsReadOnly") is False, None
    if not (role and control.ref) or facts.get("IsOffscreen") or min(rect.width, rect.height) < 2:
        return None
    echo = parent and name == parent.name and parent.role not in _NAMED_UNSEEN
    if (role in ("label", "image", "group") and not name) or (role == "label" and echo):
        return None
    if role in CELL_ROLES and "GridItemRow" in facts:
        cell = position_named(name) if in_sheet else (facts["GridItemRow"], facts.get("GridItemColumn", 0))
    # A cell is often named by its column or its address.
    if role == "cell" and ((text := _value(facts, role)) is not None or in_sheet):
        name = text or ""
    chosen = facts.get("SelectionItemIsSelected")
    ticked = facts.get("ToggleToggleState") == 1 or facts.get("LegacyIAccessibleState", 0) & _LEGACY_CHECKED
    states: dict[State, object] = {
        "disabled": facts.get("IsEnabled") is False,
        "checked": ticked or (role == "radio" and chosen),
        "mixed": facts.get("ToggleToggleState") == 2,
        "selected": chosen and role != "radio",
        "focused": facts.get("HasKeyboardFocus"),
        "editable": writable and role in ("textbox", "cell"),
        "readonly": role == "textbox" and facts.get("ValueIsReadOnly"),
        "masked": facts.get("IsPassword"),
        "multiline": role == "textbox" and control.kind == _DOCUMENT,
        "expanded": facts.get("ExpandCollapseExpandCollapseState") in (1, 2),
        "default": role == "button" and facts.get("LegacyIAccessibleState", 0) & _LEGACY_DEFAULT,
        "modal": facts.get("WindowIsModal"),
        "invalid": role in ("textbox", "combobox") and facts.get("IsDataValidForForm") is False,
    }
    held = frozenset(state for state, holds in states.items() if holds)
    return Node(
        control.ref, role, name, rect, held, _value(facts, role), parent.ref if parent else None, cell
    )


def _value(facts: Mapping[str, Any], role: str) -> str | None:
    if role in ("slider", "progressbar") and "RangeValueValue" in facts:
        return f"{facts['RangeValueValue']:g}"
    if role in ("textbox", "combobox", "cell") and "ValueValue" in facts and not facts.get("IsPassword"):
        return str(facts["ValueValue"] or "").replace("\r\n", "\n").replace("\r", "\n")
    return None  # That of a link or a page is its address, which is not on the screen.


def _with_whole_sentences(controls: Sequence[Control]) -> list[Control]:
    """A browser splits "Not <b>saved</b>" in two, and the second part alone would say the opposite."""
    joined: list[Control] = []
    for control in controls:
        last = joined[-1] if joined else None
        if last and _is_run(last) and _is_run(control) and _follows(last.rect, control.rect):
            name = f"{last.facts['Name']}{control.facts['Name']}"
            area = Rect.around([last.rect, control.rect]).as_tuple()
            joined[-1] = replace(last, facts={**last.facts, "Name": name, "BoundingRectangle": area})
        else:
            joined.append(control)
    return joined


def _is_run(control: Control) -> bool:
    heading = control.facts.get("AriaRole") == "heading"
    return control.kind == _TEXT and bool(control.facts.get("Name")) and not (heading or control.children)


def _follows(before: Rect, after: Rect) -> bool:
    """On the same line with no gap."""
    reach = min(before.height, after.height) // 2
    return after.x > before.x and before.grown(reach, -reach // 2).overlaps(after)
