"""Between a request and the engine: overlap, holds, expiry and waiting for the screen."""

from __future__ import annotations

import asyncio
import contextlib
import time
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from truehand.config.service import ServiceJob
from truehand.daemon.display import DisplayKeeper
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.status import ActiveRun
from truehand.daemon.tasks import Tasks, race
from truehand.engine.core import Engine
from truehand.engine.run.job import jobs_in
from truehand.engine.spec.settings import Job
from truehand.journal.journal import Journal
from truehand.model.outcome import Outcome, Status
from truehand.model.records import RunRequest

MOST_QUEUED = 100
"""For each job."""

_RECURRING = ("schedule", "catch_up", "screen")
_AUTOMATIC = (*_RECURRING, "file", "job")
_CLOSING_SECONDS = 20.0


class Rejection(NamedTuple):
    status: Status
    reason: str
    message: str


_REMOVED = Rejection(Status.MISSED, "job_removed", "The job left the configuration before its turn came.")


@dataclass(eq=False)
class _Ticket:
    request: RunRequest
    withdrawn: asyncio.Future[Rejection] = field(default_factory=asyncio.Future)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    waiting: bool = True
    has_desktop: bool = False
    noted: asyncio.Future[None] | None = None
    """Its entry among the journal's queued runs."""


class Dispatcher:
    """Every request that it takes ends in exactly one outcome."""

    def __init__(
        self, engine: Engine, journal: Journal, live: LiveConfiguration, desk: DisplayKeeper, tasks: Tasks
    ) -> None:
        self._engine = engine
        self._journal = journal
        self._live = live
        self._desk = desk
        self._tasks = tasks
        self._tickets: list[_Ticket] = []
        self._closing: Rejection | None = None

    @property
    def active(self) -> tuple[ActiveRun, ...]:
        requests = ((ticket.request, ticket.waiting) for ticket in self._tickets)
        return tuple(ActiveRun(each.run_id, each.job, each.trigger, waiting) for each, waiting in requests)

    def start(self, request: RunRequest, expires: float | None = None) -> asyncio.Task[Outcome]:
        """Run it in the background, where it outlives the schedule or connection that asked.

        `expires` is the time of day, as from `time.time`, after which it must not begin. The journal has
        the run before anything that the caller writes next, so a kill cannot make it vanish.
        """
        ticket = _Ticket(request, noted=self._journal.run_queued(request))
        return self._tasks.start(f"run of {request.job}", self._see_through(ticket, None, expires))

    def pass_over(self, request: RunRequest, refusal: Rejection) -> None:
        """Record, in the background, a run that will not happen."""
        ticket = _Ticket(request, noted=self._journal.run_queued(request))
        self._tasks.start(f"run of {request.job}", self._decline(ticket, refusal))

    async def run(self, request: RunRequest, job: Job | None = None) -> Outcome:
        return await self._see_through(_Ticket(request), job, None)

    async def _see_through(self, ticket: _Ticket, job: Job | None, expires: float | None) -> Outcome:
        request = ticket.request
        ahead = [] if job else [other for other in self._tickets if other.request.job == request.job]
        self._tickets.append(ticket)
        try:
            try:
                refusal = self._closing or await self._admit(ticket, job, ahead, expires)
            except asyncio.CancelledError:
                await self._decline(ticket, Rejection(Status.CANCELLED, "cancelled", "Its caller went away."))
                raise
            if refusal:
                return await self._decline(ticket, refusal)
            ticket.waiting = False
            return await self._engine.run(ticket.request, job)
        finally:
            self._tickets.remove(ticket)
            ticket.ended.set()
            if ticket.noted:
                await self._journal.run_unqueued(request.run_id)

    async def _decline(self, ticket: _Ticket, refusal: Rejection) -> Outcome:
        """A run that never began does not use up its key, nor stand for a twin that did."""
        return await self._engine.decline(replace(ticket.request, key=None), *refusal)

    def cancel(self, run_id_or_job: str) -> list[str]:
        refusal = Rejection(Status.CANCELLED, "cancelled", "Cancelled before it began.")
        return [*self.withdraw(refusal, run_id_or_job), *self._engine.cancel(run_id_or_job)]

    def withdraw(self, refusal: Rejection, run_id_or_job: str | None = None) -> list[str]:
        """End runs that have not begun; with no name, all of them."""
        run_ids = []
        for ticket in self._tickets:
            named = run_id_or_job in (None, ticket.request.run_id, ticket.request.job)
            if named and ticket.waiting and not ticket.withdrawn.done():
                ticket.withdrawn.set_result(refusal)
                run_ids.append(ticket.request.run_id)
        return run_ids

    async def close(self) -> None:
        """End every run, and give each the time to record its outcome."""
        self._closing = Rejection(Status.MISSED, "shutting_down", "Truehand shut down before its turn came.")
        self.withdraw(self._closing)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                for request in self._engine.running:
                    self._engine.cancel(request.run_id, "shutting_down", "Truehand shut down during the run.")
                while self._tickets:
                    await self._tickets[0].ended.wait()

    async def _admit(
        self, ticket: _Ticket, ad_hoc: Job | None, ahead: list[_Ticket], expires: float | None
    ) -> Rejection | None:
        request = ticket.request
        job = ad_hoc or self._live.value.jobs.get(request.job)
        if job is None:
            return _REMOVED
        if isinstance(job, ServiceJob) and (refusal := self._overlap(request, job, ahead)):
            return refusal
        waits = [self._turn(ticket, job, ahead), asyncio.shield(ticket.withdrawn)]
        expired = Rejection(Status.MISSED, "expired", "The command expired before its turn came.")
        if expires is not None:
            waits.append(asyncio.sleep(expires - time.time(), expired))
        refusal = await race(*waits)
        if ticket.withdrawn.done():
            return ticket.withdrawn.result()
        if ad_hoc is None and request.job not in self._live.value.jobs:
            return _REMOVED
        # The event loop's clock stands still while the machine sleeps.
        return expired if expires is not None and time.time() > expires else refusal

    def _overlap(self, request: RunRequest, job: ServiceJob, ahead: list[_Ticket]) -> Rejection | None:
        repeated = request.key is not None and any(other.request.key == request.key for other in ahead)
        if not ahead or repeated:
            return None
        if job.overlap == "skip" or (job.overlap == "auto" and request.trigger in _RECURRING):
            return Rejection(Status.MISSED, "overlap", f"Run {ahead[0].request.run_id} had not finished.")
        if len(ahead) > MOST_QUEUED:
            return Rejection(
                Status.MISSED, "overlap", f"{MOST_QUEUED} runs of this job were waiting already."
            )
        if job.overlap == "restart" and not request.dry_run:
            for other in ahead:
                self.cancel(other.request.run_id)
        return None

    async def _turn(self, ticket: _Ticket, job: Job, ahead: list[_Ticket]) -> Rejection | None:
        request = ticket.request
        configured = job if isinstance(job, ServiceJob) else None
        needs_desktop = any(each.needs_desktop for each in jobs_in(self._live.value, job))
        unlock = configured.wait_for_unlock if configured and needs_desktop else 0
        if ticket.noted or ahead or unlock:
            await self._note(ticket)
        for other in ahead:
            await other.ended.wait()
        holds = configured and configured.hold_after_unverified and request.trigger in _AUTOMATIC
        if holds and (run_id := await self._journal.marks.doubtful_run(request.job)):
            message = (
                f"Held, because run {run_id} was unverified. Check it, then: truehand clear {request.job}"
            )
            return Rejection(Status.MISSED, "held", message)
        if needs_desktop:
            await self._desk.ready()
        if unlock:
            with contextlib.suppress(TimeoutError):  # The engine then refuses, and says why.
                async with asyncio.timeout(unlock):
                    await self._desk.usable()
        if needs_desktop:
            await self._take_desktop(ticket)
        return None

    async def _take_desktop(self, ticket: _Ticket) -> None:
        """The engine would queue it too, but there it could neither expire nor be reported as missed."""
        while holder := next((other for other in self._tickets if other.has_desktop), None):
            await self._note(ticket)
            await holder.ended.wait()
        ticket.has_desktop = True

    async def _note(self, ticket: _Ticket) -> None:
        ticket.noted = ticket.noted or self._journal.run_queued(ticket.request)
        await asyncio.shield(ticket.noted)
