"""`close`: ask a window to close, and see it go."""

from __future__ import annotations

from truehand.engine.conditions.logic import Gone
from truehand.engine.conditions.window import WindowOpen
from truehand.engine.guards import permission
from truehand.engine.input.focus import named_window
from truehand.engine.run import judging
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.run.watch import Watch
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.model.windows import window_name
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict
from truehand.policies.scope import Scope


class Close(Step, verb="close"):
    close: Text

    def summary(self) -> str:
        return f'close "{self.close}"'

    async def perform(self, context: StepContext) -> Verdict:
        windows = context.desk.desktop.windows
        if windows is None:
            raise Refusal("window_not_found", "This desktop cannot list its windows.")

        async def attempt(look: Look) -> tuple[Watch, str]:
            window = named_window(context, look, self.close)
            permission.check_place(context, look, window)
            gone = Watch(Gone(gone=WindowOpen(window=window.title or self.close)), Scope(only=window.id))
            await gone.read(context.view(look))
            await context.clear(look, window, f"close {window_name(window)}")
            await context.send(lambda: windows.close(window.id))
            return gone, f"Asked {window_name(window)} to close"

        gone, done = await context.prepare(attempt)
        if self.expect or any(context.awaited_next()):
            return Verdict.sent(done)
        context.restart_clock()
        return await judging.await_condition(context, gone, done, fail_if=context.baseline.fail_if)
