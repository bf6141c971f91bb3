"""`scroll`: turn the wheel, perhaps until something comes into view."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from truehand.engine.input.scroll import Wheel, middle_of_scope
from truehand.engine.locate.choose import find_one
from truehand.engine.run.context import StepContext
from truehand.engine.spec.condition import AnyCondition
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict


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
            await wheel.turn()
            return Verdict.sent(f"Scrolled {self.scroll}")
        wanted = self.until.describe()
        found, turns = await wheel.seek(self.until, self.limit)
        if not found.held and self.amount > 1:
            # One turn can carry a short list past the very row.
            wheel.reverse()
            found, _ = await wheel.seek(self.until, turns * self.amount)
        if found.held:
            message = f"Scrolled {self.scroll} until {wanted}." if turns else f"{wanted} is already in view."
            return proof.of_state(found, message, Verification(method="ocr"), already=not turns)
        reach = f"{self.limit} times" if turns == self.limit else "to the end"
        advice = "Check the label, or name the list with `over`."
        return Verdict(
            Status.FAILED,
            f"Scrolled {self.scroll} {reach}; {wanted} did not come into view.",
            "not_found",
            advice,
        )
