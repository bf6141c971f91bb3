"""Notes the values that were set, so that they are read again before an input that may submit them."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from truehand.engine.input.text import Typed
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.inputs import programs_of
from truehand.engine.run.pending import FormValue
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Reading
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Window
from truehand.observers.controls import has_ink
from truehand.observers.controls.surfaces import Surfaces
from truehand.observers.same_picture import same_but_for_caret, same_shape
from truehand.observers.scrolling import scroll_of
from truehand.observers.sight import Look
from truehand.policies.values import same_value

FieldReader = Callable[[Look, Element], Awaitable[Content]]
_AS_IT_WAS = Content(None, "image")
_LINE = 20


def remember(
    context: StepContext,
    target: Target | None,
    control: Element,
    read: Callable[[View], Awaitable[Reading]],
    *,
    provisional: bool = False,
) -> None:
    seen, scope = context.run.last_seen, context.scope
    programs = programs_of(seen[0].stack if seen else (), control.window)
    value = FormValue(
        (context.place.path, context.place.turn),
        programs,
        target,
        control,
        lambda view: read(replace(view, scope=scope)),
        provisional,
    )
    context.run.pending.enter(value)


def remember_field(
    context: StepContext,
    target: Target,
    field: Element,
    typed: Typed,
    *,
    fits: Callable[[str], bool] | None = None,
    reader: FieldReader = read_field,
    provisional: bool = False,
) -> None:
    """The last look shows the field with its right value."""
    assert context.run.last_seen is not None
    then = context.run.last_seen[0]
    right = fits or (lambda text: same_value(typed.text, text))

    async def read(view: View) -> Reading:
        content = await _read_again(view, target, field, then, reader, typed.text)
        if content is _AS_IT_WAS:
            return Reading(True, content.method)
        if content is None or content.text is None:
            return Reading(None, "ocr")
        shown = "something else" if typed.secret else typed.quote(content.text)
        seen = f"{target.describe()} now holds {shown} in place of {typed.quote()}"
        return Reading(right(content.text), content.method, seen)

    remember(context, target, field, read, provisional=provisional)


async def remember_focused(context: StepContext, window: Window, node: Node, typed: Typed) -> None:
    """After typing at the caret, which the job's next input may commit."""
    field = Element(node.name, node.rect, 1.0, "accessibility", window, node)
    if text := (await read_field(await context.look(), field)).text:
        target = Target(text=node.name) if node.name.strip() else Target(role=node.role)
        remember_field(context, target, field, replace(typed, text=text), provisional=True)


def forget(context: StepContext, node: Node | None) -> None:
    """Before typing at the caret, which without a tree may be in any of the fields."""
    pending = context.run.pending
    if node is None:
        pending.may_have_submitted(context.programs)
    else:
        pending.form[:] = [v for v in pending.form if not (v.control.node and v.control.node.ref == node.ref)]


async def _read_again(
    view: View, target: Target, field: Element, then: Look, read: FieldReader, text: str
) -> Content | None:
    """None if it cannot be told."""
    look = view.look
    window = look.window(field.window.id) if field.window else None
    if window is None:
        return None
    if field.node:
        content = await read(look, replace(field, window=window))
        if content.method == "accessibility":
            return content
    if look.frame.box != then.frame.box:
        return None
    is_a_place = field.node is None and field.source in ("position", "image")
    if is_a_place:
        field = replace(field, rect=_box_at(then, window, field.rect))
    box = look.pixels(field.rect.grown(-3))
    if same_but_for_caret(then.frame, look.frame, box):
        return _AS_IT_WAS
    if is_a_place and _has_moved(then, look, window, field.rect):
        return None
    try:
        current = replace(field, window=window) if is_a_place else await find_field(view, target)
    except NotYet:
        return None
    if current.window != window:  # Its own is on another tab, and this is a namesake.
        return None
    content = await read(look, current)
    if content.is_hint and not same_shape(then.frame, look.frame, box):
        content = Content("", "ocr")
    if content.text is None or abs(current.rect.height - field.rect.height) > field.rect.height // 4:
        return None
    if not content.text and has_ink(then.frame, box):  # It has been emptied, which takes no reading to see.
        return content
    # OCR has slips of its own, so a difference needs more than its word.
    stayed = look.pixels(current.rect).grown(3).encloses(box)
    if stayed and (await read(then, replace(field, node=None))).text == content.text:
        return _AS_IT_WAS
    reshaped = stayed and not same_shape(then.frame, look.frame, box)
    return content if content.text == text or reshaped or _differs_plainly(content.text, text) else None


def _box_at(look: Look, window: Window, place: Rect) -> Rect:
    """The inside of the field at a point, which may be on a letter. Failing that, the line round it."""
    surfaces = Surfaces(look.frame, look.pixels(window.rect))
    met = surfaces.along(look.pixels(Rect(place.center.x, place.center.y, _LINE, 1)))
    boxes = (look.layout.to_desktop(surface.box) for surface in met if surfaces.is_box(surface))
    line = place.grown(4 * _LINE, _LINE // 2).clip(window.rect)
    return next((box for box in boxes if box.contains(place.center) and box.height >= _LINE // 2), line)


def _has_moved(then: Look, look: Look, window: Window, field: Rect) -> bool:
    """Whether the form has scrolled or given way to another, so that its place says nothing of the field."""
    scroll = scroll_of(then.frame, look.frame, look.pixels(window.rect))
    if scroll and scroll.area.overlaps(look.pixels(field)):
        return True
    around = field.grown(field.width // 2, 2 * _LINE).clip(window.rect)
    left = Rect.from_edges(around.x, field.y, field.x, field.bottom)
    above = Rect.from_edges(field.x, around.y, field.right, field.y)
    return not any(
        same_shape(then.frame, look.frame, look.pixels(side)) for side in (left, above) if side.area
    )


def _differs_plainly(seen: str, typed: str) -> bool:
    seen, typed = "".join(seen.split()), "".join(typed.split())
    numbers = not re.search(r"[^\W\d]", seen + typed) and re.findall(r"\d", seen) != re.findall(r"\d", typed)
    return not seen or numbers or (seen.isascii() and typed.isascii() and len(seen) != len(typed))
