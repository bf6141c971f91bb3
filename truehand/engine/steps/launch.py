"""`launch`: start a program, or focus it if it is running."""

from __future__ import annotations

import asyncio
import subprocess
from collections.abc import Sequence
from pathlib import PurePath

from truehand.actors.programs import resolve, start_program
from truehand.engine.input.focus import give_focus
from truehand.engine.run.context import StepContext
from truehand.engine.run.endings import Refusal
from truehand.engine.run.hold import Held, ReadBack, hold
from truehand.engine.run.trace import now
from truehand.engine.screen.splashes import is_splash
from truehand.engine.screen.view import several_windows
from truehand.engine.spec.base import Arguments, seconds_text
from truehand.engine.spec.condition import Reading
from truehand.engine.spec.step import Step
from truehand.model.outcome import Status, Verification
from truehand.model.screen import Window, WindowKind
from truehand.model.windows import program_of, window_name
from truehand.observers import processes
from truehand.observers.sight import Look
from truehand.policies import proof
from truehand.policies.proof import Claim, Verdict
from truehand.policies.window_names import fit, is_sure

_BY_WINDOW = Verification(method="window")
_POLL = 0.1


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
        if not self.new and (running := await self._running(context, before, arguments)):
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
            if context.scope.name:
                context.scope.known.hand_name_to(context.scope.name, (await context.look()).stack, window)
            return proof.of_state(held.finding, f"{done}; {window_name(window)} opened.", _BY_WINDOW)
        if process.poll() and not (self.expect and self._has_twin(before)):
            message = f"{done}, but it ended with code {process.returncode}."
            return Verdict(Status.FAILED, message, "program_failed", "Start it in a terminal to see why.")
        if self.expect:
            return Verdict.sent(done)
        message = f"{done}; no window of it opened within {seconds_text(context.timeout)}."
        return Verdict(
            Status.UNVERIFIED, message, "no_window", "Raise `timeout`, or name its window with `window`."
        )

    async def _running(self, context: StepContext, look: Look, arguments: Sequence[str]) -> Window | None:
        """A program that is still starting is not started twice: its window is waited for."""
        while its := [w for w in _candidates(look) if self._runs(context, look, w, arguments)]:
            if up := [window for window in its if not await is_splash(look, window)]:
                return self._meant(context, look, up)
            if now() >= context.deadline or context.dry_run:
                message = f"{self.launch[0]} is running, but shows only a splash screen."
                raise Refusal("no_window", message, "Raise `timeout`.")
            await context.desk.stream.after(look.snapshot, _POLL)
            look = await context.look()
        return None

    def _meant(self, context: StepContext, look: Look, windows: Sequence[Window]) -> Window:
        heads = context.scope.heads(look.stack)
        named = [window for window in windows if window in heads]
        if len({program_of(look.stack, window) for window in named}) > 1:
            doubt = several_windows(context.scope.name or "", named)
            raise Refusal(doubt.reason, doubt.message, doubt.suggestion)
        return (named or windows)[0]

    def _runs(self, context: StepContext, look: Look, window: Window, arguments: Sequence[str]) -> bool:
        name, words = context.scope.name, processes.command_line(window.pid) if window.pid else []
        its_app = self._is_its_app(window)
        same_program = its_app or PurePath(arguments[0]).name in (PurePath(word).name for word in words[:2])
        given = list(arguments[1:])
        same_command = same_program and (not given or words[-len(given) :] == given)
        if name is None or not fit(name, window) or window not in context.scope.heads(look.stack):
            return same_command and not self.window
        sure = is_sure(name, window) or window.id in context.scope.known.chosen
        if self.window:
            return sure or same_command
        # An interpreter's name says nothing of which program it runs, but the window's name does.
        return same_command or (same_program and sure and not its_app)

    def _is_its_app(self, window: Window) -> bool:
        return PurePath(self.launch[0]).stem.casefold() == window.app.casefold().rpartition(".")[2]

    def _has_twin(self, look: Look) -> bool:
        """A program that hands over to its running twin may end with any code: Explorer ends with 1."""
        return any(map(self._is_its_app, look.stack))

    async def _await_window(
        self, context: StepContext, before: Look, process: subprocess.Popen[bytes]
    ) -> Held:
        """A program that hands over to its running twin shows a new window or title there."""
        last: Window | None = None

        async def is_it(look: Look, window: Window) -> bool:
            old = before.window(window.id)
            new = old is None or (old.title != window.title and process.poll() == 0)
            came = window.visible and new and self._came_of(context, look, window, process)
            return came and not await is_splash(look, window)

        async def read(look: Look | None) -> Reading:
            nonlocal last
            look = look or before
            found = {window.id: window for window in _candidates(look) if await is_it(look, window)}
            if last and last.id not in found:  # Another one must stay for a hold of its own.
                last = None
                return Reading(False, "window")
            last = found[last.id] if last else next(iter(found.values()), None)
            broke = process.poll() and not self._has_twin(before)
            if last is None and (broke or (self.expect and process.poll() is not None)):
                context.extend_clock(-context.timeout)
            return Reading(last is not None, "window", memory=last)

        return await hold(context, Claim(context.hold), ReadBack(read))

    def _came_of(
        self, context: StepContext, look: Look, window: Window, process: subprocess.Popen[bytes]
    ) -> bool:
        name = context.scope.name
        ours = self._is_its_app(window) or bool(
            window.pid and processes.descends_from(window.pid, process.pid)
        )
        if name is None or not fit(name, window):
            return ours and not self.window
        if ours or is_sure(name, window):
            return True
        # Words in a stranger's title count only if the program may have handed over to that stranger.
        return (process.poll() == 0 or window.pid is None) and window in context.scope.known.best(
            name, look.stack
        )


def _candidates(look: Look) -> list[Window]:
    kinds = (WindowKind.NORMAL, WindowKind.DIALOG, WindowKind.SPLASH)
    return [window for window in look.stack if window.kind in kinds and window.id >= 0]
