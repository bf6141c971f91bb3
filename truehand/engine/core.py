"""The engine: every door's one way to look at the desktop and to act on it."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TypeVar

from truehand.engine.popups.dismiss import Interceptor
from truehand.engine.run import repeats
from truehand.engine.run.headline import with_files
from truehand.engine.run.job import (
    Stopped,
    conclusion_of,
    cut_short,
    gather_inputs,
    hide_pointer,
    jobs_in,
    outcome_of,
    perform,
)
from truehand.engine.run.services import Services
from truehand.engine.run.state import Run
from truehand.engine.run.trace import now
from truehand.engine.run.watch import Watch
from truehand.engine.screen.inspect import Survey, survey
from truehand.engine.screen.live import Glances
from truehand.engine.screen.monitors import Attendant
from truehand.engine.screen.session import DesktopSession
from truehand.engine.screen.view import View
from truehand.engine.spec.base import did_you_mean
from truehand.engine.spec.condition import Condition
from truehand.engine.spec.settings import Job, Settings
from truehand.model.errors import BadInput, DisplayUnavailable, TruehandError
from truehand.model.events import Publish, timestamp
from truehand.model.outcome import Outcome, Status
from truehand.model.payloads import PopupData, StateData
from truehand.model.ports import Desktop, TextReader
from truehand.model.records import RunLog, RunRequest
from truehand.policies.proof import Conclusion
from truehand.policies.scope import Scope

T = TypeVar("T")
_POLL = 0.5


class Engine:
    def __init__(self, settings: Settings, log: RunLog, publish: Publish) -> None:
        self._services = Services(settings, log, publish)
        self.approvals = self._services.approvals
        self._attached: tuple[DesktopSession, Attendant] | None = None
        self._problem: TruehandError = DisplayUnavailable("There is no desktop.")
        self._desktop_known = asyncio.Event()
        self._desktop_turn = asyncio.Lock()
        self._runs: dict[str, tuple[Run, asyncio.Task[None]]] = {}
        self._keys: dict[str, asyncio.Event] = {}

    @property
    def stopped(self) -> bool:
        return self._services.stopped

    @property
    def running(self) -> list[RunRequest]:
        return [run.request for run, _ in self._runs.values()]

    @property
    def unknown_popups(self) -> list[PopupData]:
        return self._attached[1].unknown_popups if self._attached else []

    @property
    def driving(self) -> set[str]:
        """The runs that have the desktop: a job, and perhaps a popup rule that interrupts it."""
        return {run_id for run_id, (run, _) in self._runs.items() if run.desk}

    def reconfigure(self, settings: Settings) -> None:
        self._services.settings = settings
        self._services.secrets.want(settings.secret_names)
        if self._attached:
            self._attached[1].reconfigure()

    async def secrets_known(self) -> None:
        await self._services.secrets.known()

    def masked(self, value: T) -> T:
        return self._services.redactor.value(value)

    def hold_popup_rules(self) -> None:
        """Until a run that is not a dry run takes the desktop, so that only looking sends nothing."""
        self._services.dismissing = False

    async def run(self, request: RunRequest, job: Job | None = None) -> Outcome:
        """Run the job that the request names, or else `job`. Only an unknown name raises."""
        jobs = self._services.settings.jobs
        if job is None and request.job not in jobs:
            raise BadInput(f'There is no job "{request.job}"; {did_you_mean(request.job, jobs)}')
        job = job or jobs[request.job]
        request = replace(request, parent=request.resume or request.parent)
        if request.key is None or request.dry_run:
            return await self._conduct(self._new_run(replace(request, key=None)), job)
        while (twin := self._keys.get(request.key)) is not None:
            await twin.wait()
        self._keys[request.key] = asyncio.Event()
        try:
            first = await self._services.log.outcome_for_key(request.key)
            if first is not None and first.job != request.job:
                raise BadInput(
                    f'The key "{request.key}" was used for {first.job}.', "Give each action a key of its own."
                )
            return first or await self._conduct(self._new_run(request), job)
        finally:
            self._keys.pop(request.key).set()

    async def decline(self, request: RunRequest, status: Status, reason: str, message: str) -> Outcome:
        """Record a run that did not happen."""
        request = replace(request, parent=request.resume or request.parent)
        started_at = timestamp()
        try:
            await self._services.log.run_started(request, started_at)
        except BadInput:
            raise
        except TruehandError:
            pass  # The outcome brings its own record, whenever the disk takes that.
        ended = Conclusion(status, reason, message, None, input_sent=False, safe_to_retry=True)
        return await self._finish(request, outcome_of(self._new_run(request), ended, started_at, 0.0))

    def cancel(
        self, run_id_or_job: str, reason: str = "cancelled", message: str = "Cancelled on request."
    ) -> list[str]:
        chosen = [
            run for run, _ in self._runs.values() if run_id_or_job in (run.request.run_id, run.request.job)
        ]
        for run in chosen:
            self._interrupt(run, Status.CANCELLED, reason, message)
        return [run.request.run_id for run in chosen]

    def stop(self, source: str) -> None:
        """The emergency stop: end every run, and begin none until `resume`."""
        was_stopped, self._services.stopped = self.stopped, True
        for run, _ in self._runs.values():
            self._interrupt(run, Status.CANCELLED, "emergency_stop", f"Stopped by {source}.")
        if not was_stopped:
            self._announce(f"Stopped by {source}, until `truehand resume`.")

    def resume(self) -> None:
        if self.stopped:
            self._services.stopped = False
            self._announce("Resumed.")
            if self._attached:
                self._attached[1].look_again()

    async def attend(self, desktop: Desktop, reader: TextReader) -> None:
        """Watch a desktop and let jobs use it, until cancelled or it is lost."""
        await self.secrets_known()
        desk = DesktopSession(desktop, reader)

        async def run_rule(request: RunRequest, job: Job, scope: Scope) -> Outcome:
            run = self._new_run(request)
            run.desk, run.scope = desk, scope
            return await self._conduct(run, job)

        try:
            async with asyncio.TaskGroup() as tasks:
                desk.popups = interceptor = Interceptor(desk, self._services, tasks, run_rule)
                attendant = Attendant(desk, self._services, interceptor, self.stop)
                tasks.create_task(desk.stream.run())
                attendant.start(tasks)
                self._attached = (desk, attendant)
                self._desktop_known.set()
        except* DisplayUnavailable as lost:
            error: BaseException = lost
            while isinstance(error, BaseExceptionGroup):
                error = error.exceptions[0]
            raise error from None
        finally:
            self._attached = None
            self._desktop_known.clear()

    def no_desktop(self, problem: TruehandError) -> None:
        self._problem = problem
        self._desktop_known.set()

    async def usable(self) -> None:
        """Return once there is a screen that is neither locked nor black."""
        while True:
            try:
                desk, _ = await self._desk()
                if not await desk.trouble(await desk.look()):
                    return
            except TruehandError:
                pass
            await asyncio.sleep(_POLL * 2)

    async def until(self, condition: Condition, window: str | None, wanted: bool) -> None:
        """Return once the condition has had this answer for two looks in a row."""
        watch, agreed = Watch(condition, Scope(name=window)), False
        while True:
            try:
                desk, _ = await self._desk() if condition.needs_desktop else (None, None)
                look = await desk.look() if desk else None
                hidden = desk and look and await desk.trouble(look)
                reading = None if hidden else await watch.read(View(self._services.settings.base_dir, look))
                right = reading is not None and (reading.holds if wanted else reading.answer is False)
                if right and agreed:
                    return
                agreed = right
                await asyncio.sleep(_POLL / 2)
                if desk and look and not right:
                    await desk.stream.after(
                        look.snapshot, _POLL if condition.needs_polling or hidden else None
                    )
            except DisplayUnavailable:
                await asyncio.sleep(_POLL * 2)

    async def see(self, window: str | None = None) -> Survey:
        desk, _ = await self._desk()
        look = await desk.look()
        if trouble := await desk.trouble(look):
            raise DisplayUnavailable(f"Display unavailable: {trouble}.", "Unlock or wake the screen.")
        return await survey(look, window, self._services.redactor, self._services.listed, with_tables=True)

    async def glances(self) -> Glances:
        return (await self._desk())[1].glances

    def _new_run(self, request: RunRequest) -> Run:
        return Run(request, self._services, self._services.settings)

    async def _desk(self) -> tuple[DesktopSession, Attendant]:
        await self.secrets_known()
        await self._desktop_known.wait()
        if self._attached is None:
            raise self._problem.with_traceback(None)
        return self._attached

    async def _conduct(self, run: Run, job: Job) -> Outcome:
        """The work has a task of its own, so that however it is cut short, its outcome is still written."""
        started_at, began = timestamp(), now()

        async def record() -> None:
            await self.secrets_known()
            await self._services.log.run_started(run.request, started_at)

        recorded = asyncio.create_task(record())
        work = asyncio.create_task(self._work(run, job, recorded))
        self._runs[run.request.run_id] = (run, work)

        async def finish() -> Outcome:
            try:
                await asyncio.wait([work])
                error = None if work.cancelled() else work.exception()
                await recorded
                run.omission.trim(run.results, last=True)
                ended = conclusion_of(run, cancelled=work.cancelled())
                if error:
                    ended = cut_short(ended, error)
                ended = with_files(ended, run.results.values(), run.omission.files)
                return await self._finish(run.request, outcome_of(run, ended, started_at, now() - began))
            finally:
                del self._runs[run.request.run_id]

        finishing = asyncio.create_task(finish())
        try:
            return await asyncio.shield(finishing)
        except asyncio.CancelledError:
            self._interrupt(run, Status.CANCELLED, "cancelled", "Cancelled by its caller.")
            await asyncio.wait([finishing])
            raise

    async def _work(self, run: Run, job: Job, recorded: asyncio.Task[None]) -> None:
        await asyncio.shield(recorded)
        if self.stopped:
            raise Stopped("The emergency stop is on.", "Run `truehand resume`.")
        await gather_inputs(run, job)
        if not any(each.needs_desktop for each in jobs_in(run.settings, job)) and not run.is_rule:
            return await perform(run, job)
        steps = (step for each in jobs_in(run.settings, job) for step in each.steps)
        if all(step.writes_steps or not step.needs_desktop for step in steps) and not run.is_rule:
            await self._desktop_known.wait()
            if self._attached is None:  # It may turn out to need none.
                run.no_desk = self._problem.with_traceback(None)
                return await perform(run, job)
        async with self._driving(run):
            return await perform(run, job)

    @asynccontextmanager
    async def _driving(self, run: Run) -> AsyncIterator[None]:
        """One job has the desktop at a time. A popup rule has already taken it from that job."""
        if run.is_rule:
            yield
            return
        async with self._desktop_turn:
            desk, attendant = await self._desk()
            run.desk = desk
            if not (self._services.dismissing or run.request.dry_run):
                self._services.dismissing = True
                attendant.look_again()
            attendant.set_driving(True)
            try:
                await hide_pointer(run, desk)
                yield
            finally:
                desk.popups.step = None
                attendant.set_driving(False)
                attendant.look_again()

    async def _finish(self, request: RunRequest, outcome: Outcome) -> Outcome:
        outcome = await repeats.covering_earlier_runs(self._services.log, request, outcome)
        event = self._services.event("outcome", outcome, outcome.job, outcome.run_id)
        await self._services.log.run_finished(outcome, event)
        self._services.publish(event)
        return outcome

    def _interrupt(self, run: Run, status: Status, reason: str, message: str) -> None:
        _, work = self._runs.get(run.request.run_id, (None, None))
        if work and not work.done() and not work.cancelling():
            run.cancelled_for = (status, reason, message)
            work.cancel()

    def _announce(self, message: str) -> None:
        self._services.emit("state", StateData(self.stopped, self._attached is not None, message))
