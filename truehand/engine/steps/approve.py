"""`approve`: go on only if a person says so."""

from __future__ import annotations

from truehand.engine.guards import consent
from truehand.engine.run.context import StepContext
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status, Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict


class Approve(Step, verb="approve"):
    uses_desktop = False
    sends_input = False
    redone_on_resume = True

    approve: Text

    def summary(self) -> str:
        return f'ask "{self.approve}"'

    async def perform(self, context: StepContext) -> Verdict:
        if context.dry_run:
            return Verdict(Status.SKIPPED, f"Would {self.summary()}.", "dry_run")
        # Other questions, such as "Have you signed in?", expect the person to change the screen.
        answers_ahead = context.run.desk and any(step.approved for step in context.place.following)
        look = await context.look() if answers_ahead else None
        if look and not await context.desk.trouble(look):
            await consent.approve_ahead(context, look, self.approve, self.timeout)
        else:
            await consent.approve(context, None, self.approve, self.timeout)
        answered = proof.at_once(self.approve in context.approved)
        return proof.of_state(answered, f"A person approved: {self.approve}", Verification(method="person"))
