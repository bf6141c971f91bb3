"""Builds plans with GTK 3. A look is a theme's name."""

import json
import os
import random
import sys
from pathlib import Path
from xml.etree.ElementTree import fromstring

import gi

os.environ |= {"GTK_THEME": sys.argv[1], "GDK_SCALE": sys.argv[2], "GTK_OVERLAY_SCROLLING": "0"}
gi.require_version("Gtk", "3.0")
from gi.repository import GdkPixbuf, GLib, Gtk  # noqa: E402

SYMBOLS = [
    path.stem
    for path in Path("/usr/share/icons/Adwaita/scalable").glob("[adp]*/*.svg")
    if "format" not in path.stem
]


def box(node, vertical=True):
    inner = node.tag in ("row", "column")
    made = Gtk.Box(orientation=int(vertical), spacing=int(plan.get("gap")), border_width=0 if inner else 6)
    if not vertical and all(child.tag in ("button", "tool") for child in node) and random.random() < 0.3:
        made.set_spacing(0)
        made.get_style_context().add_class("linked")
    for child in node:
        grow = not vertical and ("grow" in child.attrib or child.tag == "column")
        made.pack_start(widget := build(child), grow, True, 0)
        if not vertical and child.tag != "column":
            widget.set_valign(Gtk.Align.CENTER)
    return made


def scrolled(child, height):
    shadow = Gtk.ShadowType.IN
    return Gtk.ScrolledWindow(child=child, shadow_type=shadow, height_request=height, min_content_width=140)


def view(node):
    heads = node.get("heads").split("|")
    store = Gtk.ListStore(GdkPixbuf.Pixbuf, bool, *[str] * len(heads))
    for item in node:
        picture = item.get("icon") and GdkPixbuf.Pixbuf.new_from_file(item.get("icon"))
        store.append([picture, random.random() < 0.5, *item.get("cells").split("|")])
    if node.tag == "icons":
        return scrolled(
            Gtk.IconView(model=store, pixbuf_column=0, text_column=2, item_width=64), int(node.get("height"))
        )
    made = Gtk.TreeView(model=store, headers_visible=node.tag == "table")
    made.set_grid_lines(3 * ("ruled" in node.attrib and node.tag == "table"))
    if node[0].get("icon"):
        made.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererPixbuf(), pixbuf=0))
    elif len(node) % 3 == 0:
        made.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererToggle(), active=1))
    for number, head in enumerate(heads):
        made.append_column(Gtk.TreeViewColumn(head, Gtk.CellRendererText(), text=2 + number))
    made.get_selection().select_path(int(node.get("chosen", 99)))
    return scrolled(made, int(node.get("height")))


def image(node):
    if int(plan.get("seed")) % 2:
        return Gtk.Image(icon_name=random.choice(SYMBOLS), icon_size=Gtk.IconSize.BUTTON)
    return Gtk.Image(file=node.get("icon"))


def build(node):
    text, items, level = node.get("text", ""), node.get("items", "").split("|"), int(node.get("level", 0))
    checked = "checked" in node.attrib
    match node.tag:
        case "row" | "column" | "window":
            made = box(node, node.tag != "row")
        case "group":
            made = Gtk.Frame(label=text or None, child=box(node))
        case "tabs":
            made, chosen = Gtk.Notebook(), int(node.get("chosen", 0))
            for number, name in enumerate(items):
                made.append_page(box(node) if number == chosen else Gtk.Box(), Gtk.Label(label=name))
            made.show_all()
            made.set_current_page(chosen)
        case "menubar":
            made = Gtk.MenuBar()
            for name in items:
                made.append(Gtk.MenuItem(label=name))
        case "toolbar":
            made = Gtk.Toolbar(toolbar_style=random.choice((0, 0, 2)))
            for child in node:
                made.add(Gtk.ToolButton(icon_widget=image(child), label=plan[-1][0][0].get("text", "")))
        case "tool":
            made = Gtk.Button(child=image(node))
        case "label":
            made = Gtk.Label(label=text, xalign=0)
        case "image":
            made = image(node)
        case "button":
            made = Gtk.Button(label=text)
            made.get_style_context().add_class(
                random.choice(["suggested-action", "destructive-action", *"......"])
            )
        case "check":
            made = Gtk.CheckButton(label=text, active=checked)
        case "radio":
            made = Gtk.RadioButton(label=text)
            made.partner = Gtk.RadioButton(group=made, active=not checked)
        case "switch":
            made = Gtk.Box(spacing=8)
            made.add(Gtk.Label(label=text))
            made.add(Gtk.Switch(active=checked, valign=Gtk.Align.CENTER))
        case "entry":
            made = Gtk.Entry(
                text=text,
                visibility="masked" not in node.attrib,
                width_chars=6,
                placeholder_text=items[0] * (level < 30),
            )
            if level > 88:
                made.set_icon_from_icon_name(
                    level % 2, random.choice(("edit-find-symbolic", "edit-clear-symbolic"))
                )
        case "area":
            made = scrolled(
                Gtk.TextView(buffer=Gtk.TextBuffer(text=" ".join([text] * (level // 10))), wrap_mode=2),
                50 + level,
            )
        case "combo":
            made = Gtk.ComboBoxText(has_entry="editable" in node.attrib)
            for name in items:
                made.append_text(name)
            made.set_active(0)
        case "spin":
            made = Gtk.SpinButton(adjustment=Gtk.Adjustment(value=level, upper=100), digits=level % 3)
        case "slider":
            made = Gtk.Scale(adjustment=Gtk.Adjustment(value=level, upper=100), draw_value=False)
        case "progress":
            made = Gtk.ProgressBar(fraction=level / 100)
        case "rule":
            made = Gtk.Separator()
        case _:
            made = view(node)
    if "width" in node.attrib:
        made.props.width_request = int(node.get("width"))
    made.set_sensitive("disabled" not in node.attrib)
    return made


def descendants(widget):
    if widget.get_mapped():
        yield widget
        children = []
        if isinstance(widget, Gtk.Container):
            widget.forall(children.append)
        for child in children:
            yield from descendants(child)


def cells(tree):
    column, height = tree.get_column(0), tree.get_allocated_height()
    renderer, ours = (
        column.get_cells()[0],
        isinstance(tree.get_model(), Gtk.ListStore) and "stock" not in plan.attrib,
    )
    if not ours:
        yield "icon?", (0, 0, tree.get_allocated_width(), height), []
    for row in tree.get_model() if ours and not isinstance(renderer, Gtk.CellRendererText) else ():
        area = tree.get_cell_area(row.path, column)
        x, y = tree.convert_bin_window_to_widget_coords(area.x, area.y)
        role = "checkbox" if isinstance(renderer, Gtk.CellRendererToggle) else "icon"
        if y < height:
            shown = (x, y + 1, area.width, min(area.height - 2, height - y))
            yield role + "?" * (y + area.height > height), shown, ["checked"] * row[1]


def parts(widget):
    """Roles, boxes and states. A role that ends in ? is optional."""
    whole = _, _, width, height = 0, 0, widget.get_allocated_width(), widget.get_allocated_height()
    owned = any(widget.get_ancestor(kind) not in (None, widget) for kind in (Gtk.ComboBox, Gtk.TreeView))
    if owned:
        return
    if isinstance(widget, Gtk.CheckButton):
        reach = widget.get_child().translate_coordinates(widget, 0, 0)[0]
        yield (
            "radio" if isinstance(widget, Gtk.RadioButton) else "checkbox",
            (0, 0, reach - 1, height),
            ["checked"] * widget.get_active(),
        )
    elif isinstance(widget, Gtk.Switch):
        yield "switch", whole, ["checked"] * widget.get_active()
    elif isinstance(widget, Gtk.Button):
        yield "button" + "?" * (widget.get_relief() == Gtk.ReliefStyle.NONE), whole, []
    elif isinstance(widget, Gtk.ComboBox):
        yield from (("combobox", whole, []), ("icon", (width - 25, height // 2 - 6, 21, 12), []))
    elif isinstance(widget, Gtk.Entry):
        yield "textbox", whole, ["masked"] * (not widget.get_visibility())
        if isinstance(widget, Gtk.SpinButton):
            yield "icon?", (width - 36, 0, 36, height), []
        for area in (widget.get_icon_area(side) for side in (0, 1) if widget.get_icon_name(side)):
            yield "icon", (area.x, height // 2 - 8, area.width, 16), []
    elif isinstance(widget, Gtk.Scale | Gtk.Scrollbar):
        yield "slider" if isinstance(widget, Gtk.Scale) else "scrollbar", whole, []
    elif isinstance(widget, Gtk.Image):
        yield "icon", whole, []
    elif isinstance(widget, Gtk.Notebook):
        for number, page in enumerate(widget.get_children()):
            label = widget.get_tab_label(page)
            x, y = label.translate_coordinates(widget, 0, 0)
            tab = (x - 10, 2, label.get_allocated_width() + 20, 2 * y + label.get_allocated_height() - 2)
            yield "tab", tab, ["checked"] * (number == widget.get_current_page())
    elif isinstance(widget, Gtk.ScrolledWindow):
        child = widget.get_child()
        if isinstance(child, Gtk.TextView):
            yield "textbox", whole, []
        else:
            yield (
                "table" if isinstance(child, Gtk.TreeView) and child.get_headers_visible() else "list",
                whole,
                [],
            )
    elif isinstance(widget, Gtk.TreeView):
        yield from cells(widget)
    elif isinstance(widget, Gtk.IconView):
        for row in widget.get_model():
            if (area := widget.get_cell_rect(row.path, widget.get_cells()[0])[1]).y < height:
                yield (
                    "icon" + "?" * (area.y + area.height > height),
                    (area.x, area.y, area.width, min(area.height, height - area.y)),
                    [],
                )


def truth():
    for widget in descendants(content):
        shared = ["disabled"] * (not widget.is_sensitive()) + ["focused"] * widget.has_focus()
        for role, (x, y, width, height), states in parts(widget):
            place = [scale * n for n in (*widget.translate_coordinates(window, x, y), width, height)]
            yield {"role": role.rstrip("?"), "box": place, "states": states + shared, "optional": "?" in role}


def wait(milliseconds):
    GLib.timeout_add(milliseconds, Gtk.main_quit, priority=GLib.PRIORITY_LOW)
    Gtk.main()


scale, *size = map(int, sys.argv[2:])
settings = Gtk.Settings.get_default()
settings.props.gtk_enable_animations = False
stage = Gtk.Layout()
window = Gtk.Window(decorated=False, child=stage, default_width=size[0], default_height=size[1])
window.move(0, 0)
window.show_all()
wait(500)
for line in sys.stdin:
    plan = fromstring(line)
    random.seed(plan.get("seed"))
    settings.props.gtk_font_name = f"{plan.get('font')} {plan.get('size')}px"
    content = (
        random.choice((Gtk.FileChooserWidget, Gtk.FontChooserWidget))()
        if "stock" in plan.attrib
        else build(plan)
    )
    content.set_size_request(*size)
    stage.put(content, 0, 0)
    content.show() if "stock" in plan.attrib else content.show_all()
    if isinstance(content, Gtk.FileChooserWidget):
        content.set_current_folder("/usr/share")
    wait(600 if "stock" in plan.attrib else 50)
    random.choice(
        [content, *(one for one in descendants(content) if isinstance(one, Gtk.Entry | Gtk.CheckButton))]
    ).grab_focus()
    wait(200)
    print(
        json.dumps({"window": [0, 0, *(scale * side for side in size)], "controls": list(truth())}),
        flush=True,
    )
    content.destroy()
