"""Brings the pointer to a target that is unique, sure, still, enabled and on top, and keeps it so."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from truehand.actors.pointer import glide
from truehand.engine.guards import consent, permission
from truehand.engine.input import suggestions
from truehand.engine.input.focus import bring_forward, reveal
from truehand.engine.input.into_view import Finder as Finder
from truehand.engine.input.into_view import Search, may_be_scrolled_away
from truehand.engine.input.tabbing import Arrival
from truehand.engine.locate.content import SURE
from truehand.engine.locate.match import DOUBTFUL
from truehand.engine.locate.shapes import outline_of
from truehand.engine.locate.states import is_disabled
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.trace import now
from truehand.model.geometry import Point, Rect
from truehand.model.screen import Element, Wanted, Window, WindowId, WindowKind
from truehand.model.windows import modal_over, real_id, top_at, window_name
from truehand.observers import inferred_windows
from truehand.observers.controls import looks_veiled
from truehand.observers.controls.fusion import is_field, same_glyphs
from truehand.observers.same_picture import same_ink, same_shape
from truehand.observers.sight import Look
from truehand.policies.labels import first_word_in
from truehand.policies.menus import opened_by_pointing
from truehand.policies.popups import is_dialog
from truehand.policies.readiness import Situation, obstacle

_HOVER_BEGINS, _HOVER_SETTLES = 0.015, 0.06
_RESTLESS_BUT_FIXED = 0.6
_DRIFT = 3
_BUSY_PATIENCE, _DOUBLE_CLICK = 0.5, 0.52


@dataclass(frozen=True, slots=True)
class Aim:
    element: Element
    window: Window
    look: Look
    spot: Point | None = None
    """Where to press, if not in the middle."""
    arrival: Arrival | None = None
    """If the keyboard is there already, so that it needs no click."""

    @property
    def point(self) -> Point:
        return self.spot or self.element.rect.center

    @property
    def over(self) -> WindowId | None:
        return real_id(self.window)


class Aimer:
    """`verb` is what will be done there, such as "click". Only `activates` can be destructive."""

    def __init__(
        self,
        context: StepContext,
        find: Finder,
        verb: str,
        name: str,
        *,
        activates: bool = True,
        arrived: Callable[[Look, Element], Awaitable[Arrival | None]] | None = None,
    ) -> None:
        self._context, self._find, self._arrived = context, find, arrived
        self._effect, self._name, self._activates = f"{verb} {name}", name, activates
        self._fixed: tuple[Rect, float] | None = None
        self._pointed_at: Aim | None = None
        self._search = Search(context, find)

    async def locate(self, look: Look, *, note: bool = True, found: Aim | None = None) -> Aim:
        """What was `found` a moment ago will do if nothing has changed since."""
        context = self._context
        if (
            found
            and found.look.stack == look.stack
            and (found.arrival or look.unchanged_since(found.look.frame, found.window))
        ):
            if note and not context.trace.input_sent:
                context.trace.aimed_at(found.look, found.element, found.point)
            return found
        try:
            return await self._locate(look, note=note)
        except NotYet as why:
            if why.reason == "covered":
                await suggestions.leave_field(context)
            raise

    async def _locate(self, look: Look, *, note: bool) -> Aim:
        context = self._context
        await suggestions.make_way(context, look, self._find)
        try:
            element = await self._find(context.view(look))
        except NotYet as why:
            if why.reason in ("not_found", "covered"):
                await reveal(context, look, why)
            if may_be_scrolled_away(why, context.view(look)) and not context.sent:
                await self._search.run(look)
            raise
        if element.window is None:
            raise NotYet("not_found", f"{self._name} is in no window.")
        if not self._activates and suggestions.may_hide(context, look, element):
            raise NotYet("covered", f"{self._name} is covered by something in its window.", passing=True)
        arrival = await self._arrived(look, element) if self._arrived else None
        spot = None if self._activates or arrival else await _value_in(look, element)
        aim = Aim(element, element.window, look, spot, arrival)
        if note and not context.trace.input_sent:
            context.trace.aimed_at(look, element, aim.point)
        permission.check_place(context, look, aim.window, aim.point)
        await self._check_reachable(aim)
        if element.source == "position" and self._activates:
            await look.elements([aim.window])  # Coordinates are no way round `guards.confirm`.
        return aim

    async def approach(self, aim: Aim, *, move: bool = True) -> Aim:
        """After this, the very next thing must be the gesture."""
        context, desk = self._context, self._context.desk
        if move and not self._activates and desk.pointer == aim.point:
            # Sooner, it would be a double click, with which a browser's field does not take the keyboard.
            await asyncio.sleep(desk.pressed_at + _DOUBLE_CLICK - now())
        if await context.make_way(aim.look):
            raise NotYet("preempted", "A popup was dismissed.", passing=True)
        if not (context.dry_run or aim.arrival):
            await self._check_still(aim)
        await self._clear(aim)
        if aim.arrival:  # The disk may be slow, and the focus is asked for after it.
            await context.journal()
        arrived = None
        if move and not desk.desktop.pointer_shows and await desk.desktop.input.position() != aim.point:
            await self._move(aim.point)
            self._pointed_at = aim
            arrived = now()
            await asyncio.sleep(_HOVER_BEGINS)
        if not await desk.caught_up(aim.window, _BUSY_PATIENCE):
            raise NotYet(
                "busy", f"{window_name(aim.window)} is not responding.", "Wait for it, or raise `timeout`."
            )
        look = None if arrived is not None or aim.arrival else await context.look()
        if not (look and look.unchanged_since(aim.look.frame, aim.window)):
            aim = await self._locate_again(aim)
            await self._clear(aim)
        await context.journal()
        if arrived is not None:
            # A page lays itself out well after its browser has answered; a plain dialog does not.
            plain = context.run.is_rule and is_dialog(aim.window)
            await asyncio.sleep(0 if plain else arrived + _HOVER_SETTLES - now())
        hovered = aim.element.rect.grown(2 * aim.element.rect.height, aim.element.rect.height)
        if await context.renew_baseline(await self._last_glance(aim), hovered):
            await self._last_glance(aim)
        return aim

    async def opened_its_menu(self, look: Look) -> bool:
        """Whether the pointer's arrival has done a click's work. If so, it counts as the step's input."""
        context, aim = self._context, self._pointed_at
        if aim is None or not opened_by_pointing(aim.element.rect, aim.window, aim.look.stack, look.stack):
            return False
        await self._clear(aim)  # The baseline is the screen before the pointer came.
        await context.journal()
        await context.send(partial(context.desk.move, aim.point))
        return True

    def caution(self, aim: Aim) -> str | None:
        """Why a person should be asked first."""
        names = f"{aim.element.text} {aim.element.node.name if aim.element.node else ''}"
        if aim.element.source == "position":
            names = " ".join(e.text for e in aim.look.already_read([aim.window]) if _is_under(e, aim.point))
        word = first_word_in(names, self._context.settings.guards.confirm) if self._activates else None
        return word and f'Its label has the word "{word}", so it may not be possible to undo.'

    async def _move(self, to: Point) -> None:
        context, desk = self._context, self._context.desk
        start = await desk.desktop.input.position()
        for point, pause in glide(start, to) if context.human else [(to, 0.0)]:
            await context.send(partial(desk.move, point), counts=False)
            await asyncio.sleep(pause)

    async def _locate_again(self, first: Aim) -> Aim:
        """Hovering can move things, and reading takes time."""
        look = await self._context.look()
        if not first.arrival and _is_only_tinted(first, look):
            with suppress(NotYet):  # What the input changes is told from the texts of this look.
                await self._find(self._context.view(look))
            await self._check_reachable(second := replace(first, look=look))
        else:
            second = await self.locate(look)
        drift = max(abs(second.point.x - first.point.x), abs(second.point.y - first.point.y))
        if drift > _DRIFT or second.window.id != first.window.id:
            raise NotYet("moving", f"{self._name} moved as the pointer came.", passing=True)
        if await self._context.make_way(look):
            raise NotYet("preempted", "A popup was dismissed.", passing=True)
        return second

    async def _last_glance(self, aim: Aim) -> Look:
        look = await self._context.look()
        box = look.pixels(aim.element.rect.grown(2))
        opened = [w for w in look.stack if not aim.look.window(w.id) and w.kind != WindowKind.TOOLTIP]
        moved = look.layout != aim.look.layout or not same_shape(aim.look.frame, look.frame, box)
        if opened or moved or await inferred_windows.intruded(aim.look, look):
            raise NotYet("moving", f"The screen changed round {self._name}.", passing=True)
        await consent.review(self._context, look)
        return look

    async def _check_reachable(self, aim: Aim) -> None:
        look, element, window = aim.look, aim.element, aim.window
        top = top_at(look.stack, aim.point)
        cover = top if top != window else look.cover_of(window, element.rect.grown(element.rect.height))
        on_screen, modal = look.layout.shows(aim.point), modal_over(look.stack, window)
        situation = Situation(element.rect, window, on_screen, modal, top != window or element.cut, cover)
        if situation.covered and on_screen and not modal:
            await bring_forward(self._context, look, window)
        if found := obstacle(situation) or obstacle(await _within_window(situation, aim)):
            raise NotYet(found.reason, f"{self._name} {found.clause}.", found.advice, blocker=found.blocker)

    async def _check_still(self, aim: Aim) -> None:
        """A control that pulses or shimmers counts as still once it has kept its place for a while."""
        rect, look = aim.element.rect, aim.look
        if self._fixed is None or self._fixed[0] != rect:
            self._fixed = (rect, look.time)
        stream, needed = self._context.desk.stream, self._context.settings.stability.duration
        box = look.pixels(rect.grown(4))
        if look.time - self._fixed[1] >= max(needed, _RESTLESS_BUT_FIXED):
            return
        if (lacking := needed - stream.still_for(box)) > 0:
            await asyncio.sleep(lacking - (now() - look.time))
            await stream.fresh()
            if stream.still_for(box) < needed - 0.005:
                raise NotYet(
                    "moving",
                    f"{self._name} is still moving.",
                    "Wait for the screen to finish loading.",
                    passing=True,
                )

    async def _clear(self, aim: Aim) -> None:
        context, element, step = self._context, aim.element, self._context.step
        checked = step.expect or step.checks_itself or context.run.is_rule or any(context.awaited_next())
        if element.confidence < (DOUBTFUL if checked else SURE) and not context.sent:
            doubt = f"{self._name} was recognised with a confidence of only {element.confidence:.2f}."
            if (step.on_doubt or context.place.job.on_doubt) != "ask" or context.dry_run:
                advice = "Add an `expect`, or `on_doubt: ask`." if not checked else "Try `on_doubt: ask`."
                raise NotYet("low_confidence", doubt, advice, candidates=[element])
            await consent.approve(
                context, aim.look, f"{self._name} was recognised doubtfully. Go on?", window=aim.window
            )
        if consent.awaits_use(context):  # The answer may have been given in a window over this one.
            await bring_forward(context, aim.look, aim.window)
        where = f" in {window_name(aim.window)}" if aim.window.title else ""
        place = f" at {aim.point.x}, {aim.point.y}" if context.dry_run else ""
        await context.clear(aim.look, aim.window, f"{self._effect}{place}{where}", self.caution(aim))


async def _within_window(situation: Situation, aim: Aim) -> Situation:
    look, element, window = aim.look, aim.element, aim.window
    tree, node = look.sight.accessibility, element.node
    if tree and node:
        fresh = await look.refreshed(node, window)
        showing = fresh is not None or element.source != "accessibility"
        in_view = aim.arrival is not None and aim.arrival.is_in_view(look, element)
        overlaid = showing and not in_view and await tree.on_top(node, window, aim.point) is False
        situation, node = replace(situation, showing=showing, overlaid=overlaid), fresh or node
    readable = bool(element.centers) and not (node and is_field(node))
    dimmed = readable and bool(looks_veiled(look.frame, look.pixels(element.rect), look.pixels(window.rect)))
    disabled = is_disabled(look, element, node)
    if disabled and not (node or element.centers) and (outline := await outline_of(look, element)):
        disabled = "disabled" in outline.states  # A field's placeholder and icon are grey in any case.
    return replace(situation, dimmed=dimmed, disabled=disabled)


def _is_only_tinted(aim: Aim, look: Look) -> bool:
    """A hover colour can only spoil a reading. All of the window counts, as a target may have a landmark."""
    then = aim.look
    if (
        aim.element.node
        or look.snapshot.windows is None
        or (then.layout, then.stack) != (look.layout, look.stack)
    ):
        return False
    return all(
        same_ink(then.frame, look.frame, look.pixels(w.rect))
        for w in look.stack
        if w.client == aim.window.client
    )


async def _value_in(look: Look, field: Element) -> Point | None:
    """A tree's field takes in its buttons. In a spin box they may reach the middle, and change its value."""
    node, rect = field.node, field.rect
    if not (field.window and node and node.value and is_field(node) and rect == node.rect):
        return None
    if not any(map(str.isdigit, node.value)) or "multiline" in node.states:
        return None
    lines = await look.lines(field.window, wanted=Wanted(areas=(rect,)))
    own = (e.rect.center for e in lines if rect.encloses(e.rect) and same_glyphs(e.text, node.value))
    return next(own, None)


def _is_under(element: Element, point: Point) -> bool:
    """A button reaches beyond its label."""
    node, rect = element.node, element.rect
    pressable = node is not None and node.role in ("button", "menuitem", "link")
    return (node.rect if node and pressable else rect.grown(rect.height * 4, rect.height)).contains(point)


async def click(context: StepContext, aim: Aim) -> None:
    await context.send(lambda: context.desk.desktop.input.click(aim.point, over=aim.over), on=aim.element)
