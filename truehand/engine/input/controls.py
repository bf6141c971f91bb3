"""Tells what kind of control a label names, and sets it in the way of its kind."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from truehand.engine.input.drop_down import DropDown, NoList
from truehand.engine.input.filling import NOT_TYPED_INTO, Filling
from truehand.engine.input.focus import reveal
from truehand.engine.input.list_box import ListBox
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.input.slider import slide
from truehand.engine.input.tabbing import Arrival, awaits_typing
from truehand.engine.input.text import Typed
from truehand.engine.input.tick_box import pick_in_place, tick
from truehand.engine.input.typing import FieldTyping
from truehand.engine.locate.choose import missing
from truehand.engine.locate.fields import find_field
from truehand.engine.locate.match import find_all, only_controls
from truehand.engine.locate.shapes import outline_of
from truehand.engine.locate.states import tick_state
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.spec.target import Target
from truehand.model.geometry import Rect
from truehand.model.screen import Element
from truehand.model.text import plain
from truehand.observers.controls import has_ink
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

_YES_AND_NO = {
    **dict.fromkeys(("yes", "y", "true", "on", "1", "x", "是"), True),
    **dict.fromkeys(("no", "n", "false", "off", "0", "", "否"), False),
}


async def fill_control(context: StepContext, label: Target, typed: Typed, filling: Filling) -> Verdict:
    if (wanted := _YES_AND_NO.get(plain(typed.text))) is not None:

        async def is_tick(look: Look) -> bool:
            if not (named := only_controls(await find_all(view := context.view(look), label))):
                await reveal(context, look, why := await missing(view, label))
                raise why
            return len(named) == 1 and await tick_state(look, named[0], named[0].node) is not None

        if await context.prepare(is_tick):
            return await tick(context, label, wanted)
    return await set_value(context, label, typed, filling)


async def set_value(
    context: StepContext, label: Target, typed: Typed, filling: Filling | None = None
) -> Verdict:
    """In a `fill`, a field that only looks like a list is tried as one first."""
    is_option, fills = typed.is_option, context.step.verb == "fill"
    aim = await _locate(context, label, filling)
    role, field = await _kind(aim, by_eye=fills and is_option)
    if role == "slider" and field.node:
        return await slide(context, label, typed)
    if role == "list" and is_option:
        return await ListBox(context, [Target(text=typed.text)], field).pick()
    # A script may make a list of a field that cannot be typed into.
    only_chooses = role == "combobox" or (fills and "readonly" in field.states)
    if only_chooses and is_option and "editable" not in field.states:
        or_type = not (fills and field.node and role == "combobox")
        with suppress(NoList):
            return await DropDown(context, Target(text=typed.text), label).pick(or_type=or_type)
        return await FieldTyping(context, label, typed, filling).run()
    return await FieldTyping(context, label, typed, filling).run(aim)


async def select(context: StepContext, options: Sequence[Target], label: Target | None) -> Verdict:
    if label is None:
        one = len(options) == 1
        return await (pick_in_place(context, options[0]) if one else ListBox(context, options, None).pick())
    role, field = await _kind(await _locate(context, label, None), by_eye=True)
    if role == "list":
        return await ListBox(context, options, field).pick()
    verdicts: list[Verdict] = []
    found: Aim | None = None
    for option in options:
        context.restart_clock()
        drop_down = DropDown(context, option, label, several=len(options) > 1, earlier=found)
        verdicts.append(await drop_down.pick())
        found = drop_down.found
        if not verdicts[-1].status.good:
            return verdicts[-1]
    for option in options[:-1]:
        if not await DropDown(context, option, label, several=True, earlier=found).shows():
            raise Refusal(
                "read_back_differs", f"{label.describe()} did not keep {option.describe()} as well."
            )
    message = " ".join(verdict.message for verdict in verdicts)
    return replace(next((each for each in verdicts if not each.already), verdicts[0]), message=message)


async def _locate(context: StepContext, label: Target, filling: Filling | None) -> Aim:
    """It waits for the control, because what covers or precedes it may be of another kind."""
    if filling and (aim := await filling.tabbed_to(label)):
        return aim
    find = partial(filling.find if filling else partial(find_field, also=NOT_TYPED_INTO), target=label)
    arrived = filling.arrived if filling else None
    aimer = Aimer(context, find, "set", label.describe(), activates=False, arrived=arrived)
    aim = await context.prepare(partial(aimer.locate, note=False))
    is_settled = not context.run.pending.unchecked  # Such an input may yet move the focus.
    if filling and filling.is_first(label) and is_settled and awaits_typing(aim.look, aim.element):
        filling.arrival = Arrival(aim.element, aim.look)
        return replace(aim, arrival=await filling.arrived(aim.look, aim.element))
    return aim


async def _kind(aim: Aim, *, by_eye: bool) -> tuple[str | None, Element]:
    look, field = aim.look, aim.element
    if field.node or field.is_cell or not (by_eye and _may_be_a_list(look, field.rect)):
        return field.role if field.node else None, field
    outline = await outline_of(look, field, ("combobox", "list"))
    return (outline.role, replace(field, rect=outline.rect)) if outline else (None, field)


def _may_be_a_list(look: Look, field: Rect) -> bool:
    """One has an arrow at its end or just beyond, or else rows. Most fields are spared the detector."""
    line = min(field.height, 40)
    beyond = Rect(field.right + 6, field.y + 3, line, line - 6)
    inside = field.grown(-2)  # Without its focus ring.
    return any(has_ink(look.frame, look.pixels(part).clip(look.frame.box)) for part in (inside, beyond))
