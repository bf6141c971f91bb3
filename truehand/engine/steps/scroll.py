"""`scroll`: turn the wheel, perhaps until something comes into view."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from truehand.engine.input.scroll import Wheel, middle_of_scope, other_places
from truehand.engine.locate.choose import find_one
from truehand.engine.run.context import StepContext
from truehand.engine.spec.condition import AnyCondition, Condition
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Finding, Verdict


class Scroll(Step, verb="scroll"):
    scroll: Literal["up", "down", "left", "right"]
    over: Target | None = None
    amount: int = Field(default=3, ge=1, le=100)
    until: AnyCondition | None = None
    limit: int = Field(default=100, ge=1, le=10_000)

    @property
    def converges(self) -> bool:
        return self.until is not None

    def summary(self) -> str:
        return f"scroll {self.scroll}" + (f" until {self.until.describe()}" if self.until else "")

    async def perform(self, context: StepContext) -> Verdict:
        over = self.over
        find = (lambda view: find_one(view, over)) if over else middle_of_scope
        wheel = Wheel(context, find, self.scroll, self.amount)
        if self.until is None:
            moved = await wheel.turn()
            return Verdict.sent(
                f"Scrolled {self.scroll}" if moved else f"Turned the wheel {self.scroll}, but nothing moved"
            )
        wanted = self.until.describe()
        found, turns = await self._seek(wheel, self.until)
        upright = self.scroll in ("up", "down")
        for place in (
            []
            if found.held or over or not upright
            else await other_places(context.view(await context.look()))
        ):
            other = Wheel(context, place, self.scroll, self.amount)
            found, more = await self._seek(other, self.until)
            wheel, turns = (other, more) if found.held or not wheel.has_moved else (wheel, turns)
            if found.held:
                break
        if found.held:
            already = not context.trace.input_sent
            message = (
                f"{wanted} is already in view." if already else f"Scrolled {self.scroll} until {wanted}."
            )
            return proof.of_state(found, message, Verification(method="ocr"), already=already)
        reach = f"{self.limit} times" if turns == self.limit else "to the end"
        done = (
            f"Scrolled {self.scroll} {reach}"
            if wheel.has_moved
            else f"Turned the wheel {self.scroll}, but nothing moved"
        )
        advice = "Check the label, or name the list with `over`."
        return Verdict(Status.FAILED, f"{done}; {wanted} did not come into view.", "not_found", advice)

    async def _seek(self, wheel: Wheel, until: Condition) -> tuple[Finding, int]:
        found, turns = await wheel.seek(until, self.limit)
        if not found.held and self.amount > 1 and wheel.has_moved:
            # One turn can carry a short list past the very row.
            wheel.reverse()
            found, _ = await wheel.seek(until, turns * self.amount)
        return found, turns
