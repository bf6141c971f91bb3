"""What every door can ask of Truehand. `interfaces.client.connect` offers the same methods."""

from __future__ import annotations

import os
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from truehand.config.service import ServiceJob
from truehand.daemon.addresses import StopFile
from truehand.daemon.bus import Bus
from truehand.daemon.dispatch import Dispatcher, Rejection
from truehand.daemon.display import DisplayConnection
from truehand.daemon.mqtt.bridge import Bridge
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.scheduler import Scheduler
from truehand.daemon.status import ServiceStatus
from truehand.engine.core import Engine
from truehand.engine.screen.inspect import Survey
from truehand.engine.spec.base import did_you_mean
from truehand.engine.spec.settings import Job
from truehand.journal.journal import Journal
from truehand.model.errors import BadInput
from truehand.model.events import Event
from truehand.model.outcome import Json, Outcome, Status
from truehand.model.payloads import ApprovalData
from truehand.model.records import RunRequest

_STOPPED = Rejection(Status.CANCELLED, "emergency_stop", "The emergency stop came before its turn.")


@dataclass(kw_only=True)
class Service:
    """`app.wiring.open_service` makes one."""

    live: LiveConfiguration
    engine: Engine
    journal: Journal
    bus: Bus
    desk: DisplayConnection
    dispatcher: Dispatcher
    bridge: Bridge
    stop_file: StopFile
    scheduler: Scheduler | None
    """Only a daemon has one."""

    async def run(self, request: RunRequest, job: Mapping[str, Any] | None = None) -> Outcome:
        """Run the job that the request names, or else `job`, written as in a configuration."""
        await self.live.refresh()
        if job is not None:
            return await self.dispatcher.run(request, self._parse(job))
        self._job(request.job)
        return await self.dispatcher.run(request)

    async def see(self, window: str | None = None) -> Survey:
        await self.desk.ready()
        return await self.engine.see(window)

    async def glance(self, question: str, **arguments: Any) -> Json:
        """For a person's view of the screen. `question` names a method of `engine.glances.Glances`."""
        await self.desk.ready()
        glances = await self.engine.glances()
        match question:
            case "screen":
                return await glances.screen(**arguments)
            case "window":
                return await glances.window(**arguments)
            case "rehearse":
                return await glances.rehearse(**arguments, settings=self.live.value)
            case "pick":
                return await glances.pick(**arguments, base_dir=self.live.value.base_dir)
        return await glances.crop(**arguments)

    async def events(self) -> AsyncGenerator[Event, None]:
        """A `state` event that says how things stand, then every event from that moment on."""
        with self.bus.subscribe() as events:
            yield self.desk.state()
            async for event in events:
                yield event

    async def cancel(self, run_id_or_job: str) -> list[str]:
        """The ids of the runs that were cancelled."""
        return self.dispatcher.cancel(run_id_or_job)

    async def stop(self, source: str = "the command line") -> None:
        """The emergency stop. It holds until `resume`."""
        self.engine.stop(source)
        self.stop_file.set(source)

    async def resume(self) -> None:
        self.stop_file.clear()
        self.engine.resume()

    async def approvals(self) -> list[ApprovalData]:
        return self.engine.approvals.pending()

    async def answer(self, approval_id: str, approved: bool) -> bool:
        """False if no such approval is waiting."""
        return self.engine.approvals.answer(approval_id, approved)

    async def clear(self, job: str) -> str | None:
        """Release a job that is held, and return the `unverified` run that held it."""
        await self.live.refresh()
        holds = self._job(job).hold_after_unverified
        run_id = await self.journal.marks.clear(job)
        return run_id if holds else None

    async def status(self) -> ServiceStatus:
        configuration, error, marks = self.live.value, self.live.error, self.journal.marks
        holding = [name for name, job in configuration.jobs.items() if job.hold_after_unverified]
        unwritable = self.journal.database.problem
        return ServiceStatus(
            daemon=self.scheduler is not None,
            pid=os.getpid(),
            configuration=str(configuration.path) if configuration.path else None,
            configuration_error=error.message if error else None,
            stopped=self.engine.stopped,
            display=self.desk.attached,
            display_problem=self.desk.problem.message if self.desk.problem else None,
            broker=self.bridge.status,
            outbox=await self.journal.outbox.size(),
            runs=self.dispatcher.active,
            held={name: run_id for name in holding if (run_id := await marks.doubtful_run(name))},
            next_runs=self.scheduler.next_runs() if self.scheduler else {},
            unknown_popups=tuple(self.engine.unknown_popups),
            journal_problem=unwritable.message if unwritable else None,
        )

    def notice_stop(self, event: Event) -> None:
        """The hotkey and the corner reach the engine first, and must hold like any other stop."""
        if event.kind == "state" and event.data["stopped"]:
            self.dispatcher.withdraw(_STOPPED)
            if self.stop_file.source() is None:
                self.stop_file.set("the person at the desk")

    def _job(self, name: str) -> ServiceJob:
        jobs, error = self.live.value.jobs, self.live.error
        if name in jobs:
            return jobs[name]
        if error:
            raise BadInput(error.message, error.suggestion)
        raise BadInput(f'There is no job "{name}"; {did_you_mean(name, jobs)}')

    def _parse(self, raw: Mapping[str, Any]) -> Job:
        try:
            job = Job.model_validate(raw, context={"base_dir": self.live.value.base_dir})
        except ValidationError as error:
            first = error.errors()[0]
            where = "/".join(map(str, first["loc"])) or "job"
            raise BadInput(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None
        for name in job.calls():
            self._job(name)
        return job
