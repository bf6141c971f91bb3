"""Finds the items of menus, whether these are windows of their own or are drawn inside one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high

from truehand.engine.locate.choose import choose, missing
from truehand.engine.locate.labels import says
from truehand.engine.locate.match import find_all, only_controls
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Wanted, Window, WindowKind
from truehand.model.text import plain
from truehand.observers import inferred_windows
from truehand.observers.controls.menu_marks import is_three_bars
from truehand.observers.same_picture import same_ink
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.wording import negates

_KEYS = r"(?:(?:Ctrl|Alt|Shift|Meta|Strg|[CAS]{1,3})\s?\+.*|[⌘⇧⌥⌃].*|F\d\d?|[>›»▶▸►])"
_SHORTCUT = re.compile(rf"(?:^|\s+|(?<=[.…)])){_KEYS}$")
_HAMBURGER = re.compile(
    r"[☰≡]|((open|show|toggle) )?((main|primary|app|application|navigation) )?menu"
    r"|(打开|開啟)?(主|应用程序|应用|應用程式)?(菜单|選單|功能表)"
)
_BAR_LINES = 3


def menu_windows(view: View) -> list[Window]:
    return [window for window in view.windows if window.kind == WindowKind.MENU and window.visible]


def is_in_bar(item: Element) -> bool:
    window = item.window
    if window is None or window.kind == WindowKind.MENU:
        return False
    if item.node:
        return item.role in ("menu", "menuitem")
    return item.source == "ocr" and item.rect.y - window.rect.y < _BAR_LINES * item.rect.height


async def first_item(view: View, target: Target) -> Element:
    """In a menu that is open, or else in a menu bar, or else wherever it is."""
    view = view.named(target.window)
    found = only_controls(await _items_named(view, target))
    found = found or await _words_in_bar(view, target)
    if not found and _HAMBURGER.fullmatch(plain(target.label or "")):
        found = await hamburgers(view, by_eye=True)
    if not found:
        raise await missing(view, target)
    menus = menu_windows(view)
    return choose(
        view, target, [e for e in found if e.window in menus] or [*filter(is_in_bar, found)] or found
    )


async def _words_in_bar(view: View, target: Target) -> list[Element]:
    """The titles in a bar can stand so close that two are read as one. Each begins with a capital."""
    if not target.label or target.is_narrowed or not target.label[0].isupper():
        return []
    word = Target(regex=rf"(?<!\S){re.escape(target.label)}(?=$| [A-Z])")
    return [e for e in await find_all(view, word) if e.node is None and is_in_bar(e)]


async def hamburgers(view: View, *, by_eye: bool = False) -> list[Element]:
    """The buttons that call themselves the menu. Three bars alone may be another tool, unless asked for."""
    named = [e for e in await view.elements() if e.role == "button" and _HAMBURGER.fullmatch(plain(e.text))]
    if named or not by_eye:
        return only_controls(named)
    look = view.look
    return [
        Element("☰", shape.rect, 1.0, "shape", window, shape=shape)
        for window in view.windows
        if window.visible
        for shape in await look.shapes(window)
        if shape.role in ("icon", "button") and is_three_bars(look.frame, look.pixels(shape.rect))
    ]


@dataclass(frozen=True, slots=True)
class Opening:
    """What has opened from an item since the look `before`, in which the pointer had not reached it."""

    item: Element
    before: Look

    def windows(self, view: View) -> list[Window]:
        """The item's own menu is the last. Those above it have opened from that one."""
        earlier = {(window.id, window.rect) for window in self.before.stack if window.visible}
        return [window for window in menu_windows(view) if (window.id, window.rect) not in earlier]

    async def find(self, view: View, target: Target) -> Element:
        if windows := self.windows(view):
            view = replace(view, scope=replace(view.scope, only=windows[-1].id))
        found = await _items_named(view, target)
        if found and not windows:
            found = [each for each in found if await self._is_new(view.look, each)]
        if not found:
            raise NotYet("not_found", f'No menu with {target.describe()} opened from "{self.item.text}".')
        return choose(view, target, only_controls(found))

    async def items(self, view: View) -> list[Element]:
        """Empty if no menu is seen to be open."""
        look, owner = view.look, view.look.window(self.item.window.id) if self.item.window else None
        if windows := self.windows(view):
            return await items_of(look, windows[-1])
        if owner is None or not owner.visible:
            return []
        near = self.item.rect.grown(self.item.rect.width + 20 * _line(self.item), 3 * _line(self.item))
        came = await inferred_windows.came(self.before.frame, look.frame, perhaps=True)
        boxes = tuple(box for box in came if box.overlaps(near) and owner.rect.grown(2).encloses(box))
        lines = await look.elements([owner], Wanted(areas=boxes)) if boxes else []
        inside = [e for e in lines if any(box.contains(e.rect.center) for box in boxes)]
        return _labels([each for each in inside if await self._is_new(look, each)])

    async def _is_new(self, look: Look, element: Element) -> bool:
        window = self.before.window(element.window.id) if element.window else None
        if window is None or not window.visible:
            return False  # A dialog has opened, and no menu.
        if same_ink(self.before.frame, look.frame, look.pixels(element.rect)):
            return False  # However it was read then, it is a namesake in the window, as on a tool bar.
        old = await self.before.frozen().elements([window], Wanted(areas=(element.rect,)))
        return not any(each.text == element.text and each.rect.overlaps(element.rect) for each in old)


async def items_of(look: Look, menu: Window) -> list[Element]:
    return _labels(await look.elements([menu]))


async def still_shows(look: Look, item: Element) -> bool:
    """Whether the menu that had this item is open."""
    then = item.window
    window = look.window(then.id) if then else None
    if then is None or window is None or not window.visible:
        return False
    if window.kind == WindowKind.MENU and window.rect != then.rect:
        return False  # Some toolkits use the window again for another menu.
    if window.kind == WindowKind.MENU or not item.text:
        return window.kind == WindowKind.MENU
    there = await look.elements([window], Wanted(areas=(item.rect,)))
    return any(each.text.startswith(item.text) and each.rect.overlaps(item.rect) for each in there)


def rest_of_row(item: Element) -> Rect | None:
    """What lies right of an item's words, in a menu whose edge is known."""
    if item.window is None or item.window.kind != WindowKind.MENU or item.source == "accessibility":
        return None
    return Rect.from_edges(item.rect.right + 3, item.rect.y, item.window.rect.right, item.rect.bottom)


def _line(item: Element) -> int:
    return max(item.rect.height, 12)


def _labels(elements: Sequence[Element]) -> list[Element]:
    named = (replace(each, text=_SHORTCUT.sub("", each.text)) for each in elements if each.role != "menubar")
    rows = layout.rows_of(each for each in named if len(each.text) > 1)
    return [row[0] for row in rows]


async def _items_named(view: View, target: Target) -> list[Element]:
    for find in (find_all, _before_shortcuts, _after_icons):
        if found := [each for each in await find(view, target) if not await _is_shortcut(view.look, each)]:
            return found
    return []


async def _is_shortcut(look: Look, text: Element) -> bool:
    """A key such as Delete or Home ends the row of an item that may do something else."""
    menu, rect = text.window, text.rect
    if (
        menu is None
        or menu.kind != WindowKind.MENU
        or text.source != "ocr"
        or rect.center.x < menu.rect.center.x
    ):
        return False
    row = await look.lines(
        menu, wanted=Wanted(areas=(Rect(menu.rect.x, rect.y, menu.rect.width, rect.height),))
    )
    is_last = menu.rect.right - rect.right <= 3 * rect.height
    return is_last and any(len(e.text) > 1 and layout.stands(e.rect, "left_of", rect) for e in row)


async def _before_shortcuts(view: View, target: Target) -> list[Element]:
    """The longest item stands so close to its shortcut or its arrow that they are read as one."""
    if not target.label or target.is_narrowed:
        return []
    lines = await view.elements(Wanted(parts=(target.label,)))
    bare = (replace(line, text=_SHORTCUT.sub("", line.text), centers=()) for line in lines)
    return [line for line in bare if says(target, line.text)]


async def _after_icons(view: View, target: Target) -> list[Element]:
    """A menu's labels begin at one margin. Whatever was read left of that is an icon."""
    found = []
    for menu in menu_windows(view) if target.label and not target.is_narrowed else ():
        lines = [row[0] for row in layout.rows_of(await view.look.lines(menu))]
        margin = median_high([line.rect.x for line in lines] or [0])
        for line in (each for each in lines if each.rect.x < margin and len(each.centers) == len(each.text)):
            icon = sum(x < margin for x in line.centers)
            rect = Rect.from_edges(margin, line.rect.y, line.rect.right, line.rect.bottom)
            words = replace(line, text=line.text[icon:].strip(), rect=rect, centers=())
            is_apart = 0 < icon <= 3 and " " in line.text[icon - 1 : icon + 1]
            if is_apart and says(target, words.text) and not negates(line.text[:icon], ""):
                found.append(await view.look.reread(words))
    return found
