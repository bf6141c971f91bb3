"""`hover`: rest the pointer on a target."""

from __future__ import annotations

import asyncio

from truehand.actors.pointer import nudge
from truehand.engine.input.pointer import Aimer
from truehand.engine.locate.choose import find_one
from truehand.engine.run.context import StepContext
from truehand.engine.screen.session import DesktopSession
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.geometry import Point
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict


class Hover(Step, verb="hover"):
    sees_tooltips = True

    hover: Target

    @property
    def converges(self) -> bool:
        return True

    def summary(self) -> str:
        return f"hover over {self.hover.describe()}"

    async def perform(self, context: StepContext) -> Verdict:
        name = self.hover.describe()
        aimer = Aimer(context, lambda view: find_one(view, self.hover), "hover over", name, activates=False)

        async def attempt(look: Look) -> None:
            aim = await aimer.approach(await aimer.locate(look), move=False)
            await context.send(lambda: _rest_on(context.desk, aim.point))

        await context.prepare(attempt)
        return Verdict.sent(f"Hovered over {name}")


async def _rest_on(desk: DesktopSession, point: Point) -> None:
    for place, pause in nudge(point):
        await desk.move(place)
        await asyncio.sleep(pause)
