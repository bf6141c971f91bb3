"""What the fields of one `fill` share: their places are found once, and their values are held together."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from truehand.engine.input.field import field_now
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.pointer import Aim
from truehand.engine.input.read_back import read_back
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.trace import now
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import PixelBox
from truehand.model.screen import Element, Wanted
from truehand.observers.controls import has_ink
from truehand.observers.controls.fusion import same_glyphs
from truehand.observers.controls.highlight import highlights
from truehand.observers.resemblance import same_but_for_caret
from truehand.observers.sight import Look
from truehand.policies import layout
from truehand.policies.proof import Finding, Verdict

NOT_TYPED_INTO = ("slider", "list")
Stands = Callable[[Look], Awaitable[bool]]
_FOCUS_RING = 5
_CATCHES_UP = 0.3


@dataclass(frozen=True, slots=True, eq=False)
class Entered:
    """A value that was right in its field before the field was left."""

    label: str
    keyboard: Keyboard
    stands: Stands
    held: Callable[[Finding], Verdict]
    confirm: Callable[[], Awaitable[Verdict]]
    """Reads it back by itself."""


class Filling:
    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._found_on: Look | None = None
        self._fields: dict[str, Element] = {}
        self._heights: dict[str, int] = {}
        self.entered: list[Entered] = []

    def is_last(self, target: Target) -> bool:
        return target.text == self._labels[-1]

    async def find(self, view: View, target: Target) -> Element:
        if field := await self.unmoved(view.look, target):
            return field
        field = await find_field(view, target, NOT_TYPED_INTO)
        height = self._heights.get(target.text or "", field.rect.height)
        if not field.node and abs(field.rect.height - height) > height // 3:
            # By eye, a list that lies over the field passes for it.
            raise NotYet("covered", f"{target.describe()} is covered by something in its window.")
        self._found_on, self._fields = view.look, {}
        for label in self._labels:
            with suppress(NotYet):
                own = label == target.text
                self._fields[label] = (
                    field if own else await find_field(view, Target(text=label), NOT_TYPED_INTO)
                )
        self._heights = {label: each.rect.height for label, each in self._fields.items()} | self._heights
        return field

    async def unmoved(self, look: Look, target: Target) -> Element | None:
        """If nothing has changed but inside the fields, no label can have come, gone or moved."""
        then, field = self._found_on, self._fields.get(target.text or "")
        if (
            not (then and field and field.window)
            or field.is_cell
            or then.snapshot.windows != look.snapshot.windows
        ):
            return None
        places = [look.pixels(each.rect.grown(_FOCUS_RING)) for each in self._fields.values()]
        if then.layout != look.layout or not all(
            _only_within(then, look, change, places)
            for change in look.frame.changes_since(then.frame, look.pixels(field.window.rect))
        ):
            return None
        tree = look.sight.accessibility
        if look is then or not (tree and field.node):
            return field
        node = await tree.refresh(field.node, field.window)
        return replace(field, node=node) if node and node.rect == field.node.rect else None

    async def hold(self, context: StepContext) -> dict[str, Verdict]:
        """One hold for all that were entered. One that does not stand throughout is read back by itself."""
        entered, standing, self.entered = self.entered, list(self.entered), []
        if not standing:
            return {}
        if context.run.pending.typing is standing[-1].keyboard.typing:
            await context.prepare(lambda _: standing[-1].keyboard.press("tab"))

        async def read(look: Look) -> Content:
            standing[:] = [each for each in standing if await each.stands(look)]
            return Content("as entered" if standing else "", "image")

        finding, _ = await read_back(context, read, bool, patience=0.0)
        verdicts = {each.label: each.held(finding) for each in standing if finding.held}
        for each in entered:
            if each.label not in verdicts:
                context.restart_clock()
                verdicts[each.label] = verdict = await each.confirm()
                if not (verdict.status.good or verdict.unchecked):
                    break
        return verdicts


async def standing_value(
    context: StepContext, aim: Aim, keyboard: Keyboard, typed_look: Look, fits: Callable[[str], bool]
) -> tuple[Content, Stands] | None:
    """The field's exact text, if that fits, and a way to see without any input that it is still there."""
    field = aim.element

    async def exact(look: Look) -> Content:
        content = await read_field(look, field_now(look, field, aim.window))
        return content if content.method == "accessibility" else Content(None, content.method)

    async def still_told(look: Look) -> bool:
        return (await exact(look)).text == content.text

    if field.node and field.node.value is not None:
        finding, content = await read_back(context, exact, fits, _CATCHES_UP, held=False)
        return (content, still_told) if finding.held else None

    box, inner = typed_look.pixels(field.rect), typed_look.pixels(field.rect.grown(-3, -2))
    if not (keyboard.can_select and has_ink(typed_look.frame, inner)):
        return None
    text = await keyboard.read_all()
    pictured = await _without_selection(context, inner)
    if text is None or not fits(text) or pictured is None:
        return None

    async def still_pictured(look: Look) -> bool:
        """The picture is unchanged and shows all of the text, and the focus has visibly gone elsewhere."""
        if look.layout != pictured.layout or not same_but_for_caret(pictured.frame, look.frame, inner):
            return False
        window = look.window(aim.window.id)
        changes = look.frame.changes_since(pictured.frame, look.pixels(aim.window.rect))
        was_left = any(not box.encloses(change) for change in changes)
        lines = await look.lines(window, wanted=Wanted(areas=(field.rect,))) if window and was_left else ()
        seen = [line for line in layout.reading_order(lines) if field.rect.contains(line.rect.center)]
        return same_glyphs("".join("".join(line.text for line in seen).split()), "".join(text.split()))

    return Content(text, "selection"), still_pictured


async def _without_selection(context: StepContext, field: PixelBox) -> Look | None:
    limit = now() + _CATCHES_UP
    while highlights((look := await context.look()).frame, field):
        if look.time >= limit:
            return None
        await context.desk.stream.after(look.snapshot, 0.02)
    return look


def _only_within(then: Look, look: Look, change: PixelBox, places: Sequence[PixelBox]) -> bool:
    """One box of change may span two fields."""
    differs = (then.frame.crop(change) != look.frame.crop(change)).any(axis=2)
    for place in places:
        if (part := place.clip(change)).area:
            part = part.moved(-change.x, -change.y)
            differs[part.y : part.bottom, part.x : part.right] = False
    return not differs.any()
