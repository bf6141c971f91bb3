"""Sets a field's whole value, lets the program commit it, and reads it back exactly."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from truehand.engine.input import commit, form, pointer, suggestions
from truehand.engine.input.cell import edit_cell
from truehand.engine.input.date_field import DateField
from truehand.engine.input.drop_down import DropDown, NoList
from truehand.engine.input.field import await_focus, field_now, find_again, is_expanded
from truehand.engine.input.filling import Entered, Filling, standing_value
from truehand.engine.input.into_view import Search
from truehand.engine.input.keyboard import Keyboard, has_keyboard
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.input.read_back import already, read_back, typed_verdict
from truehand.engine.input.tabbing import tab_to
from truehand.engine.input.text import Typed
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.judging import come_to_rest
from truehand.engine.run.trace import now
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status
from truehand.model.screen import WindowKind
from truehand.observers.controls import has_ink
from truehand.observers.sight import Look
from truehand.policies import dates
from truehand.policies.file_dialogs import is_file_dialog
from truehand.policies.habits import Habit, habits_shown
from truehand.policies.popups import is_dialog
from truehand.policies.proof import UNREAD, Finding, Verdict, at_once
from truehand.policies.values import same_value, without_spacers

_MASK_CHARACTERS = set("*•●·∙⬤")
_FOCUS_LEAVES = 0.3
_MOST_STARTS, _MOST_PANELS = 6, 4
_NO_TAB = "If the field closes when it is left, type at the caret, with no `into`."


class FieldTyping:
    def __init__(
        self, context: StepContext, target: Target, typed: Typed, filling: Filling | None = None
    ) -> None:
        self._context, self._target, self._typed, self._filling = context, target, typed, filling
        self._more_fields = filling is not None and not filling.is_last(target)
        self._resume: Callable[[], Awaitable[tuple[Aim, Keyboard, Verdict]]] | None = None
        """Reads back a value that was left to the form's one hold, should it not stand there."""
        self._name = target.describe()
        self._starts, self._keys_sent, self._habits = 0, False, set[Habit]()
        self._way_out: tuple[str, ...] = ("tab",)
        self._untouched: Look | None = None
        """From before the first click. A second start finds the field's list open already."""
        self._had_calendar = self._by_tab = self._dropped_words = False
        self._offered_it = False
        """Whether the field's list had an entry that was just the text."""
        self._before: str | None = None
        """What the field showed, in case that has a unit which stays."""

    async def run(self, found: Aim | None = None) -> Verdict:
        """`found` is where the field was a moment ago."""
        await self._typed.check_typable(self._context)
        effect = f"type {self._typed.quote()} into"
        find = partial(self._filling.find if self._filling else find_field, target=self._target)
        arrived = self._filling.arrived if self._filling else None
        aimer = Aimer(self._context, find, effect, self._name, activates=False, arrived=arrived)
        known = [found] if found else []
        verdict = await self._context.prepare(
            lambda look: self._attempt(aimer, look, known.pop() if known else None)
        )
        if (self._offered_it or self._dropped_words) and self._typed.is_option and not verdict.status.good:
            # It may take nothing but a choice from its list.
            self._context.restart_clock()
            option, offered = Target(text=self._typed.text), self._offered_it
            with suppress(NoList):
                return await DropDown(self._context, option, self._target, searches=offered).pick(
                    or_type=True
                )
        return verdict

    async def _attempt(self, aimer: Aimer, look: Look, found: Aim | None) -> Verdict:
        context, typed, name = self._context, self._typed, self._name
        if resume := self._resume:
            self._resume = None
            return (await resume())[2]
        aim = await aimer.locate(look, found=found)
        look = aim.look
        if aim.element.is_cell:
            return await edit_cell(context, aimer, aim, self._target, typed)
        multiline = commit.is_multiline(look, aim.element)
        typed.check_lines(name, multiline=multiline)
        if aim.element.node and not context.trace.input_sent and not context.step.expect:
            content = await read_field(look, aim.element)
            if content.method == "accessibility" and content.text == typed.text:
                form.remember_field(context, self._target, aim.element, typed)
                return already(f"{name} already holds {typed.quote()}.", content, typed.text)
        if "readonly" in aim.element.states:
            raise NotYet("disabled", f"{name} is read-only.", "If it opens a list, use `select`.")
        if self._keys_sent or self._starts >= _MOST_STARTS:
            raise Refusal(
                "interrupted", f"Typing into {name} was interrupted and is not safe to begin again."
            )
        may_submit = typed.has_keys and not (multiline and "\t" not in typed.text)
        if may_submit:
            context.trace.not_repeatable()
        value, rest = typed.before_keys() if may_submit else (typed, "")
        if not self._starts and value.text[-1:].isdigit():
            unfocused = aim.arrival.before if aim.arrival else look  # A focus ring passes for ink.
            self._before = (await read_field(unfocused, aim.element)).text
        aim = await self._reach(aimer, aim, value)
        self._starts, self._untouched = self._starts + 1, self._untouched or aim.look
        is_plain = Habit.PLAIN_DATE in self._habits
        dated = None if is_plain else await DateField.suspected(context, self._target, aim, value)
        if dated and await dated.has_segments():
            verdict = await dated.set(stay=bool(rest) or self._may_need_keyboard())
            keyboard = Keyboard(context, await context.look(), aim.window, aim.element.rect, None)
        elif dated:
            self._habits.add(Habit.PLAIN_DATE)
            raise NotYet("interrupted", f"{name} {Habit.PLAIN_DATE.value}.", passing=True)
        else:
            aim, keyboard, verdict = await self._enter(
                aim, value, multiline=multiline, keys_follow=bool(rest)
            )
        if not rest or verdict.status == Status.FAILED:
            return verdict
        self._keys_sent = True
        await keyboard.type(rest)
        return Verdict.sent(f"Typed {typed.quote()} into {name}")

    async def _reach(self, aimer: Aimer, aim: Aim, value: Typed) -> Aim:
        """A click gives the field the keyboard, unless Tab has from the field before."""
        context, before = self._context, aim.arrival.before if aim.arrival else None
        self._by_tab, self._untouched = False, before or self._untouched
        if before and not await DateField.suspected(context, self._target, aim, value):
            aim = await aimer.approach(aim, move=False)
            self._by_tab = aim.arrival is not None
        if self._filling:
            self._filling.arrival = None
        if not self._by_tab:
            aim = await aimer.approach(await aimer.locate(await context.look()) if before else aim)
            await pointer.click(context, aim)
        return aim

    def _may_need_keyboard(self) -> bool:
        return not (self._more_fields or commit.pointer_comes_next(self._context))

    async def _enter(
        self, aim: Aim, typed: Typed, *, multiline: bool, keys_follow: bool
    ) -> tuple[Aim, Keyboard, Verdict]:
        context = self._context
        keyboard = await self._type(aim, typed, multiline=multiline)
        typed_look = await context.look()
        suggests = commit.suggests(replace(aim, look=self._untouched or aim.look), typed_look)
        keys_follow = keys_follow or commit.keys_come_next(context)
        stays = not self._more_fields and (keys_follow or self._may_need_keyboard())
        confirm = partial(self._confirm, aim, keyboard, typed, typed_look)
        leave = not (multiline or (keys_follow and await commit.opened_in_place(context, aim)))
        if not (leave and await self._may_leave(aim, keyboard)):
            return await confirm(left=False, stays=stays, provisional=suggests)
        lists = suggests or aim.element.role == "combobox"
        if not (stays or lists) and await self._put_off(aim, keyboard, typed, typed_look):
            self._resume = partial(confirm, left=True, stays=False)
            return aim, keyboard, Verdict.sent(self._done(typed))
        passes_list = self._more_fields or (
            suggests and not keys_follow and await commit.next_step_passes_list(context, aim.look)
        )
        if suggests and not passes_list:
            return await confirm(left=False, stays=stays, provisional=True)
        self._offered_it = lists and await commit.offers(context, aim, typed.text)
        closed = await suggestions.close_popup(context, keyboard.typing)
        self._had_calendar = suggests and not closed and bool(dates.parse(typed.text))
        if lists and not closed and not dates.parse(typed.text):
            self._way_out = ("shift", "tab")  # Tab would choose from the list. It does not from a calendar.
        await keyboard.press(*self._way_out)
        return await confirm(left=True, stays=stays and not suggests, keys_follow=keys_follow and stays)

    def _done(self, typed: Typed) -> str:
        return f"Typed {typed.quote()} into {self._name}"

    async def _put_off(self, aim: Aim, keyboard: Keyboard, typed: Typed, typed_look: Look) -> bool:
        """Leaves the hold of a value that is right so far to the form. Tab or the next click commits it."""
        context, filling, target, fits = (
            self._context,
            self._filling,
            self._target,
            partial(self._fits, typed),
        )
        if filling is None or self._starts > 1 or self._typed.has_keys:
            return False
        following, tabs = filling.field_after(target), filling.tab_leads_on(target)
        # The next field may show, or be enabled, only once this one has been left.
        if not (tabs or filling.is_last(target) or (following and context.step.verb == "fill")):
            return False
        standing = await standing_value(context, aim, keyboard, typed_look, typed.text, fits)
        if standing is None:
            return False

        def held(finding: Finding) -> Verdict:
            form.remember_field(context, target, aim.element, typed, fits=fits)
            return typed_verdict(finding, typed, standing.content, self._done(typed))

        filling.arrival = await tab_to(context, keyboard, following) if following and tabs else None
        context.run.pending.note_unleft()
        tidy = partial(self._clear_page, aim, stays=False)
        filling.entered[target] = Entered(context, keyboard, standing, held, self.run, tidy)
        return True

    async def _confirm(
        self,
        aim: Aim,
        keyboard: Keyboard,
        typed: Typed,
        typed_look: Look,
        *,
        left: bool,
        stays: bool,
        keys_follow: bool = False,
        provisional: bool = False,
    ) -> tuple[Aim, Keyboard, Verdict]:
        context, first, done = self._context, aim, self._done(typed)
        try:
            aim, keyboard = await self._come_back(aim, typed_look, stays=stays) if left else (aim, keyboard)
        except Refusal as refusal:
            went = refusal.verdict.reason != "no_focus" and keys_follow
            if went or not await commit.became_a_label(first, await context.look(), typed.text):
                raise Refusal(UNREAD, refusal.verdict.message, _NO_TAB) from None
            await self._clear_page(first, stays=stays)
            return aim, keyboard, typed_verdict(at_once(True), typed, Content(typed.text, "ocr"), done)
        finding, content = await self._read_back(aim, keyboard, typed)
        if not (finding.held or content.masked):
            look = await context.look()
            shown = content.text or (await read_field(look, field_now(look, aim.element, aim.window))).text
            if shown:
                self._try_another_way(typed, shown, left=left)
        self._dropped_words = left and content.text == "" and any(map(str.isalpha, typed.text))
        if left and not (finding.held or self._offered_it):  # The click has opened its list again.
            self._offered_it = await commit.offers(context, aim, typed.text)
        if left:
            await self._clear_page(first, stays=stays)
        if finding.held:
            fits = partial(self._fits, typed)
            form.remember_field(context, self._target, aim.element, typed, fits=fits, provisional=provisional)
        elif not content.text and await commit.became_a_label(first, await context.look(), typed.text):
            finding, content = at_once(True), Content(typed.text, "ocr")
        unread = content.text is None and not (content.masked or typed.secret)
        return aim, keyboard, Verdict.unread(done) if unread else typed_verdict(finding, typed, content, done)

    def _try_another_way(self, typed: Typed, shown: str, *, left: bool) -> None:
        """Raises `NotYet` if the wrong text shows a habit of the field that can be allowed for."""
        seen = habits_shown(typed.text, shown, self._before, left=left, first=self._starts == 1)
        tried = self._habits | ({Habit.SEPARATES} if typed.secret else set())
        if habit := next((each for each in seen if each not in tried), None):
            self._habits.add(habit)
            raise NotYet("interrupted", f"{self._name} {habit.value}.", passing=True)

    async def _clear_page(self, first: Aim, *, stays: bool) -> None:
        """A calendar or list in the page closes when its field is left, but another field may open one."""
        context, field = self._context, first.element
        first = replace(first, look=self._untouched or first.look)

        async def way_out(look: Look) -> tuple[str, ...] | None:
            # A list of tags takes Tab for a choice, and stays open.
            if (expanded := await is_expanded(look, field)) is None and self._offered_it:
                expanded = await commit.offers(context, first, self._typed.text)
            if expanded:
                return ("escape",)
            hides = self._had_calendar and suggestions.hides_much(first.look, look, first.window, field.rect)
            return (
                self._way_out if hides or await suggestions.panels(first.look, look, first.window) else None
            )

        for _ in range(0 if stays else _MOST_PANELS):
            if not await way_out(await context.look()):
                return
            await come_to_rest(context, first.look, first.window)  # It may be fading.
            if not (chord := await way_out(look := await context.look())):
                return
            await Keyboard(context, look, first.window, field.rect, None).press(*chord)
            await context.wait_out_hold()  # The next field may be slow to open its own list.
            await come_to_rest(context, look, first.window)
            if chord == ("escape",):  # A second one might close the form.
                return

    async def _type(self, aim: Aim, typed: Typed, *, multiline: bool) -> Keyboard:
        context, field = self._context, aim.element
        keyboard = Keyboard(context, aim.look, aim.window, field.rect, field.node)
        if self._by_tab and self._untouched:
            keyboard.typing = replace(keyboard.typing, before=self._untouched)
        else:
            await await_focus(context, aim)
        if typed.secret:
            context.run.services.redactor.typed_in(aim.window, field.rect)
        nodes = await aim.look.nodes(aim.window, field.rect) if typed.in_data else None
        began, line_break = now(), typed.line_break(field.node, nodes or ())
        try:
            if self._starts > 1 or multiline or typed.secret or not self._is_empty(aim):
                await keyboard.select_all(plainly=Habit.KEEPS_TEXT in self._habits)
            text = without_spacers(typed.text) if Habit.SEPARATES in self._habits else typed.text
            await (keyboard.type(text, line_break) if text else keyboard.press("backspace"))
            if Habit.COMPLETES in self._habits:  # What it has added is selected.
                await keyboard.press("delete")
        finally:
            context.extend_clock(now() - began if keyboard.typed else 0.0)
        return keyboard

    def _is_empty(self, aim: Aim) -> bool:
        """By eye, as it was before Tab brought a caret into it."""
        field, look = aim.element, self._untouched if self._by_tab and self._untouched else aim.look
        if field.node:  # A list may put its choice into its input only on getting the focus.
            return field.node.value == "" and field.role != "combobox"
        return field.source == "ocr" and not has_ink(look.frame, look.pixels(field.rect))

    async def _may_leave(self, aim: Aim, keyboard: Keyboard) -> bool:
        """Only a form's field: an editor that opens in place closes when it is left."""
        field, target = aim.element, self._target
        of_a_form = target.label or target.contains or target.regex or (field.node and field.node.name)
        if Habit.TAKES_TAB in self._habits or keyboard.in_terminal or aim.window.kind == WindowKind.MENU:
            return False
        if is_dialog(aim.window) and is_file_dialog(await aim.look.elements([aim.window])):
            return False  # Tab would complete the name, or go to its folder.
        return bool(of_a_form) and not (self._typed.secret or "masked" in field.states)

    async def _come_back(self, left: Aim, typed_look: Look, *, stays: bool) -> tuple[Aim, Keyboard]:
        """If the keyboard `stays` there for the job's next keys, or if only a selection can be read."""
        context, limit = self._context, now() + _FOCUS_LEAVES
        find = partial(find_again, target=self._target, left=left)
        aimer, search = Aimer(context, find, "click", self._name, activates=False), Search(context, find)

        async def attempt(look: Look) -> tuple[Aim, Keyboard]:
            try:
                field = await find(context.view(look))
            except NotYet:
                await search.run(look)  # Tab may have scrolled the page to a field far below.
                raise
            stayed = field.node and has_keyboard(field.node)
            if stayed and now() < limit:
                raise NotYet("moving", "The focus has not moved yet.", passing=True)
            stayed = stayed or (field.node and field.node.value is not None and not stays)
            aim = Aim(field, field.window or left.window, look)
            if not stayed:
                aim = await aimer.approach(await aimer.locate(look, note=False))
                await pointer.click(context, aim)
                await await_focus(context, aim, typed_look)
            keyboard = Keyboard(context, aim.look, aim.window, aim.element.rect, aim.element.node)
            if not stayed:
                await keyboard.to_end()
            return aim, keyboard

        context.restart_clock()
        return await context.prepare(attempt)

    def _fits(self, typed: Typed, text: str) -> bool:
        return text == typed.text if typed.secret else same_value(typed.text, text, self._before)

    async def _read_back(self, aim: Aim, keyboard: Keyboard, typed: Typed) -> tuple[Finding, Content]:
        context, fits = self._context, partial(self._fits, typed)

        async def glance(look: Look) -> Content:
            return await read_field(look, field_now(look, aim.element, aim.window))

        async def by_eye(look: Look) -> Content:
            """OCR may be the one that is wrong, unless it finds the field empty."""
            seen = await glance(look)
            return seen if seen.text is None or fits(seen.text) or not seen.text else replace(seen, text=None)

        async def by_tree(look: Look) -> Content:
            """A busy program paints a value well before it tells of it."""
            told, field = await glance(look), field_now(look, aim.element, aim.window)
            if told.text is not None and told.text == self._before and not fits(told.text):
                seen = (await read_field(look, replace(field, node=None))).text
                return replace(told, text=None) if seen and fits(seen) else told
            return told

        look = await context.look()
        if aim.element.node and (first := await glance(look)).method == "accessibility":
            return (at_once(None), first) if first.masked else await read_back(context, by_tree, fits)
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
