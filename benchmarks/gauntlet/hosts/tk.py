"""Scenes in Tk, which has no accessibility tree: pixels are all there is."""

from __future__ import annotations

import sys
import tkinter as tk
from collections.abc import Callable
from tkinter import ttk
from typing import Any

from benchmarks.gauntlet.hosts.player import WINDOWS, Json, Player

MODIFIERS = ("Shift", "Control", "Alt", "Super", "Meta", "ISO_Level", "Caps_Lock", "Num_Lock")


class TkPlayer(Player):
    def __init__(self, program: str) -> None:
        super().__init__()
        self.program = program
        self.root = tk.Tk(className=program)
        self.root.withdraw()
        self.widgets: dict[str, Any] = {}
        self.insides: dict[str, tk.Misc] = {}
        self.variables: dict[str, tk.Variable] = {}
        self.pictures: list[tk.PhotoImage] = []
        self.setting = False
        for button in (1, 2, 3):
            self.root.bind_all(f"<Button-{button}>", lambda event: self.log("press", self._owner(event)))
        self.root.bind_all("<Key>", self._key)
        self.root.tk.createfilehandler(0, tk.READABLE, lambda *_: self.read_commands())

    def create(self, spec: Json) -> None:
        name, kind = spec["id"], spec["type"]
        if kind in WINDOWS:
            self.widgets[name] = self.insides[name] = self._window(spec)
            return
        widget = self.widgets[name] = self._control(spec, self.insides[spec["parent"]])
        self.insides.setdefault(name, widget)
        if kind == "button":
            widget.bind("<Enter>", lambda _: self.log("enter", name))
            widget.bind("<Leave>", lambda _: self.log("leave", name))
        elif kind == "entry":
            widget.bind("<FocusOut>", lambda _: self.commit(name))

    def _window(self, spec: Json) -> tk.Toplevel:
        window = tk.Toplevel(self.root, class_=self.program)
        window.withdraw()
        window.protocol("WM_DELETE_WINDOW", lambda: self.asked_to_close(spec["id"]))
        if spec["type"] == "notice":
            window.overrideredirect(True)
            window.attributes("-type", "notification")
        elif spec["type"] == "splash":
            window.attributes("-type", "splash")
        elif spec["type"] == "dialog":
            window.attributes("-type", "dialog")
            if "main" in self.widgets:
                window.transient(self.widgets["main"])
        if spec.get("on_top"):
            window.attributes("-topmost", True)
        return window

    def _control(self, spec: Json, parent: tk.Misc) -> tk.Widget:
        name, font = spec["id"], (self.scene["font"], -self.scene["font_size"])
        look = {"font": font, "fg": spec["fg"], "highlightthickness": 0}
        active = {"activebackground": spec["hover"], "activeforeground": spec["fg"]}
        match spec["type"]:
            case "label":
                return tk.Label(parent, anchor="w", justify="left", **look)
            case "button":
                if "picture" in spec:
                    self.pictures.append(tk.PhotoImage(file=spec["picture"]))
                    look |= {"image": self.pictures[-1], "relief": "flat"}
                look |= {"disabledforeground": self.scene["greyed"], **active}
                return tk.Button(parent, command=lambda: self._clicked(name), **look)
            case "entry":
                look |= {"show": "•" if spec.get("masked") else "", "insertbackground": spec["fg"]}
                return tk.Entry(parent, textvariable=self._variable(name, tk.StringVar()), **look)
            case "editor":
                return tk.Text(parent, insertbackground=spec["fg"], **look)
            case "check":
                look |= {"anchor": "w", "selectcolor": self.scene["field"], **active}
                return tk.Checkbutton(parent, variable=self._variable(name, tk.BooleanVar()), **look)
            case "select":
                self.root.option_add("*TCombobox*Listbox.font", font)
                chosen = self._variable(name, tk.StringVar())
                return ttk.Combobox(
                    parent, textvariable=chosen, values=spec["options"], state="readonly", font=font
                )
            case "list":
                return self._list(spec, parent)
        return tk.Frame(parent, borderwidth=1, relief="solid")

    def _clicked(self, name: str) -> None:
        # A Tk button leaves the focus where it is, so a Tk program commits its fields itself.
        for field in self.specs:
            self.commit(field)
        self.log("click", name)

    def _list(self, spec: Json, parent: tk.Misc) -> tk.Canvas:
        size = {"width": spec["box"][2], "height": spec["length"]}
        canvas = tk.Canvas(parent, scrollregion=(0, 0, *size.values()), yscrollincrement=20)
        self.insides[spec["id"]] = inside = tk.Frame(canvas, bg=spec["bg"], **size)
        canvas.create_window(0, 0, window=inside, anchor="nw")
        bar = tk.Scrollbar(canvas, command=canvas.yview)
        bar.pack(side="right", fill="y")
        canvas.configure(yscrollcommand=bar.set)
        parent.bind("<Button-4>", lambda _: canvas.yview_scroll(-3, "units"))
        parent.bind("<Button-5>", lambda _: canvas.yview_scroll(3, "units"))
        return canvas

    def _variable(self, name: str, variable: tk.Variable) -> tk.Variable:
        variable.trace_add("write", lambda *_: self.setting or self.root.after_idle(self.edited, name))
        self.variables[name] = variable
        return variable

    def apply(self, name: str, key: str, value: Any) -> None:
        widget, spec = self.widgets[name], self.specs[name]
        spec[key] = value
        match key, spec["type"] in WINDOWS:
            case "box", True:
                widget.geometry("{2}x{3}+{0}+{1}".format(*value))
            case "text", True:
                widget.title(value)
            case "visible", True if value:
                self.apply(name, "box", spec["box"])  # Tk forgets the place of a hidden transient
                widget.deiconify()
                if spec.get("steals_focus"):
                    widget.wait_visibility()
                    widget.focus_force()
            case "visible", True:
                widget.withdraw()
            case "box" | "visible", False if spec["visible"]:
                widget.place(**dict(zip(("x", "y", "width", "height"), spec["box"], strict=True)))
            case "visible", False:
                widget.place_forget()
            case "minimised", True:
                widget.iconify()
            case "focused", _:
                widget.focus_set()
            case "value", _ if spec["type"] == "editor":
                widget.replace("1.0", "end", value)
            case "value", _:
                self.setting = True
                self.variables[name].set(value)
                self.setting = False
                if spec["type"] == "entry":
                    widget.icursor("end")
            case "enabled", _:
                widget.configure(state="normal" if value else "disabled")
            case "text" | "bg", _ if spec["type"] != "select":
                widget.configure({key: value})

    def value(self, name: str) -> str | bool:
        if self.specs[name]["type"] == "editor":
            return self.widgets[name].get("1.0", "end-1c")
        return self.variables[name].get()

    def origin(self, name: str) -> tuple[int, int] | None:
        window = self.widgets[name]
        viewable = window.winfo_viewable()
        self.root.update()
        return (window.winfo_rootx(), window.winfo_rooty()) if viewable else None

    def clear(self) -> None:
        for window in self.root.winfo_children():
            window.destroy()
        for kept in (self.widgets, self.insides, self.variables, self.pictures):
            kept.clear()
        self.root.update()

    def later(self, milliseconds: int, action: Callable[[], None]) -> None:
        self.root.after(milliseconds, action)

    def _owner(self, event: tk.Event) -> str:
        """The innermost widget of the scene that holds the event's. A drop-down list belongs to its box."""
        path = f"{event.widget}."
        holders = [name for name, widget in self.widgets.items() if path.startswith(f"{widget}.")]
        return holders[-1] if holders else ""

    def _key(self, event: tk.Event) -> None:
        if event.keysym.startswith(MODIFIERS):
            return
        self.keyed(name := self._owner(event), event.keysym)
        if added := self.specs.get(name, {}).get("assist", {}).get(event.char.replace("\r", "\n")):
            event.widget.insert("insert", "".join(added))
            event.widget.mark_set("insert", f"insert-{len(added[1])}c")


if __name__ == "__main__":
    TkPlayer(sys.argv[1]).root.mainloop()
