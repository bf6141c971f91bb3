"""`drag`: press on one target and release on another."""

from __future__ import annotations

import asyncio

from truehand.actors.pointer import glide, nudge
from truehand.engine.input.pointer import Aim, Aimer
from truehand.engine.locate.choose import find_one
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.screen import WindowKind
from truehand.model.windows import top_at
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict

_NUDGES = 4


class Drag(Step, verb="drag"):
    drag: Target
    to: Target

    def summary(self) -> str:
        return f"drag {self.drag.describe()} to {self.to.describe()}"

    async def perform(self, context: StepContext) -> Verdict:
        route = self.summary().removeprefix("drag ")
        start = Aimer(context, lambda view: find_one(view, self.drag), "drag", route, activates=False)
        end = Aimer(context, lambda view: find_one(view, self.to), "drop on", self.to.describe())

        async def attempt(look: Look) -> bool:
            drop = await end.locate(look)
            if caution := end.caution(drop):
                await context.clear(look, drop.window, self.summary(), caution)
            grip = await start.approach(await start.locate(look))
            drop = await end.locate(grip.look, note=False)
            return await context.send(lambda: _drag(context, grip, drop), on=grip.element)

        if not await context.prepare(attempt):
            raise Refusal("covered", f"A window came over {self.to.describe()}, so the drag was taken back.")
        return Verdict.sent(f"Dragged {route}")


async def _drag(context: StepContext, grip: Aim, drop: Aim) -> bool:
    """A drag that cannot end on its target is taken back to where it began, not dropped on the way."""
    desk, hands = context.desk, context.desk.desktop.input
    await hands.button_down(grip.point, over=grip.over)
    landed = False
    try:
        # A program begins a drag, and accepts a drop, only after moves that it has had time to answer.
        for path in (glide(grip.point, drop.point), *[nudge(drop.point)] * _NUDGES):
            for point, pause in path:
                await desk.move(point)
                await asyncio.sleep(pause)
            await desk.caught_up(drop.window, 1.0)
        look = await desk.look()
        # The picture that follows the pointer is a window too.
        fleeting = (WindowKind.MENU, WindowKind.TOOLTIP)
        top = top_at([w for w in look.stack if w.kind not in fleeting or grip.look.window(w.id)], drop.point)
        landed = top is not None and top.id == drop.window.id
    finally:
        if not landed:
            await desk.move(grip.point)
        await hands.release_all()
    return landed
