"""`focus`: bring a window to the front."""

from __future__ import annotations

from truehand.engine.input.focus import give_focus, named_window
from truehand.engine.run.context import StepContext
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.model.outcome import Verification
from truehand.model.screen import Window
from truehand.model.windows import window_name
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.proof import Verdict


class Focus(Step, verb="focus"):
    checks_itself = True
    redone_on_resume = True

    focus: Text

    @property
    def converges(self) -> bool:
        return True

    def summary(self) -> str:
        return f'focus "{self.focus}"'

    async def perform(self, context: StepContext) -> Verdict:
        async def find(look: Look) -> Window:
            return named_window(context, look, self.focus)

        window = await context.prepare(find)
        finding, message = await give_focus(context, window), f"{window_name(window)} has the focus."
        return proof.of_state(finding, message, Verification(method="window"), already=window.focused)
