"""Types at the caret. Nothing is typed twice: after an interruption it goes on from what was read back."""

from __future__ import annotations

import asyncio

from truehand.engine.guards import consent
from truehand.engine.input import form
from truehand.engine.input.focus import keyboard_window
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.read_back import read_back, typed_verdict
from truehand.engine.input.text import Typed
from truehand.engine.locate.content import Content
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.trace import now
from truehand.model.screen import Node, Wanted, Window
from truehand.model.text import plain
from truehand.model.windows import window_name
from truehand.observers.controls.fusion import is_field
from truehand.observers.frame_cache import merged
from truehand.observers.sight import Look
from truehand.policies.insertion import (
    adds_to,
    closes_something,
    inserted,
    lost_keys_explain,
    opens_something,
)
from truehand.policies.proof import Finding, Verdict, at_once

_LONGEST_SELECTION = 400
_FIRST_KEY_SHOWS = 0.3


class CaretTyping:
    def __init__(self, context: StepContext, typed: Typed) -> None:
        self._context, self._typed = context, typed
        self._start: tuple[Look, Window, Node | None] | None = None
        self._sent = 0
        self._replaced_selection = False
        self._keyboard: Keyboard | None = None

    async def run(self) -> Verdict:
        await self._typed.check_typable(self._context)
        return await self._context.prepare(self._attempt)

    async def _attempt(self, look: Look) -> Verdict:
        context, typed = self._context, self._typed
        window = await keyboard_window(context, look)
        if self._start and self._sent and window.id != self._start[1].id:
            raise NotYet("covered", f"{window_name(window)} has taken the keyboard.", blocker=window)
        line = await look.focus(window) or ()
        node = next((each for each in line[-1:] if is_field(each) and "focused" in each.states), None)
        keyboard = Keyboard(context, look, window, node.rect if node else None, node)
        keyboard.selected = self._keyboard.selected if self._keyboard else 0
        self._keyboard = keyboard
        if self._sent:
            await keyboard.let_go()
            self._sent = await self._arrived(keyboard, node)
        else:
            typed.check_lines("the place of the caret", multiline=bool(node and "multiline" in node.states))
            await context.clear(look, window, f"type {typed.quote()} into {window_name(window)}")
            self._start = (look, window, node)
            form.forget(context, node)
            await context.journal()
            await consent.last_look(context)
        began, line_break = now(), typed.line_break(node, line)
        try:
            if node and node.value and not self._sent:
                await keyboard.type(typed.text[0], line_break)
                self._replaced_selection = await self._shrinks(look, window, node)
            await keyboard.type(typed.text[self._sent + keyboard.typed :], line_break)
        finally:
            self._sent += keyboard.typed
            context.extend_clock(now() - began if keyboard.typed else 0.0)
            if typed.secret:
                self._mark_secret(look, window, node)
        done = f"Typed {typed.quote()}"
        finding, content = await self._read_back(keyboard)
        if finding.held and node and "multiline" not in node.states:
            await form.remember_focused(context, window, node, typed)
        # Its keys may have sent the text off, or taken the rest elsewhere. But what was added was not typed.
        as_keys = typed.has_keys and not typed.in_data and not finding.held
        if as_keys and not adds_to(typed.text, content.text or ""):
            return Verdict.sent(done)
        return typed_verdict(finding, typed, content, done)

    async def _shrinks(self, look: Look, window: Window, node: Node) -> bool:
        """Whether the first key was seen to take the place of some text."""
        tree, limit = look.sight.accessibility, now() + _FIRST_KEY_SHOWS
        while tree and (fresh := await tree.refresh(node, window)) and now() < limit:
            if fresh.value != node.value:
                return len(fresh.value or "") <= len(node.value or "")
            await asyncio.sleep(0.02)
        return False

    async def _arrived(self, keyboard: Keyboard, node: Node | None) -> int:
        """How much of the text is there now, just behind the caret."""
        text, first = self._typed.text[: self._sent], self._start[2] if self._start else None
        if first and first.value is not None:
            if node is None or node.ref != first.ref:
                raise NotYet("no_focus", "The field that was being typed into lost the keyboard.")
            for length in range(len(text), -1, -1):
                if inserted(first.value, node.value or "", text[:length]) == text[:length]:
                    return length
        elif keyboard.can_select and len(text) <= _LONGEST_SELECTION:
            behind = await keyboard.read_behind_caret(len(text)) or ""
            # Each key waits for the last, so only the very last one can have gone astray.
            for length in (len(text), len(text) - 1):
                if length and behind.endswith(text[:length]):
                    return length
        raise Refusal(
            "interrupted",
            f"Typing was interrupted after {self._sent} characters, which could not be read back.",
            "Look at the text before you go on. With `into`, a field is set whole and can be resumed.",
        )

    async def _read_back(self, keyboard: Keyboard) -> tuple[Finding, Content]:
        context, text = self._context, self._typed.text
        assert self._start is not None
        before, window, node = self._start
        tree = before.sight.accessibility
        if node and "masked" in node.states:
            return at_once(None), Content(None, "accessibility", masked=True)
        if not (tree and node and node.value is not None):
            content = await self._read_without_tree(keyboard, before, window)
            return at_once(None if content.text is None else content.text == text), content
        old = node.value

        async def read(_: Look) -> Content:
            fresh = await tree.refresh(node, window)
            value = fresh.value if fresh else None
            added = None if value is None else inserted(old, value, text)
            if value and added == text and not self._replaced_selection:
                added = None if lost_keys_explain(old, value, text) else added
            # Typing over a selection of the same text leaves nothing to see.
            return Content(None if added == "" and text in old else added, "accessibility")

        return await read_back(context, read, lambda added: added == text)

    async def _read_without_tree(self, keyboard: Keyboard, before: Look, window: Window) -> Content:
        context, text, keys = self._context, self._typed.text, self._typed.has_keys
        # After a Tab or a last Enter, the keys that select might reach some other control.
        if keys and ("\t" in text or "\n" not in text.strip("\n")):
            return Content(None, "ocr")
        await context.wait_out_hold()
        look = await context.look()
        elsewhere = keys and {w.id for w in look.stack} != {w.id for w in before.stack}
        if elsewhere or look.unchanged_since(before.frame, window):
            return Content(None, "ocr")
        behind = (
            await keyboard.read_behind_caret(min(len(text), _LONGEST_SELECTION))
            if keyboard.can_select
            else None
        )
        if behind is None:
            return Content(None, "ocr") if keys else await self._read_by_eye(before, look, window)
        if behind != text and len(set(behind)) == 1 and not behind[0].isalnum():
            return Content(None, "selection", masked=True)
        if not behind.endswith(text[-_LONGEST_SELECTION:]):
            return Content(behind, "selection")
        if len(text) > _LONGEST_SELECTION:
            return Content(None, "selection")
        following = await keyboard.read_next_character(text) if opens_something(text) else ""
        added = closes_something(following) and not await self._showed(following, before, look, window)
        return Content(text + following if added else text, "selection")

    async def _showed(self, character: str, before: Look, look: Look, window: Window) -> bool:
        """Whether the rows that have changed had this character before the typing."""
        changes = look.frame.changes_since(before.frame, look.pixels(window.rect))
        shown = await before.lines(window, wanted=Wanted(areas=tuple(map(look.layout.to_desktop, changes))))
        lines = (e for e in shown if any(map(look.pixels(e.rect).overlaps, changes)))
        return any(plain(character) in plain(line.text) for line in lines)

    async def _read_by_eye(self, before: Look, look: Look, window: Window) -> Content:
        text, current = self._typed.text, look.window(window.id)
        changed = Wanted(areas=await look.changes_since(before, current or window))
        shown = await look.lines(current, wanted=changed) if current else []
        ending = [line for line in shown if line.confidence >= 0.9 and line.text.endswith(text)]
        earlier = await before.lines(window, wanted=Wanted(labels=tuple(line.text for line in ending)))
        found = next((line for line in ending if all(line.text != old.text for old in earlier)), None)
        return Content(text, "ocr", found.confidence) if found else Content(None, "ocr")

    def _mark_secret(self, before: Look, window: Window, node: Node | None) -> None:
        redactor = self._context.run.services.redactor
        if node:
            redactor.typed_in(window, node.rect)
        elif latest := self._context.desk.stream.latest:
            for box in merged(
                b.grown(6) for b in latest.frame.changes_since(before.frame, before.pixels(window.rect))
            ):
                redactor.typed_in(window, before.layout.to_desktop(box))
