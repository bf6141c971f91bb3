"""The input port: runs gestures on the input thread, and does the waiting that they must not do there."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence

from truehand.model.errors import DisplayUnavailable, InputRefused, Misdirected
from truehand.model.geometry import Point
from truehand.model.ports import Button
from truehand.model.screen import WindowId
from truehand.platforms.desktops.windows.aim import NotYet
from truehand.platforms.desktops.windows.api import is_toggled
from truehand.platforms.desktops.windows.hands import Hands
from truehand.platforms.desktops.windows.keys import CAPS_LOCK, check_typable
from truehand.platforms.desktops.windows.own_input import OwnInput
from truehand.platforms.desktops.windows.sending import Blocked
from truehand.platforms.desktops.windows.session import Session

_PATIENCE = 1.0
_MOST_NOTCHES = 1000


class WindowsInput:
    def __init__(self, session: Session, own: OwnInput) -> None:
        self._session = session
        self._thread = session.thread("input")
        self._hands = Hands(own)
        self._turn = asyncio.Lock()

    async def start(self) -> None:
        await self._thread.call(is_toggled, CAPS_LOCK)

    async def position(self) -> Point:
        return await self._thread.call(self._hands.position)

    async def move(self, to: Point) -> None:
        await self._perform(self._hands.move, to)

    async def click(
        self,
        at: Point,
        button: Button = "left",
        *,
        count: int = 1,
        holding: Sequence[str] = (),
        over: WindowId | None,
    ) -> None:
        await self._perform(self._hands.click, at, button, count, holding, over)

    async def button_down(self, at: Point, button: Button = "left", *, over: WindowId | None) -> None:
        try:
            await self._perform(self._hands.button_down, at, button, over)
        except asyncio.CancelledError:
            await self.release_all()
            raise

    async def scroll(self, at: Point, right: int, down: int, *, over: WindowId | None) -> None:
        if abs(right) + abs(down) > _MOST_NOTCHES:
            raise InputRefused(f"One scroll can be at most {_MOST_NOTCHES} notches.")
        await self._perform(self._hands.scroll, at, right, down, over)

    async def chord(self, keys: Sequence[str], *, into: WindowId | None) -> None:
        await self._perform(self._hands.chord, keys, into)

    async def prepare(self, text: str) -> None:
        self._session.check()
        for character in dict.fromkeys(text):
            check_typable(character)

    async def type_character(self, character: str, *, into: WindowId | None) -> None:
        await self._perform(self._hands.type, character, into)

    async def release_all(self) -> None:
        await self._thread.finish(self._hands.release_all)
        self._session.stir()

    async def _perform(self, gesture: Callable[..., None], *arguments: object) -> None:
        """A gesture that raises `NotYet` has pressed nothing, so trying it again cannot repeat input."""
        async with self._turn:
            give_up, lifted = time.monotonic() + _PATIENCE, False
            while True:
                try:
                    return await self._thread.call(self._connected, gesture, *arguments)
                except NotYet as obstacle:
                    if time.monotonic() < give_up:
                        await asyncio.sleep(0.02)
                    elif lifted or isinstance(obstacle.refusal, Misdirected):
                        raise obstacle.refusal from None
                    else:
                        lifted = True
                        await self._thread.call(self._connected, self._hands.lift_modifiers)
                finally:
                    self._session.stir()

    def _connected(self, gesture: Callable[..., None], *arguments: object) -> None:
        self._session.check_connected()
        try:
            gesture(*arguments)
        except Blocked:  # Not a refusal: part of the gesture may have arrived.
            raise DisplayUnavailable("Windows has stopped taking input.", "Unlock the screen.") from None
