"""The mouse wheel, over one place."""

from __future__ import annotations

import asyncio

from truehand.engine.input.pointer import Aim, Aimer, Finder
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.hold import ReadBack, hold
from truehand.engine.run.trace import now
from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition
from truehand.model.geometry import Rect
from truehand.model.screen import Element, WindowKind
from truehand.model.windows import place_in
from truehand.observers.resemblance import same_but_for_caret
from truehand.observers.sight import Look
from truehand.policies.proof import Claim, Finding

_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_REACTS_WITHIN, _LONGEST_GLIDE = 0.8, 1.5


async def middle_of_scope(view: View) -> Element:
    view.check_one_program()
    windows = [w for w in view.windows if w.kind in (WindowKind.NORMAL, WindowKind.DIALOG, WindowKind.MENU)]
    if not windows:
        raise NotYet("window_not_found", "There is no window to scroll.", "Start the program first.")
    area = windows[0].rect
    if view.scope.name and view.look.snapshot.windows is None:
        if unseen := await unlisted.unseen_window(view):
            raise unseen
        area = (await unlisted.areas_of(view))[0]
    middle = area.clip(view.look.layout.bounds).center
    return Element("", Rect.at(middle), 1.0, "position", windows[0])


class Wheel:
    def __init__(self, context: StepContext, find: Finder, way: str, notches: int) -> None:
        self._context, self._find = context, find
        self._right, self._down = (notches * sign for sign in _WAYS[way])
        self._aimer = Aimer(context, self._place, f"scroll {way} over", "the content", activates=False)
        self._first: Aim | None = None

    def reverse(self) -> None:
        """From now on go back, a notch at a time."""
        self._right, self._down = (-max(-1, min(1, way)) for way in (self._right, self._down))

    async def seek(self, condition: Condition, limit: int) -> tuple[Finding, int]:
        """Whether the condition came to hold, and after how many turns the search ended."""
        moved = True
        for turns in range(limit + 1):
            finding = await self._shows(condition)
            if finding.held or not moved or turns == limit:
                break
            moved = await self.advance()
        return finding, turns

    async def advance(self) -> bool:
        """False at the end. A blank stretch or a slow page looks like the end once, but not twice."""
        return await self.turn() or await self.turn()

    async def turn(self) -> bool:
        """False if nothing moved."""
        context, desk = self._context, self._context.desk

        async def attempt(look: Look) -> Aim:
            aim = await self._aimer.approach(await self._aimer.locate(look))
            await context.send(
                lambda: desk.desktop.input.scroll(aim.point, self._right, self._down, over=aim.over)
            )
            return aim

        context.restart_clock()
        aim = await context.prepare(attempt)
        self._first = self._first or aim
        await desk.caught_up(aim.window, context.timeout)
        box, began, quiet = (
            aim.look.pixels(aim.window.rect),
            now(),
            max(0.05, context.settings.stability.duration),
        )
        while True:
            await asyncio.sleep(0.03)
            frame = (await context.look()).frame
            moved = not same_but_for_caret(aim.look.frame, frame, box)
            if (moved and desk.stream.still_for(box) >= quiet) or now() - began > (
                _LONGEST_GLIDE if moved else _REACTS_WITHIN
            ):
                return moved

    async def _shows(self, condition: Condition) -> Finding:
        context = self._context
        back = ReadBack(lambda look: condition.read(context.view(look)))
        return (
            await context.prepare(lambda _: hold(context, Claim(context.hold), back, patience=0.0))
        ).finding

    async def _place(self, view: View) -> Element:
        """What was first aimed at scrolls away, so later turns keep to its place."""
        if self._first is None:
            return await self._find(view)
        window, point = view.look.window(self._first.window.id), self._first.point
        if window is None:
            raise NotYet("window_not_found", "The window that was being scrolled has closed.")
        return Element("", place_in(Rect.at(point), self._first.window, window), 1.0, "position", window)
