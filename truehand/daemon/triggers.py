"""Starting jobs when something happens: on the screen, in a folder, or to another job."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from truehand.config.service import Trigger
from truehand.daemon.bus import Bus
from truehand.daemon.dispatch import Dispatcher, Rejection, Start
from truehand.daemon.new_files import NewFiles, unwatched
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.tasks import Tasks, cancel_and_wait
from truehand.engine.core import Engine
from truehand.journal.journal import Journal
from truehand.model.errors import DisplayUnavailable
from truehand.model.events import Event
from truehand.model.outcome import Outcome, Status
from truehand.model.records import RunRequest
from truehand.platforms.hosts.folders import fingerprint

_PAUSE_SECONDS = 0.5
_REMEMBERED_CHAINS = 10_000
_LOOP = "trigger_loop"
_WATCHED = "watched"


class Triggers:
    def __init__(
        self, engine: Engine, dispatcher: Dispatcher, journal: Journal, bus: Bus, live: LiveConfiguration
    ) -> None:
        self._engine = engine
        self._dispatcher = dispatcher
        self._journal, self._marks = journal, journal.marks
        self._bus = bus
        self._live = live
        self._chains = OrderedDict[str, tuple[str, ...]]()
        """For a run that an outcome started, the jobs that led to it."""
        self._followers: dict[str, list[Start]] = {}
        """What each outcome sets off, from its commit until its event."""
        self._early: list[Start] | None = []
        """What was set off before the daemon was ready."""

    @contextmanager
    def following_outcomes(self) -> Iterator[None]:
        before, self._journal.followers_of = self._journal.followers_of, self._plan_followers
        try:
            with self._bus.listen(self._start_followers):
                yield
        finally:
            self._journal.followers_of = before

    async def run(self) -> None:
        """A trigger that a reload leaves as it was goes on undisturbed, and so does not fire again."""
        watchers: dict[tuple[str, str], asyncio.Task[None]] = {}
        early, self._early = self._early, None
        if early:
            self._dispatcher.fire(*early)
        async with Tasks() as tasks:
            while True:
                current = self._live.value
                wanted = {
                    (name, repr(trigger)): trigger
                    for name, job in current.jobs.items()
                    for trigger in job.triggers
                    if trigger.after is None
                }
                await cancel_and_wait(*(watchers.pop(key) for key in watchers.keys() - wanted.keys()))
                await self._hand_over([(name, each) for (name, _), each in wanted.items() if each.file])
                for key in wanted.keys() - watchers.keys():
                    watch = partial(self._folder if wanted[key].file else self._screen, key[0], wanted[key])
                    watchers[key] = tasks.keep_up(f"trigger of {key[0]}", watch)
                await self._live.replaced(current)

    async def _hand_over(self, triggers: list[tuple[str, Trigger]]) -> None:
        """The files that were waiting for a trigger still are after its `match` has been edited."""
        watched = {_mark(job, each): [job, str(each.file), list(each.match)] for job, each in triggers}
        before = await self._marks.get(_WATCHED) or {}
        dropped = {
            (job, folder): (mark, globs)
            for mark, (job, folder, globs) in before.items()
            if mark not in watched
        }
        for job, trigger in triggers:
            old = None if _mark(job, trigger) in before else dropped.get((job, str(trigger.file)))
            if old and trigger.file and isinstance(known := await self._marks.get(old[0]), dict):
                others = await asyncio.to_thread(unwatched, trigger.file, old[1])
                self._marks.put(_mark(job, trigger), known | others)
        if watched != before:
            self._marks.put(_WATCHED, watched)
        self._marks.keep_only("files/", watched)

    async def _screen(self, job: str, trigger: Trigger) -> None:
        assert trigger.screen
        wanted = True
        while True:
            try:
                await self._engine.until(trigger.screen, trigger.window, wanted)
            except DisplayUnavailable:
                await asyncio.sleep(_PAUSE_SECONDS)
                continue
            if wanted:
                self._dispatcher.start(RunRequest(job=job, trigger="screen"))
                await self._marks.written()
            wanted = not wanted
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _folder(self, job: str, trigger: Trigger) -> None:
        assert trigger.file
        mark = _mark(job, trigger)
        saved = await self._marks.get(mark)
        saved = saved if isinstance(saved, dict) else None
        files = NewFiles(trigger.file, trigger.match, trigger.quiet_for, saved, edits=trigger.edits)
        while True:
            if (path := await asyncio.to_thread(files.next)) and not await self._was_put_back(path):
                request = RunRequest(job=job, trigger="file", variables={"file": str(path)})
                cause = self._marks.putting(mark, saved := files.known)
                await asyncio.wait(self._dispatcher.fire(Start(request), cause=cause))
                continue
            if files.known is not saved:
                self._marks.put(mark, saved := files.known)
                await self._marks.written()
            await asyncio.sleep(0 if path else _PAUSE_SECONDS)

    async def _was_put_back(self, path: Path) -> bool:
        """Its job would otherwise reverse the undo at once."""
        try:
            real, found = await asyncio.to_thread(lambda: (path.resolve(), path.stat()))
        except OSError:
            return False
        # The journal's times are cut to milliseconds.
        arrived = datetime.fromtimestamp(found.st_ctime - 0.001, UTC)
        return await self._journal.moves.put_back_since(str(real), arrived)

    def _plan_followers(self, ended: Outcome) -> list[RunRequest]:
        if ended.dry_run or ended.part or ended.reason == _LOOP:
            return []
        chain, starts = (*self._chains.pop(ended.run_id, ()), ended.job), []
        variables = {
            f"after.{key}": str(getattr(ended, key)) for key in ("job", "run_id", "status", "message")
        }
        for name, job in self._live.value.jobs.items():
            if not any(each.after == ended.job and ended.status in each.status for each in job.triggers):
                continue
            request = RunRequest(job=name, trigger="job", parent=ended.run_id, variables=variables)
            if name in chain:
                message = f"It would have started itself again: {' → '.join((*chain, name))}."
                starts.append(Start(request, Rejection(Status.MISSED, _LOOP, message)))
                continue
            self._chains[request.run_id] = chain
            if len(self._chains) > _REMEMBERED_CHAINS:
                self._chains.popitem(last=False)
            starts.append(Start(request))
        if starts:
            self._followers[ended.run_id] = starts
        return [start.request for start in starts]

    def _start_followers(self, event: Event) -> None:
        if event.kind == "outcome" and (starts := self._followers.pop(event.data["run_id"], None)):
            if self._early is None:
                self._dispatcher.fire(*starts)
            else:
                self._early += starts


def _mark(job: str, trigger: Trigger) -> str:
    return f"files/{job}/{fingerprint(repr((trigger.file, trigger.match)))}"
