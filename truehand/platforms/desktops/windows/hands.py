"""Whole gestures. Everything here runs on the input thread."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import pyautogui

from truehand.model.errors import DisplayUnavailable, InputRefused
from truehand.model.geometry import Point
from truehand.model.ports import Button
from truehand.model.screen import WindowId
from truehand.platforms.desktops.windows import aim, keys, sending, session
from truehand.platforms.desktops.windows.aim import NotYet
from truehand.platforms.desktops.windows.api import focused_layout, is_down, is_toggled, user32
from truehand.platforms.desktops.windows.capture import monitors
from truehand.platforms.desktops.windows.own_input import OwnInput

# Its own corner check would raise between a press and its release; the engine has one that cannot.
pyautogui.FAILSAFE = False

_BUTTONS_SWAPPED = 23
_BUTTON_CODES = (0x01, 0x02, 0x04)
_SWAPPED = {"left": "right", "right": "left"}
# pyautogui takes the layout as it was at its import, and marks no key as extended.
_PYAUTOGUI_KEYS = {
    keys.CODES[name]: name
    for name in ("ctrl", "alt", "enter", "tab", "escape", "backspace", *(f"f{n}" for n in range(1, 25)))
}
_LET_MODIFIERS_BE_SEEN = 0.03
_CHARACTER_GAP = 0.025
"""Windows 11's Notepad garbles Unicode keys that are 15 ms apart, and is reported to take them at 20."""


class Hands:
    def __init__(self, own: OwnInput) -> None:
        self._own = own
        self._held: list[tuple[Button, str]] = []
        self._place = Point(0, 0)
        """Where the pointer was last put. A button is released there, even if the mouse was nudged."""

    def position(self) -> Point:
        return Point(*map(int, pyautogui.position()))

    def move(self, to: Point) -> None:
        _check_shown(to)
        self._warp(to)

    def click(
        self, at: Point, button: Button, count: int, holding: Sequence[str], over: WindowId | None
    ) -> None:
        codes = self._codes(holding)
        self._point(at, over)
        with self._holding(codes):
            for _ in range(count):
                self._press(button, at)
                self.release_all()
            if codes:  # Some programs ask which keys are down now, not which were at the click.
                time.sleep(_LET_MODIFIERS_BE_SEEN)

    def button_down(self, at: Point, button: Button, over: WindowId | None) -> None:
        self._point(at, over)
        self._press(button, at)

    def scroll(self, at: Point, right: int, down: int, over: WindowId | None) -> None:
        self._point(at, over)
        for notch in [(0, 1)] * down + [(0, -1)] * -down + [(1, 0)] * right + [(-1, 0)] * -right:
            self._own.sending("wheel")
            sending.notch(*notch)

    def release_all(self) -> None:
        while self._held:
            button, physical = self._held.pop()
            self._own.moving(self._place)
            self._own.sending(button)
            self._own.sending(physical)
            pyautogui.mouseUp(self._place.x, self._place.y, physical, _pause=False)

    def chord(self, names: Sequence[str], into: WindowId | None) -> None:
        lone = names[0] if len(names) == 1 and len(names[0]) == 1 else None
        if lone and (_scan(lone) < 0 or (lone.isalpha() and is_toggled(keys.CAPS_LOCK))):
            return self.type(lone, into)
        codes = self._codes(names)
        self._check_usable()
        aim.check_keyboard(into)
        with self._holding(codes):
            return None

    def type(self, character: str, into: WindowId | None) -> None:
        keys.check_typable(character)
        if character in "\n\t":
            return self.chord(["enter" if character == "\n" else "tab"], into)
        self._check_usable()
        aim.check_keyboard(into)
        self._own.sending(keys.PACKET)
        sending.character(character)
        return time.sleep(_CHARACTER_GAP)  # Here, because asyncio's timers can be 16 ms early on Windows.

    def lift_modifiers(self) -> None:
        """Let go of modifier keys that are stuck, or that someone is resting on."""
        for code in filter(is_down, keys.SIDED):
            sending.key(code, focused_layout(), down=False)

    def _point(self, at: Point, over: WindowId | None) -> None:
        _check_shown(at)
        self._check_usable()
        if not self._held and any(map(is_down, _BUTTON_CODES)):
            raise NotYet(InputRefused("A mouse button is being held down."))
        if self.position() != at:
            aim.check_pointer(at, over)
            self._warp(at)
            if self.position() != at:
                raise NotYet(InputRefused(f"The pointer is kept from reaching ({at.x}, {at.y})."))
        aim.check_pointer(at, over)

    def _warp(self, to: Point) -> None:
        self._place = to
        self._own.moving(to)
        pyautogui.moveTo(to.x, to.y, _pause=False)

    def _press(self, button: Button, at: Point) -> None:
        physical = _SWAPPED.get(button, button) if user32.GetSystemMetrics(_BUTTONS_SWAPPED) else button
        self._place = at
        self._own.moving(at)
        self._own.sending(button)
        self._own.sending(physical)
        self._held.append((button, physical))
        pyautogui.mouseDown(at.x, at.y, physical, _pause=False)

    def _check_usable(self) -> None:
        """pyautogui does not say when Windows drops its input."""
        if why := session.obstacle():
            raise DisplayUnavailable(f"No input can be sent: {why}.")
        if any(map(is_down, keys.SIDED)):
            raise NotYet(InputRefused("A modifier key such as Ctrl or Shift is being held down."))

    def _codes(self, names: Sequence[str]) -> list[int]:
        return keys.codes_of(names, _scan)

    @contextmanager
    def _holding(self, codes: Sequence[int]) -> Iterator[None]:
        layout = focused_layout()
        with ExitStack() as held:
            for code in codes:
                self._own.sending(keys.NAMES.get(code, code))
                if code == keys.CODES["altgr"]:
                    self._own.sending("ctrl")  # which Windows presses with it
                held.callback(_release, code, layout)
                if name := _PYAUTOGUI_KEYS.get(code):
                    pyautogui.keyDown(name, _pause=False)
                else:
                    sending.key(code, layout, down=True)
            yield


def _release(code: int, layout: int) -> None:
    if name := _PYAUTOGUI_KEYS.get(code):
        pyautogui.keyUp(name, _pause=False)
    else:
        with suppress(sending.Blocked):
            sending.key(code, layout, down=False)


def _scan(character: str) -> int:
    return int(user32.VkKeyScanExW(ord(character), focused_layout())) if ord(character) < 0x10000 else -1


def _check_shown(point: Point) -> None:
    if not any(monitor.contains(point) for monitor in monitors()):
        raise InputRefused(f"No monitor shows the point ({point.x}, {point.y}).")
