"""Every port of a desktop, and a text reader, over one scene."""

from __future__ import annotations

import asyncio
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from tests.scripted.painting import Painting
from tests.scripted.scene import Control, Pane, Screen
from truehand.model.errors import DisplayUnavailable, InputRefused, Misdirected
from truehand.model.frame import Frame
from truehand.model.geometry import PixelBox, Point, Rect
from truehand.model.ports import Desktop
from truehand.model.screen import BoxText, Listing, Node, PersonInput, TextLine
from truehand.model.text import label_key
from truehand.policies.labels import likeness

_LATENCY = 0.002


@dataclass(frozen=True)
class Sent:
    """One input, and the window that got it."""

    kind: str
    what: str
    window: Pane | None
    at: Point | None = None
    holding: tuple[str, ...] = ()
    time: float = 0.0


class Ports:
    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.sent: list[Sent] = []
        self.pointer = Point(5, 250)
        self.held: str | None = None
        self.on_call: Callable[[str], object] = lambda _: None
        """Told of each capture, reading and gesture just before it happens."""
        self.dense = False
        self.reading_takes = 0.0
        self._hovered: Control | None = None
        self._frame: Frame | None = None
        self.painted: dict[int, tuple[Frame, list[TextLine]]] = {}
        self._person: asyncio.Queue[PersonInput | None] = asyncio.Queue()

    def desktop(self, *, windows: bool = True, tree: bool = True, selection: bool = True) -> Desktop:
        optional = (self if wanted else None for wanted in (windows, windows and tree, selection))
        return Desktop("scripted", self, self, *optional, person=self)

    def unplug(self) -> None:
        self.screen.lost = True
        self._person.put_nowait(None)

    def person_presses(self, key: str) -> None:
        self._person.put_nowait(PersonInput("key", key))

    def person_clicks(self, control: Control) -> None:
        self._person.put_nowait(PersonInput("button", position=control.rect.center, button="left"))
        control.activate()

    def person_moves(self, x: int, y: int) -> None:
        self._point_at(Point(x, y))
        self._person.put_nowait(PersonInput("motion", position=self.pointer))

    # Capture and the person

    async def frame(self):
        began = asyncio.get_running_loop().time()
        await self._call("frame")
        if self._frame and not self.screen.damaged.is_set():
            return replace(self._frame, time=began)
        self.screen.damaged.clear()
        painting, last, layout = Painting(self.screen), self._frame, self.screen.layout
        if last and last.layout == layout:
            self._frame = last.patched([(last.box, painting.pixels())], began)
        else:
            self._frame = Frame.of(painting.pixels(), layout, began)
        self.painted[id(self._frame.tiles)] = (self._frame, painting.lines())
        return self._frame

    async def changed(self):
        await self.screen.damaged.wait()
        self._check()

    async def obstacle(self):
        return self.screen.obstacle

    async def inputs(self):
        while event := await self._person.get():
            yield event
        self._check()

    # Input

    async def position(self):
        self._check()
        return self.pointer

    async def move(self, to):
        await self._call("move")
        self._point_at(to)

    async def click(self, at, button="left", *, count=1, holding=(), over):
        pane = await self._aim(at, over)
        for _ in range(count):
            self._note("click", button, pane, at, tuple(holding))
            if control := self.screen.control_at(at):
                if self.screen.focused is not pane:
                    self.screen.activate(pane)
                control.activate()

    async def button_down(self, at, button="left", *, over):
        self._note("down", button, await self._aim(at, over), at)
        self.held = button

    async def release_all(self):
        self._check()
        if self.held:
            self._note("up", self.held, self.screen.pane_at(self.pointer), self.pointer)
            self.held = None

    async def scroll(self, at, right, down, *, over):
        pane = await self._aim(at, over)
        for _ in range(abs(down)):
            self._note("wheel", "down" if down > 0 else "up", pane, at)
        if pane and pane.on_scroll:
            pane.on_scroll(down)

    async def chord(self, keys, *, into):
        pane = await self._keyboard(into)
        self._note("chord", "+".join(keys), pane)
        if action := pane.keys.get("+".join(keys)):
            action()
        elif not pane.work_controls("+".join(keys)) and pane.focus:
            pane.focus.edit(tuple(keys))

    async def prepare(self, text):
        for character in text:
            if unicodedata.category(character) == "Cc" and character not in "\n\t":
                raise InputRefused(f"U+{ord(character):04X} cannot be typed.")

    async def type_character(self, character, *, into):
        pane = await self._keyboard(into)
        self._note("key", character, pane)
        if pane.work_controls({" ": "space", "\n": "enter", "\t": "tab"}.get(character, character)):
            return
        if character == "\n" and not (pane.focus and pane.focus.multiline):
            pane.keys.get("enter", str)()
        elif pane.focus:
            pane.focus.insert(character)

    # Windows

    async def stack(self):
        self._check()
        return tuple(pane.describe() for pane in sorted(self.screen.stack, key=lambda p: not p.visible))

    async def activate(self, window):
        await self._call("activate")
        if pane := self.screen.pane(window):
            self.screen.activate(pane)

    async def close(self, window):
        await self._call("gesture")
        self._note("close", "", pane := self.screen.pane(window))
        if pane and pane.closable:
            pane.close()

    async def responds(self, window, timeout):
        pane, clock = self.screen.pane(window), asyncio.get_running_loop().time
        limit = clock() + timeout
        while pane and pane.busy and clock() < limit:
            await asyncio.sleep(0.02)
        return pane and not pane.busy

    # Accessibility

    async def nodes(self, window, *, fresh=False, within=None):
        if not (pane := self.screen.pane(window.id)):
            return None
        unread = [rect for rect in pane.unread if not (within and within.overlaps(rect))] + pane.silent
        listed = [
            _node(control)
            for control in pane.controls
            if control.visible
            and not (control.cell and control.parent.sheet)
            and not any(rect.contains(control.rect.center) for rect in unread)
        ]
        return Listing(listed, unread, (_node(control) for control in pane.controls if control.sheet))

    async def focus(self, window):
        if not (pane := self.screen.pane(window.id)):
            return None
        return Listing((), pane.silent) if pane.silent else _everything(pane).focus()

    async def cells(self, table, window, within=None):
        control = self._control(table)
        return control and _everything(control.window).cells(table, within)

    async def cell(self, table, window, row, column):
        for control in self.screen.pane(window.id).controls:
            if control.cell == (row, column) and str(control.parent.id) == table.ref:
                return _node(control) if control.visible else replace(_node(control), rect=Rect(0, 0, 0, 0))
        return None

    async def refresh(self, node, window):
        control = self._control(node)
        return control and _node(control)

    async def on_top(self, node, window, at):
        control = self._control(node)
        return control and control.window.control_at(at) is control

    async def options(self, node):
        return control.options if (control := self._control(node)) else ()

    async def invoke(self, node):
        await self._call("gesture")
        if control := self._control(node):
            self._note("invoke", control.text, control.window)
            control.activate()
        return control is not None

    # Selection

    async def read(self, window, select, copy):
        await select()
        field = (pane := self.screen.pane(window)) and pane.focus
        if not field:
            return None
        return ("●" * len(field.value) if field.masked else field.value)[field.selection] or None

    async def _call(self, name: str) -> None:
        await asyncio.sleep(_LATENCY)
        self.on_call(name)
        self._check()

    def _check(self) -> None:
        if self.screen.lost:
            raise DisplayUnavailable("The connection to the display was lost.")

    async def _aim(self, at: Point, over: int | None) -> Pane | None:
        await self._call("gesture")
        if not self.screen.layout.shows(at):
            raise InputRefused("That point is off the screen.")
        pane = self.screen.pane_at(at)
        if over is not None and (pane is None or pane.id != over):
            raise Misdirected("Another window is under the pointer.")
        self._point_at(at)
        return pane

    async def _keyboard(self, into: int | None) -> Pane:
        await self._call("gesture")
        pane = self.screen.focused
        if pane is None or into not in (None, pane.id):
            raise Misdirected("Another window has the keyboard.")
        return pane

    def _point_at(self, point: Point) -> None:
        left, self.pointer, self._hovered = self._hovered, point, self.screen.control_at(point)
        for control in (left, self._hovered) if left is not self._hovered else ():
            if control and control.on_hover:
                control.on_hover(control is self._hovered)

    def _note(self, *parts) -> None:
        self.sent.append(replace(Sent(*parts), time=asyncio.get_running_loop().time()))

    def _control(self, node: Node) -> Control | None:
        showing = (c for pane in self.screen.stack for c in pane.controls if c.visible)
        return next((control for control in showing if str(control.id) == node.ref), None)


class Reader:
    """Knows what was painted, so it reads without a fault and in no time."""

    def __init__(self, ports: Ports) -> None:
        self._ports = ports

    async def read(self, frame, box, hidden=()):
        await asyncio.sleep(_LATENCY + self._ports.reading_takes)
        self._ports.on_call("read")
        return self._showing(frame, box, hidden)

    def _showing(self, frame, box, hidden):
        _, lines = self._ports.painted[id(frame.tiles)]
        return tuple(
            line
            for line in lines
            if box.encloses(line.box) and not any(part.overlaps(line.box) for part in hidden)
        )

    async def skim(self, frame, box, hidden, wanted):
        """With `dense`, it gives no more than it must."""
        if not self._ports.dense:
            return await self.read(frame, box, hidden), True
        await asyncio.sleep(_LATENCY + self._ports.reading_takes)
        self._ports.on_call("skim")
        lines = self._showing(frame, box, hidden)
        found = [line.box for line in lines if _is_wanted(line.text, wanted)]
        areas = [*map(frame.layout.to_pixels, wanted.areas), *(b.grown(0, 3 * b.height // 2) for b in found)]
        return tuple(line for line in lines if any(map(line.box.overlaps, areas))), False

    async def find_first(self, frame, box, label, accept):
        return next((line for line in await self.read(frame, box) if accept(line.text)), None)

    async def read_box(self, frame, box, fixed=False):
        await asyncio.sleep(_LATENCY)
        self._ports.on_call("read")
        _, painted = self._ports.painted[id(frame.tiles)]
        rows = defaultdict(list)
        for line in sorted(painted, key=lambda line: (line.box.y, line.box.x)):
            if line.box.overlaps(box):
                rows[line.box.y].append(line)
        lines = tuple(
            TextLine(
                " ".join(part.text for part in row),
                PixelBox.around(part.box for part in row),
                min(part.confidence for part in row),
            )
            for row in rows.values()
        )
        cut = any(not box.encloses(line.box) or re.search(r"\.\.\.|…|^##+$", line.text) for line in lines)
        return BoxText(lines, not cut and all(line.confidence >= 0.95 for line in lines), cut)

    async def leftovers(self, frame, box):
        return ()

    async def reread(self, frame, line):
        return line


def _everything(pane: Pane) -> Listing:
    return Listing((_node(control) for control in pane.controls if control.visible), pane.silent)


def _is_wanted(seen, wanted):
    key, texts = label_key(seen), (*wanted.labels, *wanted.parts)
    like = any(key in label_key(text) or likeness(seen, text) >= 0.6 for text in texts)
    return like or any(label_key(part) in key for part in wanted.parts)


def _node(control: Control) -> Node:
    states = {
        "disabled": not control.enabled,
        "checked": control.checked,
        "focused": control.window.focus is control and control.screen.focused is control.window,
        "editable": control.role == "textbox" or (control.role == "document" and control.multiline),
        "masked": control.masked,
        "multiline": control.multiline,
        "default": control.default,
        "selected": control.highlighted,
        "invalid": control.invalid,
    }
    value = control.value if control.role in ("textbox", "combobox") and not control.masked else None
    held = frozenset(state for state, holds in states.items() if holds)
    parent = control.parent and str(control.parent.id)
    return Node(str(control.id), control.role, control.text, control.rect, held, value, parent, control.cell)
