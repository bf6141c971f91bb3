"""Starting jobs on time, and accounting for the times that went by asleep or stopped."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

import structlog
from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from truehand.config import Configuration
from truehand.config.schedule import Schedule
from truehand.daemon.dispatch import Dispatcher, Rejection, Start
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.tasks import race
from truehand.journal.marks import Marks
from truehand.model.outcome import Status
from truehand.model.records import RunRequest

log = structlog.get_logger()

_GRACE = timedelta(seconds=20)  # Later than this, a run is a catch-up.
_CLOCK_CHECK_SECONDS = 5.0  # Timers stand still during sleep, so look at the clock this often.
_CORRECTION = timedelta(hours=3)  # A clock set back by more was wrong, and its times may come again.


@dataclass
class _Plan(BaseTrigger):  # type: ignore[misc]
    schedule: Schedule
    zone: tzinfo
    since: datetime
    """What an interval counts from."""
    handled: datetime
    """Every time up to this one has been run or reported."""

    @property
    def mark(self) -> dict[str, str]:
        return {"plan": str(self), "since": self.since.isoformat(), "handled": self.handled.isoformat()}

    def after(self, moment: datetime) -> datetime | None:
        return self.schedule.after(moment, self.zone, self.since)

    def due_between(self, start: datetime, end: datetime) -> datetime | None:
        due = self.after(max(start, self.handled))
        return due if due and due <= end else None

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        return self.after(now)

    def __str__(self) -> str:
        return f"{self.schedule.cron} in {self.zone}" if self.schedule.cron else f"{self.schedule.every} s"


class Scheduler:
    """APScheduler does the waking. What is then due follows from each plan, which is kept in the journal."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        marks: Marks,
        live: LiveConfiguration,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._dispatcher = dispatcher
        self._marks = marks
        self._live = live
        self._clock = clock
        self._plans: dict[str, _Plan] = {}
        self._up_since = clock()

    def next_runs(self) -> dict[str, str]:
        now = self._clock()
        return {
            name: due.astimezone(plan.zone).isoformat(timespec="seconds")
            for name, plan in self._plans.items()
            if (due := plan.after(max(now, plan.handled)))
        }

    async def run(self) -> None:
        await self._live.follow(_schedules, self._keep_time)

    async def _keep_time(self, configuration: Configuration) -> None:
        await self.adopt(configuration)
        if not self._plans:
            return
        woken = asyncio.Event()
        alarms = AsyncIOScheduler(timezone=UTC, executors={"default": DebugExecutor()})  # calls on the loop
        for plan in self._plans.values():
            alarms.add_job(woken.set, plan, misfire_grace_time=None, coalesce=True)
        alarms.start()
        try:
            while True:
                woken.clear()
                await self.start_what_is_due()
                await race(woken.wait(), asyncio.sleep(_CLOCK_CHECK_SECONDS, False))
                alarms.wakeup()
        finally:
            alarms.shutdown(wait=False)

    async def adopt(self, configuration: Configuration) -> None:
        """A schedule that is new or changed starts from now; any other goes on where it was."""
        plans = {}
        for name, job in configuration.jobs.items():
            if job.schedule:
                now = self._clock()
                plan = plans[name] = _Plan(job.schedule, configuration.zone, now, now)
                mark = await self._marks.get(f"schedule/{name}")
                if isinstance(mark, dict) and mark.get("plan") == str(plan):
                    plan.since, plan.handled = map(datetime.fromisoformat, (mark["since"], mark["handled"]))
                else:
                    self._marks.put(f"schedule/{name}", plan.mark)
        self._marks.keep_only("schedule/", [f"schedule/{name}" for name in plans])
        self._plans = plans

    async def start_what_is_due(self) -> None:
        for name, plan in self._plans.items():
            now = self._clock()
            if plan.handled - now > (_CORRECTION if plan.schedule.cron else _GRACE):
                plan.handled = now
            if plan.due_between(plan.handled, now):
                starts = list(self._due(name, plan, now))
                plan.handled = now
                self._dispatcher.fire(*starts, cause=self._marks.putting(f"schedule/{name}", plan.mark))
                await self._marks.written()

    def _due(self, name: str, plan: _Plan, now: datetime) -> Iterator[Start]:
        job = self._live.value.jobs.get(name)
        punctual = max(now - _GRACE, self._up_since)
        missed = plan.due_between(plan.handled, punctual)
        on_time = plan.due_between(punctual, now)
        made_up = job and missed and plan.due_between(now - timedelta(seconds=job.catch_up), now)
        if missed:
            when = missed.astimezone(plan.zone).isoformat(" ", "seconds")
            if made_up:
                log.info("catching up once", job=name, due=when)
            else:
                message = f"It was due at {when}, while the machine was asleep or Truehand was not running."
                refusal = Rejection(Status.MISSED, "not_caught_up", message)
                yield Start(RunRequest(job=name, trigger="schedule"), refusal)
        if job and (on_time or made_up):
            yield Start(RunRequest(job=name, trigger="schedule" if on_time else "catch_up"))


def _schedules(configuration: Configuration) -> object:
    return configuration.zone, {name: job.schedule for name, job in configuration.jobs.items()}
