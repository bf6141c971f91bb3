"""`job`: run another job's steps here, with this run's lease, limits and cancellation."""

from __future__ import annotations

from dataclasses import replace

from pydantic import Field

from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Halted, Refusal
from truehand.engine.run.step import recover, run_steps
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step


class CallJob(Step, verb="job"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True
    holds_steps = True
    verbatim = Step.verbatim | {"job"}

    job: Text
    set: dict[str, str] = Field(default_factory=dict)

    def summary(self) -> str:
        return f"run the job {self.job}"

    async def perform(self, context: StepContext) -> None:
        job, outer = context.settings.jobs.get(self.job), context.place
        if job is None:
            raise Refusal("bad_input", f'There is no job "{self.job}".')
        window = self.window or job.window or outer.window
        place = replace(
            outer.below(self.job), job=job, window=window, variables={**outer.variables, **self.set}
        )
        try:
            await run_steps(context.run, place, job.steps)
        except Halted:
            await recover(context.run, place, job.on_failure)
            raise
