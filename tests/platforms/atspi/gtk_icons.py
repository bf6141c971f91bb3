"""An icon view whose items are asked for before they have a place, as when a reader is quick."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

store = Gtk.ListStore(str)
for n in range(100):
    store.append([f"file-{n:02}"])
icons = Gtk.IconView(model=store, text_column=0)
pane = Gtk.ScrolledWindow(child=icons)
window = Gtk.Window(title="Icons", default_width=300, default_height=200, child=pane)
early = [icons.get_accessible().ref_accessible_child(n) for n in range(len(store))]
window.show_all()
Gtk.main()
