"""`if`: choose between two lists of steps."""

from __future__ import annotations

from dataclasses import replace

from pydantic import Field

from truehand.engine.run.context import StepContext
from truehand.engine.run.step import run_steps
from truehand.engine.run.waiting import decide
from truehand.engine.spec.condition import AnyCondition
from truehand.engine.spec.step import Step, Steps
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict


class If(Step, verb="if"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True
    holds_steps = True
    verbatim = Step.verbatim | {"then", "else_"}

    if_: AnyCondition = Field(alias="if")
    then: Steps = Field(min_length=1)
    else_: Steps = Field(default=(), alias="else")

    @property
    def branches(self) -> tuple[Steps, ...]:
        return (self.then, self.else_)

    def summary(self) -> str:
        return f"if {self.if_.describe()}"

    async def perform(self, context: StepContext) -> Verdict | None:
        # What was done in a branch may itself have changed the answer, so a resumed run finishes that branch.
        begun = context.run.resumption.branch(context.place.path, context.place.turn)
        holds = await decide(context, self.if_) if begun is None else begun == 0
        name, steps = ("then", self.then) if holds else ("else", self.else_)
        if not steps:
            return Verdict(
                Status.SKIPPED,
                f"{self.if_.describe()} does not hold, so nothing was done.",
                "condition_false",
            )
        await run_steps(context.run, replace(context.place.below(name), window=context.scope.name), steps)
        return None
