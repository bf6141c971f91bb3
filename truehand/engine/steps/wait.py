"""`wait` and `checkpoint`."""

from __future__ import annotations

from truehand.engine.run import vouching
from truehand.engine.run.context import StepContext
from truehand.engine.run.waiting import wait_for
from truehand.engine.spec.condition import AnyCondition, Condition
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status
from truehand.policies.proof import Verdict


class _Waiting(Step):
    uses_desktop = False
    sends_input = False

    @property
    def awaited(self) -> Condition:
        condition: Condition = getattr(self, self.verb)
        return condition

    def summary(self) -> str:
        return f"{'wait for' if self.verb == 'wait' else self.verb} {self.awaited.describe()}"

    async def perform(self, context: StepContext) -> Verdict:
        return await wait_for(context, self.awaited)


class Wait(_Waiting, verb="wait"):
    wait: AnyCondition


class Checkpoint(_Waiting, verb="checkpoint"):
    """A wait that the job may pass only with every input so far accounted for."""

    checkpoint: AnyCondition

    async def perform(self, context: StepContext) -> Verdict:
        verdict = await super().perform(context)
        if verdict.status != Status.VERIFIED or not context.run.pending.unchecked:
            return verdict
        why = await vouching.doubt(context, verdict) if verdict.vouches else "it was true all along"
        if why is None:
            return verdict
        message = f"{self.awaited.describe()} does not prove all the input before it: {why}."
        return Verdict(
            Status.UNVERIFIED, message, "checkpoint_not_proven", "Check something that the input changes."
        )
