"""Sets a field's whole value, lets the program commit it, and reads it back exactly."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from truehand.engine.input import commit, form, pointer
from truehand.engine.input.cell import edit_cell
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.input.read_back import already, read_back, typed_verdict
from truehand.engine.input.text import Typed
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import find_all
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.trace import now
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.windows import place_in, window_name
from truehand.observers.controls import has_ink
from truehand.observers.resemblance import same_but_for_caret
from truehand.observers.sight import Look
from truehand.policies.file_dialogs import is_file_dialog
from truehand.policies.popups import is_dialog
from truehand.policies.proof import UNREAD, Finding, Verdict, at_once
from truehand.policies.values import same_value

_MASK_CHARACTERS = set("*•●·∙⬤")
_FOCUS_SHOWS, _FOCUS_LEAVES = 1.5, 0.3
_MOST_STARTS = 6
_NO_TAB = "If the field closes when it is left, type at the caret, with no `into`."


class FieldTyping:
    def __init__(
        self, context: StepContext, target: Target, typed: Typed, *, more_fields: bool = False
    ) -> None:
        """With `more_fields` the step goes on to another field, which commits this one."""
        self._context, self._target, self._typed, self._more_fields = context, target, typed, more_fields
        self._name = target.describe()
        self._starts, self._keys_sent, self._takes_tab = 0, False, False

    async def run(self) -> Verdict:
        await self._typed.check_typable(self._context)
        effect = f"type {self._typed.quote()} into"
        aimer = Aimer(
            self._context, lambda view: find_field(view, self._target), effect, self._name, activates=False
        )
        return await self._context.prepare(lambda look: self._attempt(aimer, look))

    async def _attempt(self, aimer: Aimer, look: Look) -> Verdict:
        context, typed, name = self._context, self._typed, self._name
        aim = await aimer.locate(look)
        if aim.element.is_cell:
            return await edit_cell(context, aimer, aim, self._target, typed)
        multiline = commit.is_multiline(look, aim.element)
        typed.check_lines(name, multiline=multiline)
        if not context.trace.input_sent and not context.step.expect:
            content = await read_field(look, aim.element)
            if content.method == "accessibility" and content.text == typed.text:
                form.remember_field(context, self._target, aim.element, typed)
                return already(f"{name} already holds {typed.quote()}.", content, typed.text)
        if self._keys_sent or self._starts >= _MOST_STARTS:
            raise Refusal(
                "interrupted", f"Typing into {name} was interrupted and is not safe to begin again."
            )
        may_submit = typed.has_keys and not (multiline and "\t" not in typed.text)
        if may_submit:
            context.trace.not_repeatable()
        aim = await aimer.approach(aim)
        await pointer.click(context, aim)
        self._starts += 1
        value, rest = typed.before_keys() if may_submit else (typed, "")
        aim, keyboard, verdict = await self._enter(aim, value, multiline=multiline, keys_follow=bool(rest))
        if not rest or verdict.status == Status.FAILED:
            return verdict
        self._keys_sent = True
        await keyboard.type(rest)
        return Verdict.sent(f"Typed {typed.quote()} into {name}")

    async def _enter(
        self, aim: Aim, typed: Typed, *, multiline: bool, keys_follow: bool
    ) -> tuple[Aim, Keyboard, Verdict]:
        """Leaves the keyboard in the field."""
        context, first, done = self._context, aim, f"Typed {typed.quote()} into {self._name}"
        keyboard = await self._type(aim, typed)
        typed_look = await context.look()
        suggests = commit.suggests(aim, typed_look)
        keys_follow = keys_follow or commit.keys_come_next(context)
        leave = not (multiline or (keys_follow and await commit.opened_in_place(context, aim)))
        leave = leave and await self._may_leave(aim, keyboard, typed_look)
        if leave and (
            not suggests or (not keys_follow and await commit.next_click_passes_list(context, aim.look))
        ):
            # Tab would choose from the list, which the click that is to come would not.
            await keyboard.press(*(("shift", "tab") if suggests else ("tab",)))
            try:
                aim, keyboard, suggests = *await self._come_back(aim, typed_look), False
            except Refusal as refusal:
                went = refusal.verdict.reason != "no_focus"
                if (went and keys_follow) or not await commit.became_a_label(
                    first, await context.look(), typed.text
                ):
                    raise Refusal(UNREAD, refusal.verdict.message, _NO_TAB) from None
                return aim, keyboard, typed_verdict(at_once(True), typed, Content(typed.text, "ocr"), done)
        finding, content = await self._read_back(aim, keyboard, typed)
        if leave and not self._takes_tab and content.text and _is_indented(content.text, typed.text):
            self._takes_tab = True
            raise NotYet("interrupted", f"{self._name} takes Tab as text.", passing=True)
        if finding.held:
            form.remember_field(context, self._target, aim.element, typed, provisional=suggests)
        elif not content.text and await commit.became_a_label(first, await context.look(), typed.text):
            finding, content = at_once(True), Content(typed.text, "ocr")
        unread = content.text is None and not (content.masked or typed.secret)
        return aim, keyboard, Verdict.unread(done) if unread else typed_verdict(finding, typed, content, done)

    async def _type(self, aim: Aim, typed: Typed) -> Keyboard:
        context, field = self._context, aim.element
        keyboard = Keyboard(context, aim.look, aim.window, field.rect, field.node)
        await _await_focus(context, aim)
        if typed.secret:
            context.run.services.redactor.typed_in(aim.window, field.rect)
        began, line_break = (
            now(),
            typed.line_break(field.node, await aim.look.nodes(aim.window, field.rect) or ()),
        )
        try:
            await keyboard.select_all()
            await (keyboard.type(typed.text, line_break) if typed.text else keyboard.press("backspace"))
        finally:
            context.extend_clock(now() - began if keyboard.typed else 0.0)
        return keyboard

    async def _may_leave(self, aim: Aim, keyboard: Keyboard, look: Look) -> bool:
        """Only a form's field: an editor that opens in place closes when it is left."""
        field, target = aim.element, self._target
        of_a_form = target.label or target.contains or target.regex or (field.node and field.node.name)
        if self._takes_tab or keyboard.in_terminal or aim.window.kind == WindowKind.MENU or not of_a_form:
            return False
        if is_dialog(aim.window) and is_file_dialog(await aim.look.elements([aim.window])):
            return False  # Tab would complete the name, or go to its folder.
        content = await read_field(look, field_now(look, field, aim.window)) if field.node else None
        read_later = self._more_fields and content and content.method == "accessibility"
        return not (self._typed.secret or read_later or (content and content.masked))

    async def _come_back(self, left: Aim, typed_look: Look) -> tuple[Aim, Keyboard]:
        """The job's next keys are meant for this field, and a selection can be read only from within it."""
        context, field, window = self._context, left.element, left.window
        tree, limit = typed_look.sight.accessibility, now() + _FOCUS_LEAVES

        async def find(view: View) -> Element:
            current = field_now(view.look, field, window)
            if tree and field.node and (node := await tree.refresh(field.node, window)):
                return replace(current, rect=node.rect, node=node)
            with suppress(NotYet):
                return await find_field(view, self._target)
            if not await self._label_stayed(left.look, view):
                raise NotYet("not_found", f"{self._name} went when it was left, and could not be read back.")
            return current

        aimer = Aimer(context, find, "click", self._name, activates=False)

        async def attempt(look: Look) -> tuple[Aim, Keyboard]:
            aim = await aimer.locate(look, note=False)
            stayed = aim.element.node and "focused" in aim.element.node.states
            if stayed and now() < limit:
                raise NotYet("moving", "The focus has not moved yet.", passing=True)
            if not stayed:
                aim = await aimer.approach(aim)
                await pointer.click(context, aim)
                await _await_focus(context, aim, typed_look)
            keyboard = Keyboard(context, aim.look, aim.window, aim.element.rect, aim.element.node)
            if not stayed:
                await keyboard.to_end()
            return aim, keyboard

        context.restart_clock()
        return await context.prepare(attempt)

    async def _label_stayed(self, before: Look, view: View) -> bool:
        """A field that is full to its edge may not be recognised again."""
        then, now = [await find_all(replace(view, screen=look), self._target) for look in (before, view.look)]
        return bool(now) and [each.rect for each in then] == [each.rect for each in now]

    async def _read_back(self, aim: Aim, keyboard: Keyboard, typed: Typed) -> tuple[Finding, Content]:
        context = self._context

        def fits(text: str) -> bool:
            return text == typed.text if typed.secret else same_value(typed.text, text)

        async def glance(look: Look) -> Content:
            return await read_field(look, field_now(look, aim.element, aim.window))

        async def by_eye(look: Look) -> Content:
            """OCR may be the one that is wrong, unless it finds the field empty."""
            seen = await glance(look)
            return seen if seen.text is None or fits(seen.text) or not seen.text else replace(seen, text=None)

        look = await context.look()
        if aim.element.node and (first := await glance(look)).method == "accessibility":
            return (at_once(None), first) if first.masked else await read_back(context, glance, fits)
        if keyboard.can_select and typed.text:
            await context.wait_out_hold()
            look = await context.look()
            field = field_now(look, aim.element, aim.window)
            painted = field.source in ("position", "image") or has_ink(look.frame, look.pixels(field.rect))
            if painted and (text := await keyboard.read_all()) is not None:
                if text != typed.text and set(text) <= _MASK_CHARACTERS:
                    return at_once(None), Content(None, "selection", masked=True)
                return at_once(fits(text)), Content(text, "selection")
        if (first := await glance(look)).masked:
            return at_once(None), first
        return await read_back(context, by_eye, fits)


def field_now(look: Look, field: Element, then: Window) -> Element:
    window = look.window(then.id)
    if window is None:
        raise Refusal("window_closed", f"{window_name(then)} closed before the field could be read back.")
    return replace(field, window=window, rect=place_in(field.rect, then, window))


def _is_indented(text: str, typed: str) -> bool:
    return text != typed and text.startswith(typed) and text[len(typed) :].strip(" \t") == ""


async def _await_focus(context: StepContext, aim: Aim, had_it: Look | None = None) -> None:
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
            shows = "focused" in node.states or await _focus_inside(look, field)
        else:
            reacted = bool(look.frame.changes_since(aim.look.frame, box.grown(3)))
            caret_only = (
                not has_ink(look.frame, box) and look.frame.crop(box.grown(-2)).std(axis=(0, 1)).max() > 1
            )
            as_then = had_it and same_but_for_caret(had_it.frame, look.frame, box.grown(3))
            shows = reacted or caret_only or bool(as_then) or field.source in ("position", "image")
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
    line = await look.focus(field.window) if field.window else None
    return bool(line and field.rect.grown(2).encloses(line[-1].rect))
