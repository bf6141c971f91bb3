"""`select`: choose from a drop-down list, or choose a tab, row or radio button."""

from __future__ import annotations

from pydantic import Field

from truehand.engine.input.drop_down import pick
from truehand.engine.input.tick_box import pick_in_place
from truehand.engine.run.context import StepContext
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.policies.proof import Verdict


class Select(Step, verb="select"):
    checks_itself = True

    select: Target
    from_: Target | None = Field(default=None, alias="from")

    @property
    def converges(self) -> bool:
        return True

    def summary(self) -> str:
        return f"select {self.select.describe()}" + (f" from {self.from_.describe()}" if self.from_ else "")

    async def perform(self, context: StepContext) -> Verdict:
        return await (
            pick(context, self.select, self.from_) if self.from_ else pick_in_place(context, self.select)
        )
