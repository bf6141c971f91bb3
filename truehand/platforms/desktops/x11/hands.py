"""Whole gestures through XTEST. Everything here runs on the input thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from Xlib import X

from truehand.model.errors import InputRefused
from truehand.model.geometry import Point
from truehand.model.keys import MODIFIERS
from truehand.model.screen import WindowId
from truehand.platforms.desktops.x11 import keysyms
from truehand.platforms.desktops.x11.aim import Aim, NotYet
from truehand.platforms.desktops.x11.connection import Connection
from truehand.platforms.desktops.x11.keymap import Keymap, Stroke
from truehand.platforms.desktops.x11.monitors import read_layout
from truehand.platforms.desktops.x11.own_input import OwnInput
from truehand.platforms.desktops.x11.spare_keys import Pair, SpareKeys
from truehand.platforms.desktops.x11.xkb import KeyboardState, Xkb

_UNPRESSED_KEY = 8
_ANY_BUTTON = X.Button1Mask | X.Button2Mask | X.Button3Mask | X.Button4Mask | X.Button5Mask
_LOCK_KEYS = {"capslock", "numlock"}


class OutOfKeys(Exception):
    """Every spare key is lent, and programs may not have read the last presses of them yet."""


class Hands:
    def __init__(self, x: Connection, keyboard_holder: Callable[[], int | None], own: OwnInput) -> None:
        self._x = x
        self._own = own
        self.aim = Aim(x, keyboard_holder)
        self._xkb = Xkb(x)
        self._spare = SpareKeys(x, self._xkb)
        self._buttons: set[int] = set()
        self.readers: set[WindowId] = set()
        """The windows that were sent a lent key since the loans were last known to be safe to change."""

    @property
    def borrowing(self) -> bool:
        return bool(self._spare.lent)

    def position(self) -> Point:
        pointer = self._x.root.query_pointer()
        return Point(pointer.root_x, pointer.root_y)

    def move(self, to: Point) -> None:
        self._check_shown(to)
        self._warp(to)
        self._x.sync()

    def click(self, at: Point, buttons: Sequence[int], holding: Sequence[str], over: WindowId | None) -> None:
        with self._x.alone():
            physical = self._point(at, buttons, over)
            with self._holding(holding, over):
                for index, button in enumerate(physical):
                    # Chromium takes two presses with one timestamp for one, and sees no double click.
                    self._press(X.ButtonPress, button, after_ms=20 if index == 1 else 0)
                    self._x.xtest_fake_input(X.ButtonRelease, button)

    def button_down(self, at: Point, button: int, over: WindowId | None) -> None:
        with self._x.alone():
            [physical] = self._point(at, [button], over)
            self._buttons.add(physical)
            self._press(X.ButtonPress, physical)

    def release_all(self) -> None:
        while self._buttons:
            self._x.xtest_fake_input(X.ButtonRelease, self._buttons.pop())
        self._x.sync()

    def clicks_are_delivered(self) -> bool:
        """A window manager freezes a click, with the button down, until it has passed it on."""
        return bool(self._buttons) or not self._x.root.query_pointer().mask & _ANY_BUTTON

    def chord(self, keys: Sequence[str], into: WindowId | None) -> None:
        with self._x.alone():
            if into is not None:
                self.aim.check_keyboard(into)
            self._check_no_modifier()
            with self._holding(keys, into):
                pass

    def prepare(self, text: Sequence[int]) -> None:
        with self._x.alone():
            keymap, state = self._keyboard()
            if any(self._stroke(keymap, state, keysym) is None for keysym in text):
                self._lend_for_text(keymap, state, text)

    def type(self, keysym: int, text: Callable[[], Sequence[int]], into: WindowId | None) -> None:
        """Type one keysym; `text` gives those that follow, in case keys have to be lent."""
        with self._x.alone():
            if into is not None:
                self.aim.check_keyboard(into)
            self._check_no_modifier()
            keymap, state = self._keyboard()
            if self._stroke(keymap, state, keysym) is None:
                self._lend_for_text(keymap, state, [keysym, *text()])
                keymap = self._xkb.keymap()
            stroke = self._stroke(keymap, state, keysym) or _refuse(keysym)
            with self._pressed(stroke, state, state.locked & keymap.num_lock, state.group, into):
                pass

    def lift_modifiers(self) -> None:
        """Let go of modifier keys that are stuck, or that someone is resting on."""
        keymap, down = self._xkb.keymap(), self._x.query_keymap()
        for code, key in keymap.keys.items():
            if down[code // 8] >> code % 8 & 1 and keysyms.name_of(key.keysym(0)) in MODIFIERS:
                # The server ignores a release from a device that did not press.
                self._press(X.KeyPress, code)
                self._x.xtest_fake_input(X.KeyRelease, code)
        self._x.sync()

    def restore_keys(self) -> None:
        with self._x.alone():
            self._spare.reconcile(self._keyboard()[0])
            self._spare.restore()
        self.readers.clear()

    def _point(self, at: Point, buttons: Sequence[int], over: WindowId | None) -> list[int]:
        """Bring the pointer there, and give the physical buttons, which differ on a left-handed mouse."""
        self._check_shown(at)
        if over is not None:
            self.aim.check_pointer(at, over)
        self._check_no_modifier()
        if self.position() != at:
            self._warp(at)
            if self.position() != at:
                raise NotYet(InputRefused(f"The pointer is kept from reaching ({at.x}, {at.y})."))
        mapping = list(self._x.get_pointer_mapping())
        if not set(buttons) <= set(mapping):
            raise InputRefused("That button is switched off in the pointer's mapping.")
        return [mapping.index(button) + 1 for button in buttons]

    def _check_shown(self, point: Point) -> None:
        if not read_layout(self._x).shows(point):
            raise InputRefused(f"No monitor shows the point ({point.x}, {point.y}).")

    def _check_no_modifier(self) -> None:
        if self._xkb.state().held:
            raise NotYet(InputRefused("A modifier key such as Ctrl or Shift is being held down."))

    def _press(self, kind: int, code: int, after_ms: int = 0) -> None:
        self._own.pressing()
        self._x.xtest_fake_input(kind, code, after_ms)

    def _warp(self, to: Point) -> None:
        self._own.places.append(to)
        self._x.xtest_fake_input(X.MotionNotify, root=self._x.root, x=to.x, y=to.y)

    def _keyboard(self) -> tuple[Keymap, KeyboardState]:
        # The core keyboard takes on the layout of the device that spoke last, and XTEST's may be another.
        self._x.xtest_fake_input(X.KeyRelease, _UNPRESSED_KEY)
        return self._xkb.keymap(), self._xkb.state()

    def _stroke(self, keymap: Keymap, state: KeyboardState, keysym: int) -> Stroke | None:
        return keymap.stroke(keysym, state.group, state.locked & keymap.num_lock)

    @contextmanager
    def _holding(self, keys: Sequence[str], window: WindowId | None) -> Iterator[None]:
        if not keys:
            yield
            return
        keymap, state = self._keyboard()
        self._spare.reconcile(keymap)
        wanted = [keysyms.of_key(key) for key in keys]
        locked = state.locked if _LOCK_KEYS & set(keys) else state.locked & keymap.num_lock

        def strokes(group: int) -> list[Stroke | None]:
            # A key lent to two unrelated characters would give the wrong one with Shift.
            shared = [code for code, pair in self._spare.lent.items() if pair != _own_pair(pair[0])]
            return [keymap.stroke(keysym, group, state.locked & keymap.num_lock, shared) for keysym in wanted]

        # Shortcuts may be bound to the physical key, so another group of the layout beats a spare key.
        group = min((state.group, *range(keymap.group_count)), key=lambda group: strokes(group).count(None))
        if missing := [keysym for keysym, stroke in zip(wanted, strokes(group), strict=True) if not stroke]:
            for name in MODIFIERS:
                if keysyms.KEYSYMS[name] in missing:
                    raise InputRefused(f'This keyboard layout has no "{name}" key.')
            self._lend(keymap, [_own_pair(keysym) for keysym in missing], at_least=len(missing))
            keymap = self._xkb.keymap()
        found = [stroke or _refuse(keysym) for keysym, stroke in zip(wanted, strokes(group), strict=True)]
        codes = tuple(dict.fromkeys(code for stroke in found for code in stroke))
        with self._pressed(codes, state, locked, group, window):
            yield

    @contextmanager
    def _pressed(
        self, codes: Stroke, state: KeyboardState, locked: int, group: int, window: WindowId | None
    ) -> Iterator[None]:
        if not self._spare.lent.keys().isdisjoint(codes):
            self.readers.add(window or self._focused_program_window())
        relock = state.latched or (locked, group) != (state.locked, state.group)
        if relock:
            self._xkb.lock(locked, group)
        for code in codes:
            self._press(X.KeyPress, code)
        try:
            yield
        finally:
            for code in reversed(codes):
                self._x.xtest_fake_input(X.KeyRelease, code)
            if relock:
                self._xkb.lock(state.locked, state.locked_group)

    def _focused_program_window(self) -> WindowId:
        chain = self._x.ancestry(self._x.focus())
        return next((each for each in chain if self._x.read(self._x.window(each), "WM_PROTOCOLS")), 0)

    def _lend_for_text(self, keymap: Keymap, state: KeyboardState, text: Sequence[int]) -> None:
        missing = [keysym for keysym in dict.fromkeys(text) if self._stroke(keymap, state, keysym) is None]
        self._spare.reconcile(keymap)
        self._lend(keymap, list(zip(missing[::2], [*missing[1::2], missing[-1]], strict=False)), at_least=1)

    def _lend(self, keymap: Keymap, pairs: Sequence[Pair], at_least: int) -> None:
        codes = self._spare.free(keymap)
        if len(codes) < at_least:
            if len(codes) + len(self._spare.lent) < at_least:
                _refuse(pairs[0][0])
            if self.readers:
                raise OutOfKeys
            codes += self._spare.lent
        self._spare.lend(codes, pairs)


def _own_pair(keysym: int) -> Pair:
    return keysym, keysyms.capital(keysym)


def _refuse(keysym: int) -> NoReturn:
    raise InputRefused(
        f'"{keysyms.name_of(keysym)}" is not on this keyboard layout, and no spare key can stand in for it.',
        "Switch to a layout that has it.",
    )
