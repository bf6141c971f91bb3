"""Keys into one window, stopping at the first sign that they would go elsewhere."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Awaitable, Callable
from functools import partial

from truehand.engine.guards.keys import TypingGuard
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.pending import Typing
from truehand.model.errors import DisplayUnavailable, InputRefused, TruehandError
from truehand.model.geometry import Rect
from truehand.model.ports import Gesture
from truehand.model.screen import Node, Window, WindowKind
from truehand.model.windows import is_browser, real_id, window_name
from truehand.observers import inferred_windows
from truehand.observers.sight import Look

_UNSYNCED_GAP = 0.008
_HUMAN_GAP = (0.02, 0.05)
_OVERLAY_AREA = 4000
_SELECT_ALL = (("ctrl", "shift", "end"), ("end",), ("shift", "home"), ("ctrl", "shift", "home"))
_TERMINALS = (
    "term",
    "konsole",
    "alacritty",
    "kitty",
    "foot",
    "tilix",
    "rxvt",
    "console",
    "ptyxis",
    "ghostty",
    "mintty",
    "putty",
)


def has_keyboard(field: Node) -> bool:
    """While a field's list is open, a browser says that the list's current entry has the focus."""
    return "focused" in field.states or (field.role == "combobox" and "expanded" in field.states)


class Keyboard:
    def __init__(
        self, context: StepContext, look: Look, window: Window, field: Rect | None, node: Node | None
    ) -> None:
        self._context, self._look, self._field, self._node = context, look, field, node
        self._input = context.desk.desktop.input
        self.window = window
        self.typing = Typing(look, window, field)
        self.typed = 0
        self.selected = 0
        """Characters behind the caret that a reading has selected and not yet let go."""

    @property
    def in_terminal(self) -> bool:
        return any(name in self.window.app.lower() for name in _TERMINALS)

    @property
    def can_select(self) -> bool:
        """In a terminal, the keys that select and copy are commands."""
        may_be_one = real_id(self.window) is None and self._field is None
        return self._context.desk.desktop.selection is not None and not (self.in_terminal or may_be_one)

    async def type(self, text: str, line_break: tuple[str, ...] | None = None) -> None:
        context = self._context
        guard = TypingGuard(context, self.window, self._node, text)
        for character in text:
            await self._undisturbed()
            await guard.clear(self._look, character)
            key = partial(self._input.type_character, character, into=real_id(self.window))
            if line_break and character == "\n":
                key = partial(self._input.chord, line_break, into=real_id(self.window))
            if character == "\n" and not (self._node and "multiline" in self._node.states):
                await context.check_form(self._look, context.programs)
                context.run.pending.may_have_submitted(context.programs)
            await context.send(key)
            self.typed += 1
            context.run.pending.note_typing(None if character in "\t\n" else self.typing)
            if character == "\t":  # The job means the focus to move on.
                self._node = None
            await self._pace()

    async def press(self, *keys: str) -> None:
        await self._undisturbed()
        await self._context.send(partial(self._input.chord, keys, into=real_id(self.window)))
        await self._pace()

    @property
    def _select_all_key(self) -> tuple[str, ...] | None:
        """A page's number field may go to its limits with Home and End, but a page leaves Ctrl+A alone."""
        nodes = self.typing.before.known_nodes(self.window)
        in_page = is_browser(self.window.app) or (nodes and self._node and nodes.is_in_page(self._node))
        return self._context.desk.desktop.select_all or (("ctrl", "a") if in_page else None)

    async def select_all(self, *, plainly: bool = False) -> None:
        """Ctrl+A is a command to some programs, and Ctrl+End takes a spin button to its limit."""
        own = self._select_all_key or (("ctrl", "a") if plainly else None)
        for chord in [own] if own else _SELECT_ALL:
            await self.press(*chord)

    async def read_line(self, shown: Callable[[], Awaitable[object]]) -> str | None:
        """The caret's line, in half the keys that a whole field takes. `shown` awaits its selection."""
        if self._select_all_key:
            return await self.read_all(shown)
        await self.to_end()
        text = await self._selected(partial(self.press, "shift", "home"), shown)
        await self.to_end()
        return text

    async def read_all(self, shown: Callable[[], Awaitable[object]] | None = None) -> str | None:
        text = await self._selected(self.select_all, shown)
        if self._select_all_key:
            await self.press("right")
        else:  # Some programs go on from the caret, which is at the start, and some from the selection's end.
            await self.press("ctrl", "shift", "end")
            await self.to_end()
        return text

    async def to_end(self) -> None:
        for chord in [own, ("right",)] if (own := self._select_all_key) else [("end",)]:
            await self.press(*chord)

    async def read_next_character(self, typed: str) -> str:
        """The one after the caret, which stands behind `typed`. Selecting nothing would cost a second."""
        tail = typed[-3:]
        await self.press("right")
        around = await self.read_behind_caret(len(tail) + 1) or ""
        if around.endswith(tail):
            return ""
        await self.press("left")
        return around[-1:]

    async def read_behind_caret(self, count: int) -> str | None:
        text = await self._selected(partial(self._select_behind, count))
        self.selected = min(self.selected, len(text or "") or count)  # The text may have begun sooner.
        await self.let_go()
        return text

    async def let_go(self) -> None:
        """Whatever is typed next would replace a selection that an interrupted reading left."""
        await self._select_behind(0)

    async def _select_behind(self, count: int) -> None:
        while self.selected != count:
            way, step = ("left", 1) if count > self.selected else ("right", -1)
            await self._undisturbed()
            await self._context.send(partial(self._input.chord, ("shift", way), into=real_id(self.window)))
            self.selected += step
            await self._pace()

    async def _selected(
        self, select: Gesture, shown: Callable[[], Awaitable[object]] | None = None
    ) -> str | None:
        selection = self._context.desk.desktop.selection
        if selection is None:
            return None

        async def select_and_wait() -> None:
            await select()
            await self._context.desk.caught_up(self.window, self._context.timeout, else_wait=0.05)
            await (shown() if shown else asyncio.sleep(0.05))

        try:
            return await selection.read(self.window.id, select_and_wait, partial(self.press, "ctrl", "c"))
        except (DisplayUnavailable, InputRefused):
            raise
        except TruehandError:
            return None

    async def _pace(self) -> None:
        """No key is queued behind another, so a dialog that opens can catch one at most."""
        context = self._context
        if not await context.desk.caught_up(self.window, context.timeout, else_wait=_UNSYNCED_GAP):
            raise NotYet("busy", f"{window_name(self.window)} stopped responding.")
        if context.human:
            await asyncio.sleep(random.uniform(*_HUMAN_GAP))

    async def _undisturbed(self) -> None:
        context, before = self._context, self._look
        look = self._look = await context.look()
        if look.snapshot.blank:
            raise NotYet("display_unavailable", "Display unavailable: the screen went black.")
        for window in look.stack:
            opened = window.kind in (WindowKind.DIALOG, WindowKind.NORMAL) and not before.window(window.id)
            if opened and window.client == self.window.client:
                raise NotYet("interrupted", f"{window_name(window)} opened.", passing=True)
        own = look.pixels(self._field.grown(8)) if self._field else None
        changes = look.frame.changes_since(before.frame, look.pixels(self.window.rect))
        if await inferred_windows.intruded(before, look, self._field):
            await context.make_way(look)
            raise NotYet("interrupted", "Something opened that may have taken the keyboard.", passing=True)
        if sum(box.area for box in changes if not (own and own.encloses(box))) < _OVERLAY_AREA:
            return
        tree = look.sight.accessibility
        node = await tree.refresh(self._node, self.window) if tree and self._node else None
        if (node and not has_keyboard(node)) or await context.make_way(look):
            raise NotYet("interrupted", "Something in the window took the keyboard.", passing=True)
