"""Tours real programs, with the truth taken from their accessibility trees."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from training.samples import save
from truehand.app.sandbox import PrivateDesktop

_TREE = Path(__file__).with_name("hosts") / "tree_host.py"
_QT = Path(sys.executable).parent
_MOST_TABS = 12


@dataclass(frozen=True)
class Program:
    name: str
    argv: tuple[str, ...]
    keys: tuple[str, ...] = ()
    """Each is pressed in turn. The window then on top is captured, with each of its tabs."""


PROGRAMS = {
    "training": (
        Program("mousepad", ("mousepad", "--preferences")),
        Program("designer", (str(_QT / "pyside6-designer"),), ("Escape",)),
        Program("linguist", (str(_QT / "pyside6-linguist"),)),
        Program("widgets", ("gtk3-widget-factory",), ("alt+2", "alt+3")),
        Program("terminal", ("xfce4-terminal", "--disable-server", "--preferences")),
        Program("appearance", ("xfce4-appearance-settings",)),
        Program("mouse", ("xfce4-mouse-settings",)),
        Program("keyboard", ("xfce4-keyboard-settings",)),
        Program("obconf", ("obconf",)),
        Program("obconfqt", ("obconf-qt",), ("Down", "Down", "Down", "Down", "Down")),
        Program("qt5ct", ("qt5ct",)),
        Program("gnumeric", ("gnumeric", "--no-splash"), ("ctrl+1", "Escape ctrl+h", "Escape ctrl+s")),
    ),
    "validation": (
        Program("featherpad", ("featherpad",), ("ctrl+f ctrl+r", "ctrl+shift+p")),
        Program("thunar", ("thunar", "/usr/share"), ("ctrl+2", "F10 Right Up Return")),
    ),
    "held-out": (
        Program("geany", ("geany",), ("ctrl+h", "Escape ctrl+alt+p")),
        Program("sqlitebrowser", ("sqlitebrowser",), ("alt+e Up Return",)),
        Program("galculator", ("galculator",), ("F10 Right Up Return",)),
    ),
}


def capture(folder: Path, programs: tuple[Program, ...], language: str, theme: str, style: str) -> None:
    with PrivateDesktop((1400, 1000)) as desktop:
        look = {
            "LANGUAGE": language,
            "LANG": f"{language}.UTF-8",
            "GTK_THEME": theme,
        }
        look |= {"QT_STYLE_OVERRIDE": style} if style else {}
        for program in programs:
            started = desktop.start(program.argv, env=desktop.env | look)
            _controls(desktop)
            for number, (pixels, controls) in enumerate(_tour(desktop, program)):
                save(folder / f"{program.name}-{language}-{number}", pixels, controls)
            os.killpg(started.pid, signal.SIGKILL)
            time.sleep(1)


def _output(desktop: PrivateDesktop, *argv: str) -> str:
    return desktop.start(argv, stdout=subprocess.PIPE, text=True).communicate()[0]


def _tour(desktop: PrivateDesktop, program: Program) -> Iterator[tuple[np.ndarray, list[dict[str, Any]]]]:
    for keys in ("", *program.keys):
        if keys:
            _output(desktop, "xdotool", "key", "--delay", "600", *keys.split())
        time.sleep(4)
        visited: list[list[int]] = []
        for _ in range(_MOST_TABS):
            if not (controls := _controls(desktop)):
                break
            pixels, x, y = _window(desktop)
            yield pixels, list(_as_samples(pixels, controls, x, y))
            tabs = [control for control in controls if control["role"] == "tab" and not control["optional"]]
            visited += [tab["box"] for tab in tabs if "checked" in tab["states"]]
            if not (box := next((tab["box"] for tab in reversed(tabs) if tab["box"] not in visited), None)):
                break
            visited.append(box)
            middle = str((box[0] + box[2]) // 2), str((box[1] + box[3]) // 2)
            _output(
                desktop,
                "xdotool",
                "mousemove",
                *middle,
                "click",
                "1",
                "mousemove",
                "1399",
                "999",
                "sleep",
                "1",
            )


def _controls(desktop: PrivateDesktop) -> list[dict[str, Any]]:
    """A window that is still opening has none."""
    for _ in range(20):
        if controls := json.loads(_output(desktop, "/usr/bin/python3", str(_TREE)) or "[]"):
            break
        time.sleep(2)
    return controls


def _window(desktop: PrivateDesktop) -> tuple[np.ndarray, int, int]:
    report = _output(desktop, "sh", "-c", "xwininfo -id $(xdotool getactivewindow)")
    x, y, _, _, width, height = (int(line.split()[-1]) for line in report.splitlines()[3:9])
    desktop.screenshot(desktop.home / "screen.bmp")
    x, y = max(x, 0), max(y, 0)
    return cv2.imread(str(desktop.home / "screen.bmp"))[y : y + height, x : x + width], x, y


def _as_samples(
    pixels: np.ndarray, controls: list[dict[str, Any]], x: int, y: int
) -> Iterator[dict[str, Any]]:
    # A tree tells neither where the icons are nor which cells hold a tick box.
    yield {"role": "icon", "box": [0, 0, *pixels.shape[1::-1]], "optional": True}
    for control in controls:
        left, top, right, bottom = box = [
            edge - shift for edge, shift in zip(control["box"], (x, y, x, y), strict=True)
        ]
        if control["role"] in ("list", "table"):
            yield {"role": "checkbox", "box": [left, top, min(right, left + 60), bottom], "optional": True}
        if control["role"] in ("checkbox", "radio") and not control["optional"] and min(left, top) >= 0:
            if mark := _mark(pixels[top : min(bottom, top + 40), left:right]):
                box = [left + mark[0], top + mark[1], left + mark[0] + mark[2], top + mark[1] + mark[3]]
            else:  # A button that stays down.
                control |= {"role": "button", "optional": True}
        yield control | {"box": box}


def _mark(pixels: np.ndarray) -> tuple[int, int, int, int] | None:
    """The square at the start of a tick box's label."""
    if not pixels.size or 22 < pixels.shape[1] < 1.4 * pixels.shape[0]:
        return None
    ink = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2) > 8
    blobs = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:, :4].tolist()
    return min(
        ((x, y, w, h) for x, y, w, h in blobs if x < 12 and 11 <= w <= 22 and abs(w - h) <= 3), default=None
    )
