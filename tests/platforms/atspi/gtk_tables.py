"""A GTK 3 window with a long tree view on a tab page, and a frame."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

store = Gtk.ListStore(str, str, str, str)
for n in range(3000):
    store.append(["folder", f"Entry {n}", "" if n % 2 else f"-{n}.50", "北京"])
view = Gtk.TreeView(model=store)
view.append_column(first := Gtk.TreeViewColumn("Name", Gtk.CellRendererPixbuf(), icon_name=0))
first.pack_start(text := Gtk.CellRendererText(), True)
first.add_attribute(text, "text", 1)
for number, title in ((2, "Credit"), (3, "City")):
    view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=number))
tabs = Gtk.Notebook()
tabs.append_page(Gtk.ScrolledWindow(child=view), Gtk.Label(label="Entries"))
tabs.append_page(Gtk.Label(label="Nothing here"), Gtk.Label(label="Other"))
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.pack_start(tabs, True, True, 0)
box.add(Gtk.Frame(label="Billing", child=(button := Gtk.Button(label="Far down"))))
button.connect("clicked", lambda _: view.scroll_to_cell(Gtk.TreePath(2000)))
Gtk.Window(title="Accounts", child=box, default_width=400, default_height=300).show_all()
Gtk.main()
