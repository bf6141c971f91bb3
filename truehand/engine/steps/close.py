"""`close`: ask a window to close, and see it go."""

from __future__ import annotations

from truehand.engine.conditions.logic import Gone
from truehand.engine.conditions.window import WindowOpen
from truehand.engine.guards import consent, permission
from truehand.engine.input.focus import activate, named_window
from truehand.engine.run import judging
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import NotYet, Refusal
from truehand.engine.run.watch import Watch
from truehand.engine.screen.view import several_windows
from truehand.engine.spec.base import Text
from truehand.engine.spec.step import Step
from truehand.model.screen import Window, WindowKind
from truehand.model.windows import window_name
from truehand.observers.sight import Look
from truehand.policies.proof import Verdict
from truehand.policies.scope import Scope
from truehand.policies.window_names import heads_title, is_sure


class Close(Step, verb="close"):
    close: Text

    def summary(self) -> str:
        return f'close "{self.close}"'

    def _check_meant(self, context: StepContext, look: Look, window: Window) -> None:
        """Closing can lose work, so being the only window with those words in its title is not enough."""
        known = context.scope.known
        own = context.run.is_rule or window.id in known.chosen or window.id in known.opened
        if own or is_sure(self.close, window):
            return
        alike = [w for w in look.stack if w.kind == WindowKind.NORMAL and heads_title(self.close, w)]
        if len({*alike, window}) > 1 and heads_title(self.close, window):
            raise several_windows(self.close, list(dict.fromkeys([window, *alike])))
        if not heads_title(self.close, window):
            raise NotYet(
                "window_not_found",
                f'No window is named "{self.close}"; {window_name(window)} only has that in its title.',
                "If that window is meant, give its whole title, or `focus` it first.",
            )

    async def perform(self, context: StepContext) -> Verdict:
        windows = context.desk.desktop.windows
        if windows is None:
            raise Refusal("window_not_found", "This desktop cannot list its windows.")

        async def attempt(look: Look) -> tuple[Watch, str]:
            window = named_window(context, look, self.close)
            self._check_meant(context, look, window)
            permission.check_place(context, look, window)
            if not window.visible:  # It could not be seen to go, and may have a question to ask.
                await activate(context, look, window)
            gone = Watch(Gone(gone=WindowOpen(window=window.title or self.close)), Scope(only=window.id))
            await gone.read(context.view(look))
            await context.clear(look, window, f"close {window_name(window)}")
            await context.journal()
            await consent.last_look(context)
            await context.send(lambda: windows.close(window.id))
            return gone, f"Asked {window_name(window)} to close"

        gone, done = await context.prepare(attempt)
        if self.expect or any(context.awaited_next()):
            return Verdict.sent(done)
        context.restart_clock()
        return await judging.await_condition(context, gone, done, fail_if=context.baseline.fail_if)
