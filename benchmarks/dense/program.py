"""A window full of text with one button, which on request shows a notice as a dialog or inside itself.

It takes commands on stdin and reports what happened to it, one JSON line each, on stdout.
"""

import json
import random
import sys
import time
from pathlib import Path

from PySide6.QtCore import QSocketNotifier, Qt, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPlainTextEdit,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

PROSE = " ".join((Path(__file__).parents[2] / "LICENSE").read_text("utf-8").split()).lower().split()
pick = random.Random(0)


def report(**event: object) -> None:
    print(json.dumps(event), flush=True)


def table() -> QWidget:
    grid = QTableWidget(60, 14)
    for row in range(60):
        names = (pick.choice(PROSE).strip('.,"()').title() for _ in range(4))
        numbers = (f"{pick.uniform(-900, 9000):.2f}" for _ in range(9))
        for column, text in enumerate([f"2031-{row % 12 + 1:02}-{row % 28 + 1:02}", *names, *numbers]):
            grid.setItem(row, column, QTableWidgetItem(text))
    return grid


def document(paragraphs: list[str]) -> QWidget:
    page = QTextBrowser()
    page.setPlainText("\n".join(paragraphs))
    return page


def english() -> QWidget:
    return document([" ".join(pick.choices(PROSE, k=150)) for _ in range(20)])


def chinese() -> QWidget:
    def clause() -> str:  # From the first level of GB 2312, which has the common characters.
        codes = ((pick.randrange(0xB0, 0xD7), pick.randrange(0xA1, 0xFF)) for _ in range(pick.randint(6, 24)))
        return "".join(bytes(code).decode("gb2312") for code in codes)

    return document(["，".join(clause() for _ in range(20)) + "。" for _ in range(20)])


def log() -> QWidget:
    page = QPlainTextEdit(readOnly=True, font=QFont("DejaVu Sans Mono", 10))

    def add_line() -> None:
        page.appendPlainText(f"{time.monotonic():.3f} INFO {' '.join(pick.choices(PROSE, k=18))}")

    for _ in range(70):
        add_line()
    QTimer(page, interval=500, timeout=add_line).start()
    return page


class Notice(QFrame):
    def __init__(self, parent: QWidget, as_dialog: bool) -> None:
        super().__init__(parent, autoFillBackground=True, frameShape=QFrame.Shape.Box)
        self.painted = None
        self.setWindowFlag(Qt.WindowType.Dialog, as_dialog)
        column = QVBoxLayout(self)
        column.addWidget(QLabel("Update available"))
        column.addWidget(QLabel(f"Version {pick.randint(2, 9)}.{pick.randint(10, 99)} is ready."))
        column.addWidget(QPushButton("Later", clicked=self.dismissed))
        self.setGeometry(pick.randint(200, 900), pick.randint(200, 600), 320, 160)

    def paintEvent(self, event) -> None:
        self.painted = self.painted or time.monotonic()
        super().paintEvent(event)

    def dismissed(self) -> None:
        report(dismissed_after=time.monotonic() - self.painted)
        self.close()


class Window(QWidget):
    def __init__(self, content: str) -> None:
        super().__init__(windowTitle="Dense")
        self.clicks, self.status = 0, QLabel("Waiting")
        self.button = QPushButton("批准" if content == "chinese" else "Approve", clicked=self.approve)
        self.answer = "已经提交" if content == "chinese" else "Order sent"
        column, bar = QVBoxLayout(self), QHBoxLayout()
        column.addWidget({"table": table, "english": english, "chinese": chinese, "log": log}[content]())
        column.addLayout(bar)
        bar.addWidget(self.status, 1)
        bar.addWidget(self.button)
        self.setGeometry(20, 40, 1600, 1000)

    def approve(self) -> None:
        self.clicks += 1
        self.status.setText(self.answer)

    def obey(self) -> None:
        match sys.stdin.readline().strip():
            case "clicks":
                report(clicks=self.clicks)
            case "dialog" | "overlay" as kind:
                Notice(self, kind == "dialog").show()
            case _:
                QApplication.quit()


if __name__ == "__main__":
    application = QApplication([])
    application.setFont(QFont("DejaVu Sans", 10))
    window = Window(sys.argv[1])
    window.show()
    commands = QSocketNotifier(0, QSocketNotifier.Type.Read)
    commands.activated.connect(window.obey)
    QTimer.singleShot(1000, report)
    application.exec()
