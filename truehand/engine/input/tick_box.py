"""Tick boxes, radio buttons, tabs and rows: controls that one click sets."""

from __future__ import annotations

from dataclasses import replace

from truehand.engine.input import form, pointer
from truehand.engine.input.read_back import already, chosen_verdict, read_back
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.fields import Content
from truehand.engine.locate.states import tick_state
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.screen.view import View
from truehand.engine.spec.target import Target
from truehand.model.screen import Element
from truehand.observers.controls import tick_box
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

_OUT_OF_SIGHT = Content(None, "ocr")
"""The control went with the click, as a menu's does, so only a later condition can tell."""


async def tick(context: StepContext, target: Target, wanted: bool) -> Verdict:
    name, word = target.describe(), "checked" if wanted else "unchecked"
    verb = "check" if wanted else "uncheck"
    aimer = pointer.Aimer(context, lambda view: _tick_box(view, target), verb, name)

    async def attempt(look: Look) -> tuple[Element, Content]:
        aim = await aimer.locate(look)
        state = await _state(look, await find_one(context.view(look), target))
        if state.text is None:
            raise NotYet(
                "state_unknown", f"Cannot tell whether {name} is checked.", "Use `click` with an `expect`."
            )
        if state.text != word:
            await pointer.click(context, await aimer.approach(aim))
        return aim.element, state

    async def changed(view: View) -> str | None:
        text = (await _read(view, target)).text
        return None if text in (None, word) else f"{name} is {text} again"

    box, state = await context.prepare(attempt)
    if state.text == word:
        verdict = already(f"{name} is already {word}.", state, word)
    else:
        verdict = await _read_back(context, target, word)
    # One radio button is meant to clear another, and a menu's item goes with its menu.
    if verdict.status.good and box.node and box.node.role in ("checkbox", "switch"):
        form.remember(context, box, changed, provisional=True)
    return verdict


async def pick_in_place(context: StepContext, option: Target) -> Verdict:
    """Choose a tab, a row of a list or a radio button."""
    name = option.describe()
    aimer = pointer.Aimer(context, lambda view: find_one(view, option), "select", name)

    async def attempt(look: Look) -> Content:
        aim, state = await aimer.locate(look), await _read(context.view(look), option, selectable=True)
        if state.text != "checked":
            await pointer.click(context, await aimer.approach(aim))
        return state

    if (state := await context.prepare(attempt)).text == "checked":
        return already(f"{name} is already selected.", state, "checked")
    if state.text is None:
        return Verdict.sent(f"Clicked {name} once")
    return await _read_back(context, option, "checked", selectable=True)


async def _read_back(context: StepContext, target: Target, word: str, *, selectable: bool = False) -> Verdict:
    finding, content = await read_back(
        context,
        lambda look: _read(context.view(look), target, selectable=selectable),
        word.__eq__,
        context.timeout,
    )
    done = f"Clicked {target.describe()} once"
    return Verdict.sent(done) if content is _OUT_OF_SIGHT else chosen_verdict(finding, word, content, done)


async def _read(view: View, target: Target, *, selectable: bool = False) -> Content:
    try:
        return await _state(view.look, await find_one(view, target), selectable=selectable)
    except NotYet:
        return _OUT_OF_SIGHT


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
