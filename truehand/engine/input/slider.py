"""Sliders: stepped with the keyboard until the accessibility tree gives the value."""

from __future__ import annotations

from truehand.engine.input import form, pointer
from truehand.engine.input.field import await_focus
from truehand.engine.input.keyboard import Keyboard
from truehand.engine.input.read_back import already, read_back, typed_verdict
from truehand.engine.input.text import Typed
from truehand.engine.locate.content import Content, read_field
from truehand.engine.locate.fields import find_field
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.run.trace import now
from truehand.engine.spec.target import Target
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict
from truehand.policies.slider_keys import Stepper, same_number

_REACTS_WITHIN = 1.0
_MOST_PRESSES = 500


async def slide(context: StepContext, label: Target, typed: Typed) -> Verdict:
    name, wanted = label.describe(), _number(typed.text)
    if wanted is None or typed.secret:
        raise Refusal("cannot_type", f"{name} is a slider, and {typed.quote()} is no number.")
    aimer = pointer.Aimer(
        context,
        lambda view: find_field(view, label, ("slider",)),
        f"set {typed.quote()} on",
        name,
        activates=False,
    )

    def fits(text: str) -> bool:
        return (number := _number(text)) is not None and same_number(number, wanted)

    async def attempt(look: Look) -> tuple[pointer.Aim, Content]:
        aim = await aimer.locate(look)
        content = await read_field(look, aim.element)
        if content.method != "accessibility" or _number(content.text) is None:
            raise Refusal(
                "state_unknown", f"Cannot tell where {name} stands.", "Use `drag` with an `expect`."
            )
        if context.sent or not fits(content.text or ""):
            aim = await aimer.approach(aim)
            await pointer.click(context, aim)
            await await_focus(context, aim)
            await _step(context, aim, wanted)
        return aim, content

    aim, before = await context.prepare(attempt)
    if fits(before.text or "") and not context.sent:
        form.remember_field(context, label, aim.element, typed, fits=fits)
        return already(f"{name} is already at {typed.quote()}.", before, before.text or "")
    finding, content = await read_back(context, lambda look: read_field(look, aim.element), fits)
    if finding.held:
        form.remember_field(context, label, aim.element, typed, fits=fits)
    return typed_verdict(finding, typed, content, f"Moved {name} to {typed.quote()}")


async def _step(context: StepContext, aim: pointer.Aim, wanted: float) -> None:
    keyboard = Keyboard(context, aim.look, aim.window, aim.element.rect, aim.element.node)

    async def value_after(old: float | None) -> float | None:
        limit = now() + _REACTS_WITHIN
        while True:
            look = await context.look()
            new = _number((await read_field(look, aim.element)).text)
            if new != old or look.time >= limit:
                return new
            await context.desk.stream.after(look.snapshot, 0.03)

    stepper, value = (
        Stepper(wanted),
        await value_after(_number(aim.element.node.value if aim.element.node else None)),
    )
    for _ in range(_MOST_PRESSES):
        if value is None or (key := stepper.next_key(value)) is None:
            return
        await keyboard.press(key)
        value = await value_after(value)


def _number(text: str | None) -> float | None:
    try:
        number = float((text or "").removesuffix("%"))
    except ValueError:
        return None
    return number if abs(number) < float("inf") else None
