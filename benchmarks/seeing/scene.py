"""The desktop that every tool is measured on: a file manager, two editors and an order form."""

import json
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from truehand.app.sandbox import PrivateDesktop
from truehand.model.geometry import PixelBox

LABEL = "Approve"
_FOLDERS = "Accounts Archive Contracts Drafts Invoices Letters Minutes Payroll Photos Receipts Reports Travel"
_NOTES = """Monday
Call the supplier about the late delivery
Check the stock of paper and toner
Send the March invoices to accounts

Tuesday
Review the travel expenses
Book a room for the quarterly meeting
Renew the parking permits before Friday
"""


class BusyDesktop:
    def __init__(self, desktop: PrivateDesktop) -> None:
        self.desktop = desktop
        documents = desktop.home / "Documents"
        for name in _FOLDERS.split():
            (documents / name).mkdir(parents=True)
        (documents / "notes.txt").write_text(_NOTES, "utf-8")
        (documents / "plan.txt").write_text(_NOTES.upper(), "utf-8")
        self._open(["pcmanfm", documents], "Documents", 20, 20)
        self._open(["mousepad", documents / "notes.txt"], "notes.txt", 20, 560)
        self._open(["featherpad", documents / "plan.txt"], "plan.txt", 640, 20)
        form = [sys.executable, Path(__file__).with_name("program.py")]
        self._form = self._open(form, "Orders", 1300, 80, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        time.sleep(2)
        self.button = PixelBox(*self.ask(f"where {LABEL}")["box"])
        self.screenshot, self.template = desktop.home / "screen.png", desktop.home / "button.png"
        desktop.screenshot(self.screenshot)
        corners = (self.button.x, self.button.y, self.button.right, self.button.bottom)
        Image.open(self.screenshot).crop(corners).save(self.template)

    def ask(self, command: str) -> dict[str, Any]:
        self._form.stdin.write(f"{command}\n".encode())
        self._form.stdin.flush()
        if not select.select([self._form.stdout], [], [], 30)[0]:
            raise TimeoutError(f"The form did not answer {command!r}")
        return json.loads(self._form.stdout.readline())

    def _open(self, argv: list[Any], title: str, x: int, y: int, **options: Any) -> subprocess.Popen[bytes]:
        program = self.desktop.start(argv, **options)
        find = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
        self.desktop.start([*find, "windowsize", "600", "440", "windowmove", str(x), str(y)]).wait(60)
        return program


@contextmanager
def open_scene(size: tuple[int, int] = (1920, 1080), accessibility: bool = False) -> Iterator[BusyDesktop]:
    with PrivateDesktop(size, accessibility=accessibility) as desktop:
        yield BusyDesktop(desktop)
