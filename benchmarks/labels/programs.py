"""Captures GTK and Qt programs, with the truth taken from their accessibility trees."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from benchmarks.labels.corpus import picture_path, save_truth
from truehand.app.sandbox import PrivateDesktop
from truehand.model.geometry import Rect
from truehand.model.ports import Desktop
from truehand.model.screen import Node, WindowKind
from truehand.observers.text.recognition import is_wide
from truehand.platforms.atspi import open_accessibility
from truehand.platforms.desktops import open_desktop

_QT = Path(sys.executable).parent
_MENUS = ("F10", "Right", "Right", "Right", "Right")
_QT_MENUS = ("alt+f", "Right", "Right", "Right", "Right")


@dataclass(frozen=True)
class Program:
    split: str
    toolkit: str
    name: str
    argv: Sequence[str]
    keys: Sequence[str] = ()
    """Each is pressed in turn, and the window or menu that is then on top is captured."""


PROGRAMS = [
    Program("tuning", "gtk", "widgets", ["gtk3-widget-factory"]),
    Program("tuning", "gtk", "mousepad", ["mousepad"], _MENUS),
    Program("tuning", "qt", "linguist", [str(_QT / "pyside6-linguist")], _QT_MENUS),
    Program("tuning", "gtk", "preferences", ["mousepad", "--preferences"], ["Right"] * 3),
    Program("tuning", "gtk", "demos", ["gtk3-demo"], ["End"]),
    Program("tuning", "gtk", "icons", ["gtk3-icon-browser"]),
    Program("tuning", "gtk", "chooser", ["zenity", "--file-selection", "--filename=/usr/share/"]),
    Program(
        "tuning", "qt", "featherpad", ["featherpad"], (*_QT_MENUS, "Escape Escape ctrl+shift+p", "ctrl+Tab")
    ),
    Program("tuning", "qt", "designer", [str(_QT / "pyside6-designer")], ("Escape", *_QT_MENUS)),
    Program("held-out", "gtk", "application", ["gtk3-demo-application"], _MENUS[:3]),
    Program("held-out", "gtk", "calculator", ["galculator"], _MENUS),
    Program("held-out", "gtk", "geany", ["geany"], (*_MENUS, *["Right"] * 4)),
    Program("held-out", "gtk", "store", ["gtk3-demo", "--run=list_store"]),
    Program("held-out", "qt", "assistant", [str(_QT / "pyside6-assistant")], (*_QT_MENUS, "Right")),
]
_LABELLED = {"button", "checkbox", "radio", "label", "menu", "menuitem", "tab", "cell", "listitem", "link"}


def capture(folder: Path, language: str, dark: bool) -> None:
    with PrivateDesktop((1400, 1000)) as private:
        look = {"LANGUAGE": language, "LANG": f"{language}.UTF-8", "GTK_THEME": "Adwaita" + ":dark" * dark}
        look |= {"QT_QPA_PLATFORMTHEME": "gtk3"} if dark else {}
        for program in PROGRAMS:
            started = private.start(program.argv, env=private.env | look)
            path = picture_path(folder, program.split, program.toolkit, language, dark, program.name)
            asyncio.run(_tour(private, program, path))
            os.killpg(started.pid, signal.SIGKILL)


async def _tour(private: PrivateDesktop, program: Program, path: Path) -> None:
    async with open_desktop("x11", private.env) as desktop, open_accessibility(private.env) as tree:
        async with asyncio.timeout(60):
            while not any(window.focused for window in await desktop.windows.stack()):
                await asyncio.sleep(0.3)
        for number, keys in enumerate(["", *program.keys]):
            if keys:
                private.start(["xdotool", "key", "--delay", "200", *keys.split()]).wait()
            await asyncio.sleep(0.7 if keys.count("ctrl") == 0 and keys else 2)
            await _save(desktop, tree, path.with_stem(f"{path.stem}-{number}"))


async def _save(desktop: Desktop, tree, picture: Path) -> None:
    window = next(w for w in await desktop.windows.stack() if w.visible and w.kind != WindowKind.TOOLTIP)
    nodes = await tree.nodes(window, fresh=True) or ()
    frame = await desktop.capture.frame()
    origin = window.rect
    labels = [(text, rect.moved(-origin.x, -origin.y).as_tuple()) for text, rect in _labels(nodes, origin)]
    if labels:
        cv2.imwrite(str(picture), frame.crop(frame.layout.to_pixels(origin)))
        save_truth(picture, labels)


def _labels(nodes: Sequence[Node], window: Rect) -> Iterator[tuple[str, Rect]]:
    """The names that are drawn on one line. A control too small for its name shows an icon or a part."""
    seen: list[tuple[str, Rect]] = []
    for node in nodes:
        text, rect = node.name.strip(), node.rect
        needs = sum(12 if is_wide(character) else 6 for character in text)
        icon = node.role == "button" and rect.width < max(1.6 * rect.height, needs + 12)
        fits = rect.width >= needs and rect.height >= 14 and window.encloses(rect) and "\n" not in text
        repeat = any(text == other and rect.overlaps(place) for other, place in seen)
        if node.role in _LABELLED and any(map(str.isalnum, text)) and fits and not icon and not repeat:
            seen.append((text, rect))
            yield text, rect
