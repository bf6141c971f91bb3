"""Tick boxes, radio buttons, tabs and rows: controls that one click sets."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from truehand.engine.input import form, pointer
from truehand.engine.input.list_box import ROW_ROLES
from truehand.engine.input.read_back import already, chosen_verdict, read_back
from truehand.engine.locate.choose import find_one
from truehand.engine.locate.content import Content
from truehand.engine.locate.labels import NEAR_MISS
from truehand.engine.locate.shapes import outline_of, tick_of
from truehand.engine.locate.states import tick_state
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet
from truehand.engine.run.hold import leave_target
from truehand.engine.run.judging import come_to_rest
from truehand.engine.screen.view import View
from truehand.engine.spec.condition import Reading
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element, Node, Wanted, WindowKind
from truehand.model.windows import place_in
from truehand.observers.controls.fusion import TICK_ROLES
from truehand.observers.same_picture import same_ink
from truehand.observers.sight import Look
from truehand.policies.labels import has_part, likeness
from truehand.policies.proof import Verdict

_OUT_OF_SIGHT = Content(None, "ocr")
"""The control went with the click, as a menu's does, so only a later condition can tell."""


async def tick(context: StepContext, target: Target, wanted: bool) -> Verdict:
    name, word = target.describe(), "checked" if wanted else "unchecked"
    verb = "check" if wanted else "uncheck"
    aimer = pointer.Aimer(context, lambda view: _tick_box(view, target), verb, name)

    async def attempt(look: Look) -> tuple[pointer.Aim, Content]:
        aim = await aimer.locate(look)
        if await _unhover(context, aim):
            aim = await aimer.locate(look := await context.look())
        state = await _state(look, label := await find_one(context.view(look), target))
        if state.text is None:
            raise NotYet(
                "state_unknown", f"Cannot tell whether {name} is checked.", "Use `click` with an `expect`."
            )
        if state.text != word:
            await pointer.click(context, await aimer.approach(aim))
        return replace(aim, element=label), state

    label, state = await context.prepare(attempt)
    if state.text == word:
        verdict = already(f"{name} is already {word}.", state, word)
    else:
        verdict = await _read_back(context, target, label, word)
    return _remembered(context, target, label, word, verdict)


async def pick_in_place(context: StepContext, option: Target) -> Verdict:
    """Choose a tab, a row of a list or a radio button."""
    name = option.describe()
    aimer = pointer.Aimer(context, lambda view: find_one(view, option), "select", name)

    async def attempt(look: Look) -> tuple[pointer.Aim, Content]:
        aim = await aimer.locate(look)
        state = await _state(look, aim.element, "selected")
        if state.text and await _unhover(context, aim):
            aim = await aimer.locate(await context.look())
            state = await _state(aim.look, aim.element, "selected")
        if state.text != "selected":
            await pointer.click(context, await aimer.approach(aim))
        return aim, state

    label, state = await context.prepare(attempt)
    if state.text is None:
        return Verdict.sent(f"Clicked {name} once")
    if state.text == "selected":
        verdict = already(f"{name} is already selected.", state, "selected")
    else:
        verdict = await _read_back(context, option, label, "selected")
    is_page = label.element.node and label.element.role == "tab"
    return verdict if is_page else _remembered(context, option, label, "selected", verdict)


async def _unhover(context: StepContext, aim: pointer.Aim) -> bool:
    """By eye, the halo under the pointer can hide a state or pass for one. True if the pointer was there."""
    element, desktop = aim.element, context.desk.desktop
    if context.dry_run or (element.node and element.role != "label") or aim.window.kind == WindowKind.MENU:
        return False
    row = Rect(aim.window.rect.x, element.rect.y, aim.window.rect.width, element.rect.height)
    if not row.grown(0, element.rect.height // 2).contains(await desktop.input.position()):
        return False
    look = await context.look()
    context.pointer_rests_in(aim.window)
    await leave_target(context, look)
    await come_to_rest(context, look, aim.window)
    return True


def _remembered(
    context: StepContext, target: Target, label: pointer.Aim, word: str, verdict: Verdict
) -> Verdict:
    async def read(view: View) -> Reading:
        state = await _read(view, target, label, word)
        seen = f"{target.describe()} is {state.text} again"
        return Reading(None if state.text is None else state.text == word, state.method, seen)

    if verdict.status.good:
        form.remember(context, target, label.element, read, provisional=True)
    return verdict


async def _read_back(context: StepContext, target: Target, label: pointer.Aim, word: str) -> Verdict:
    await _unhover(context, label)
    finding, content = await read_back(
        context, lambda look: _read(context.view(look), target, label, word), word.__eq__, context.timeout
    )
    done = f"Clicked {target.describe()} once"
    return Verdict.sent(done) if content is _OUT_OF_SIGHT else chosen_verdict(finding, word, content, done)


async def _read(view: View, target: Target, found: pointer.Aim, word: str) -> Content:
    look, label, then = view.look, found.element, found.window
    with suppress(NotYet):
        if (state := await _state(look, await find_one(view, target), word)).text:
            return state
    # A focus ring round the label can spoil its reading or its extent, while the box is there as before.
    window = look.window(then.id)
    if window and window.kind != WindowKind.MENU:
        rect = place_in(label.rect, then, window)
        unmoved = rect == label.rect and found.look.layout == look.layout
        still = (unmoved and same_ink(found.look.frame, look.frame, look.pixels(rect))) or any(
            e.rect.overlaps(rect)
            and (has_part(e.text, label.text) or likeness(e.text, label.text) >= NEAR_MISS)
            for e in await look.lines(window, wanted=Wanted(areas=(rect,)))
        )
        if label.node or still:
            state = await _state(look, replace(label, window=window, rect=rect), word)
            return state if still or state.method == "accessibility" else _OUT_OF_SIGHT
    return _OUT_OF_SIGHT


async def _tick_box(view: View, target: Target) -> Element:
    """The box itself where it can be found: a label beside it does not always take clicks."""
    element = await find_one(view, target)
    if (element.node and element.node.role in TICK_ROLES) or element.window is None:
        return element
    found = await tick_of(view.look, element.window, element)
    return replace(element, rect=found[0], source="image", node=None) if found else element


async def _hidden_box(look: Look, label: Element) -> Node | None:
    """A page may draw a box or a button of its own, over a real one that has the state."""
    if not (label.window and label.node and label.role == "label"):
        return None
    near = label.rect.grown(2 * label.rect.height, label.rect.height // 2)
    nodes = (node for node in await look.nodes(label.window) or () if node.role in TICK_ROLES)
    own = [node for node in nodes if node.name == label.node.name and node.rect.overlaps(near)]
    return own[0] if len(own) == 1 else None


async def has_tick(look: Look, label: Element) -> bool:
    """Only the detector can say: the icon of a row, or the edge of a tab, has the outline of one."""
    found = await tick_of(look, label.window, label) if label.window else None
    if found is None or await outline_of(look, label, ("tab",)):
        return False
    return await outline_of(look, replace(label, rect=found[0]), TICK_ROLES) is not None


async def _state(look: Look, element: Element, word: str = "checked") -> Content:
    tree, node = look.sight.accessibility, await _hidden_box(look, element) or element.node
    node = await tree.refresh(node, element.window) if tree and node and element.window else None
    on, off = ("selected", "not selected") if word == "selected" else ("checked", "unchecked")
    is_told = node and (node.role in TICK_ROLES or "checked" in node.states)
    if word == "selected" and node and node.role in ("tab", *ROW_ROLES):
        state: bool | None = "selected" in node.states
    elif word == "selected" and not (is_told or await has_tick(look, element)):
        state = None
    else:
        state = await tick_state(look, element, node)
    method = "accessibility" if node and node.role not in ("label", "heading") else "image"
    return Content(None if state is None else on if state else off, method)
