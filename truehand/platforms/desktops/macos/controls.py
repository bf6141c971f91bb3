"""Turns the Accessibility API's elements into the controls that a person would name."""

from __future__ import annotations

from collections.abc import Sequence

from truehand.model.geometry import Rect
from truehand.model.screen import Node, State, name_in_words
from truehand.platforms.desktops.macos.elements import Element, Elements
from truehand.platforms.spreadsheets import SHEET_COLUMNS

_NAMES = {
    "button": "AXButton AXMenuButton AXDisclosureTriangle",
    "cell": "AXCell",
    "checkbox": "AXCheckBox",
    "columnheader": "AXSortButton",
    "combobox": "AXComboBox AXPopUpButton",
    "dialog": "AXApplicationDialog AXApplicationAlertDialog",
    "document": "AXWebArea",
    "group": "AXGroup AXRadioGroup",
    "heading": "AXHeading",
    "image": "AXImage",
    "label": "AXStaticText",
    "link": "AXLink",
    "menuitem": "AXMenuItem",
    "radio": "AXRadioButton",
    "row": "AXRow",
    "scrollbar": "AXScrollBar",
    "slider": "AXSlider",
    "switch": "AXSwitch",
    "tab": "AXTabButton",
    "table": "AXTable AXOutline",
    "tabpanel": "AXTabPanel AXTabGroup",
    "textbox": "AXTextField AXTextArea",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_DEEPEST_IN_CELL = 4


def is_sheet(elements: Elements, table: Element) -> bool:
    return bool((elements.get(table, "AXColumnCount") or 0) >= SHEET_COLUMNS)


def children_of(elements: Elements, element: Element) -> Sequence[Element]:
    """Of a table, only its header and the rows in view."""
    get = elements.get
    if not (rows := get(element, "AXVisibleRows")):
        return list(get(element, "AXChildren") or ())
    header = get(element, "AXHeader")
    # A browser's header is one of the rows over again.
    titles = (get(header, "AXChildren") or ()) if header is not None else ()
    return [*(title for title in titles if get(title, "AXSubrole") == "AXSortButton"), *rows]


def node_of(elements: Elements, element: Element, ref: str, rect: Rect, parent: str | None) -> Node | None:
    get = elements.get
    kind, variety = get(element, "AXRole"), get(element, "AXSubrole")
    if not (role := _ROLES.get(variety) or _ROLES.get(kind)):
        return None
    masked, ticks = variety == "AXSecureTextField", role in ("checkbox", "radio", "switch")
    value = None if masked else get(element, "AXValue")
    name = _text_in(elements, element) if role == "cell" else _name(elements, element, role, value)
    name = name_in_words(role, name)
    if role == "group" and not name:
        return None
    if role == "row" and len(get(element, "AXChildren") or ()) < 2:
        role = "listitem"
    enabled, window = get(element, "AXEnabled"), get(element, "AXWindow") if role == "button" else None
    states: dict[State, object] = {
        "disabled": enabled is not None and not enabled,
        "checked": ticks and value == 1,
        "mixed": ticks and value == 2,
        "selected": get(element, "AXSelected") or (role == "tab" and value == 1),
        "focused": get(element, "AXFocused"),
        "editable": role == "textbox" or kind == "AXComboBox",
        "masked": masked,
        "multiline": kind == "AXTextArea",
        "invalid": role in ("textbox", "combobox") and get(element, "AXInvalid") == "true",
        "expanded": get(element, "AXExpanded"),
        "default": window is not None and get(window, "AXDefaultButton") == element,
    }
    if role == "slider" and value is not None:
        value = f"{float(value):g}"
    text = str(value) if role in ("textbox", "combobox", "slider") and value is not None else None
    held = frozenset(state for state, on in states.items() if on)
    cell = _position(elements, element, role) if role in ("cell", "columnheader") else None
    return Node(ref, role, name, rect, held, text, parent, cell)


def _name(elements: Elements, element: Element, role: str, value: object) -> str:
    get = elements.get
    if role == "tabpanel" and value is not None and not isinstance(value, str):
        return str(get(value, "AXTitle") or "")  # The value of a tab group is its current tab.
    label = get(element, "AXTitleUIElement")
    name = (
        (value if role == "label" else get(element, "AXTitle"))
        or (label is not None and get(label, "AXValue"))
        or get(element, "AXDescription")
        or get(element, "AXPlaceholderValue")
    )
    return str(name or "")


def _text_in(elements: Elements, element: Element, depth: int = 0) -> str:
    get = elements.get
    if get(element, "AXSubrole") == "AXSecureTextField":
        return ""
    if isinstance(value := get(element, "AXValue"), str) and value:
        return value
    inside = (get(element, "AXChildren") or ()) if depth < _DEEPEST_IN_CELL else ()
    return "".join(_text_in(elements, child, depth + 1) for child in inside) or str(
        get(element, "AXTitle") or ""
    )


def _position(elements: Elements, element: Element, role: str) -> tuple[int, int] | None:
    row, column = (elements.start(element, f"AX{what}IndexRange") for what in ("Row", "Column"))
    if row is not None and column is not None:
        return row, column
    if (parent := elements.get(element, "AXParent")) is None:
        return None
    row = -1 if role == "columnheader" else elements.get(parent, "AXIndex")
    siblings = list(elements.get(parent, "AXChildren") or ())
    return (int(row), siblings.index(element)) if row is not None and element in siblings else None
