"""Between a request and the engine: overlap, holds, expiry and waiting for the screen."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from truehand.config.service import ServiceJob
from truehand.daemon.display import DisplayConnection
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.status import ActiveRun
from truehand.daemon.tasks import Tasks, race
from truehand.engine.core import Engine
from truehand.engine.run.job import jobs_in
from truehand.engine.spec.settings import Job
from truehand.journal import database
from truehand.journal.journal import Journal, NotBegun
from truehand.model.errors import TruehandError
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


class Start(NamedTuple):
    request: RunRequest
    refusal: Rejection | None = None
    """For a run that is only to be recorded as not having happened."""


_EXPIRED = Rejection(Status.MISSED, "expired", "The command expired before its turn came.")
_REMOVED = Rejection(Status.MISSED, "job_removed", "The job left the configuration before its turn came.")


@dataclass(eq=False)
class _QueuedRun:
    request: RunRequest
    has_caller: bool = False
    expires: float | None = None
    withdrawn: asyncio.Future[Rejection] = field(default_factory=asyncio.Future)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    waiting: bool = True
    has_desktop: bool = False
    noted: asyncio.Future[None] | None = None
    """Its entry among the journal's queued runs."""


class Dispatcher:
    """Every request that it takes ends in exactly one outcome."""

    def __init__(
        self, engine: Engine, journal: Journal, live: LiveConfiguration, desk: DisplayConnection, tasks: Tasks
    ) -> None:
        self._engine = engine
        self._journal = journal
        self._live = live
        self._desk = desk
        self._tasks = tasks
        self._tickets: list[_QueuedRun] = []
        self._closing: Rejection | None = None

    @property
    def active(self) -> tuple[ActiveRun, ...]:
        requests = ((ticket.request, ticket.waiting) for ticket in self._tickets)
        return tuple(ActiveRun(each.run_id, each.job, each.trigger, waiting) for each, waiting in requests)

    def start(self, request: RunRequest, expires: float | None = None) -> asyncio.Task[Outcome]:
        """Run it in the background, where it outlives the schedule or connection that asked.

        `expires` is the time of day, as from `time.time`, after which it must not begin.
        """
        return self.fire(Start(request), expires=expires)[0]

    def fire(
        self, *starts: Start, cause: database.Transaction[None] | None = None, expires: float | None = None
    ) -> list[asyncio.Task[Outcome]]:
        """`start` for each, in one commit with what set them off. They wait until the disk has taken that."""
        noted, runs = self._journal.runs_queued([start.request for start in starts], cause), []
        for request, refusal in starts:
            ticket = _QueuedRun(request, expires=expires, noted=noted)
            work = self._decline(ticket, refusal) if refusal else self._see_through(ticket, None)
            runs.append(self._tasks.start(f"run of {request.job}", work))
        return runs

    async def run(self, request: RunRequest, job: Job | None = None) -> Outcome:
        return await self._see_through(_QueuedRun(request, has_caller=True), job)

    async def _see_through(self, ticket: _QueuedRun, job: Job | None) -> Outcome:
        request = ticket.request
        ahead = [] if job else [other for other in self._tickets if other.request.job == request.job]
        self._tickets.append(ticket)
        try:
            refusal = self._closing or await self._admit(ticket, job, ahead)
            while not refusal:
                ticket.waiting = False
                try:
                    return await self._engine.run(request, job)
                except NotBegun as error:
                    ticket.waiting = True
                    refusal = self._closing or await self._wait(ticket, job, _disk_back(ticket, error))
            return await self._decline(ticket, refusal)
        finally:
            self._tickets.remove(ticket)
            ticket.ended.set()
            if ticket.noted and request.key is not None:
                self._journal.run_unqueued(request.run_id)

    async def _decline(self, ticket: _QueuedRun, refusal: Rejection) -> Outcome:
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
            if named and not ticket.withdrawn.done():
                ticket.withdrawn.set_result(refusal)  # One that is with the engine may yet come back unbegun.
                run_ids += [ticket.request.run_id] if ticket.waiting else []
        return run_ids

    async def close(self) -> None:
        """End every run, and give each the time to record its outcome."""
        self._closing = Rejection(Status.MISSED, "shutting_down", "Truehand shut down before its turn came.")
        self.withdraw(self._closing)
        await asyncio.sleep(0)  # A run that was started this instant has yet to take its ticket.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                for request in self._engine.running:
                    self._engine.cancel(request.run_id, "shutting_down", "Truehand shut down during the run.")
                while self._tickets:
                    await self._tickets[0].ended.wait()

    async def _admit(
        self, ticket: _QueuedRun, ad_hoc: Job | None, ahead: list[_QueuedRun]
    ) -> Rejection | None:
        request = ticket.request
        job = ad_hoc or self._live.value.jobs.get(request.job)
        if job is None:
            return _REMOVED
        if isinstance(job, ServiceJob) and (refusal := self._overlap(request, job, ahead)):
            return refusal
        return await self._wait(ticket, ad_hoc, self._turn(ticket, job, ahead))

    async def _wait(
        self, ticket: _QueuedRun, ad_hoc: Job | None, until: Awaitable[Rejection | None]
    ) -> Rejection | None:
        waits, expires = [until, asyncio.shield(ticket.withdrawn)], ticket.expires
        if expires is not None:
            waits.append(asyncio.sleep(expires - time.time(), _EXPIRED))
        try:
            refusal = await race(*waits)
        except asyncio.CancelledError:
            await self._decline(ticket, Rejection(Status.CANCELLED, "cancelled", "Its caller went away."))
            raise
        except TruehandError as error:
            refusal = Rejection(Status.REFUSED, error.reason, error.message)
        if ticket.withdrawn.done():
            return ticket.withdrawn.result()
        if ad_hoc is None and ticket.request.job not in self._live.value.jobs:
            return _REMOVED
        # The event loop's clock stands still while the machine sleeps.
        return _EXPIRED if expires is not None and time.time() > expires else refusal

    def _overlap(self, request: RunRequest, job: ServiceJob, ahead: list[_QueuedRun]) -> Rejection | None:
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

    async def _turn(self, ticket: _QueuedRun, job: Job, ahead: list[_QueuedRun]) -> Rejection | None:
        request = ticket.request
        configured = job if isinstance(job, ServiceJob) else None
        needs_desktop = any(each.needs_desktop for each in jobs_in(self._live.value, job))
        unlock = configured.wait_for_unlock if configured and needs_desktop else 0
        if ticket.noted or ahead or unlock:
            await self._note(ticket)
        for other in ahead:
            await other.ended.wait()
        if not ticket.has_caller:
            await self._journal.database.caught_up()  # with the outcomes of those that were ahead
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

    async def _take_desktop(self, ticket: _QueuedRun) -> None:
        """The engine would queue it too, but there it could neither expire nor be reported as missed."""
        while holder := next((other for other in self._tickets if other.has_desktop), None):
            await self._note(ticket)
            await holder.ended.wait()
        ticket.has_desktop = True

    async def _note(self, ticket: _QueuedRun) -> None:
        ticket.noted = ticket.noted or self._journal.runs_queued([ticket.request])
        if ticket.has_caller:
            await self._journal.database.flush()
        await asyncio.shield(ticket.noted)


async def _disk_back(ticket: _QueuedRun, error: NotBegun) -> Rejection | None:
    """A caller is told at once. A run that nobody would ask for again keeps its place, and tries again."""
    if ticket.has_caller:
        raise error
    await asyncio.sleep(database.RETRY_SECONDS)
    return None
