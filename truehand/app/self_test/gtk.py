"""The window on Linux: the system's GTK 3, through ctypes."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_char_p, c_void_p
from functools import partial
from typing import Any

from truehand.app.self_test.form import BUTTONS, DISMISS, FIELD, POPUP_TEXT, POPUP_TITLE, READY, Form

_ROW, _COLUMN, _CENTRE, _DIALOG = 0, 1, 1, 1
_GAP = 24
_Handler = ctypes.CFUNCTYPE(ctypes.c_int)


class Window:
    def __init__(self, form: Form) -> None:
        try:
            self._library = ctypes.CDLL("libgtk-3.so.0")
        except OSError:
            sys.exit("GTK 3 is not installed. On Debian or Ubuntu: sudo apt-get install libgtk-3-0")
        self._form = form
        self._handlers: list[object] = []
        gtk = self._call
        gtk("g_set_prgname", "truehand-self-test")
        if not gtk("gtk_init_check", None, None, result=ctypes.c_int):
            sys.exit("GTK cannot open the display.")
        label, field = gtk("gtk_label_new", FIELD), gtk("gtk_entry_new")
        gtk("gtk_label_set_mnemonic_widget", label, field)
        gtk("gtk_entry_set_width_chars", field, 28)
        self._on(
            field, "changed", lambda: form.typed(gtk("gtk_entry_get_text", field, result=c_char_p).decode())
        )
        self._buttons = {name: self._button(name, partial(form.pressed, self, name)) for name in BUTTONS}
        self._status = gtk("gtk_label_new", READY)
        rows = self._box(_ROW, label, field), self._box(_ROW, *self._buttons.values()), self._status
        self._window = self._frame(form.title, *rows)
        gtk("gtk_window_set_default_size", self._window, 520, 320)
        self._on(self._window, "destroy", partial(gtk, "gtk_main_quit"))
        self._on(self._window, "map-event", form.shown)

    def run(self) -> None:
        self._call("gtk_widget_show_all", self._window)
        self._call("gtk_main")

    def say(self, text: str) -> None:
        self._call("gtk_label_set_text", self._status, text)

    def relabel(self, button: str, label: str) -> None:
        self._call("gtk_button_set_label", self._buttons[button], label)

    def open_popup(self) -> None:
        gtk = self._call

        def dismiss() -> None:
            self._form.pressed(self, DISMISS)
            gtk("gtk_widget_destroy", popup)

        popup = self._frame(POPUP_TITLE, gtk("gtk_label_new", POPUP_TEXT), self._button(DISMISS, dismiss))
        gtk("gtk_window_set_transient_for", popup, self._window)
        gtk("gtk_window_set_type_hint", popup, _DIALOG)
        gtk("gtk_window_set_modal", popup, 1)
        gtk("gtk_widget_show_all", popup)

    def _frame(self, title: str, *rows: object) -> Any:
        window = self._call("gtk_window_new", 0)
        self._call("gtk_window_set_title", window, title)
        self._call("gtk_window_set_position", window, _CENTRE)
        self._call("gtk_container_set_border_width", window, _GAP)
        self._call("gtk_container_add", window, self._box(_COLUMN, *rows))
        return window

    def _box(self, direction: int, *children: object) -> Any:
        box = self._call("gtk_box_new", direction, _GAP)
        for child in children:
            self._call("gtk_container_add", box, child)
        return box

    def _button(self, label: str, action: Callable[[], object]) -> Any:
        button = self._call("gtk_button_new_with_label", label)
        self._on(button, "clicked", action)
        return button

    def _on(self, widget: object, signal: str, action: Callable[[], object]) -> None:
        def handle() -> int:
            action()
            return 0

        self._handlers.append(handler := _Handler(handle))  # GTK keeps only its address.
        self._call("g_signal_connect_data", widget, signal, handler, None, None, 0)

    def _call(self, name: str, *arguments: object, result: Any = c_void_p) -> Any:
        function = self._library[name]
        function.restype = result
        answer = function(*(each.encode() if isinstance(each, str) else each for each in arguments))
        return c_void_p(answer) if result is c_void_p else answer
