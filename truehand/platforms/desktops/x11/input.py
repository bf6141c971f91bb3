"""The input port: runs gestures on the input thread, and does the waiting that they must not do there."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import ParamSpec

from truehand.model.errors import DisplayUnavailable, InputRefused, Misdirected
from truehand.model.geometry import Point
from truehand.model.ports import Button
from truehand.model.screen import WindowId
from truehand.platforms.desktops.x11 import keysyms
from truehand.platforms.desktops.x11.aim import NotYet
from truehand.platforms.desktops.x11.hands import Hands, OutOfKeys
from truehand.platforms.desktops.x11.link import Link
from truehand.platforms.desktops.x11.windows import X11Windows

P = ParamSpec("P")

KEEP_LOANS = 5.0
"""Seconds without a gesture after which lent keys are given back."""
_PATIENCE = 1.0
_CATCH_UP = 10.0
_UNASKABLE_CATCH_UP = 0.5
_LOOK_AHEAD = 2000
_MOST_NOTCHES = 1000
_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_UP, _DOWN, _LEFT, _RIGHT = 4, 5, 6, 7


class X11Input:
    _hands: Hands

    def __init__(self, link: Link, windows: X11Windows) -> None:
        self._link = link
        self._windows = windows
        self._clock = link.server.loop.time
        self._upcoming: deque[int] = deque()
        self._turn = asyncio.Lock()
        self._last_gesture = 0.0
        self._returning: asyncio.Task[None] | None = None

    async def start(self) -> None:
        self._hands = await self._link.call(
            lambda: Hands(self._link.x, self._windows.keyboard_holder, self._link.server.own_input)
        )
        self._link.on_events = self._hands.aim.note

    async def close(self) -> None:
        if self._returning:
            self._returning.cancel()
            await asyncio.wait([self._returning])
        with suppress(DisplayUnavailable):
            await self.release_all()
            await self._return_keys(timeout=2.0)

    async def position(self) -> Point:
        return await self._link.call(self._hands.position)

    async def move(self, to: Point) -> None:
        await self._link.call(self._hands.move, to)

    async def click(
        self,
        at: Point,
        button: Button = "left",
        *,
        count: int = 1,
        holding: Sequence[str] = (),
        over: WindowId | None,
    ) -> None:
        await self._click(at, [_BUTTONS[button]] * count, holding, over)

    async def button_down(self, at: Point, button: Button = "left", *, over: WindowId | None) -> None:
        try:
            await self._perform(self._hands.button_down, at, _BUTTONS[button], over)
        except asyncio.CancelledError:
            with suppress(DisplayUnavailable):
                await self.release_all()
            raise

    async def scroll(self, at: Point, right: int, down: int, *, over: WindowId | None) -> None:
        if abs(right) + abs(down) > _MOST_NOTCHES:
            raise InputRefused(f"One scroll can be at most {_MOST_NOTCHES} notches.")
        notches = [_DOWN] * down + [_UP] * -down + [_RIGHT] * right + [_LEFT] * -right
        await self._click(at, notches, (), over)

    async def chord(self, keys: Sequence[str], *, into: WindowId | None) -> None:
        await self._perform(self._hands.chord, keys, into)

    async def prepare(self, text: str) -> None:
        known = {character: keysyms.of_character(character) for character in dict.fromkeys(text)}
        self._upcoming = deque(map(known.__getitem__, text))
        await self._perform(self._hands.prepare, list(known.values()))

    async def type_character(self, character: str, *, into: WindowId | None) -> None:
        keysym, upcoming = keysyms.of_character(character), self._upcoming
        await self._perform(self._hands.type, keysym, lambda: list(islice(upcoming, _LOOK_AHEAD)), into)
        if upcoming and upcoming[0] == keysym:
            upcoming.popleft()

    async def release_all(self) -> None:
        await self._link.finish(self._hands.release_all)

    async def _click(
        self, at: Point, buttons: list[int], holding: Sequence[str], over: WindowId | None
    ) -> None:
        await self._perform(self._hands.click, at, buttons, holding, over)
        # So that keys and pings sent next cannot overtake the click.
        give_up = self._clock() + _PATIENCE
        while not await self._link.call(self._hands.clicks_are_delivered) and self._clock() < give_up:
            await asyncio.sleep(0.001)

    async def _perform(self, gesture: Callable[P, None], *args: P.args, **kwargs: P.kwargs) -> None:
        """A gesture that raises has pressed nothing, so trying it again cannot repeat input."""
        async with self._turn:
            give_up, lifted = self._clock() + _PATIENCE, False
            try:
                while True:
                    try:
                        return await self._link.call(gesture, *args, **kwargs)
                    except OutOfKeys:
                        if not await self._readers_caught_up(_CATCH_UP):
                            raise InputRefused("The program has stopped reading what is typed.") from None
                    except NotYet as obstacle:
                        if self._clock() < give_up:
                            await asyncio.sleep(0.01)
                        elif lifted or isinstance(obstacle.refusal, Misdirected):
                            raise obstacle.refusal from None
                        else:
                            lifted = True
                            await self._link.call(self._hands.lift_modifiers)
            finally:
                self._last_gesture = self._clock()
                if self._hands.borrowing and (not self._returning or self._returning.done()):
                    self._returning = asyncio.create_task(self._return_keys_when_idle())

    async def _readers_caught_up(self, timeout: float) -> bool:
        """A program looks a key up when it gets round to the press; till then it must keep its meaning."""
        for window in list(self._hands.readers):
            answer = await self._windows.responds(window, timeout)
            if answer is None:
                await asyncio.sleep(self._last_gesture + _UNASKABLE_CATCH_UP - self._clock())
            elif not answer:
                return False
            self._hands.readers.discard(window)
        return True

    async def _return_keys(self, timeout: float) -> None:
        """Keys that a stalled program has yet to read stay lent, for a later run to take over."""
        if self._hands.borrowing and await self._readers_caught_up(timeout):
            await self._link.call(self._hands.restore_keys)

    async def _return_keys_when_idle(self) -> None:
        with suppress(DisplayUnavailable):
            while self._hands.borrowing:
                await asyncio.sleep(KEEP_LOANS)
                async with self._turn:
                    if self._clock() - self._last_gesture >= KEEP_LOANS:
                        await self._return_keys(timeout=0.2)
