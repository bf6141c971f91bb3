"""Tick boxes and lists: controls whose state is set by clicking, and then read back."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from truehand.engine.input import pointer
from truehand.engine.input.scroll import Wheel
from truehand.engine.input.typing import Typed, field_now, read_until
from truehand.engine.locate.choose import choose, find_one, missing
from truehand.engine.locate.fields import Content, find_field, read_field
from truehand.engine.locate.match import find_all, only_controls, says
from truehand.engine.locate.states import tick_state
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal, Verdict
from truehand.engine.run.judging import come_to_rest
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.outcome import Status, Verification
from truehand.model.screen import Element, WindowKind
from truehand.model.text import label_key, plain
from truehand.observers import inferred_windows
from truehand.observers.controls import tick_box
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.observers.sight import Look

_YES_AND_NO = {
    **dict.fromkeys(("yes", "y", "true", "on", "1", "x", "是"), True),
    **dict.fromkeys(("no", "n", "false", "off", "0", "", "否"), False),
}
_LONGEST_LIST = 60
_OUT_OF_SIGHT = Content(None, "ocr")
"""The control went with the click, as a menu's does, so only a later condition can tell."""


async def set_control(context: StepContext, label: Target, typed: Typed) -> Verdict | None:
    """For `fill`: None if the label names neither a tick box nor a drop-down list."""
    view = context.view(await context.look())
    try:
        named = only_controls(await find_all(view, label))
        wanted = _YES_AND_NO.get(plain(typed.text))
        if (
            len(named) == 1
            and wanted is not None
            and tick_state(view.look, named[0], named[0].node) is not None
        ):
            return await tick(context, label, wanted)
        node = (await find_field(view, label)).node
    except NotYet:
        return None
    if node and node.role == "combobox" and "editable" not in node.states:
        return await pick(context, Target(text=typed.text), label)
    return None


async def tick(context: StepContext, target: Target, wanted: bool) -> Verdict:
    name, word = target.describe(), "checked" if wanted else "unchecked"
    aimer = pointer.Aimer(
        context, lambda view: _tick_box(view, target), "check" if wanted else "uncheck", name
    )

    async def attempt(look: Look) -> bool:
        aim = await aimer.locate(look)
        state = await _state(look, await find_one(context.view(look), target))
        if state.text is None:
            raise NotYet(
                "state_unknown", f"Cannot tell whether {name} is checked.", "Use `click` with an `expect`."
            )
        if state.text != word:
            await pointer.click(context, await aimer.approach(aim))
        return state.text != word

    async def read() -> Content:
        await context.take_turn()
        look = await context.look()
        try:
            return await _state(look, await find_one(context.view(look), target))
        except NotYet:
            return _OUT_OF_SIGHT

    if not await context.prepare(attempt):
        return Verdict.verified(f"{name} is already {word}.", (await read()).method, already=True)
    return _held(await read_until(context, read, word, context.timeout), word, f"Clicked {name} once")


async def pick(context: StepContext, option: Target, label: Target) -> Verdict:
    """Open the drop-down list beside the label, and choose from it."""
    name = label.describe()
    opener = pointer.Aimer(
        context,
        lambda view: _list_opener(view, label),
        f"select {option.describe()} in",
        name,
        activates=False,
    )
    wanted = label_key(option.label or "")

    async def value(look: Look, aim: pointer.Aim) -> Content:
        content = await read_field(look, field_now(look, aim.element, aim.window))
        fits = content.text is not None and says(option, content.text)
        return replace(content, text=wanted) if fits else content

    async def open_list(look: Look) -> tuple[pointer.Aim, Content]:
        aim = await opener.locate(look)
        content = await value(look, aim)
        if content.text != wanted:
            aim = await opener.approach(aim)
            await pointer.click(context, aim)
        return aim, content

    field, content = await context.prepare(open_list)
    if content.text == wanted:
        return Verdict.verified(f"{name} already shows {option.describe()}.", content.method, already=True)
    context.restart_clock()
    try:
        await _choose_from_list(context, option, field)
    except Refusal:
        await _close_list(context, field)
        raise

    async def read() -> Content:
        await context.take_turn()
        return await value(await context.look(), field)

    return _held(
        await read_until(context, read, wanted, context.timeout),
        wanted,
        f"Chose {option.describe()} in {name}",
    )


async def _list_opener(view: View, label: Target) -> Element:
    """A combo box that can be typed into opens only at its arrow."""
    field = await find_field(view, label)
    node, rect = field.node, field.rect
    if not (node and node.role == "combobox" and "editable" in node.states):
        return field
    return replace(
        field, rect=Rect.from_edges(rect.right - min(rect.height, 24), rect.y, rect.right, rect.bottom)
    )


async def pick_in_place(context: StepContext, option: Target) -> Verdict:
    """Choose a tab, a row of a list or a radio button."""
    name = option.describe()
    aimer = pointer.Aimer(context, lambda view: find_one(view, option), "select", name)

    async def read() -> Content:
        look = await context.look()
        try:
            return await _state(look, await find_one(context.view(look), option), selectable=True)
        except NotYet:
            return _OUT_OF_SIGHT

    async def attempt(look: Look) -> Content:
        aim, state = await aimer.locate(look), await read()
        if state.text != "checked":
            await pointer.click(context, await aimer.approach(aim))
        return state

    if (state := await context.prepare(attempt)).text == "checked":
        return Verdict.verified(f"{name} is already selected.", state.method, already=True)
    done = f"Clicked {name} once"
    if state.text is None:
        return Verdict.sent(done)
    return _held(await read_until(context, read, "checked", context.timeout), "checked", done)


async def _choose_from_list(context: StepContext, option: Target, field: pointer.Aim) -> None:
    known = [e.rect for e in await find_all(context.view(field.look), option)]

    async def lists(view: View) -> Sequence[Element]:
        if view.look.snapshot.windows is None or not field.window.covers_listed:
            boxes = await inferred_windows.came(field.look.frame, view.look.frame, perhaps=True)
            beside = [box for box in boxes if box.overlaps(field.element.rect.grown(8))]
            return [Element("", Rect.at(box.center), 1.0, "position", field.window) for box in beside]
        new = [w for w in view.windows if w.kind == WindowKind.MENU and not field.look.window(w.id)]
        return [Element("", Rect.at(window.rect.center), 1.0, "position", window) for window in new]

    async def find(view: View) -> Element:
        open_lists = [each.window for each in await lists(view) if each.window != field.window]
        found = only_controls(await find_all(view, option))
        found = [e for e in found if (e.window in open_lists if open_lists else e.rect not in known)]
        if not found:
            raise await missing(view, option)
        return choose(view, option, found)

    async def the_list(view: View) -> Element:
        if not (found := await lists(view)):
            raise NotYet("not_found", "The list has closed.")
        return found[0]

    async def in_view() -> bool:
        with suppress(NotYet):
            return bool(await find(context.view(await context.look())))
        return False

    async def opened(look: Look) -> bool:
        """True for a list in a window of its own, which may need scrolling."""
        view = context.view(look)
        return bool(await lists(view)) or not await find(view)

    scrolls = await context.prepare(opened)
    await come_to_rest(context, field.look, field.window)
    for way in ("down", "up") if scrolls else ():
        wheel = Wheel(context, the_list, way, 2)
        for _ in range(_LONGEST_LIST):
            if await in_view() or not await wheel.advance():
                break
    aimer = pointer.Aimer(context, find, "choose", option.describe())

    async def attempt(look: Look) -> None:
        await pointer.click(context, await aimer.approach(await aimer.locate(look)))

    context.restart_clock()
    await context.prepare(attempt)


async def _close_list(context: StepContext, field: pointer.Aim) -> None:
    """An open list holds the pointer and the keyboard, and would stop the next job."""
    await context.take_turn()
    top = next((w for w in (await context.look()).stack if w.client == field.window.client), None)
    if top and top.kind == WindowKind.MENU and not field.look.window(top.id):
        with suppress(NotYet, Refusal):
            await context.send(lambda: context.desk.desktop.input.chord(("escape",), into=field.over))


async def _tick_box(view: View, target: Target) -> Element:
    """The box itself where it can be found: a label beside it does not always take clicks."""
    element = await find_one(view, target)
    if (element.node and element.node.role in TICK_ROLES) or element.window is None:
        return element
    found = tick_box(view.look.frame, view.look.pixels(element.rect), view.look.pixels(element.window.rect))
    return (
        replace(element, rect=view.look.layout.to_desktop(found[0]), source="image", node=None)
        if found
        else element
    )


async def _state(look: Look, element: Element, *, selectable: bool = False) -> Content:
    tree, node = look.sight.accessibility, element.node
    node = await tree.refresh(node, element.window) if tree and node and element.window else None
    if selectable and node and node.role in ("tab", "listitem", "cell"):
        state: bool | None = "selected" in node.states
    else:
        state = tick_state(look, element, node)
    method = "accessibility" if node and node.role not in ("label", "heading") else "image"
    return Content(None if state is None else "checked" if state else "unchecked", method)


def _held(content: Content, wanted: str, done: str) -> Verdict:
    if content.text == wanted:
        return Verdict.verified(f"{done} and read it back.", content.method, confidence=content.confidence)
    if content.text is None:
        return Verdict.sent(done) if content is _OUT_OF_SIGHT else Verdict.unread(done)
    checked = Verification(False, content.method, content.confidence, wanted, content.text)
    advice = "The program may have rejected the change."
    return Verdict(
        Status.FAILED, f'{done}, but it shows "{content.text}".', "read_back_differs", advice, checked
    )
