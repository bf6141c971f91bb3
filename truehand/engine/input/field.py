"""A field that a step is working in: where it is now, and whether it has the keyboard."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from truehand.engine.input.keyboard import has_keyboard
from truehand.engine.input.pointer import Aim
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import find_all
from truehand.engine.locate.shapes import inside, outline_of
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.trace import now
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.screen import Element, Window
from truehand.model.windows import place_in, window_name
from truehand.observers.controls import has_ink
from truehand.observers.same_picture import same_but_for_caret
from truehand.observers.sight import Look
from truehand.observers.stream import NEXT_PAINT

_FOCUS_SHOWS = 1.5


def field_now(look: Look, field: Element, then: Window) -> Element:
    window = look.window(then.id)
    if window is None:
        raise Refusal("window_closed", f"{window_name(then)} closed before the field could be read back.")
    return replace(field, window=window, rect=place_in(field.rect, then, window))


async def find_again(view: View, target: Target, left: Aim) -> Element:
    """After it was left, which may have moved it."""
    field, tree = left.element, view.look.sight.accessibility
    current = field_now(view.look, field, left.window)
    if tree and field.node and (node := await tree.refresh(field.node, left.window)):
        return replace(current, rect=node.rect, node=node)
    outline = await outline_of(view.look, current) if field.source == "shape" else None
    if outline and inside(outline).grown(2).encloses(current.rect):
        return current  # Its placeholder has given way to its text.
    with suppress(NotYet):
        return await find_field(view, target)
    # A field that is full to its edge may not be recognised again.
    then, labels = [await find_all(replace(view, screen=look), target) for look in (left.look, view.look)]
    if not labels or [each.rect for each in then] != [each.rect for each in labels]:
        raise NotYet("not_found", f"{target.describe()} went when it was left, and could not be read back.")
    return current


async def await_focus(context: StepContext, aim: Aim, had_it: Look | None = None) -> None:
    """If the click did not give this field the keyboard, the keys would replace another field's text.

    `had_it` shows the field when it had the keyboard.
    """
    field, tree, limit = aim.element, aim.look.sight.accessibility, now() + _FOCUS_SHOWS
    box = aim.look.pixels(field.rect)
    await context.desk.caught_up(aim.window, context.timeout, else_wait=0.02)
    while True:
        look = await context.look()
        window = look.window(aim.window.id)
        node = await tree.refresh(field.node, aim.window) if tree and field.node else None
        if node is not None:
            shows = has_keyboard(node) or await _focus_inside(look, field)
        else:
            reacted = bool(look.frame.changes_since(aim.look.frame, box.grown(3)))
            caret_only = (
                not has_ink(look.frame, box) and look.frame.crop(box.grown(-1, -2)).std(axis=(0, 1)).max() > 1
            )
            as_then = had_it and same_but_for_caret(had_it.frame, look.frame, box.grown(3))
            shows = reacted or bool(caret_only) or bool(as_then) or field.source in ("position", "image")
        if shows and window and (window.focused or look.focused() is None):
            return
        if now() >= limit:
            if await context.take_turn() or await context.make_way(look) or not (window and window.focused):
                raise NotYet("no_focus", "Something else took the keyboard as the field was clicked.")
            raise Refusal(
                "no_focus", "The field did not take the keyboard when clicked.", "It may be disabled."
            )
        await context.desk.stream.after(look.snapshot, NEXT_PAINT)


async def is_expanded(look: Look, field: Element) -> bool | None:
    """Whether its list is open. None if the tree cannot say."""
    tree = look.sight.accessibility
    node = await tree.refresh(field.node, field.window) if tree and field.node and field.window else None
    return "expanded" in node.states if node else None


async def _focus_inside(look: Look, field: Element) -> bool:
    line = await look.focus(field.window) if field.window else None
    return bool(line and field.rect.grown(2).encloses(line[-1].rect))
