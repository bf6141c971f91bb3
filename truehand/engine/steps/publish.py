"""`publish`: put a message of the job's own on the bus."""

from __future__ import annotations

from typing import Any

from pydantic import Field

from truehand.engine.guards import permission
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Verdict
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step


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
        return Verdict.verified(f"Put the message {self.publish} on the bus.", "bus")
