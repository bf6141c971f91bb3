"""Prints the controls that the accessibility tree shows in the active window, as JSON."""

import json

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi  # noqa: E402

State = Atspi.StateType
ROLES = {
    "button": ("push button", "toggle button", "push button menu"),
    "textbox": ("text", "entry", "password text", "spin button"),
    "combobox": ("combo box",),
    "checkbox": ("check box",),
    "radio": ("radio button",),
    "tab": ("page tab",),
    "slider": ("slider",),
    "scrollbar": ("scroll bar",),
    "table": ("table", "tree table", "tree"),
    "list": ("list", "list box"),
}


def children(node, most=200):
    return filter(
        None, (node.get_child_at_index(number) for number in range(min(node.get_child_count(), most)))
    )


def walk(node, clip):
    states, kind = node.get_state_set(), node.get_role_name()
    if not states.contains(State.SHOWING) or kind in ("menu", "menu bar", "popup menu"):
        return
    role = next((role for role, kinds in ROLES.items() if kind in kinds), None)
    is_gtk = node.get_toolkit_name() == "gtk"
    if kind == "layered pane" and is_gtk:  # An icon view. In Qt it is a stack of pages.
        role = "list"
    area = node.get_extents(Atspi.CoordType.SCREEN) if role or kind == "scroll pane" else None
    if area:
        box = [area.x, area.y, area.x + area.width, area.y + area.height]
        if role == "tab" and is_gtk:  # It gives the box of the tab's label.
            box = [edge + margin for edge, margin in zip(box, (-10, -3, 10, 3), strict=True)]
        shown = [*map(max, box[:2], clip[:2]), *map(min, box[2:], clip[2:])]
    if role == "table" and not any(
        "header" in child.get_role_name() and child.get_name() for child in children(node, 3)
    ):
        role = "list"
    if role and shown[2] > shown[0] and shown[3] > shown[1]:
        has = {
            "checked": states.contains(
                State.CHECKED if role != "tab" else State.SELECTED if is_gtk else State.FOCUSED
            ),
            "mixed": states.contains(State.INDETERMINATE),
            "disabled": not states.contains(State.SENSITIVE),
            "focused": states.contains(State.FOCUSED),
            "masked": kind == "password text",
        }
        # An editor's page has no edge of its own.
        optional = (shown != box and role not in ("list", "table")) or (
            role == "textbox" and area.height > 250
        )
        yield {
            "role": role,
            "box": shown,
            "states": [name for name in has if has[name]],
            "optional": optional,
        }
    if role in (None, "tab") or kind == "list box" or (role == "checkbox" and area.height > 50):
        for child in children(node):
            if role != "tab" or states.contains(State.SELECTED):
                yield from walk(child, shown if kind == "scroll pane" else clip)


found = []
for program in children(Atspi.get_desktop(0)):
    for window in children(program):
        if window.get_state_set().contains(State.ACTIVE):
            found = list(walk(window, [0, 0, 9999, 9999]))
print(json.dumps(found))
