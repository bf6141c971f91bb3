"""Completes a file dialog: the path is typed, read back, and only then confirmed."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from truehand.engine.conditions.file import File
from truehand.engine.conditions.logic import AnyOf
from truehand.engine.guards import agent_limits, permission
from truehand.engine.guards.keys import caution
from truehand.engine.input import pointer
from truehand.engine.input.chosen_path import MAY_OVERWRITE, check_disk
from truehand.engine.input.field import field_now
from truehand.engine.input.focus import activate, reveal
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.input.read_back import read_back
from truehand.engine.input.text import Typed
from truehand.engine.locate import file_dialogs
from truehand.engine.locate.content import Content
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.file_dialogs import FileDialog
from truehand.engine.run import judging
from truehand.engine.run.complaints import complaint
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal, StepEnded
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status, Verification
from truehand.model.screen import Element, Window, WindowKind
from truehand.model.windows import covers_of, real_id, window_name
from truehand.observers.controls.fusion import is_field
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.file_dialogs import Mode, accept_button, is_browse_button, replace_button
from truehand.policies.proof import Verdict

_LIKE_A_PATH = re.compile(r"[/\\]\w*[^\W\d]|\.\w*[^\W\d]\w*$")
_TRIES = 2
_NAME_SHOWS, _IS_DRAWN = 2.0, 1.0


async def upload(context: StepContext, label: Target, typed: Typed) -> Verdict | None:
    """For `fill`: None if the label names no upload control."""
    if typed.secret or not _LIKE_A_PATH.search(typed.text):
        return None
    if not await file_dialogs.is_upload(context.view(await context.look()), label):
        return None
    return await FileChoice(context, typed.text, opener=label, mode="open").run()


class FileChoice:
    def __init__(
        self,
        context: StepContext,
        file: str,
        *,
        opener: Target | None = None,
        mode: Mode | None = None,
        overwrite: bool = False,
    ) -> None:
        self._context, self._file, self._opener = context, file, opener
        self._mode, self._overwrite = mode, overwrite
        self._field: Element | None = None
        self._replaced: Window | None = None
        """The question whether to replace the file, once it is answered."""
        self._path = Path(os.path.abspath(context.path(file)))  # noqa: PTH100 (links stay as written)

    async def run(self) -> Verdict:
        context = self._context
        await self._check_path(self._mode, final=False)
        button = await self._click_opener(self._opener) if self._opener else None
        context.restart_clock()
        dialog = await context.prepare(self._find)
        try:
            if self._mode and dialog.mode and dialog.mode != self._mode:
                raise Refusal("bad_input", f"{window_name(dialog.window)} is there to {dialog.mode} a file.")
            mode = dialog.mode or self._mode
            await self._check_path(mode, final=True)
            await self._enter_path(dialog)
            await self._check_path(mode, final=True)  # Typing takes time.
        except Refusal as refusal:
            await self._back_out(dialog, refusal.verdict, opened=button is not None)
            raise
        written = None if mode == "open" else await self._watch_file()
        before = await self._confirm(dialog)
        done = f"Chose {self._path} in {window_name(dialog.window)}"
        await self._await_closing(dialog, before, done, saves=written is not None)
        proven_later = context.step.expect and context.step.verb != "fill"
        if (
            button
            and mode != "save"
            and not proven_later
            and (shown := await self._shown_beside(button, done))
        ):
            return shown
        if button and mode == "open" and not proven_later and is_browse_button(button.element.text):
            return Verdict.unread(done)  # The dialog may have closed without the file.
        may_ask = self._overwrite and not self._replaced
        is_written = (
            written and (may_ask or not proven_later) and await self._was_written(written, before, done)
        )
        if written and is_written and not proven_later:
            return await judging.await_condition(context, written, done)
        return replace(Verdict.sent(done), details={"saves": str(self._path)} if written else {})

    async def _check_path(self, mode: Mode | None, *, final: bool) -> None:
        """Until it is `final`, a mode of None is not known yet. After that, the dialog may do either."""
        context, path = self._context, self._path
        if any(character < " " for character in str(path)):
            raise Refusal(
                "bad_input", f"The path {str(path)!r} has a line break or another control key in it."
            )
        await agent_limits.check_file(context, self._file, writes=mode == "save" or (final and not mode))
        await Typed(str(path)).check_typable(context)
        await asyncio.to_thread(check_disk, path, mode, final and not self._overwrite)

    async def _click_opener(self, target: Target) -> Aim:
        context = self._context
        find = partial(file_dialogs.opener, target=target)
        aimer = Aimer(context, find, f"choose {self._path} with", target.describe())

        async def attempt(look: Look) -> Aim:
            aim = await aimer.approach(await aimer.locate(look))
            await pointer.click(context, aim)
            return aim

        return await context.prepare(attempt)

    async def _find(self, look: Look) -> FileDialog:
        context = self._context
        try:
            dialog = await file_dialogs.find_dialog(context.view(look))
        except NotYet:
            await reveal(context, look)
            raise
        permission.check_place(context, look, dialog.window)
        return dialog

    async def _enter_path(self, dialog: FileDialog) -> None:
        """Completion can garble what is typed quickly. Nothing is confirmed yet, so it may be typed again."""
        context, wanted = self._context, str(self._path)

        async def attempt(look: Look) -> str | None:
            keyboard = await self._into_field(dialog, look)
            keyboard.by_line = held is None
            began = now()
            await keyboard.select_all()
            await keyboard.type(wanted)
            await judging.come_to_rest(context, look, keyboard.window)
            await keyboard.press("delete")  # What the dialog has added to complete the name.
            context.extend_clock(now() - began)
            return await self._read_path(keyboard)

        held: str | None = ""
        for _ in range(_TRIES):
            context.restart_clock()
            if (held := await context.prepare(attempt)) == wanted:
                return
        if held is None:
            raise Refusal(
                "read_back_unknown", f"The path could not be read back in {window_name(dialog.window)}."
            )
        raise Refusal("read_back_differs", f'{window_name(dialog.window)} holds "{held}" and not "{wanted}".')

    async def _into_field(self, dialog: FileDialog, look: Look) -> _PathKeys:
        context, effect = self._context, f"choose {self._path} in"
        window = await self._in_front(dialog, look)
        if label := dialog.name_label:

            async def find(view: View) -> Element:
                if self._field and self._field.window:  # One that is full may not be recognised again.
                    return field_now(view.look, self._field, self._field.window)
                return await find_field(_only(view, window), Target(text=label))

            aimer = Aimer(context, find, effect, f'"{label}"', activates=False)
            aim = await aimer.approach(await aimer.locate(look))
            await pointer.click(context, aim)
            self._field = aim.element
            keyboard = _PathKeys(context, aim.look, window, aim.element.rect, None)
        else:
            await context.clear(look, window, f"{effect} {window_name(window)}")
            keyboard = _PathKeys(context, look, window, None, None)
            # If this hides a location field that was showing, the path's first slash shows it again.
            await keyboard.press("ctrl", "l")
        await judging.come_to_rest(context, look, window)
        return keyboard

    async def _in_front(self, dialog: FileDialog, look: Look) -> Window:
        context, window = self._context, look.window(dialog.window.id)
        if window is None:
            raise Refusal("window_closed", f"{window_name(dialog.window)} has closed.")
        if await context.make_way(look):
            raise NotYet("preempted", "A popup was dismissed.", passing=True)
        if not (window.focused or context.dry_run):
            await activate(context, look, window)
            raise NotYet("no_focus", f"{window_name(window)} does not get the focus.", blocker=look.focused())
        return window

    async def _read_path(self, keyboard: _PathKeys) -> str | None:
        look = await self._context.look()
        tree, line = look.sight.accessibility, await look.focus(keyboard.window)
        node = await tree.refresh(line[-1], keyboard.window) if tree and line else None
        if node and is_field(node) and node.value is not None:
            return node.value
        if self._context.desk.desktop.selection is not None:
            return await keyboard.read_all()
        lines = await look.lines(keyboard.window)
        return next((line.text for line in lines if line.text == str(self._path)), None)

    async def _confirm(self, dialog: FileDialog) -> Look:
        context, find = self._context, partial(file_dialogs.accept_button, dialog=dialog)
        aimer = Aimer(context, find, "click", "the dialog's button")

        async def attempt(look: Look) -> Look:
            window = await self._in_front(dialog, look)
            # In GTK's dialog, a program may make Cancel the default button, so Enter will not do.
            if not dialog.name_label:
                # This closes the completions and lets go of the selection. Escape would drop the path too.
                await _PathKeys(context, look, window, None, None).press("right")
                await judging.come_to_rest(context, look, window)
                look = await context.look()
                if any(cover.kind == WindowKind.MENU for cover in covers_of(look.stack, window)):
                    raise NotYet("covered", "A list of completions is open.", passing=True)
                # The desktop's portal shows a dialog of its own, whose button ignores a typed path.
                if "portal" not in window.app and accept_button(await file_dialogs.lines_of(look, window)):
                    await pointer.click(context, await aimer.approach(await aimer.locate(look)))
                    return look
            why = await caution(context, look, window, ("enter",))
            await context.clear(look, window, f"choose {self._path} in {window_name(window)}", why)
            await context.send(partial(context.desk.desktop.input.chord, ("enter",), into=real_id(window)))
            return look

        context.restart_clock()
        return await context.prepare(attempt)

    async def _await_closing(self, dialog: FileDialog, before: Look, done: str, *, saves: bool) -> None:
        """The path in the dialog must not pass for what the step expects."""
        context = self._context
        context.restart_clock()
        while True:
            look, late = await context.look(), now() >= context.deadline
            if saves and await self._answer(before, look, done):
                continue
            if not await self._is_open(dialog, look):
                return
            if _new_windows(before, look) and (said := await complaint(before, look, context.programs)):
                message = f'{done}, but the program said "{said}".'
                raise StepEnded(Verdict(Status.FAILED, message, "program_failed"))
            if late:
                message = f"{done}, but the dialog stayed open."
                advice = "The dialog may not take this kind of file. Look before you repeat it."
                raise StepEnded(Verdict(Status.UNVERIFIED, message, "still_open", advice))
            await context.desk.stream.after(look.snapshot, 0.2)

    async def _is_open(self, dialog: FileDialog, look: Look) -> bool:
        window = look.window(dialog.window.id)
        if look.snapshot.windows is None:
            return window is not None and bool(await file_dialogs.lines_of(look, window))
        return window is not None and window.visible

    async def _answer(self, before: Look, look: Look, done: str) -> bool:
        """Whether the program asked to replace the file, and got a yes."""
        for window in () if self._replaced else self._questions(before, look):
            if not replace_button(await look.elements([window])):
                continue
            if not self._overwrite:
                await self._escape(window)
                message = f"{done}, but the program asked whether to replace a file. It was not replaced."
                raise StepEnded(Verdict(Status.FAILED, message, "exists", MAY_OVERWRITE))
            await self._replace(window)
            self._replaced = window
            return True
        return False

    def _questions(self, before: Look, look: Look) -> list[Window]:
        own, answered = self._context.view(look).windows, real_id(self._replaced)
        return [window for window in _new_windows(before, look) if window in own and window.id != answered]

    async def _replace(self, question: Window) -> None:
        context = self._context

        async def find(view: View) -> Element:
            if button := replace_button(await _only(view, question).elements()):
                return button
            raise NotYet("not_found", f"{window_name(question)} no longer asks whether to replace the file.")

        # The user's own `overwrite` is their approval, and an agent's is not.
        asks = context.run.request.by_agent
        aimer = Aimer(context, find, "click", "the button that replaces the file", activates=asks)

        async def attempt(look: Look) -> None:
            await pointer.click(context, await aimer.approach(await aimer.locate(look)))

        context.restart_clock()
        await context.prepare(attempt)

    async def _escape(self, window: Window) -> bool:
        """Whether the window went. The first Escape may only close a list of completions."""
        context = self._context
        with suppress(NotYet, Refusal):
            for _ in range(3):
                await context.take_turn()
                if not (look := await context.look()).window(real_id(window)):
                    break
                await context.send(partial(context.desk.desktop.input.chord, ("escape",), into=window.id))
                await judging.come_to_rest(context, look, window)
        return real_id(window) is not None and not (await context.look()).window(window.id)

    async def _back_out(self, dialog: FileDialog, verdict: Verdict, *, opened: bool) -> None:
        """A dialog that this step opened is cancelled. One that it found is left for `on_failure`."""
        context = self._context
        if context.trace.input_sent:
            if opened and await self._escape(dialog.window):
                context.trace.left_as_found()
            raise StepEnded(
                replace(verdict, status=Status.FAILED, message=f"{verdict.message} Chose no file.")
            )

    async def _watch_file(self) -> Watch:
        path = self._path
        names = [str(path), *([] if path.suffix else [f"{path}.*"])]
        watch = Watch(AnyOf(any=tuple(File(file=name) for name in names)), self._context.scope, proving=True)
        await watch.read(self._context.view(None))
        return watch

    async def _was_written(self, watch: Watch, before: Look, done: str) -> bool:
        """False once the program asks something else first, such as whether to keep the format."""
        context, asked = self._context, None
        context.restart_clock()
        while not (await watch.read(context.view(look := await context.look()))).answer:
            if not await self._answer(before, look, done) and self._questions(before, look):
                asked = asked or now()
            if now() >= context.deadline or (asked and look.time - asked > _IS_DRAWN):
                return False
            await asyncio.sleep(0.1)
        context.restart_clock()
        return True

    async def _shown_beside(self, button: Aim, done: str) -> Verdict | None:
        """An upload control shows the name of its file. That proves the choice, and no upload."""
        context, name = self._context, self._path.name

        async def shown(look: Look) -> Content:
            texts = [
                e.text for e in await file_dialogs.row_of(look, button.element) if e.source != "accessibility"
            ]
            return Content(name if {name, str(self._path)} & set(texts) else None, "ocr")

        if (await shown(button.look.frozen())).text:
            return None
        context.restart_clock()
        finding, _ = await read_back(context, shown, name.__eq__, _NAME_SHOWS)
        if not finding.held or await complaint(button.look, await context.look(), context.programs):
            return None
        return proof.of_state(
            finding, f'{done}; the form shows "{name}".', Verification(method="ocr", seen=name)
        )


class _PathKeys(Keyboard):
    """With Ctrl, Home and End would choose from a list of completions."""

    by_line = False
    """For a dialog in which Ctrl+A has selected nothing, as in Tk's."""

    async def select_all(self, *, plainly: bool = False) -> None:
        if self.by_line:
            await self.press("end")
            await self.press("shift", "home")
        else:
            await super().select_all(plainly=True)

    async def read_all(self, shown: Callable[[], Awaitable[object]] | None = None) -> str | None:
        return await self._selected(self.select_all, shown)


def _new_windows(before: Look, look: Look) -> list[Window]:
    framed = (w for w in look.stack if w.visible and w.kind in (WindowKind.NORMAL, WindowKind.DIALOG))
    return [window for window in framed if not before.window(window.id)]


def _only(view: View, window: Window) -> View:
    return replace(view, scope=replace(view.scope, only=window.id))
