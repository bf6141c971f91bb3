"""Windows and controls, and what they do with a click or a key."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from truehand.model.geometry import Layout, Point, Rect
from truehand.model.screen import Window, WindowKind

LETTER, LINE = 8, 14
_TITLE_BAR = 20
_ids = itertools.count(1)


class _Watched:
    """Setting any attribute repaints the screen."""

    screen: Screen

    def __setattr__(self, name, value):
        super().__setattr__(name, value)
        if "screen" in vars(self):
            self.screen.touch()


@dataclass(eq=False)
class Control(_Watched):
    screen: Screen
    window: Pane
    role: str
    text: str
    place: Rect
    """From the window's corner."""
    on_click: Callable[[], object] | None = None
    on_hover: Callable[[bool], object] | None = None
    value: str = ""
    caret: int = 0
    anchor: int = 0
    caret_lit: bool = False
    """The caret blinks only when its field is clicked again, which keeps the screen still."""
    accepts: Callable[[str], str] = str
    """What a field makes of its text after each key."""
    commits: Callable[[str], str] = str
    """What it makes of its text when the focus leaves it."""
    visible: bool = True
    enabled: bool = True
    checked: bool = False
    masked: bool = False
    multiline: bool = False
    default: bool = False
    """Enter in a field presses this button."""
    highlighted: bool = False
    invalid: bool = False
    options: tuple[str, ...] = ()
    confidence: float = 1.0
    clicks: int = 0
    parent: Control | None = None
    cell: tuple[int, int] | None = None
    """Its row and column in the table that is its parent."""
    sheet: bool = False
    """A table whose cells the tree gives only on demand."""
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def rect(self) -> Rect:
        return self.place.moved(self.window.rect.x, self.window.rect.y)

    @property
    def selection(self) -> slice:
        return slice(min(self.caret, self.anchor), max(self.caret, self.anchor))

    def show(self, text: str) -> None:
        self.text, self.visible = text, True
        self.place = Rect(self.place.x, self.place.y, len(text) * LETTER, LINE)

    def hide(self) -> None:
        self.visible = False

    def set(self, value: str) -> None:
        self.value, self.caret, self.anchor = value, len(value), len(value)

    def activate(self) -> None:
        self.clicks += 1
        if not self.enabled:
            return
        if self.window.focus not in (None, self):
            self.window.focus.commit()
        if self.role == "button":
            self.window.ringed = self
        if self.role == "textbox":
            self.caret_lit = self.window.focus is self and not self.caret_lit
            self.window.focus = self
            self.set(self.value)
        if self.role == "checkbox":
            self.checked = not self.checked
        if self.on_click:
            self.on_click()

    def commit(self) -> None:
        if (kept := self.commits(self.value)) != self.value:
            self.set(kept)

    def insert(self, text: str) -> None:
        head, tail = self.value[: self.selection.start], self.value[self.selection.stop :]
        self.value = self.accepts(head + text + tail)
        self.caret = self.anchor = min(len(head + text), len(self.value))

    def edit(self, keys: tuple[str, ...]) -> None:
        end = len(self.value)
        moves = {"home": 0, "end": end, "left": max(0, self.caret - 1), "right": min(end, self.caret + 1)}
        if keys[-1] == "tab":
            self.commit()
            self.window.focus = None
        elif keys == ("ctrl", "a"):
            self.anchor, self.caret = 0, end
        elif keys == ("backspace",):
            self.anchor = max(0, self.caret - 1) if self.anchor == self.caret else self.anchor
            self.insert("")
        elif keys[-1] in moves:
            self.caret = moves[keys[-1]]
            self.anchor = self.anchor if "shift" in keys else self.caret


@dataclass(eq=False)
class Pane(_Watched):
    screen: Screen
    title: str
    app: str
    rect: Rect
    kind: WindowKind = WindowKind.NORMAL
    parent: Pane | None = None
    modal: bool = False
    visible: bool = True
    busy: bool = False
    closable: bool = True
    framed: bool = True
    pid: int | None = None
    paper: tuple[int, int, int] = (236, 236, 236)
    controls: tuple[Control, ...] = ()
    focus: Control | None = None
    ringed: Control | None = None
    """The button that was clicked last."""
    keys: dict[str, Callable[[], object]] = field(default_factory=dict)
    """What a chord such as `ctrl+s` does."""
    on_scroll: Callable[[int], object] | None = None
    unread: list[Rect] = field(default_factory=list)
    """Areas of the desktop that the tree lists only when asked `within` them."""
    silent: list[Rect] = field(default_factory=list)
    """Areas that it never gets to."""
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def outer(self) -> Rect:
        bar = _TITLE_BAR if self.managed else 0
        return Rect.from_edges(self.rect.x, self.rect.y - bar, self.rect.right, self.rect.bottom)

    @property
    def managed(self) -> bool:
        return self.kind in (WindowKind.NORMAL, WindowKind.DIALOG)

    @property
    def is_open(self) -> bool:
        return self in self.screen.stack

    def add(self, role: str, text: str, place: Rect, **options) -> Control:
        control = Control(self.screen, self, role, text, place, **options)
        self.controls = (*self.controls, control)
        return control

    def label(self, text: str, x: int, y: int, **options) -> Control:
        return self.add("label", text, Rect(x, y, len(text) * LETTER, LINE), **options)

    def button(self, text: str, x: int, y: int, on_click=None, **options) -> Control:
        return self.add("button", text, Rect(x, y, len(text) * LETTER + 32, 30), on_click=on_click, **options)

    def tick_box(self, text: str, x: int, y: int, **options) -> Control:
        return self.add("checkbox", text, Rect(x, y, len(text) * LETTER + 22, LINE), **options)

    def field(self, label: str, x: int, y: int, role: str = "textbox", **options) -> Control:
        self.label(label, x, y + 6)
        return self.add(role, label, Rect(x + 90, y, 240, 26), **options)

    def control_at(self, point: Point) -> Control | None:
        return next((c for c in reversed(self.controls) if c.visible and c.rect.contains(point)), None)

    def work_controls(self, key: str) -> bool:
        """Tab moves the focus, and Space or Enter presses a button. False if the key is for a field."""
        focus = self.focus
        if key == "tab" and focus and not focus.multiline:
            focus.commit()
            stops = [c for c in self.controls if c.visible and c.role in ("textbox", "button")]
            self.focus = stops[(stops.index(focus) + 1) % len(stops)]
        elif focus and focus.role == "button":
            if key in ("space", "enter"):
                focus.activate()
        elif key == "enter" and (default := next((c for c in self.controls if c.default), None)):
            default.activate()
        else:
            return False
        return True

    def close(self) -> None:
        self.screen.stack = tuple(pane for pane in self.screen.stack if pane is not self)
        if self.screen.focused is self:
            self.screen.focused = next((p for p in self.screen.stack if p.managed and p.visible), None)

    def describe(self) -> Window:
        return Window(
            *(self.id, self.title, self.app, self.screen.client(self.app), self.rect, self.outer, self.kind),
            parent=self.parent and self.parent.id,
            modal=self.modal,
            framed=self.framed,
            pid=self.pid,
            focused=self.screen.focused is self,
            visible=self.visible,
        )


class Screen(_Watched):
    def __init__(self) -> None:
        self.damaged = asyncio.Event()
        self.layout = Layout.single(768, 512)
        self.stack: tuple[Pane, ...] = ()
        self.focused: Pane | None = None
        self.black = self.lost = False
        self.obstacle: str | None = None
        self._apps: list[str] = []
        self.screen = self

    def touch(self) -> None:
        self.damaged.set()

    def client(self, app: str) -> int:
        if app not in self._apps:
            self._apps.append(app)
        return self._apps.index(app) + 1

    def open(self, title: str, rect: Rect, app: str | None = None, **options) -> Pane:
        pane = Pane(self, title, app or title, rect, **options)
        self.activate(pane)
        return pane

    def activate(self, pane: Pane) -> None:
        """A window's dialogs stay above it."""
        raised = (*(each for each in self.stack if each.parent is pane), pane)
        self.stack = (*raised, *(each for each in self.stack if each not in raised))
        pane.visible = True
        if pane.managed:
            self.focused = self.modal_over(pane) or pane

    def modal_over(self, pane: Pane) -> Pane | None:
        return next((each for each in self.stack if each.modal and each.parent is pane), None)

    def pane(self, window_id: int) -> Pane | None:
        return next((pane for pane in self.stack if pane.id == window_id), None)

    def pane_at(self, point: Point) -> Pane | None:
        return next((pane for pane in self.stack if pane.visible and pane.outer.contains(point)), None)

    def control_at(self, point: Point) -> Control | None:
        pane = self.pane_at(point)
        return pane.control_at(point) if pane and not self.modal_over(pane) else None
