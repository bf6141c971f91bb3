"""Goes on to the next field with Tab, which spares the pointer's journey, if the focus is seen to arrive."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from truehand.engine.input.keyboard import Keyboard
from truehand.engine.run.context import StepContext
from truehand.engine.run.trace import now
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Element, Node, WindowKind
from truehand.observers.controls import has_ink
from truehand.observers.controls.fusion import is_control
from truehand.observers.controls.ink import has_only_a_caret
from truehand.observers.difference import caret_in
from truehand.observers.same_picture import same_but_for_caret
from truehand.observers.sight import Look
from truehand.observers.stream import NEXT_PAINT
from truehand.policies import layout

_ARRIVES_WITHIN = 0.4
_FOCUS_RINGS = (2, 3, 4, 5)
"""How far a focus ring may reach into its field."""


@dataclass(frozen=True, slots=True)
class Arrival:
    """A field that Tab was to lead to, or that had the keyboard already."""

    field: Element
    before: Look
    after: Look | None = None
    """The last look that was taken to see Tab arrive."""

    async def shows(self, look: Look, field: Element) -> bool:
        """Whether it has the keyboard now: by the tree's word, or by a caret that has come into it."""
        window, tree = look.window(field.window.id) if field.window else None, look.sight.accessibility
        same_stack = look.snapshot.windows == self.before.snapshot.windows
        if not (window and (window.focused or look.focused() is None)):
            return False
        if tree and field.node and self.field.node:
            node = await look.refreshed(field.node, window)
            return node is not None and node.ref == self.field.node.ref and "focused" in node.states
        if not same_stack or field.rect != self.field.rect or look.layout != self.before.layout:
            return False
        carets = (caret_in(self.before.frame, look.frame, inside) for inside in _insides(look, field))
        return any(caret and caret.height > 4 * caret.width for caret in carets)

    def is_in_view(self, look: Look, field: Element) -> bool:
        """Its caret shows and nothing else has come into it, so the slow hit test can be spared."""
        return look.layout == self.before.layout and any(
            has_only_a_caret(look.frame, inside) and same_but_for_caret(self.before.frame, look.frame, inside)
            for inside in _insides(look, field)
        )


def awaits_typing(look: Look, field: Element) -> bool:
    """Whether tree and picture agree that an empty field has the keyboard, as after a form was sent."""
    if not (field.node and _is_plain(field) and field.node.value == "" and "focused" in field.node.states):
        return False
    if any(window.visible and window.kind == WindowKind.MENU for window in look.stack):
        return False  # It takes the keys, and leaves the focus where it is.
    return any(has_only_a_caret(look.frame, inside) for inside in _insides(look, field))


def comes_next(look: Look, field: Element, following: Element) -> bool:
    """Whether `following` is a plain field with no other control between the two, for Tab to stop at."""
    window = field.window
    if window is None or following.window != window or following.is_cell:
        return False
    if field.node and following.node:
        return _is_plain(following) and _next_control(look, field, field.node) == following.node.ref
    one, other = field.rect, following.rect
    if field.node or following.node or has_ink(look.frame, look.pixels(other)):
        return False
    in_order = other.x > one.right if layout.same_row(one, other) else other.y >= one.bottom
    beside = Rect(one.right + 6, one.y, one.height, one.height).clip(window.rect)  # Such as a Browse button.
    near = layout.same_row(one, other) or other.y - one.bottom <= 3 * one.height
    return in_order and near and (layout.same_row(one, other) or not has_ink(look.frame, look.pixels(beside)))


async def tab_to(context: StepContext, keyboard: Keyboard, following: Element) -> Arrival:
    arrival = Arrival(following, await context.look())
    await keyboard.press("tab")
    context.run.pending.note_typing(None)
    limit = now() + _ARRIVES_WITHIN
    while not await arrival.shows(look := await context.look(), following) and look.time < limit:
        await context.desk.stream.after(look.snapshot, NEXT_PAINT)
    return replace(arrival, after=look)


def _insides(look: Look, field: Element) -> list[PixelBox]:
    return [box for ring in _FOCUS_RINGS if (box := look.pixels(field.rect.grown(-ring))).area]


def _is_plain(field: Element) -> bool:
    return field.role == "textbox" and "editable" in field.states - {"disabled"}


def _next_control(look: Look, field: Element, node: Node) -> str | None:
    nodes: Iterable[Node] = (look.known_nodes(field.window) if field.window else None) or ()
    refs = [each.ref for each in nodes if is_control(each) and "disabled" not in each.states]
    return next(iter(refs[refs.index(node.ref) + 1 :]), None) if node.ref in refs else None
