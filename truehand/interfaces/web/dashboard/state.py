"""What the dashboard's server knows and keeps going, with a daemon or without one."""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Mapping
from dataclasses import asdict
from typing import Any

from truehand.config import Configuration
from truehand.daemon.addresses import Addresses, StopFile
from truehand.daemon.recovery import close_if_abandoned
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.status import ServiceStatus
from truehand.daemon.tasks import Tasks
from truehand.interfaces.client import Client, connect
from truehand.interfaces.web.dashboard.nodes import Nodes
from truehand.interfaces.web.traces import file_name
from truehand.journal.journal import Journal
from truehand.journal.summaries import Summaries
from truehand.model.errors import TruehandError
from truehand.model.events import Event, timestamp
from truehand.model.outcome import Json
from truehand.model.payloads import ApprovalData
from truehand.model.records import RunRequest

_EVENTS_KEPT = 500
_NEWS_SECONDS = 2.0
_ANSWER_SECONDS = 5.0
_WATCHED_SECONDS = 90.0


@contextlib.asynccontextmanager
async def open_state(configuration: Configuration) -> AsyncIterator[DashboardState]:
    origin, publishes = Addresses.of(configuration).origin, configuration.mqtt is not None
    async with (
        Journal(configuration.state_dir, origin, publishes=publishes) as journal,
        connect(configuration) as client,
        Tasks() as tasks,
    ):
        yield DashboardState(configuration, journal, client, tasks)


class DashboardState:
    """Reading starts nothing. Only a run or the live screen brings up a service, and only for that long."""

    def __init__(self, configuration: Configuration, journal: Journal, client: Client, tasks: Tasks) -> None:
        self.journal, self.client, self._tasks = journal, client, tasks
        self.summaries = Summaries(journal.database)
        self.live = LiveConfiguration(configuration, self._adopt)
        self.nodes = Nodes()
        self._revision = 0
        self._events = deque[Json](maxlen=_EVENTS_KEPT)
        self._count = 0
        self._news = asyncio.Event()
        self._started: set[str] = set()
        self._viewer: asyncio.Future[Client] | None = None
        self._watched = asyncio.Event()
        tasks.keep_up("events", self._follow)
        tasks.keep_up("configuration", self.live.watch)
        tasks.keep_up("nodes", lambda: self.live.follow(lambda each: each.mqtt, self.nodes.follow))

    async def now(self, after: int, *, wait: bool) -> Json:
        """How things stand, and the events after the one with this number."""
        if wait and after == self._count:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), _NEWS_SECONDS)
        await close_if_abandoned(self.journal)
        statuses, approvals, silence = await self._ask_round()
        configuration, error = self.live.value, self.live.error
        own = [each for each in statuses if (each.configuration or "") == str(configuration.path or "")]
        daemon = next((each for each in own if each.daemon), None)
        stopped = any(each.stopped for each in own)  # A full disk keeps the file from being written.
        return {
            "time": timestamp(),
            "daemon": daemon and asdict(daemon),
            "silence": silence,
            "stopped_by": StopFile(configuration.state_dir).source()
            or ("an earlier stop" if stopped else None),
            "file": configuration.path and configuration.path.name,
            "mistake": error and {"message": error.message, "suggestion": error.suggestion},
            "runs": [asdict(run) for each in statuses for run in each.runs],
            "starting": sorted(self._started),
            "popups": [asdict(popup) for each in own for popup in each.unknown_popups],
            "approvals": [
                asdict(each) | {"picture": each.picture and file_name(each.picture)} for each in approvals
            ],
            "edition": f"{await self.summaries.edition()}.{self._revision}",
            "events": [event for event in self._events if event["number"] > after],
            "count": self._count,
        }

    def start(self, request: RunRequest, job: Mapping[str, Any] | None = None) -> None:
        """The run outlives the page that asked for it."""

        async def run() -> None:
            try:
                async with connect(self.live.value, lasting=True) as client:
                    await client.run(request, job)
            except TruehandError as error:
                told = {"job": request.job, "message": error.message, "suggestion": error.suggestion}
                self._note("error", told, request.run_id, timestamp())
            finally:
                self._started.discard(request.run_id)

        self._started.add(request.run_id)
        self._tasks.start(f"run of {request.job}", run())

    async def glance(self, question: str, **arguments: object) -> Json:
        if self._viewer is None:
            self._viewer = asyncio.get_running_loop().create_future()
            self._tasks.start("screen", self._keep_viewer(self._viewer))
        self.still_watching()
        return await (await asyncio.shield(self._viewer)).glance(question, **arguments)

    def still_watching(self) -> None:
        self._watched.set()

    async def _keep_viewer(self, viewer: asyncio.Future[Client]) -> None:
        async with connect(self.live.value, lasting=True) as client:
            viewer.set_result(client)
            with contextlib.suppress(TimeoutError):
                while True:
                    await asyncio.wait_for(self._watched.wait(), _WATCHED_SECONDS)
                    self._watched.clear()
            self._viewer = None

    async def _ask_round(self) -> tuple[list[ServiceStatus], list[ApprovalData], str | None]:
        """The last is why there is no answer. A process that hangs must not take the stop button with it."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return await self.client.statuses(), await self.client.approvals(), None
        except TimeoutError:
            return [], [], "The running Truehand does not answer."
        except TruehandError as error:
            return [], [], error.message

    async def _follow(self) -> None:
        async with contextlib.aclosing(self.client.events()) as events:
            async for event in events:
                self._note(event.kind, _lightened(event), event.cause, event.time)

    def _note(self, kind: str, data: Json, run_id: str | None, time: str) -> None:
        if len(self._events) == _EVENTS_KEPT:  # A busy screen must not push out what matters.
            chatter = (each for each in self._events if each["kind"] in ("screen", "progress"))
            self._events.remove(next(chatter, self._events[0]))
        self._count += 1
        self._events.append(
            {"number": self._count, "kind": kind, "time": time, "run_id": run_id, "data": data}
        )
        self._news.set()
        self._news = asyncio.Event()

    def _adopt(self, configuration: Configuration) -> None:
        self.journal.publishes = configuration.mqtt is not None
        self._revision += 1


def _lightened(event: Event) -> Json:
    return {key: value for key, value in event.data.items() if key not in ("steps", "screen_text")}
