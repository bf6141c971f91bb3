"""Sets a field's whole value, and reads it back exactly."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from truehand.engine.guards.redaction import MASK
from truehand.engine.guards.secrets import Secret
from truehand.engine.input import pointer
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.locate.fields import Content, find_field, read_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal, Verdict
from truehand.engine.run.trace import now
from truehand.engine.spec.target import Target
from truehand.model.errors import InputRefused
from truehand.model.outcome import Status, Verification
from truehand.model.screen import Element, Window
from truehand.model.windows import place_in, window_name
from truehand.observers.controls import has_ink
from truehand.observers.sight import Look

_MASK_CHARACTERS = set("*•●·∙⬤")
_FOCUS_SHOWS = 1.5
_MISMATCH_PATIENCE = 1.0
_MOST_STARTS = 6


@dataclass(frozen=True, slots=True)
class Typed:
    text: str
    secret: bool

    @classmethod
    def of(cls, context: StepContext, value: str | Secret) -> Typed:
        if isinstance(value, Secret):
            return cls(context.run.secrets[value.secret], True)
        return cls(value.replace("\r\n", "\n"), False)

    @property
    def has_keys(self) -> bool:
        """Enter may submit and Tab may leave the field, so such text is never typed twice."""
        return "\n" in self.text or "\t" in self.text

    def quote(self, text: str | None = None) -> str:
        text = self.text if text is None else text
        return MASK if self.secret else f'"{text[:120]}…"' if len(text) > 120 else f'"{text}"'

    async def check_typable(self, context: StepContext) -> None:
        try:
            if not context.dry_run:
                await context.desk.desktop.input.prepare(self.text)
        except InputRefused as refused:
            message = "The secret has a character that cannot be typed." if self.secret else refused.message
            raise Refusal("cannot_type", message, refused.suggestion) from None


async def enter(context: StepContext, target: Target, typed: Typed) -> tuple[Verdict, Element]:
    name = target.describe()
    aimer = pointer.Aimer(
        context, lambda view: find_field(view, target), f"type {typed.quote()} into", name, activates=False
    )
    starts, keys_sent = 0, False

    async def attempt(look: Look) -> tuple[Verdict, Element]:
        nonlocal starts, keys_sent
        aim = await aimer.locate(look)
        field = aim.element
        multiline = bool(field.node and "multiline" in field.node.states) and "\t" not in typed.text
        if not context.trace.input_sent:
            content = await read_field(look, field)
            if content.method == "accessibility" and content.text == typed.text and not context.step.expect:
                return Verdict.verified(
                    f"{name} already holds {typed.quote()}.", content.method, already=True
                ), field
        if keys_sent or starts >= _MOST_STARTS:
            raise Refusal(
                "interrupted", f"Typing into {name} was interrupted and is not safe to begin again."
            )
        may_submit = typed.has_keys and not multiline
        context.trace.converges &= not may_submit
        aim = await aimer.approach(aim)
        await pointer.click(context, aim)
        starts += 1
        keyboard = Keyboard(context, aim.look, aim.window, field.rect, field.node)
        await _await_focus(context, aim)
        if typed.secret:
            context.run.services.redactor.typed_in(aim.window, field.rect)
        began = now()
        try:
            await keyboard.select_all()
            await (keyboard.type(typed.text) if typed.text else keyboard.press("backspace"))
        finally:
            keys_sent = may_submit and bool(set(typed.text[: keyboard.typed + 1]) & set("\n\t"))
            context.deadline += now() - began if keyboard.typed else 0.0
        done = f"Typed {typed.quote()} into {name}"
        if may_submit:
            return Verdict.sent(done), field
        content = await _read_back(context, aim, keyboard, typed)
        if content.text is None and not (content.masked or typed.secret):
            return Verdict.unread(done), field
        return compare(typed, content, done), field

    await typed.check_typable(context)
    return await context.prepare(attempt)


def compare(typed: Typed, content: Content, done: str) -> Verdict:
    if content.text == typed.text:
        return Verdict.verified(f"{done} and read it back.", content.method, confidence=content.confidence)
    if content.text is None:
        return Verdict.sent(
            f"{done}, which is masked" if content.masked else f"{done}, but could not read it back"
        )
    seen = "something else" if typed.secret else typed.quote(content.text)
    return Verdict(
        Status.FAILED,
        f"{done}, but it holds {seen}.",
        "read_back_differs",
        "The field may limit or reformat its text. If it loses fast keys, try `pace: human`.",
        Verification(False, content.method, content.confidence, typed.quote(), seen),
    )


async def read_until(
    context: StepContext,
    read: Callable[[], Awaitable[Content]],
    wanted: str,
    patience: float = _MISMATCH_PATIENCE,
) -> Content:
    """Read until the value has been right for the hold, or has stayed wrong for `patience`."""
    last, since = await read(), now()
    limit = since + context.timeout + patience
    while now() - since < (context.hold if last.text == wanted else patience) and not last.masked:
        await asyncio.sleep(0.05)
        content = await read()
        if content.text != last.text:
            if now() > limit:
                return replace(content, text=None)
            since = now()
        last = content
    return last


def field_now(look: Look, field: Element, then: Window) -> Element:
    window = look.window(then.id)
    if window is None:
        raise Refusal("window_closed", f"{window_name(then)} closed before the field could be read back.")
    return replace(field, window=window, rect=place_in(field.rect, then, window))


async def _await_focus(context: StepContext, aim: pointer.Aim) -> None:
    """If the click did not give this field the keyboard, the keys would replace another field's text."""
    field, tree, limit = aim.element, aim.look.sight.accessibility, now() + _FOCUS_SHOWS
    box = aim.look.pixels(field.rect)
    await context.desk.caught_up(aim.window, context.timeout, else_wait=0.02)
    while True:
        look = await context.look()
        window = look.window(aim.window.id)
        node = await tree.refresh(field.node, aim.window) if tree and field.node else None
        if node is not None:
            shows = "focused" in node.states or await _focus_inside(look, field)
        else:
            reacted = bool(look.frame.changes_since(aim.look.frame, box.grown(3)))
            caret_only = (
                not has_ink(look.frame, box) and look.frame.crop(box.grown(-2)).std(axis=(0, 1)).max() > 1
            )
            shows = reacted or caret_only or field.source in ("position", "image")
        if shows and window and (window.focused or look.focused() is None):
            return
        if now() >= limit:
            if await context.take_turn() or await context.make_way(look) or not (window and window.focused):
                raise NotYet("no_focus", "Something else took the keyboard as the field was clicked.")
            raise Refusal(
                "no_focus", "The field did not take the keyboard when clicked.", "It may be disabled."
            )
        await context.desk.stream.after(look.snapshot, 0.05)


async def _focus_inside(look: Look, field: Element) -> bool:
    nodes = await look.nodes(field.window) if field.window else None
    return any("focused" in node.states and field.rect.grown(2).encloses(node.rect) for node in nodes or ())


async def _read_back(context: StepContext, aim: pointer.Aim, keyboard: Keyboard, typed: Typed) -> Content:
    async def glance() -> Content:
        look = await context.look()
        return await read_field(look, field_now(look, aim.element, aim.window))

    if aim.element.node and (first := await glance()).method == "accessibility":
        return first if first.masked else await read_until(context, glance, typed.text)
    await asyncio.sleep(context.hold)
    look = await context.look()
    field = field_now(look, aim.element, aim.window)
    painted = field.source in ("position", "image") or has_ink(look.frame, look.pixels(field.rect))
    if painted and keyboard.can_select and typed.text and (text := await keyboard.read_all()) is not None:
        if text != typed.text and set(text) <= _MASK_CHARACTERS:
            return Content(None, "selection", masked=True)
        return Content(text, "selection")
    seen = await read_until(context, glance, typed.text)
    # OCR may be the one that is wrong, unless it finds the field empty.
    return seen if seen.text in (typed.text, "") else replace(seen, text=None)
