"""`check`: set a check box, radio button or switch."""

from __future__ import annotations

from truehand.engine.input.tick_box import tick
from truehand.engine.run.context import StepContext
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.policies.proof import Verdict


class Check(Step, verb="check"):
    checks_itself = True

    check: Target
    to: bool = True

    @property
    def converges(self) -> bool:
        return True

    def summary(self) -> str:
        return f"{'check' if self.to else 'uncheck'} {self.check.describe()}"

    async def perform(self, context: StepContext) -> Verdict:
        return await tick(context, self.check, self.to)
