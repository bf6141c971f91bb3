"""Builds plans from Windows' own control classes, under Wine. A look is `themed` or `classic`."""

import ctypes
import json
import random
import sys
import time
from ctypes import byref, wintypes
from xml.etree.ElementTree import fromstring

user, gdi = ctypes.windll.user32, ctypes.windll.gdi32
CHILD, VISIBLE, DISABLED, POPUP, SCROLLS, SUNKEN = (
    0x40000000,
    0x10000000,
    0x8000000,
    0x80000000,
    0x200000,
    0x200,
)
SET_FONT, SET_CHECK, ADD_CHOICE, CHOOSE, ADD_LINE, CHOOSE_LINE = 0x30, 0xF1, 0x143, 0x14E, 0x180, 0x186
ADD_TAB, TAB_RECT, CHOOSE_TAB, SET_POSITION = 0x133E, 0x130A, 0x130C, 0x405
send = user.SendMessageW


class TabItem(ctypes.Structure):
    _fields_ = (("mask", ctypes.c_uint * 3), ("text", ctypes.c_wchar_p), ("rest", ctypes.c_void_p * 2))


def create(kind, text, style, box, extended=0):
    made = user.CreateWindowExW(extended, kind, text, CHILD | VISIBLE | style, *box, page, None, None, None)
    send(made, SET_FONT, font, 0)
    if look == "classic":
        ctypes.windll.uxtheme.SetWindowTheme(made, "", "")
    return made


def report(role, box, states=(), optional=False):
    found.append({"role": role, "box": box, "states": list(states), "optional": optional})


def across(node, x, y, width):
    widths = [round(int(child.get("width", 0)) * scale) or 7 * size for child in node]
    if sum(widths) + gap * len(widths) > width or node[0].tag == "column":
        widths = [width // len(widths) - gap] * len(widths)
    heights = []
    for child, share in zip(node, widths, strict=True):
        heights.append(build(child, x, y, share))
        x += share + gap
    return max(heights)


def down(node, x, y, width):
    height = 0
    for child in node:
        height += build(child, x, y + height, width) + gap
    return height


def tabs(node, x, y, width):
    made, chosen, names = (
        create("SysTabControl32", "", 0, (x, y, width, line + 4)),
        int(node.get("chosen", 0)),
        node.get("items").split("|")[:3],
    )
    for number, name in enumerate(names):
        send(made, ADD_TAB, number, byref(TabItem((1, 0, 0), name)))
    send(made, CHOOSE_TAB, chosen, 0)
    for number in range(len(names)):
        send(made, TAB_RECT, number, byref(rect := wintypes.RECT()))
        box = [x + rect.left, y + rect.top, rect.right - rect.left, rect.bottom - rect.top]
        report("tab", box, ["checked"] * (number == chosen), rect.right > width)
    return line + 10 + down(node, x + 4, y + line + 10, width - 8)


def build(node, x, y, width):
    """Returns the height that it took."""
    text, items, level = node.get("text", ""), node.get("items", "").split("|"), int(node.get("level", 0))
    states = [state for state in ("checked", "disabled", "masked") if state in node.attrib]
    style, box, bar = DISABLED * ("disabled" in states), [x, y, width, line], user.GetSystemMetrics(2)
    match node.tag:
        case "row":
            return across(node, x, y, width)
        case "column" | "window":
            return down(node, x, y, width)
        case "tabs":
            return tabs(node, x, y, width)
        case "group":
            box[3] = line + 6 + down(node, x + 8, y + line, width - 16)
            create("Button", text, 7, box)
        case "menubar" | "label":
            create("Static", text or "    ".join(items), 0x200, box)
        case "button":
            box[2] = min(width, 12 * size)
            create("Button", text, style | (random.random() < 0.2), box)
            report("button", box, states)
        case "check" | "switch" | "radio":
            send(
                create("Button", text, style | (4 if node.tag == "radio" else 2), box),
                SET_CHECK,
                "checked" in states,
                0,
            )
            report("radio" if node.tag == "radio" else "checkbox", [x, y, 15, line], states)
        case "entry" | "spin" | "area":
            box[3] += level * (node.tag == "area")
            create(
                "Edit",
                text,
                style | 0x80 | 0x20 * ("masked" in states) | 4 * (node.tag == "area"),
                box,
                SUNKEN,
            )
            report("textbox", box, states)
        case "combo":
            made = create("ComboBox", "", style | (2 if "editable" in node.attrib else 3), (x, y, width, 200))
            send(made, ADD_CHOICE, 0, items[0])
            send(made, CHOOSE, 0, 0)
            user.GetClientRect(made, byref(rect := wintypes.RECT()))
            box[3] = rect.bottom
            report("combobox", box, states)
            report("icon", [x + width - bar - 3, y, bar + 3, box[3]], optional=True)
        case "slider":
            send(create("msctls_trackbar32", "", style, box), SET_POSITION, 1, level)
            report("slider", box, states)
        case "list" | "icons" | "table":
            box[3] = int(node.get("height"))
            made = create("ListBox", "", 0x1100 | SCROLLS if "ruled" in node.attrib else 0x100, box, SUNKEN)
            for item in node:
                send(made, ADD_LINE, 0, item.get("cells").split("|")[0])
            send(made, CHOOSE_LINE, int(node.get("chosen", -1)), 0)
            report("list", box)
            if "ruled" in node.attrib:
                report("scrollbar", [x + width - bar - 2, y + 2, bar, box[3] - 4])
        case _:
            return 0
    return box[3]


def paint():
    message = wintypes.MSG()
    for _ in range(5):
        while user.PeekMessageW(byref(message), None, 0, 0, 1):
            user.DispatchMessageW(byref(message))
        time.sleep(0.06)


look, scale = sys.argv[1], float(sys.argv[2])
whole = [0, 0, *(round(int(side) * scale) for side in sys.argv[3:])]
ctypes.windll.comctl32.InitCommonControls()
window = user.CreateWindowExW(0, "#32770", "", POPUP | VISIBLE, *whole, None, None, None, None)
page = None
for text in sys.stdin:
    user.DestroyWindow(page)
    plan, found = fromstring(text), []
    random.seed(plan.get("seed"))
    size, gap = round(int(plan.get("size")) * scale), int(plan.get("gap")) + 2
    line = size + random.randint(9, 14)
    font = gdi.CreateFontW(-size, *[0] * 12, "WenQuanYi Micro Hei")
    page = user.CreateWindowExW(0, "#32770", "", CHILD | VISIBLE, *whole, window, None, None, None)
    build(plan, 8, 8, whole[2] - 8)
    paint()
    print(json.dumps({"window": whole, "controls": found}), flush=True)
