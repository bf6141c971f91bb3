"""`publish`: put a message of the job's own on the bus."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pydantic import Field

from truehand.engine.guards import permission
from truehand.engine.run.context import StepContext
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.model.outcome import Verification
from truehand.policies import proof
from truehand.policies.proof import Verdict


class Publish(Step, verb="publish"):
    uses_desktop = False
    sends_input = False

    publish: Text
    data: dict[str, Any] | str = Field(default_factory=dict)

    def summary(self) -> str:
        return f"publish {self.publish}"

    async def perform(self, context: StepContext) -> Verdict:
        await permission.clear_effect(context, None, self.summary(), None)
        data = {"text": self.data} if isinstance(self.data, str) else dict(self.data)
        context.run.services.emit("message", data, self.publish, context.run_id)
        # Waiting for the broker would make each row as slow as the network, and an outage would stop the job.
        onward = (
            "It is queued for the broker, which has not acknowledged it yet."
            if context.run.services.log.publishes
            else "No broker is configured, so it goes no further."
        )
        read = Verification(method="bus")
        on_the_bus = proof.of_state(
            proof.at_once(True), f"Put the message {self.publish} on the bus. {onward}", read
        )
        return replace(on_the_bus, verification=replace(on_the_bus.verification, confirmed=False))
