"""The mouse wheel, over one place."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from truehand.engine.input.into_view import moved_since
from truehand.engine.input.pointer import Aim, Aimer, Finder
from truehand.engine.locate.panes import Pane, panes_of
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.hold import ReadBack, hold
from truehand.engine.screen import unlisted
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Condition
from truehand.model.geometry import Rect
from truehand.model.screen import Element, WindowKind
from truehand.model.windows import place_in
from truehand.observers.sight import Look
from truehand.policies.proof import Claim, Finding

_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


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


async def other_places(view: View) -> list[Finder]:
    """Where else to turn the wheel: the middle may be a panel that lies on top, or another pane."""

    async def place(_: View, pane: Pane) -> Element:
        return Element("", Rect.at(pane.point), 1.0, "position", pane.window)

    async def under_panels(later: View) -> Element:
        framed = (w.id for w in later.windows if w.kind != WindowKind.MENU)
        return await middle_of_scope(replace(later, scope=replace(later.scope, only=next(framed, None))))

    places: list[Finder] = [partial(place, pane=pane) for pane in await panes_of(view)]
    return [under_panels, *places] if view.windows and view.windows[0].kind == WindowKind.MENU else places


class Wheel:
    def __init__(self, context: StepContext, find: Finder, way: str, notches: int) -> None:
        self._context, self._find = context, find
        self._right, self._down = (notches * sign for sign in _WAYS[way])
        self._aimer = Aimer(context, self._place, f"scroll {way} over", "the content", activates=False)
        self._first: Aim | None = None
        self.has_moved = False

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
        moved = await moved_since(context, aim.look, aim.window)
        self.has_moved |= moved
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
