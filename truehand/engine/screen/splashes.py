"""Whether a window only says that its program is starting."""

from __future__ import annotations

from truehand.model.screen import Element, Window, WindowKind
from truehand.observers import processes
from truehand.observers.controls.fusion import is_control
from truehand.observers.sight import Look
from truehand.policies.labels import same_label
from truehand.policies.popups import MOST_LINES, is_small, reads_like_dialog

STARTING = 15.0
"""For how many seconds a program may be starting. A frameless window that outlasts them is the program."""


async def is_splash(look: Look, window: Window) -> bool:
    """Few toolkits declare one. The others show a small window with no frame and nothing to work with."""
    if window.kind == WindowKind.SPLASH:
        return True
    if window.framed or window.modal or not window.visible or not is_small(window, look.layout.bounds):
        return False
    if window.parent is not None or window.kind not in (
        WindowKind.NORMAL,
        WindowKind.DIALOG,
        WindowKind.MENU,
    ):
        return False
    age = processes.age(window.pid) if window.pid else None
    if age is None or age > STARTING:
        return False
    if nodes := await look.all_nodes(window):
        return not any(map(is_control, nodes))
    lines = await look.lines(window)
    if len(lines) > MOST_LINES or reads_like_dialog(line.text for line in lines):
        return False
    return not any(_is_title_bar(look, window, line) for line in lines)


def _is_title_bar(look: Look, window: Window, line: Element) -> bool:
    """A program that draws its own has its title at the very top, on a band of another colour."""
    at_top = line.rect.y - window.rect.y <= 2 * line.rect.height
    titled = window.kind != WindowKind.MENU and at_top and same_label(line.text, window.title)
    return titled and bool((look.paper(line.rect) != look.paper(window.rect)).any())
