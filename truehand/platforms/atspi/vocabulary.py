"""AT-SPI's numbered roles and states, and what they are called here."""

from __future__ import annotations

from truehand.model.screen import State

COMBO_BOX, LABEL, LIST, MENU, PAGE_TAB, PASSWORD, POPUP_MENU, TOGGLE, STATIC = (
    11,
    29,
    31,
    33,
    37,
    40,
    41,
    62,
    116,
)
LAYERED_PANE, PAGE_TAB_LIST, ROOT_PANE, SCROLL_PANE, TOOL_BAR, VIEWPORT = 30, 38, 46, 49, 63, 68
ICON, SPIN_BUTTON, WEB_DOCUMENT = 26, 52, 95

_NUMBERS = {
    "alert": (2, 101, 102),
    "button": (43, TOGGLE, 129),
    "cell": (56,),
    "checkbox": (7,),
    "columnheader": (10, 57),
    "combobox": (COMBO_BOX,),
    "dialog": (9, 16, 19, 22),
    "document": (82, 92, 93, 94, WEB_DOCUMENT, 96),
    "group": (23, 39, 87, 99, 110),
    "heading": (83,),
    "image": (ICON, 27),
    "label": (1, LABEL, 81, STATIC),
    "link": (88,),
    "list": (LIST, 98),
    "listitem": (32,),
    "menu": (MENU, POPUP_MENU),
    "menubar": (34,),
    "menuitem": (8, 35, 45),
    "progressbar": (42, 103),
    "radio": (44,),
    "row": (90,),
    "rowheader": (47, 58),
    "scrollbar": (48,),
    "slider": (15, 51),
    "status": (54,),
    "switch": (130,),
    "tab": (PAGE_TAB,),
    "table": (55, 66),
    "terminal": (60,),
    "textbox": (12, PASSWORD, SPIN_BUTTON, 61, 77, 79),
    "tooltip": (64,),
    "tree": (65,),
    "treeitem": (91,),
}
ROLES = {number: role for role, numbers in _NUMBERS.items() for number in numbers}
"""Any other role only lays things out, and so does a group without a name."""

ACTIVE, SHOWING, VISIBLE, EDITABLE, DEFUNCT = 1 << 1, 1 << 25, 1 << 30, 1 << 7, 1 << 6
SELECTABLE, SELECTED, FOCUSABLE, FOCUSED = 1 << 22, 1 << 23, 1 << 11, 1 << 12
MULTI_LINE = 1 << 17
_ENABLED_OR_SENSITIVE, _READ_ONLY, _PRESSED = 1 << 8 | 1 << 24, 1 << 43, 1 << 20
_STATES: dict[State, int] = {
    "checked": 1 << 4,
    "editable": EDITABLE,
    "expanded": 1 << 10,
    "focused": FOCUSED,
    "modal": 1 << 16,
    "multiline": MULTI_LINE,
    "selected": SELECTED,
    "mixed": 1 << 32,
    "invalid": 1 << 36,
    "default": 1 << 39,
}


def takes_no_keys(bits: int) -> bool:
    """Although it is enabled."""
    return bool(bits & _ENABLED_OR_SENSITIVE) and not bits & (EDITABLE | FOCUSABLE)


def states_of(bits: int, role: int) -> frozenset[State]:
    states = {state for state, bit in _STATES.items() if bits & bit}
    # Chromium does not call a read-only input enabled, though a script may make a drop-down list of it.
    only_chooses = bits & _READ_ONLY and bits & FOCUSABLE
    # The icons of a desktop or a file manager may never be called enabled.
    if not (bits & _ENABLED_OR_SENSITIVE or only_chooses or role == ICON):
        states.add("disabled")
    if bits & _READ_ONLY or ROLES.get(role) == "table":  # It is the cells that take text.
        states.discard("editable")
    if bits & _READ_ONLY and ROLES.get(role) == "textbox" and not bits & EDITABLE:
        states.add("readonly")
    if role == TOGGLE and bits & _PRESSED:
        states.add("checked")
    if role == PASSWORD:
        states.add("masked")
    if ROLES.get(role) != "textbox":
        states.discard("multiline")
    return frozenset(states)
