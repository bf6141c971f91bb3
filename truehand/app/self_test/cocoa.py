"""The window on macOS: AppKit, through the PyObjC that the adapter needs anyway. It has not run on a Mac."""

from __future__ import annotations

import importlib
from typing import Any

from truehand.app.self_test.form import BUTTONS, DISMISS, FIELD, POPUP_TEXT, READY, Form

_kit: Any = importlib.import_module("AppKit")
_REGULAR_APP, _TITLED_AND_CLOSABLE, _BUFFERED = 0, 3, 2


class _Listener(_kit.NSObject):  # type: ignore[misc]
    """PyObjC turns each of these names into a selector."""

    def pressed_(self, button: Any) -> None:
        self.form.pressed(self.window, BUTTONS[button.tag()])

    def controlTextDidChange_(self, notice: Any) -> None:
        self.form.typed(str(notice.object().stringValue()))

    def applicationDidFinishLaunching_(self, _notice: Any) -> None:
        _kit.NSApplication.sharedApplication().activateIgnoringOtherApps_(True)
        self.form.shown()

    def applicationShouldTerminateAfterLastWindowClosed_(self, _app: Any) -> bool:
        return True


class Window:
    def __init__(self, form: Form) -> None:
        self._form = form
        self._app = _kit.NSApplication.sharedApplication()
        self._app.setActivationPolicy_(_REGULAR_APP)
        self._app.setMainMenu_(_menu_bar())
        self._listener = listener = _Listener.alloc().init()
        listener.form, listener.window = form, self
        self._app.setDelegate_(listener)
        self._window = _kit.NSWindow.alloc().initWithContentRect_styleMask_backing_defer_(
            ((0, 0), (520, 320)), _TITLED_AND_CLOSABLE, _BUFFERED, False
        )
        self._window.setTitle_(form.title)
        self._add(_kit.NSTextField.labelWithString_(FIELD), 24, 268, 90, 20)  # The origin is at the bottom.
        field = self._add(_kit.NSTextField.textFieldWithString_(""), 120, 266, 300, 24)
        field.setDelegate_(listener)
        self._buttons = {}
        for place, name in enumerate(BUTTONS):
            button = _kit.NSButton.buttonWithTitle_target_action_(name, listener, "pressed:")
            button.setTag_(place)
            self._buttons[name] = self._add(button, 24 + 140 * place, 200, 116, 34)
        self._status = self._add(_kit.NSTextField.labelWithString_(READY), 24, 146, 400, 20)

    def run(self) -> None:
        self._window.center()
        self._window.makeKeyAndOrderFront_(None)
        self._app.run()

    def say(self, text: str) -> None:
        self._status.setStringValue_(text)

    def relabel(self, button: str, label: str) -> None:
        self._buttons[button].setTitle_(label)

    def open_popup(self) -> None:
        self._alert = _kit.NSAlert.alloc().init()
        self._alert.setMessageText_(POPUP_TEXT)
        self._alert.addButtonWithTitle_(DISMISS)
        self._alert.beginSheetModalForWindow_completionHandler_(
            self._window, lambda _answer: self._form.pressed(self, DISMISS)
        )

    def _add(self, view: Any, x: int, y: int, width: int, height: int) -> Any:
        view.setFrame_(((x, y), (width, height)))
        self._window.contentView().addSubview_(view)
        return view


def _menu_bar() -> Any:
    """Cmd+A works in a field only if a menu has it."""
    bar, menu, item = _kit.NSMenu.alloc().init(), _kit.NSMenu.alloc().init(), _kit.NSMenuItem.alloc().init()
    menu.addItemWithTitle_action_keyEquivalent_("Select All", "selectAll:", "a")
    item.setSubmenu_(menu)
    bar.addItem_(item)
    return bar
