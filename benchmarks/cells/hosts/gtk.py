"""GTK's tree view. It runs in the system's Python, which has PyGObject."""

import time

import gi

from benchmarks.cells.hosts import NARROW_EMS, picture_of, save_cells, sheets_for

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, Gtk, Pango  # noqa: E402

for sheet in sheets_for("gtk"):
    Gtk.Settings.get_default().set_properties(
        gtk_theme_name="HighContrast" if sheet["variant"] % 4 == 0 else "Adwaita",
        gtk_application_prefer_dark_theme=sheet["dark"],
        gtk_font_name=f"{sheet['font']}, {'Bold' * sheet['bold']} {sheet['size'] * 0.75}",
        gtk_xft_antialias=int(sheet["smoothing"] != "none"),
        gtk_xft_rgba="rgb" if sheet["smoothing"] == "subpixel" else "none",
        gtk_xft_hinting=1,
        gtk_xft_hintstyle="hintfull"
        if sheet["smoothing"] == "none" or sheet["variant"] % 5 < 2
        else "hintslight",
    )
    store = Gtk.ListStore(*[str] * len(sheet["right"]))
    for texts in sheet["rows"]:
        store.append(texts)
    view = Gtk.TreeView(model=store, enable_grid_lines=[3, 3, 0][sheet["variant"] % 3])
    for index, (right, narrow) in enumerate(zip(sheet["right"], sheet["narrow"], strict=True)):
        renderer = Gtk.CellRendererText(xalign=right, xpad=2 + sheet["slack"] // 4)
        column = Gtk.TreeViewColumn("ABCDE"[index], renderer, text=index)
        if narrow:
            renderer.set_properties(ellipsize=Pango.EllipsizeMode.END, xpad=2)
            column.set_fixed_width(NARROW_EMS * sheet["size"])
        view.append_column(column)
    window = Gtk.Window(child=view)
    window.show_all()
    view.set_cursor(Gtk.TreePath(sheet["selected"]))
    window.set_focus_visible(True)
    for _ in range(30):
        time.sleep(0.02)
        while Gtk.events_pending():
            Gtk.main_iteration()
    cells = []
    for row, texts in enumerate(sheet["rows"]):
        for column, text, narrow in zip(view.get_columns(), texts, sheet["narrow"], strict=True):
            box = view.get_background_area(Gtk.TreePath(row), column)
            room = view.get_cell_area(Gtk.TreePath(row), column).width - 4
            cut = narrow and view.create_pango_layout(text).get_pixel_size()[0] > room
            cells.append(
                [
                    text,
                    *view.convert_bin_window_to_widget_coords(box.x, box.y),
                    box.width,
                    box.height,
                    cut,
                    False,
                ]
            )
    Gdk.pixbuf_get_from_window(window.get_window(), 0, 0, *window.get_size()).savev(
        picture_of(sheet), "png", [], []
    )
    save_cells(sheet, cells)
    window.destroy()
