"""`click`, `double_click` and `right_click`."""

from __future__ import annotations

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.locate.choose import find_one
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.errors import InputRefused
from truehand.model.keys import MODIFIERS, parse_chord
from truehand.model.ports import Button
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict


def _modifiers(value: Any) -> tuple[str, ...]:
    chords = value if isinstance(value, list | tuple) else [value]
    keys = tuple(key for chord in chords for key in parse_chord(str(chord)))
    if strangers := [key for key in keys if key not in MODIFIERS]:
        raise ValueError(f'"{strangers[0]}" is not a modifier; the choices are {", ".join(MODIFIERS)}')
    return keys


class _Clicking(Step):
    button: ClassVar[Button] = "left"
    count: ClassVar[int] = 1

    modifiers: Annotated[tuple[str, ...], BeforeValidator(_modifiers)] = ()

    @property
    def target(self) -> Target:
        target: Target = getattr(self, self.verb)
        return target

    def summary(self) -> str:
        return f"{self.verb.replace('_', '-')} {self.target.describe()}"

    async def perform(self, context: StepContext) -> Verdict:
        verb, name = self.verb.replace("_", "-"), self.target.describe()
        aimer = Aimer(
            context, lambda view: find_one(view, self.target), verb, name, activates=self.button == "left"
        )

        plain = self.verb == "click" and not self.modifiers

        async def attempt(look: Look) -> bool:
            """False if there was no need to click."""
            if plain and await aimer.opened_its_menu(look):
                return False
            aim = await self._approach(aimer, await aimer.locate(look))
            if plain and await aimer.opened_its_menu(aim.look):
                return False
            await self._act(context, aim)
            return True

        if not await context.prepare(attempt):
            return Verdict.sent(f"Pointed at {name}, which opened its menu")
        times = "once" if context.trace.attempts == 1 else f"on attempt {context.trace.attempts}"
        return Verdict.sent(f"{verb.capitalize()}ed {name} {times}")

    async def _approach(self, aimer: Aimer, aim: Aim) -> Aim:
        return await aimer.approach(aim)

    async def _act(self, context: StepContext, aim: Aim) -> None:
        hands = context.desk.desktop.input
        await context.send(
            lambda: hands.click(
                aim.point, self.button, count=self.count, holding=self.modifiers, over=aim.over
            ),
            on=aim.element,
        )


class Click(_Clicking, verb="click"):
    click: Target
    invoke: bool = False

    async def _approach(self, aimer: Aimer, aim: Aim) -> Aim:
        if self.invoke and aim.element.node is None:
            raise self._no_action()
        return await aimer.approach(aim, move=not self.invoke)

    def _no_action(self) -> Refusal:
        return Refusal(
            "no_action", f"{self.click.describe()} has no accessibility action.", "Remove `invoke`."
        )

    async def _act(self, context: StepContext, aim: Aim) -> None:
        if not self.invoke:
            return await super()._act(context, aim)
        tree, node = context.desk.desktop.accessibility, aim.element.node
        if tree is None or node is None:
            raise self._no_action()

        async def invoke() -> None:
            if not await tree.invoke(node):
                raise InputRefused(
                    f"{self.click.describe()} did not accept its accessibility action.", "Remove `invoke`."
                )

        return await context.send(invoke, on=aim.element)


class DoubleClick(_Clicking, verb="double_click"):
    count = 2

    double_click: Target


class RightClick(_Clicking, verb="right_click"):
    button = "right"

    right_click: Target
