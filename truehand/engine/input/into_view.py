"""Scrolls the panes of a window in search of a target that is not in view."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from truehand.engine.guards import permission
from truehand.engine.locate.choose import Missing
from truehand.engine.locate.panes import Pane, front_window, panes_of
from truehand.engine.run import effects
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.inputs import programs_of
from truehand.engine.run.trace import now
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.windows import real_id, top_at
from truehand.observers.same_picture import same_but_for_caret
from truehand.observers.sight import Look

Finder = Callable[[View], Awaitable[Element]]

_SEEKING = ("click", "double_click", "right_click", "hover", "type", "fill", "check", "select", "choose_file")
_MAY_BE_LOADING = 2.0
_REACTS_WITHIN, _LONGEST_GLIDE = 0.8, 1.5
_MOST_TURNS, _MOST_PANES = 30, 4
_ROOM_FOR_A_NOTCH = 200


async def moved_since(context: StepContext, before: Look, window: Window, area: Rect | None = None) -> bool:
    """After a turn of the wheel. It returns once the glide is over."""
    desk = context.desk
    await desk.caught_up(window, context.timeout)
    box, began = before.pixels(area or window.rect), now()
    quiet = max(0.05, context.settings.stability.duration)
    while True:
        await asyncio.sleep(0.03)
        waited, frame = now() - began, (await context.look()).frame
        moved = not same_but_for_caret(before.frame, frame, box)
        if (moved and desk.stream.still_for(box) >= quiet) or waited > (
            _LONGEST_GLIDE if moved else _REACTS_WITHIN
        ):
            return moved


class Search:
    """It is made once, and scrolls back if it finds nothing. Like raising a window, it counts as no input."""

    def __init__(self, context: StepContext, find: Finder, *, patient: bool = True) -> None:
        self._context, self._find = context, find
        self._due = now() + (min(_MAY_BE_LOADING, context.timeout / 3) if patient else 0.0)
        self.over = not _may_scroll(context)
        self._passed = False
        """Whether what the step expects was in view on the way."""

    async def run(self, look: Look) -> None:
        """Raises `NotYet` if the target is now in view."""
        context = self._context
        if self.over or look.time < self._due:
            return
        view = context.view(look)
        if view.scope.rivals(look.stack) or any(
            w.kind == WindowKind.MENU and w.visible for w in view.windows
        ):
            return
        if await context.make_way(look):
            raise NotYet("preempted", "A popup was dismissed.", passing=True)
        self.over, began = True, now()
        try:
            for pane in (await panes_of(view) or await self._panes_under_pointer(view))[:_MOST_PANES]:
                if self._is_allowed(look, pane) and (await self._in(pane, 1) or await self._in(pane, -1)):
                    break
            else:
                return
        finally:
            context.extend_clock(now() - began)
        if self._passed and context.step.expect:
            # It is out of view now, so the baseline would take it for new if the input scrolled back.
            message = f"The expectation, {context.step.expect.describe()}, is already true further along."
            raise Refusal("already_true", message, "Expect something new.")
        raise NotYet("moving", "Scrolled to bring the target into view.", passing=True)

    async def _panes_under_pointer(self, view: View) -> list[Pane]:
        """Some panes show their bar only while the pointer moves in them."""
        context, look, window = self._context, view.look, front_window(view)
        if window is None or await look.nodes(window) or top_at(look.stack, window.rect.center) != window:
            return []
        if not self._is_allowed(look, Pane(window, window.rect)):
            return []
        for point in (window.rect.moved(2, 0).center, window.rect.center):
            await context.send(partial(context.desk.move, point), counts=False)
        await moved_since(context, look, window)
        return await panes_of(context.view(await context.look()))

    def _is_allowed(self, look: Look, pane: Pane) -> bool:
        with suppress(Refusal):
            permission.check_hours(self._context)
            permission.check_place(self._context, look, pane.window, pane.point)
            return bool(self._context.scope.name) or pane.window.focused
        return False

    async def _before_it_goes(self, look: Look, window: Window) -> None:
        """What must be read while it is in view. A dead click must not take the credit for the scrolling."""
        context, expect = self._context, self._context.step.expect
        await effects.look_back(context)
        if not context.step.converges:
            await context.check_form(look, programs_of(look.stack, window))
        if expect and expect.needs_desktop and all(leaf.replayable for leaf in expect.leaves()):
            reading = await expect.read(context.view(look))
            self._passed |= bool(reading.answer and reading.evidence)

    async def _in(self, pane: Pane, way: int) -> bool:
        context, window = self._context, pane.window
        notches, turns = way * max(1, pane.bar.height // _ROOM_FOR_A_NOTCH), 0
        # A bar that lights up under the pointer has not scrolled.
        content = Rect.from_edges(window.rect.x, pane.bar.y, pane.bar.x - 16, pane.bar.bottom)
        before = await context.look()
        while turns < _MOST_TURNS and await self._turn(pane, notches, content):
            turns += 1
            look = await context.look()
            try:
                return bool(await self._find(context.view(look)))
            except NotYet as why:
                if why.reason == "ambiguous":
                    return True
            if _framed(look) != _framed(before):
                break
        if turns:
            with suppress(NotYet):
                await self._turn(pane, -notches * turns, content)
        return False

    async def _turn(self, pane: Pane, notches: int, content: Rect) -> bool:
        context, hands = self._context, self._context.desk.desktop.input
        await context.take_turn()
        look = await context.look()
        if (window := look.window(pane.window.id)) is None or window.rect != pane.window.rect:
            return False
        await self._before_it_goes(look, window)
        await context.send(partial(hands.scroll, pane.point, 0, notches, over=real_id(window)), counts=False)
        return await moved_since(context, look, window, content)


async def bring_into_view(context: StepContext, find: Finder, *, patient: bool) -> None:
    """For a step that has several targets. What it does with each says so if that one is not there."""
    search = Search(context, find, patient=patient)
    while not search.over and now() < context.deadline:
        look = await context.look()
        try:
            await find(context.view(look))
        except NotYet as why:
            if may_be_scrolled_away(why, context.view(look)):
                with suppress(NotYet):
                    await search.run(look)
                await context.desk.stream.after(look.snapshot, 0.1)
                continue
        return


def may_be_scrolled_away(why: NotYet, view: View) -> bool:
    """A dialog of the step's own covers its window, but the target is as likely to be in it as under it."""
    return why.reason == "not_found" or (isinstance(why, Missing) and why.blocker in view.windows)


def _may_scroll(context: StepContext) -> bool:
    """A place, or a number among the matches, would mean something else afterwards."""
    own = [part for part in context.step.parts() if type(part) is Target]
    placed = any(each.at or each.region or each.id or each.window or each.index is not None for each in own)
    return context.step.verb in _SEEKING and not (placed or context.dry_run or context.run.is_rule)


def _framed(look: Look) -> set[int]:
    return {w.id for w in look.stack if w.visible and w.kind in (WindowKind.NORMAL, WindowKind.DIALOG)}
