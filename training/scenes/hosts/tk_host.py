"""Builds plans with Tk. A look is a ttk theme's name, or `plain` for the older widgets."""

import json
import random
import sys
import time
import tkinter as tk
from tkinter import font, ttk
from xml.etree.ElementTree import fromstring

from ttkthemes import ThemedStyle


def fill(widget, node):
    gap = int(plan.get("gap"))
    for child in node:
        made = build(widget, child)
        if node.tag in ("row", "toolbar"):
            grow = "grow" in child.attrib or child.tag == "column"
            made.pack(
                side="left",
                padx=gap // 2,
                expand=grow,
                fill="x",
                anchor="n" if child.tag == "column" else "center",
            )
        else:
            made.pack(
                padx=3,
                pady=gap // 2,
                anchor="w",
                fill="none" if child.tag in ("check", "radio", "switch") else "x",
            )
    return widget


def picture(node):
    kept.append(tk.PhotoImage(file=node.get("icon")))
    return kept[-1]


def view(parent, node):
    frame, rows = kit.Frame(parent), [item.get("cells").split("|") for item in node]
    lines, heads = int(node.get("height")) // 24, node.get("heads").split("|")
    if node.tag == "table":
        made = ttk.Treeview(frame, columns=list(range(len(heads))), show="headings", height=lines)
        for number, head in enumerate(heads):
            made.heading(number, text=head)
            made.column(number, width=80)
        for number, row in enumerate(rows):
            made.insert("", "end", number, values=row)
        made.selection_set(1)
    else:
        made = tk.Listbox(frame, height=lines, exportselection=False)
        made.insert(0, *(row[0] for row in rows))
        made.selection_set(node.get("chosen", 99))
    made.pack(side="left", fill="both", expand=True)
    found.append((made, "table" if node.tag == "table" else "list", []))
    if "ruled" in node.attrib:
        bar = kit.Scrollbar(frame, command=made.yview)
        bar.pack(side="left", fill="y")
        made["yscrollcommand"] = bar.set
        found.append((bar, "scrollbar", []))
    return frame


def build(parent, node):
    text, items, level = node.get("text", ""), node.get("items", "").split("|"), int(node.get("level", 0))
    letters, role = int(node.get("width", 0)) // 10, None
    if "disabled" in node.attrib and look in ("arc", "breeze"):
        node.attrib.pop("checked", None)  # These draw a disabled tick box empty whatever its value.
    match node.tag:
        case "row" | "column" | "window" | "toolbar":
            made = fill(kit.Frame(parent), node)
        case "group":
            made = fill(kit.LabelFrame(parent, text=text), node)
        case "tabs":
            made, chosen, role = ttk.Notebook(parent), int(node.get("chosen", 0)), "tab"
            for number, name in enumerate(items):
                made.add(fill(kit.Frame(made), node) if number == chosen else kit.Frame(made), text=name)
            made.select(chosen)
        case "menubar":
            made = kit.Label(parent, text="     ".join(items), anchor="w", relief="raised")
        case "tool":
            made, role = kit.Button(parent, image=picture(node)), "button"
        case "label":
            made = kit.Label(parent, text=text, width=letters, anchor="w")
        case "image":
            made, role = kit.Label(parent, image=picture(node)), "icon"
        case "button":
            made, role = kit.Button(parent, text=text), "button"
        case "check" | "switch":
            kept.append(tk.IntVar(value=int("checked" in node.attrib)))
            made, role = kit.Checkbutton(parent, text=text, variable=kept[-1]), "checkbox"
        case "radio":
            kept.append(tk.IntVar(value=int("checked" in node.attrib)))
            made, role = kit.Radiobutton(parent, text=text, variable=kept[-1], value=1), "radio"
        case "entry":
            made, role = (
                kit.Entry(parent, width=letters, show=random.choice("*•●") * ("masked" in node.attrib)),
                "textbox",
            )
            made.insert(0, text)
        case "spin":
            made, role = kit.Spinbox(parent, width=letters), "textbox"
            made.insert(0, level)
        case "area":
            made, role = tk.Text(parent, width=letters, height=2 + level // 25), "textbox"
            made.insert("1.0", " ".join([text] * (level // 15)))
            node.attrib.pop("disabled", None)  # It would look no different.
        case "combo":
            made, role = (
                ttk.Combobox(
                    parent, width=letters, state="normal" if "editable" in node.attrib else "readonly"
                ),
                "combobox",
            )
            made.set(items[0])
        case "slider":
            made, role = ttk.Scale(parent, value=level / 100), "slider"
            node.attrib.pop("disabled", None)
        case "progress":
            made = ttk.Progressbar(parent, value=level)
        case "rule":
            made = ttk.Separator(parent)
        case _:
            made = view(parent, node)
    if "disabled" in node.attrib:
        made["state"] = "disabled"
    if role:
        found.append(
            (made, role, [state for state in ("checked", "disabled", "masked") if state in node.attrib])
        )
    return made


def parts(widget, role, states):
    """Roles, boxes and states. A role that ends in ? is optional."""
    whole = _, _, width, height = 0, 0, widget.winfo_width(), widget.winfo_height()
    if role in ("checkbox", "radio"):
        if isinstance(widget, ttk.Widget):
            inside = [x for x in range(40) if "indicator" in widget.identify(x, height // 2)]
            yield role, (inside[0], 0, len(inside), height), states
        else:
            yield role, (2, 2, width - usual.measure(widget["text"]) - 7, height - 4), states
    elif role == "tab":
        under = [widget.tk.call(widget, "identify", "tab", x, 12) for x in range(width)]
        page = widget.nametowidget(widget.select())
        for number in set(under) - {""}:
            yield (
                role,
                (under.index(number), 1, under.count(number), page.winfo_y() - 2),
                ["checked"] * (number == widget.index(page)),
            )
    else:
        yield role, whole, states
        if role == "combobox" or "Spinbox" in widget.winfo_class():
            yield "icon?", (width - 22, 0, 22, height), []
        if role == "button" and widget["image"]:
            yield (
                "icon",
                (width // 2 - 12, 3, 24, height - 6) if width > 30 else (3, 3, width - 6, height - 6),
                [],
            )


def truth():
    for widget, *control in found:
        for role, (x, y, width, height), states in parts(widget, *control) if widget.winfo_viewable() else ():
            place = [widget.winfo_rootx() + x, widget.winfo_rooty() + y, width, height]
            focused = ["focused"] * (root.focus_get() is widget)
            yield {
                "role": role.rstrip("?"),
                "box": place,
                "states": states + focused,
                "optional": "?" in role,
            }


look, scale = sys.argv[1], float(sys.argv[2])
size = [round(int(side) * scale) for side in sys.argv[3:]]
root, kit = tk.Tk(), tk if look == "plain" else ttk
root.geometry("{}x{}+0+0".format(*size))
if kit is ttk:
    (ttk.Style() if look in ttk.Style().theme_names() else ThemedStyle(root)).theme_use(look)
    root["background"] = ttk.Style().lookup("TFrame", "background") or "white"
root.wait_visibility()
usual = font.nametofont("TkDefaultFont")
content = tk.Frame(root)
for line in sys.stdin:
    content.destroy()
    plan, found, kept = fromstring(line), [], []
    random.seed(plan.get("seed"))
    for name in ("TkDefaultFont", "TkTextFont", "TkHeadingFont"):
        font.nametofont(name).configure(family=plan.get("font"), size=-round(int(plan.get("size")) * scale))
    content = build(root, plan)
    content.place(x=0, y=0)
    random.choice(
        [root, *(widget for widget, role, states in found if role == "textbox" and "disabled" not in states)]
    ).focus_force()
    for _ in range(4):  # Each level of frames is drawn only after the server has answered for the one above.
        root.update()
        root.winfo_pointerx()
        time.sleep(0.02)
    print(
        json.dumps({"window": [root.winfo_rootx(), root.winfo_rooty(), *size], "controls": list(truth())}),
        flush=True,
    )
