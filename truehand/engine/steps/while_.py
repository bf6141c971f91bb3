"""`while`: the same steps for as long as a condition holds."""

from __future__ import annotations

from itertools import count

from pydantic import Field

from truehand.engine.guards import agent_limits
from truehand.engine.run.context import StepContext
from truehand.engine.run.earlier import RESUMED
from truehand.engine.run.endings import Halted
from truehand.engine.run.outline import Item
from truehand.engine.run.rows import Turn
from truehand.engine.run.waiting import decide
from truehand.engine.spec.base import Text
from truehand.engine.spec.condition import AnyCondition
from truehand.engine.spec.step import Step, Steps
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict


class While(Step, verb="while"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True
    holds_steps = True
    verbatim = Step.verbatim | {"steps"}

    while_: AnyCondition = Field(alias="while")
    limit: int = Field(default=100, ge=1, le=100_000)
    as_: Text | None = Field(default=None, alias="as")
    """The variable that has the turn's number, from 1."""
    steps: Steps = Field(min_length=1)

    def summary(self) -> str:
        return f"while {self.while_.describe()}"

    def variables_of(self, item: Item) -> dict[str, str]:
        return {self.as_: str(item).rpartition(":")[2]} if self.as_ else {}

    async def perform(self, context: StepContext) -> Verdict:
        resumption, path, outer = context.run.resumption, context.place.path, context.place.turn
        for index in count():
            item, again = resumption.turn(path, outer, index)
            if not (await _holds(context) if again is None else again):
                break
            if index == self.limit:
                message = f"{self.while_.describe()} still holds after the limit of {self.limit} turns."
                return Verdict(Status.FAILED, message, "limit_reached", "Raise `limit`, and resume.")
            context.progress(f"Turn {index + 1}")
            await resumption.enter_turn(path, outer, index)
            if not (await Turn(context, index, item, self.variables_of(item)).take(self.steps)).status.good:
                raise Halted
            if context.dry_run:  # Nothing has been done that could end it.
                return Verdict(Status.SKIPPED, f"Would go on {self.summary()}.", "dry_run")
        if index in resumption.rows_in_doubt(path, outer):
            message = f"An earlier run left turn {index + 1} in doubt, and the condition no longer holds."
            advice = "See that the turn's work is done, and then use `--from` for the steps after the loop."
            return Verdict(Status.UNVERIFIED, message, "row_in_doubt", advice)
        context.trace.details.update(turns=index, series=item.partition(":")[0])
        if again is not None:
            return Verdict(Status.SKIPPED, "It ended in the run that this one resumes.", RESUMED)
        if not index:
            message = f"{self.while_.describe()} does not hold, so nothing was done."
            return Verdict(Status.SKIPPED, message, "condition_false")
        message = f"After {index} turn{'s' * (index > 1)}, {self.while_.describe()} no longer holds."
        return proof.of_state(proof.at_once(True), message, Verification(method="steps"))


async def _holds(context: StepContext) -> bool:
    """With the variables as the last turn left them, and with a timeout of its own."""
    asking = StepContext(context.run, context.place, context.written)
    await agent_limits.check(asking)
    assert isinstance(asking.step, While)
    return await decide(asking, asking.step.while_)
