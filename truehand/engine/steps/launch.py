"""`launch`: start a program, or focus it if it is running."""

from __future__ import annotations

import asyncio
import subprocess
from collections.abc import Sequence
from pathlib import PurePath

from truehand.actors.programs import resolve, start_program
from truehand.engine.input.focus import give_focus
from truehand.engine.run.context import StepContext
from truehand.engine.run.hold import Held, ReadBack, hold
from truehand.engine.spec.base import Arguments, seconds_text
from truehand.engine.spec.condition import Reading
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status, Verification
from truehand.model.screen import Window, WindowKind
from truehand.model.windows import is_named, window_name
from truehand.observers import processes
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.proof import Claim, Verdict

_BY_WINDOW = Verification(method="window")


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
            message = f"{window_name(running)} was open already, and has the focus."
            return proof.of_state(await give_focus(context, running), message, _BY_WINDOW, already=True)
        await context.begin()
        process = await asyncio.to_thread(start_program, self.launch, context.settings.base_dir)
        done = f"Started {self.launch[0]}"
        if before.snapshot.windows is None:
            return Verdict.sent(done)
        context.restart_clock()
        held = await self._await_window(context, before, process)
        if held.finding.held:
            context.opened(window := held.reading.memory, before)
            return proof.of_state(held.finding, f"{done}; {window_name(window)} opened.", _BY_WINDOW)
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
    ) -> Held:
        """A program that hands over to its running twin shows a new window or title there."""
        last: Window | None = None

        def is_it(window: Window) -> bool:
            old, name = before.window(window.id), context.scope.name
            ours = self._is_its_app(window) or bool(
                window.pid and processes.descends_from(window.pid, process.pid)
            )
            named = (
                is_named(window, [self.window])
                if self.window
                else ours or bool(name and is_named(window, [name]))
            )
            new = old is None or (old.title != window.title and process.poll() == 0)
            return window.visible and new and named

        async def read(look: Look | None) -> Reading:
            nonlocal last
            found = {window.id: window for window in _main_windows(look or before) if is_it(window)}
            if last and last.id not in found:  # Another one must stay for a hold of its own.
                last = None
                return Reading(False, "window")
            last = found[last.id] if last else next(iter(found.values()), None)
            gave_up = process.poll() is not None and (process.returncode != 0 or bool(self.expect))
            if last is None and gave_up:
                context.extend_clock(-context.timeout)
            return Reading(last is not None, "window", memory=last)

        return await hold(context, Claim(context.hold), ReadBack(read))


def _main_windows(look: Look) -> list[Window]:
    return [w for w in look.stack if w.kind in (WindowKind.NORMAL, WindowKind.DIALOG) and w.id >= 0]
