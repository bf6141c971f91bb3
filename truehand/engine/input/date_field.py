"""Date and time fields that are made of segments, each of which takes its own digits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from truehand.engine.input import commit, form, pointer
from truehand.engine.input.field import await_focus, find_again
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.input.read_back import read_back, typed_verdict
from truehand.engine.input.text import Typed
from truehand.engine.locate.content import LEGIBLE, Content, read_field, read_text
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.judging import come_to_rest
from truehand.engine.run.trace import now
from truehand.engine.spec.target import Target
from truehand.model.geometry import PixelBox, Rect
from truehand.model.screen import Element, Wanted
from truehand.observers.controls import has_ink
from truehand.observers.controls.highlight import highlights
from truehand.observers.sight import Look
from truehand.policies import dates
from truehand.policies.dates import DateParts
from truehand.policies.proof import Verdict

_MOST_SEGMENTS = 7
_HIGHLIGHT_SHOWS = 0.6
_ADVICE = "Write it with the year first, such as 2027-03-14 or 2027-03-14 16:30, or as the field shows it."


class DateField:
    def __init__(
        self, context: StepContext, target: Target, aim: Aim, typed: Typed, value: DateParts
    ) -> None:
        self._context, self._target, self._aim = context, target, aim
        self._typed, self._value, self._shown = typed, value, ""
        self._keys = Keyboard(context, aim.look, aim.window, aim.element.rect, None)
        self._inside, self._by_characters = True, True

    @classmethod
    async def suspected(
        cls, context: StepContext, target: Target, aim: Aim, typed: Typed
    ) -> DateField | None:
        """For a date, and a field that shows one, or shows what cannot be read."""
        value, field, node = dates.parse(typed.text), aim.element, aim.element.node
        is_plain = node and "editable" in node.states and "multiline" not in node.states
        if typed.secret or is_plain or not (value and value.is_filled):
            return None
        shown = (await _read(aim.look, field)).text
        by_eye = node is None and has_ink(aim.look.frame, aim.look.pixels(field.rect))
        if not (by_eye or dates.parse(shown or "")):
            return None
        suspect = cls(context, target, aim, typed, value)
        suspect._shown = shown or ""
        return suspect

    async def has_segments(self) -> bool:
        """After a click in it. A key moves a highlight within such a field, and within no other."""
        context, aim = self._context, self._aim
        await await_focus(context, replace(aim, element=replace(aim.element, node=None)), aim.look)
        await self._to_start()
        await come_to_rest(context, aim.look, aim.window)
        # Qt highlights only for Tab, which would close an editor that has opened in place.
        may_tab = dates.parse(self._shown) and not await commit.opened_in_place(context, aim)
        before = self._highlights(await context.look())
        self._by_characters = not before
        await self._keys.press("tab" if may_tab else "right")
        limit = now() + _HIGHLIGHT_SHOWS
        while not self._highlights(look := await context.look()) - before:
            if now() >= limit:
                return False
            await context.desk.stream.after(look.snapshot, 0.05)
        return True

    async def set(self, *, stay: bool) -> Verdict:
        """With `stay`, the keyboard ends in the field."""
        context, typed = self._context, self._typed
        done = f"Typed {typed.quote()} into {self._target.describe()}"
        field = await self._form()
        try:
            wanted = field and await self._enter(field)
        except dates.DateMismatch as why:
            shown = f', which shows "{self._shown}"' if self._shown else ""
            message = f"{typed.quote()} does not fit {self._target.describe()}{shown}: {why}."
            raise Refusal("cannot_type", message, _ADVICE) from None
        if wanted is None:
            raise Refusal("cannot_type", f"The form of the date in {self._target.describe()} cannot be read.")

        def fits(text: str) -> bool:
            return not dates.wrong_segments(wanted, dates.parse(text))

        finding, content = await read_back(context, self._read, fits)
        if finding.held:
            form.remember_field(context, self._target, self._aim.element, typed, fits=fits, reader=_read)
            if stay:
                await self._go_to(0)
        return Verdict.unread(done) if content.text is None else typed_verdict(finding, typed, content, done)

    async def _enter(self, field: DateParts) -> DateParts:
        value = self._value
        wanted = dates.arranged(value, field, (*field.orders, "ymd")[0])
        if not dates.needs_order(value, field):
            await self._try(wanted)
            return wanted
        for order in field.orders:
            trial = dates.arranged(dates.telling(value, field), field, order)
            if await self._try(trial):
                if (wanted := dates.arranged(value, field, order)) != trial:
                    await self._try(wanted)
                return wanted
        raise dates.DateMismatch("it took no date that would tell its day from its month")

    async def _try(self, wanted: DateParts) -> bool:
        """A day may be turned down until its month has been set, so what is wrong is typed once more."""
        await self._type(wanted, range(len(wanted.segments)))
        shown = await self._leave()
        whole = shown and len(shown.segments) == len(wanted.segments)
        if whole and (wrong := dates.wrong_segments(wanted, shown)):
            await self._type(wanted, wrong, one_by_one=True)
            shown = await self._leave()
        return not dates.wrong_segments(wanted, shown)

    async def _type(self, wanted: DateParts, indices: Iterable[int], *, one_by_one: bool = False) -> None:
        """A full segment passes the keyboard on, except a year in a browser, which has room for more."""
        began, there = now(), False
        for index in indices:
            if not there:
                await self._go_to(index)
            text = wanted.segments[index]
            if text.isdigit() or not one_by_one:
                await self._keys.type(text if text.isdigit() else f"{text}M")
            else:  # The halves of the day have other names in other languages.
                await self._keys.press("up" if text == "P" else "down")
            there = len(text) == 2 and not one_by_one
        self._context.extend_clock(now() - began)

    async def _form(self) -> DateParts | None:
        """Placeholders such as `--:--` are easily overlooked, so Up first fills each segment."""
        shown = dates.parse(self._shown)
        if shown and (shown.is_filled or self._aim.element.node):
            return shown
        await self._to_start()
        for key in () if self._by_characters else ("up", "right") * _MOST_SEGMENTS:
            await self._keys.press(key)
        filled = await self._leave()
        return replace(filled, date=shown.date) if filled and shown and "mm" in shown.date else filled

    async def _go_to(self, index: int) -> None:
        if not self._inside:
            await self._come_back()
        await self._to_start()
        # Only a segment that was reached with Tab is replaced by what is typed.
        for _ in range(index or 1):
            await self._keys.press("tab")
        if index == 0:
            await self._keys.press("shift", "tab")

    async def _to_start(self) -> None:
        """Home would set a browser's segment to its least value. Qt moves by characters."""
        for _ in range(max(_MOST_SEGMENTS, self._by_characters * (len(self._shown) + 4))):
            await self._keys.press("left")

    async def _leave(self) -> DateParts | None:
        """Backwards, past no button of the field's own. That commits it and takes the highlight away."""
        context = self._context
        await self._to_start()
        before = await context.look()
        await self._keys.press("shift", "tab")
        self._inside = False
        await come_to_rest(context, before, self._aim.window)
        _, content = await read_back(context, self._read, lambda _: True, held=False)
        return dates.parse(content.text or "")

    async def _come_back(self) -> None:
        context, name = self._context, self._target.describe()
        aimer = Aimer(
            context, lambda view: find_again(view, self._target, self._aim), "click", name, activates=False
        )

        async def attempt(look: Look) -> Aim:
            aim = await aimer.approach(await aimer.locate(look, note=False))
            await pointer.click(context, aim)
            await await_focus(context, replace(aim, element=replace(aim.element, node=None)))
            return aim

        context.restart_clock()
        aim = self._aim = await context.prepare(attempt)
        self._keys, self._inside = Keyboard(context, aim.look, aim.window, aim.element.rect, None), True

    async def _read(self, look: Look) -> Content:
        try:
            field = await find_again(self._context.view(look), self._target, self._aim)
        except NotYet:
            return Content(None, "ocr")
        self._aim = Aim(field, field.window or self._aim.window, look)
        return await _read(look, field)

    def _highlights(self, look: Look) -> frozenset[PixelBox]:
        return frozenset(highlights(look.frame, look.pixels(self._aim.element.rect)))


async def _read(look: Look, field: Element) -> Content:
    """By eye, the button at the field's end is no part of its text, and only a whole date is believed."""
    content = await read_field(look, field)
    if content.method == "accessibility" or dates.parse(content.text or "") or field.window is None:
        return content
    shown = await look.lines(field.window, wanted=Wanted(areas=(field.rect,)))
    lines = sorted((e for e in shown if field.rect.contains(e.rect.center)), key=lambda e: e.rect.x)
    for some in filter(None, (lines, lines[:-1])):
        text, sure = " ".join(e.text for e in some), min(e.confidence for e in some)
        if dates.parse(text) and sure >= LEGIBLE:
            whole = Element(text, Rect.around(e.rect for e in some), sure, "ocr", field.window)
            again = await read_text(look, whole, whole.rect.grown(2))
            return again if dates.parse(again.text or "") else Content(text, "ocr", sure)
    return Content(None, "ocr")
