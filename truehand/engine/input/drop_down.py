"""Drop-down lists: opened, scrolled or searched, chosen from and read back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from truehand.engine.input import form, pointer
from truehand.engine.input.field import await_focus, field_now, find_again, is_expanded
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.input.read_back import already, chosen_verdict, read_back
from truehand.engine.input.scroll import Wheel
from truehand.engine.input.suggestions import popup_of
from truehand.engine.input.text import Typed
from truehand.engine.locate.choose import choose, missing
from truehand.engine.locate.content import LEGIBLE, Content, read_field, without_label
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.labels import says
from truehand.engine.locate.match import find_all, only_controls
from truehand.engine.locate.shapes import inside, outline_of
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.judging import come_to_rest
from truehand.engine.run.pending import Typing
from truehand.engine.run.trace import now
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Wanted, Window, WindowKind
from truehand.model.text import label_key
from truehand.observers import inferred_windows
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

_LONGEST_LIST = 60
_OPENS_WITHIN = _CLOSES_WITHIN = 1.0
_ARROW = 24
_TAG_CLOSER = re.compile(r"^[×✕](?!\d) ?| ?[×✕](?: |$)")


class NoList(Exception):
    """A click in the field opened nothing, so it is one to type into."""


class DropDown:
    def __init__(
        self,
        context: StepContext,
        option: Target,
        label: Target,
        *,
        searches: bool = False,
        several: bool = False,
        earlier: Aim | None = None,
    ) -> None:
        """`searches` if the field narrows its list to what is typed, and `several` if it takes many.

        `earlier` is where an earlier choice found it. With a tag in it, it may no longer look like a field.
        """
        self._several, self.found = several, earlier
        self._context, self._option, self._label, self._searches = context, option, label, searches
        self._name, self._wanted = label.describe(), label_key(option.label or "")
        self._known: list[Rect] = []
        """Where the option's words stood before the list opened."""

    async def pick(self, *, or_type: bool = False) -> Verdict:
        """With `or_type` it may raise `NoList`."""
        context, option = self._context, self._option
        field, content = await context.prepare(self._open)
        self.found = field
        if content.text == self._wanted and not self._searches:
            self._remember(field)
            return already(f"{self._name} already shows {option.describe()}.", content, self._wanted)
        context.restart_clock()
        self._known = [e.rect for e in await find_all(context.view(field.look), option)]
        try:
            is_sure = self._searches or (field.element.node and not or_type)
            if not (is_sure or await self._opens(field)):
                if or_type:
                    raise NoList
                await self._click_arrow(field)
            await self._choose(field)
        except Refusal:
            await self._close(field)
            raise

        await self._let_close(field)
        await self._close(field)  # A list of several choices stays open.

        async def value(look: Look) -> Content:
            current = field_now(look, field.element, field.window)
            if current.node:  # A new tag moves the input along, or replaces it.
                with suppress(NotYet):
                    current = await find_again(context.view(look), self._label, field)
            return await self._value(look, current)

        finding, content = await read_back(context, value, self._wanted.__eq__, context.timeout)
        if finding.held:
            self._remember(field)
        return chosen_verdict(finding, self._wanted, content, f"Chose {option.describe()} in {self._name}")

    async def shows(self) -> bool:
        view = self._context.view(await self._context.look())
        with suppress(NotYet):
            return (await self._value(view.look, await self._find(view))).text == self._wanted
        return False

    async def _open(self, look: Look) -> tuple[Aim, Content]:
        aimer = self._aimer(self._opener)
        aim = await aimer.locate(look)
        content = await self._value(look, aim.element)
        if content.text != self._wanted or self._searches:
            aim = await aimer.approach(aim)
            await pointer.click(self._context, aim)
        return replace(aim, element=await _whole(aim.look, aim.element)), content

    async def _find(self, view: View) -> Element:
        try:
            return await find_field(view, self._label)
        except NotYet:
            if self.found is None:
                raise
            return await find_again(view, self._label, self.found)

    async def _opener(self, view: View) -> Element:
        """A combo box that can be typed into opens only at its arrow."""
        field = await self._find(view)
        editable = field.node and field.node.role == "combobox" and "editable" in field.node.states
        return replace(field, rect=_arrow(field.rect)) if editable else field

    def _aimer(self, find: pointer.Finder) -> Aimer:
        return Aimer(self._context, find, f"select {self._option.describe()} in", self._name, activates=False)

    async def _value(self, look: Look, field: Element) -> Content:
        content = await read_field(look, field := await _whole(look, field))
        if content.text and says(self._option, content.text):
            return replace(content, text=self._wanted)
        if content.text and content.method == "accessibility" and not self._several:
            return content  # A list of several choices may tell only how many it has.
        # A list that a script draws shows its choices over an empty input, beside an arrow.
        shown = await _words_in(look, field)
        several = self._several or content.method == "accessibility"
        if any(says(self._option, e.text) for e in shown) and (several or len(shown) == 1):
            return Content(self._wanted, "ocr", min(e.confidence for e in shown))
        return Content(" ".join(e.text for e in shown), "ocr") if several else content

    def _remember(self, field: Aim) -> None:
        chosen = Typed(self._option.label or self._option.describe())
        form.remember_field(
            self._context, self._label, field.element, chosen, fits=self._wanted.__eq__, reader=self._value
        )

    async def _opens(self, field: Aim) -> bool:
        context = self._context
        await context.desk.caught_up(field.window, context.timeout)
        limit = now() + _OPENS_WITHIN
        while True:
            view = context.view(look := await context.look())
            if await self._lists(view, field) or await self._entries(view, field):
                return True
            if look.time >= limit:
                return False
            await context.desk.stream.after(look.snapshot, 0.1)

    async def _click_arrow(self, field: Aim) -> None:
        """A list that can be typed into opens only there."""

        async def find(view: View) -> Element:
            current = field_now(view.look, field.element, field.window)
            outline = await outline_of(view.look, current)
            return replace(current, rect=_arrow(outline.rect if outline else current.rect), source="shape")

        await self._click(self._aimer(find))

    async def _click(self, aimer: Aimer) -> None:
        async def attempt(look: Look) -> None:
            await pointer.click(self._context, await aimer.approach(await aimer.locate(look)))

        self._context.restart_clock()
        await self._context.prepare(attempt)

    async def _lists(self, view: View, field: Aim) -> Sequence[Element]:
        """The middle of each list that has opened, in a window of its own or else in the page."""
        look = view.look
        if new := _popups(view, field):
            return [Element("", Rect.at(window.rect.center), 1.0, "position", window) for window in new]
        boxes = await inferred_windows.came(field.look.frame, look.frame, perhaps=True)
        place = field.element.rect
        beside = [b for b in boxes if b.overlaps(place.grown(20)) and not place.grown(20).encloses(b)]
        return [Element("", Rect.at(box.center), 1.0, "position", field.window) for box in beside]

    async def _entries(self, view: View, field: Aim) -> list[Element]:
        own = _popups(view, field)
        found = await find_all(view, self._option)
        if own:
            return only_controls([e for e in found if e.window in own])
        new = (e for e in found if not any(rect.contains(e.rect.center) for rect in self._known))
        entries = [e for e in new if not self._is_in_field(e, view.look, field)]
        # A page may tell the tree of unseen entries, and draw others over its fields.
        drawn = [e for e in entries if e.source != "accessibility"]
        return only_controls(
            [e if "disabled" in e.states else replace(e, node=None) for e in drawn] or entries
        )

    @staticmethod
    def _is_in_field(text: Element, look: Look, field: Aim) -> bool:
        """As a search text is. With no window list, a list may also have opened over its field."""
        return look.snapshot.windows is not None and field.element.rect.contains(text.rect.center)

    async def _choose(self, field: Aim) -> None:
        context, option, node = self._context, self._option, field.element.node

        async def find(view: View) -> Element:
            if not (found := await self._entries(view, field)):
                raise await missing(view, option)
            return choose(view, option, found)

        async def the_list(view: View) -> Element:
            if not (found := await self._lists(view, field)):
                raise NotYet("not_found", "The list has closed.")
            return found[0]

        async def opened(look: Look) -> None:
            if not await self._lists(view := context.view(look), field):
                await find(view)

        async def in_view() -> bool:
            return bool(await self._entries(context.view(await context.look()), field))

        nodes = await field.look.nodes(field.window) if node and "editable" in node.states else None
        in_page = node and nodes and nodes.is_in_page(node)
        if (self._searches or in_page) and option.label:
            await come_to_rest(context, field.look, field.window)
            if not await in_view():
                await self._search(field, option.label)
        else:
            await context.prepare(opened)
            await come_to_rest(context, field.look, field.window)
            for way in ("down", "up"):
                wheel = Wheel(context, the_list, way, 2)
                for _ in range(_LONGEST_LIST):
                    if await in_view() or not await wheel.advance():
                        break
        await self._click(Aimer(context, find, "choose", option.describe()))

    async def _search(self, field: Aim, text: str) -> None:
        context, typed = self._context, Typed(" ".join(text.split()))
        await typed.check_typable(context)

        async def attempt(look: Look) -> None:
            await await_focus(context, field)
            keyboard = Keyboard(context, look, field.window, field.element.rect, field.element.node)
            await keyboard.select_all()
            await keyboard.type(typed.text)
            context.run.pending.note_typing(None)
            await come_to_rest(context, look, field.window)

        await context.prepare(attempt)

    async def _let_close(self, field: Aim) -> None:
        """An Escape that is sent to a list that is only slow to go reaches its form, and closes that."""
        context = self._context
        assert context.run.last_seen is not None
        clicked, limit = context.run.last_seen[0], now() + context.timeout
        while await self._is_open(field, look := await context.look()) and look.time < limit:
            if look.frame.changes_since(clicked.frame, look.pixels(field.element.rect)):
                limit = min(limit, now() + _CLOSES_WITHIN)
            await context.desk.stream.after(look.snapshot, 0.1)

    async def _is_open(self, field: Aim, look: Look) -> bool:
        view = self._context.view(look)
        if any(popup.client == field.window.client for popup in _popups(view, field)):
            return True
        if (by_tree := await is_expanded(look, field.element)) is not None:
            return by_tree
        return bool(await self._lists(view, field) and await self._entries(view, field))

    async def _close(self, field: Aim) -> None:
        """An open list holds the pointer and the keyboard, and would stop the next job."""
        context = self._context
        await context.take_turn()
        await come_to_rest(context, field.look, field.window)
        if not await self._is_open(field, look := await context.look()):
            return  # Escape might close the whole form.
        with suppress(NotYet, Refusal):
            await context.send(lambda: context.desk.desktop.input.chord(("escape",), into=field.over))
            await come_to_rest(context, look, field.window)


def _popups(view: View, field: Aim) -> list[Window]:
    new = [w for w in view.windows if w.kind == WindowKind.MENU and not field.look.window(w.id)]
    hanging = popup_of(Typing(field.look, field.window, field.element.rect), view.look)
    return new or ([hanging] if hanging else [])


def _arrow(field: Rect) -> Rect:
    return Rect.from_edges(
        field.right - min(field.height, field.width, _ARROW), field.y, field.right, field.bottom
    )


async def _whole(look: Look, field: Element) -> Element:
    """The input of a list that a script draws can be as narrow as its caret."""
    if field.node is None:
        return field
    field = replace(field, rect=field.rect if field.rect.encloses(field.node.rect) else field.node.rect)
    outline = await outline_of(look, field) if field.rect.width < field.rect.height else None
    return replace(field, rect=inside(outline)) if outline else field


async def _words_in(look: Look, field: Element) -> list[Element]:
    """Without the arrow, or the cross on a tag, which may be read as characters."""
    if field.window is None or not look.shows(field.window, field.rect):
        return []
    lines = await look.lines(field.window, wanted=Wanted(areas=(field.rect,)))
    own = (e for e in lines if field.rect.grown(4).overlaps(e.rect) and e.confidence >= LEGIBLE)
    level = without_label(field, [e for e in own if field.rect.y <= e.rect.center.y < field.rect.bottom])
    words = (e for e in level if len(e.text) > 1 or not _arrow(field.rect).contains(e.rect.center))
    return [replace(e, text=tag) for e in words for tag in _TAG_CLOSER.split(e.text) if tag]
