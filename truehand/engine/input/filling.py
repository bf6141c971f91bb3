"""What the fields of one form share: their places are found once, and their values are held together."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from truehand.engine.input.field import field_now
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.pointer import Aim
from truehand.engine.input.read_back import read_back
from truehand.engine.input.tabbing import Arrival, comes_next
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.trace import now
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import PixelBox
from truehand.model.screen import Element, Wanted
from truehand.observers.controls import has_ink
from truehand.observers.controls.fusion import same_glyphs
from truehand.observers.controls.highlight import highlights
from truehand.observers.controls.ink import FAINTEST_INK
from truehand.observers.same_picture import same_but_for_caret
from truehand.observers.sight import Look
from truehand.observers.stream import NEXT_PAINT
from truehand.policies import layout
from truehand.policies.proof import Finding, Verdict

NOT_TYPED_INTO = ("slider", "list")
_FOCUS_RING = 5
_CATCHES_UP = 0.3


@dataclass(frozen=True, slots=True)
class Standing:
    """A field's exact text, and ways to see without any input what becomes of it."""

    content: Content
    stands: Callable[[Look], Awaitable[bool]]
    was_left: Callable[[Look], bool] = lambda _: True


@dataclass(frozen=True, slots=True, eq=False)
class Entered:
    """A value that was right in its field before the field was left."""

    context: StepContext
    keyboard: Keyboard
    standing: Standing
    held: Callable[[Finding], Verdict]
    confirm: Callable[[], Awaitable[Verdict]]
    """Reads it back by itself."""
    tidy: Callable[[], Awaitable[None]]
    """Closes what leaving it has opened."""


class Filling:
    def __init__(self, targets: Sequence[Target]) -> None:
        self._targets = targets
        self._found_on: Look | None = None
        self._fields: dict[Target, Element] = {}
        self._heights: dict[Target, int] = {}
        self._held: dict[Target, Verdict] | None = None
        self.entered: dict[Target, Entered] = {}
        self.arrival: Arrival | None = None
        """Where the keyboard should be, so that the next field needs no click."""

    def is_first(self, target: Target) -> bool:
        return target == self._targets[0]

    def is_last(self, target: Target) -> bool:
        return target == self._targets[-1]

    def field_after(self, target: Target) -> Element | None:
        """None if it was not in view when the fields were last sought."""
        return (
            None if self.is_last(target) else self._fields.get(self._targets[self._targets.index(target) + 1])
        )

    def tab_leads_on(self, target: Target) -> bool:
        field, following = self._fields.get(target), self.field_after(target)
        return bool(self._found_on and field and following and comes_next(self._found_on, field, following))

    async def arrived(self, look: Look, field: Element) -> Arrival | None:
        return self.arrival if self.arrival and await self.arrival.shows(look, field) else None

    async def tabbed_to(self, target: Target) -> Aim | None:
        """As it was seen when Tab arrived. It is looked at once more before its first key."""
        look = self.arrival.after if self.arrival else None
        field = await self.unmoved(look, target) if look else None
        if look and field and field.window and (arrival := await self.arrived(look, field)):
            return Aim(field, field.window, look, arrival=arrival)
        return None

    async def find(self, view: View, target: Target) -> Element:
        if field := await self.unmoved(view.look, target):
            return field
        field = await find_field(view, target, NOT_TYPED_INTO)
        height = self._heights.get(target, field.rect.height)
        if not field.node and abs(field.rect.height - height) > height // 3:
            # By eye, a list that lies over the field passes for it.
            raise NotYet("covered", f"{target.describe()} is covered by something in its window.")
        self._found_on, self._fields = view.look, {target: field}
        for other in (each for each in self._targets if each != target):
            with suppress(NotYet, Refusal):
                self._fields[other] = await find_field(view, other, NOT_TYPED_INTO)
        self._heights = {key: each.rect.height for key, each in self._fields.items()} | self._heights
        return field

    async def unmoved(self, look: Look, target: Target) -> Element | None:
        if not self.looks_unmoved(look, target):
            return None
        field = self._fields[target]
        if look is self._found_on or not (look.sight.accessibility and field.node and field.window):
            return field
        node = await look.refreshed(field.node, field.window)
        return replace(field, node=node) if node and node.rect == field.node.rect else None

    def looks_unmoved(self, look: Look, target: Target) -> bool:
        """If nothing has changed but inside the fields, no label can have come, gone or moved."""
        then, field = self._found_on, self._fields.get(target)
        if (
            not (then and field and field.window)
            or field.is_cell
            or target.in_table  # Its row may be known by what one of the fields holds.
            or then.snapshot.windows != look.snapshot.windows
        ):
            return False
        places = [look.pixels(each.rect.grown(_FOCUS_RING)) for each in self._fields.values()]
        return then.layout == look.layout and all(
            _only_within(then, look, change, places)
            for change in look.frame.changes_since(then.frame, look.pixels(field.window.rect))
        )

    async def verdict(self, target: Target, *, may_send: bool = True) -> Verdict:
        """Of an entered value. All share one hold. One that does not stand through it is read by itself."""
        if self._held is None:
            self._held = {}
            self._held = await self._hold()
        entered, verdict = self.entered.pop(target), self._held.get(target)
        if not self.entered:
            self._held = None
        if verdict or not may_send:
            return verdict or Verdict.unread(f"Typed into {target.describe()}")
        entered.context.restart_clock()
        return await entered.confirm()

    async def _hold(self) -> dict[Target, Verdict]:
        standing, last = dict(self.entered), next(reversed(self.entered.values()))
        context = last.context
        context.restart_clock()
        if context.run.pending.typing is last.keyboard.typing:
            await context.prepare(lambda _: last.keyboard.press("tab"))
            context.run.pending.note_typing(None)
        await _once(context, last.standing.was_left)
        ahead: list[asyncio.Task[list[Element]]] = []

        async def read(look: Look) -> Content:
            answers = await asyncio.gather(*(each.standing.stands(look) for each in standing.values()))
            for target, stands in zip(list(standing), answers, strict=True):
                if not stands:
                    del standing[target]
            # The step's record and the next step need the window's text, and the hold leaves time to read it.
            if all(task.done() for task in ahead):
                ahead.append(asyncio.create_task(look.elements(context.view(look).windows, Wanted())))
            return Content("as entered" if standing else "", "image")

        try:
            finding, _ = await read_back(context, read, bool, patience=0.0)
            await asyncio.gather(*ahead)
        finally:
            for task in ahead:
                task.cancel()
        verdicts = {target: each.held(finding) for target, each in standing.items() if finding.held}
        if self._targets[-1] in verdicts:
            await last.tidy()
        return verdicts


async def standing_value(
    context: StepContext,
    aim: Aim,
    keyboard: Keyboard,
    typed_look: Look,
    typed: str,
    fits: Callable[[str], bool],
) -> Standing | None:
    """None unless the field's text fits."""
    field = aim.element

    async def exact(look: Look) -> Content:
        content = await read_field(look, field_now(look, field, aim.window))
        return content if content.method == "accessibility" else Content(None, content.method)

    async def still_told(look: Look) -> bool:
        return (await exact(look)).text == content.text

    if field.node and field.node.value is not None:
        # While the tree lags by a key, 2.5 would fit 2.50, and then seem to have changed.
        _, content = await read_back(context, exact, typed.__eq__, _CATCHES_UP, held=False)
        return Standing(content, still_told) if content.text is not None and fits(content.text) else None

    box, inner = typed_look.pixels(field.rect), typed_look.pixels(field.rect.grown(-3, -2))
    if not (keyboard.can_select and await _once(context, lambda look: has_ink(look.frame, inner))):
        return None
    # The picture lags behind the keys. Once the selection has come and gone in it, it has all of the text.
    text = await keyboard.read_line(lambda: _once(context, lambda look: bool(highlights(look.frame, inner))))
    pictured = await _once(context, lambda look: not highlights(look.frame, inner))
    if text is None or not fits(text) or pictured is None:
        return None

    is_whole = False

    async def still_pictured(look: Look) -> bool:
        """The picture is unchanged and shows all of the text, and the focus has visibly gone elsewhere."""
        nonlocal is_whole
        if look.layout != pictured.layout or not same_but_for_caret(pictured.frame, look.frame, inner):
            return False
        is_whole = is_whole or await shows_all(look)
        return is_whole

    def was_left(look: Look) -> bool:
        if look.layout != pictured.layout:
            return False
        changes = look.frame.changes_since(pictured.frame, look.pixels(aim.window.rect))
        return any(not box.encloses(change) for change in changes)

    async def shows_all(look: Look) -> bool:
        window, wanted = look.window(aim.window.id), Wanted(areas=(field.rect,))
        lines = await look.lines(window, wanted=wanted) if window and was_left(look) else ()
        seen = [line for line in layout.reading_order(lines) if field.rect.contains(line.rect.center)]
        return same_glyphs("".join("".join(line.text for line in seen).split()), "".join(text.split()))

    return Standing(Content(text, "selection"), still_pictured, was_left)


async def _once(context: StepContext, shows: Callable[[Look], bool]) -> Look | None:
    """The first look that shows it, if one comes soon."""
    limit = now() + _CATCHES_UP
    while not shows(look := await context.look()):
        if look.time >= limit:
            return None
        await context.desk.stream.after(look.snapshot, NEXT_PAINT)
    return look


def _only_within(then: Look, look: Look, change: PixelBox, places: Sequence[PixelBox]) -> bool:
    """One box of change may span two fields."""
    # A browser that draws a part of its page again shades some edges a little differently.
    differs = abs(then.frame.crop(change).astype(int) - look.frame.crop(change)).max(axis=2) >= FAINTEST_INK
    for place in places:
        if (part := place.clip(change)).area:
            part = part.moved(-change.x, -change.y)
            differs[part.y : part.bottom, part.x : part.right] = False
    return not differs.any()
