"""Scenes in Qt Widgets."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from PySide6 import QtWidgets as widgets
from PySide6.QtCore import QEvent, QObject, QSize, QSocketNotifier, Qt, QTimer
from PySide6.QtGui import QFont, QIcon, QKeyEvent, QTextCursor

from benchmarks.gauntlet.hosts.player import WINDOWS, Json, Player

MODIFIERS = (Qt.Key_Shift, Qt.Key_Control, Qt.Key_Alt, Qt.Key_AltGr, Qt.Key_Meta, Qt.Key_CapsLock)


class Listener(QObject):
    def __init__(self, source: QObject, hear: Callable[[Any], None]) -> None:
        super().__init__(source)
        self.hear = hear
        source.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        self.hear(event)
        return False


class Editor(widgets.QPlainTextEdit):
    def __init__(self, parent: Any, assist: Json) -> None:
        super().__init__(parent)
        self.assist = assist

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if added := self.assist.get(event.text().replace("\r", "\n")):
            self.insertPlainText("".join(added))
            for _ in added[1]:
                self.moveCursor(QTextCursor.Left)


class QtPlayer(Player):
    def __init__(self, program: str) -> None:
        super().__init__()
        widgets.QApplication.setAttribute(Qt.AA_DontCreateNativeWidgetSiblings)
        self.app = widgets.QApplication([program], quitOnLastWindowClosed=False, applicationName=program)
        self.widgets: dict[str, Any] = {}
        self.commands = QSocketNotifier(0, QSocketNotifier.Read)
        self.commands.activated.connect(lambda *_: self.read_commands())

    def create(self, spec: Json) -> None:
        name, parent = spec["id"], self.widgets.get(spec.get("parent", "main"))
        if isinstance(parent, widgets.QScrollArea):
            parent = parent.widget()
        widget = self.widgets[name] = self._widget(spec, parent)
        font = QFont(self.scene["font"])
        font.setPixelSize(self.scene["font_size"])
        widget.setFont(font)
        widget.setObjectName(name)
        if spec["type"] in WINDOWS:
            widget.winId()
            # The native window hears each input once, even one that a disabled control swallows.
            Listener(widget.windowHandle(), lambda event: self._window_event(widget, event))
        elif spec["type"] == "button":
            Listener(widget, lambda event: self._hover_event(name, event))

    def _widget(self, spec: Json, parent: Any) -> Any:
        name = spec["id"]
        match spec["type"]:
            case "window":
                return widgets.QWidget()
            case "dialog":
                return widgets.QDialog(parent)
            case "splash":
                return widgets.QWidget(None, Qt.SplashScreen)
            case "editor":
                return Editor(parent, spec.get("assist", {}))
            case "label":
                return widgets.QLabel(parent)
            case "button":
                widget = widgets.QPushButton(parent, autoDefault=False)
                widget.clicked.connect(lambda: self.log("click", name))
                if "picture" in spec:
                    widget.setIcon(QIcon(spec["picture"]))
                    widget.setIconSize(QSize(*spec["box"][2:]))
            case "entry":
                widget = widgets.QLineEdit(parent)
                widget.setEchoMode(widget.EchoMode.Password if spec.get("masked") else widget.EchoMode.Normal)
                widget.textEdited.connect(lambda _: self.edited(name))
                widget.editingFinished.connect(lambda: self.commit(name))
            case "check":
                widget = widgets.QCheckBox(parent)
                widget.clicked.connect(lambda: self.edited(name))
            case "select":
                widget = widgets.QComboBox(parent)
                widget.addItems(spec["options"])
                widget.activated.connect(lambda _: self.edited(name))
            case "list":
                widget = widgets.QScrollArea(parent)
                widget.setWidget(widgets.QWidget())
                widget.widget().setFixedSize(spec["box"][2] - 24, spec["length"])
                widget.widget().setStyleSheet(f".QWidget {{background: {spec['bg']}}}")
            case _:
                widget = widgets.QFrame(parent)
        return widget

    def _style(self, spec: Json) -> str:
        me = f"#{spec['id']}"
        if spec["type"] == "check":  # with a background of its own, the box would lose its frame
            return f"{me} {{color: {spec['fg']}}}"
        framed = spec["type"] in ("button", "entry", "editor", "panel") and "picture" not in spec
        border = "border: 1px solid #888; border-radius: 3px" if framed else ""
        style = f"{me}, {me} QListView {{background: {spec['bg']}; color: {spec['fg']}; {border}}}"
        if spec["type"] == "button":
            style += f"{me} {{border-width: {int(framed)}px}} {me}:hover {{background: {spec['hover']}}}"
        return f"{style} {me}:disabled {{color: {self.scene['greyed']}}}"

    def apply(self, name: str, key: str, value: Any) -> None:
        widget, spec = self.widgets[name], self.specs[name]
        spec[key] = value
        match key, spec["type"]:
            case "box", _:
                widget.move(*value[:2])
                widget.resize(*value[2:])
            case "text", "window" | "dialog" | "splash":
                widget.setWindowTitle(value)
            case ("text", _) | ("value", "entry"):
                widget.setText(value)
            case "value", "editor":
                widget.setPlainText(value)
            case "minimised", _:
                widget.showMinimized()
            case "focused", _:
                widget.setFocus()
            case "value", "check":
                widget.setChecked(value)
            case "value", "select":
                widget.setCurrentText(value)
            case "bg", _:
                widget.setStyleSheet(self._style(spec))
            case "enabled", _:
                widget.setEnabled(value)
            case "visible", _:
                widget.setVisible(value)

    def value(self, name: str) -> str | bool:
        readers = {"entry": "text", "editor": "toPlainText", "check": "isChecked", "select": "currentText"}
        return getattr(self.widgets[name], readers[self.specs[name]["type"]])()

    def origin(self, name: str) -> tuple[int, int] | None:
        window = self.widgets[name]
        exposed = window.windowHandle().isExposed()
        self.app.processEvents()
        return window.geometry().topLeft().toTuple() if exposed else None

    def clear(self) -> None:
        for name, widget in self.widgets.items():
            if self.specs[name]["type"] in WINDOWS:
                widget.hide()
        self.widgets["main"].deleteLater()
        self.app.sendPostedEvents(None, QEvent.DeferredDelete)
        self.widgets.clear()
        self.app.sync()

    def later(self, milliseconds: int, action: Callable[[], None]) -> None:
        QTimer.singleShot(milliseconds, action)

    def _window_event(self, window: Any, event: Any) -> None:
        if event.type() == QEvent.MouseButtonPress:
            self.log("press", self._owner(window.childAt(event.position().toPoint()) or window))
        elif event.type() == QEvent.KeyPress and event.key() not in MODIFIERS:
            self.keyed(self._owner(window.focusWidget() or window), event.text())
        elif event.type() == QEvent.Close and event.spontaneous():
            self.asked_to_close(window.objectName())

    def _hover_event(self, name: str, event: Any) -> None:
        if event.type() in (QEvent.Enter, QEvent.Leave):
            self.log("enter" if event.type() == QEvent.Enter else "leave", name)

    def _owner(self, widget: Any) -> str:
        while widget.objectName() not in self.specs:
            widget = widget.parentWidget()
        return widget.objectName()


if __name__ == "__main__":
    QtPlayer(sys.argv[1]).app.exec()
