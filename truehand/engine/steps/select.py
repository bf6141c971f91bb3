"""`select`: choose from a drop-down list, or choose a tab, row or radio button."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from truehand.engine.input.controls import select
from truehand.engine.run.context import StepContext
from truehand.engine.spec.step import Step
from truehand.engine.spec.target import Target
from truehand.policies.proof import Verdict


class Select(Step, verb="select"):
    checks_itself = True

    select: Target | Annotated[tuple[Target, ...], Field(min_length=1)]
    from_: Target | None = Field(default=None, alias="from")

    @property
    def converges(self) -> bool:
        return True

    @property
    def options(self) -> tuple[Target, ...]:
        return (self.select,) if isinstance(self.select, Target) else self.select

    def summary(self) -> str:
        options = ", ".join(option.describe() for option in self.options)
        return f"select {options}" + (f" from {self.from_.describe()}" if self.from_ else "")

    async def perform(self, context: StepContext) -> Verdict:
        return await select(context, self.options, self.from_)
