"""Drop-down lists: opened, scrolled, chosen from and read back."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from truehand.engine.input import form, pointer
from truehand.engine.input.read_back import already, chosen_verdict, read_back
from truehand.engine.input.scroll import Wheel
from truehand.engine.input.text import Typed
from truehand.engine.input.typing import field_now
from truehand.engine.locate.choose import choose, missing
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.labels import says
from truehand.engine.locate.match import find_all, only_controls
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.judging import come_to_rest
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, WindowKind
from truehand.model.text import label_key
from truehand.observers import inferred_windows
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

_LONGEST_LIST = 60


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

    def remember() -> None:
        chosen = Typed(option.label or option.describe())
        form.remember_field(context, label, field.element, chosen, fits=lambda text: says(option, text))

    field, content = await context.prepare(open_list)
    if content.text == wanted:
        remember()
        return already(f"{name} already shows {option.describe()}.", content, wanted)
    context.restart_clock()
    try:
        await _choose_from_list(context, option, field)
    except Refusal:
        await _close_list(context, field)
        raise

    finding, content = await read_back(
        context, lambda look: value(look, field), wanted.__eq__, context.timeout
    )
    if finding.held:
        remember()
    return chosen_verdict(finding, wanted, content, f"Chose {option.describe()} in {name}")


async def _list_opener(view: View, label: Target) -> Element:
    """A combo box that can be typed into opens only at its arrow."""
    field = await find_field(view, label)
    node, rect = field.node, field.rect
    if not (node and node.role == "combobox" and "editable" in node.states):
        return field
    return replace(
        field, rect=Rect.from_edges(rect.right - min(rect.height, 24), rect.y, rect.right, rect.bottom)
    )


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
