"""`launch`: start a program, or focus it if it is running."""

from __future__ import annotations

import asyncio
import subprocess
from collections.abc import Sequence
from pathlib import PurePath

from truehand.actors.programs import resolve, start_program
from truehand.engine.input.focus import give_focus
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Verdict
from truehand.engine.run.trace import now
from truehand.engine.spec.base import Arguments, seconds_text
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status
from truehand.model.screen import Window, WindowKind
from truehand.model.windows import is_named, window_name
from truehand.observers import processes
from truehand.observers.sight import Look


class Launch(Step, verb="launch"):
    checks_itself = True
    redone_on_resume = True
    default_timeout = 20.0

    launch: Arguments
    new: bool = False

    @property
    def converges(self) -> bool:
        return not self.new

    def summary(self) -> str:
        return f"launch {' '.join(self.launch)}"

    async def perform(self, context: StepContext) -> Verdict:
        arguments, before = resolve(self.launch, context.settings.base_dir), await context.look()
        running = (
            None
            if self.new
            else next((w for w in _main_windows(before) if self._runs(context, w, arguments)), None)
        )
        if running:
            await give_focus(context, running)
            return Verdict.verified(
                f"{window_name(running)} was open already, and has the focus.", "window", already=True
            )
        await context.begin()
        process = await asyncio.to_thread(start_program, self.launch, context.settings.base_dir)
        done = f"Started {self.launch[0]}"
        if before.snapshot.windows is None:
            return Verdict.sent(done)
        context.restart_clock()
        window = await self._await_window(context, before, process)
        if window is not None:
            context.run.acted_on = (window, frozenset(each.id for each in before.stack))
            context.confine_to(window)
            return Verdict.verified(f"{done}; {window_name(window)} opened.", "window")
        if process.poll():
            message = f"{done}, but it ended with code {process.returncode}."
            return Verdict(Status.FAILED, message, "program_failed", "Start it in a terminal to see why.")
        if self.expect:
            return Verdict.sent(done)
        message = f"{done}; no window of it opened within {seconds_text(context.timeout)}."
        return Verdict(
            Status.UNVERIFIED, message, "no_window", "Raise `timeout`, or name its window with `window`."
        )

    def _runs(self, context: StepContext, window: Window, arguments: Sequence[str]) -> bool:
        if self.window:
            return is_named(window, [self.window])
        words = processes.command_line(window.pid) if window.pid else []
        same_program = self._is_its_app(window) or PurePath(arguments[0]).name in (
            PurePath(word).name for word in words[:2]
        )
        if (
            context.scope.name
            and is_named(window, [context.scope.name])
            and same_program
            and not self._is_its_app(window)
        ):
            return True
        given = list(arguments[1:])
        return same_program and (not given or words[-len(given) :] == given)

    def _is_its_app(self, window: Window) -> bool:
        return PurePath(self.launch[0]).stem.casefold() == window.app.casefold().rpartition(".")[2]

    async def _await_window(
        self, context: StepContext, before: Look, process: subprocess.Popen[bytes]
    ) -> Window | None:
        """A program that hands over to its running twin shows a new window or title there."""
        seen: dict[int, float] = {}
        while True:
            await context.take_turn()
            overdue, look = now() >= context.deadline, await context.look()
            for window in _main_windows(look):
                old = before.window(window.id)
                ours = self._is_its_app(window) or bool(
                    window.pid and processes.descends_from(window.pid, process.pid)
                )
                named = (
                    is_named(window, [self.window])
                    if self.window
                    else ours or bool(context.scope.name and is_named(window, [context.scope.name]))
                )
                new = old is None or (old.title != window.title and process.poll() == 0)
                if (
                    window.visible
                    and new
                    and named
                    and look.time - seen.setdefault(window.id, look.time) >= context.hold
                ):
                    return window
            gave_up = process.poll() is not None and (process.returncode != 0 or bool(self.expect))
            if (overdue or gave_up) and not any(look.window(window_id) for window_id in seen):
                return None
            if now() >= context.deadline + context.hold + 1:
                return None
            await context.desk.stream.after(look.snapshot, 0.1)


def _main_windows(look: Look) -> list[Window]:
    return [w for w in look.stack if w.kind in (WindowKind.NORMAL, WindowKind.DIALOG) and w.id >= 0]
