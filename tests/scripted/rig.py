"""The real engine, attending a scripted desktop. Its methods block, so tests are plain functions."""

from __future__ import annotations

import asyncio
import textwrap
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from tests.scripted.clock import VirtualLoop
from tests.scripted.ports import Ports, Reader
from tests.scripted.programs import Ledger
from tests.scripted.scene import Screen
from truehand.engine.core import Engine
from truehand.engine.spec.settings import Settings
from truehand.formats.yaml import parse_yaml
from truehand.model.errors import DisplayUnavailable
from truehand.model.outcome import Outcome
from truehand.model.records import Chain, PastRun, RunRequest

_HANG = 600


class MemoryChains:
    def __init__(self, log: MemoryLog) -> None:
        self._log = log

    async def of(self, job, run_id):
        requests = {each.run_id: each for each in self._log.requests.values() if each.job == job}

        def root(each):
            return root(requests[each.resume]) if each.resume in requests else each

        first = run_id in requests and root(requests[run_id])
        members = [each for each in requests.values() if root(each) is first and not each.dry_run]
        return Chain(tuple(self._brief(each.run_id) for each in members))

    def _brief(self, run_id):
        ended = self._log.outcomes.get(run_id)
        safe = ended is not None and ended.safe_to_retry
        return PastRun(run_id=run_id, status=ended and ended.status, alive=not ended, safe_to_retry=safe)

    async def steps(self, run_id):
        return list(self._log.outcomes[run_id].steps)

    async def source(self, run_id):
        return []

    async def rows_verified_since(self, job, chain):
        return {}


class MemoryLog:
    publishes = False

    def __init__(self, ports: Ports) -> None:
        self._ports, self.chains = ports, MemoryChains(self)
        self.requests, self.records, self.pictures, self.outcomes = {}, [], {}, {}

    async def run_started(self, request, started_at):
        self.requests[request.run_id] = request

    async def step_recorded(self, record):
        await asyncio.sleep(0.003)
        self._ports.on_call("journal")
        self.records.append(record)

    def keep_picture(self, run_id, name, pixels):
        self.pictures[f"{run_id}/{name}"] = pixels
        return f"{run_id}/{name}"

    async def run_finished(self, outcome, event):
        self.outcomes[outcome.run_id] = outcome

    async def outcome(self, run_id):
        return self.outcomes.get(run_id)

    async def outcome_for_key(self, key):
        return next((o for o in self.outcomes.values() if self.requests[o.run_id].key == key), None)


class Rig:
    def __init__(self, folder: Path, **ports: bool) -> None:
        """`ports` may switch off `windows`, `tree` or `selection`."""
        self.folder, self.events = folder, []
        self._runner = asyncio.Runner(loop_factory=VirtualLoop)
        self.loop = self._runner.get_loop()
        self.screen = Screen()
        self.ports = Ports(self.screen)
        self.sent = self.ports.sent
        self.ledger = Ledger(self.screen, self.later)
        self.log = MemoryLog(self.ports)
        self._raw = {}
        self._window = "Ledger" if ports.get("windows", True) else None
        self.engine = Engine(Settings(), self.log, self.events.append)
        self._attending = self.loop.create_task(self._attend(self.ports.desktop(**ports)))

    async def _attend(self, desktop) -> None:
        try:
            await self.engine.attend(desktop, Reader(self.ports))
        except DisplayUnavailable as lost:
            self.engine.no_desktop(lost)

    def close(self) -> None:
        """Raises whatever killed the engine's own tasks."""
        with closing(self._runner), suppress(asyncio.CancelledError):
            self._attending.cancel()
            self.loop.run_until_complete(self._attending)

    def configure(self, text: str = "", **sections) -> None:
        self._raw |= (_yaml(text) or {}) | sections
        self.engine.reconfigure(Settings.model_validate(self._raw, context={"base_dir": self.folder}))

    def start(self, job: str, **request) -> asyncio.Task[Outcome]:
        """`job` is YAML: a whole job, or else one step or a list of them for the window "Ledger"."""
        raw = _yaml(job)
        if isinstance(raw, list) or next(iter(raw)) in ("for_each", "if") or "steps" not in raw:
            raw = {"window": self._window, "steps": raw if isinstance(raw, list) else [raw]}
        self.configure(jobs={**self._raw.get("jobs", {}), "main": raw})
        return self.loop.create_task(self.engine.run(RunRequest(job="main", **request)))

    def run(self, job: str, **request) -> Outcome:
        return self.finish(self.start(job, **request))

    def finish(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, _HANG))

    def wait(self, seconds: float) -> None:
        self.finish(asyncio.sleep(seconds))

    def later(self, seconds: float, action: Callable[[], object]) -> None:
        self.loop.call_later(seconds, action)

    def when(self, happened: Callable[[], object], action: Callable[[], object]) -> None:
        """Once, at the first call of a port after something has happened."""
        earlier, waiting = self.ports.on_call, True

        def check(name: str) -> None:
            nonlocal waiting
            earlier(name)
            if waiting and happened():
                waiting = False
                action()

        self.ports.on_call = check

    def data(self, kind: str) -> list[dict]:
        return [event.data for event in self.events if event.kind == kind]

    def popups(self) -> list[str]:
        return [data["state"] for data in self.data("popup")]


def every_moment(
    folder: Path, job: str, happen: Callable[[Rig], object], arrange=lambda rig: None, *, most=14, **ports
) -> Iterator[tuple[Rig, Outcome]]:
    """Run the job again and again, with something happening before another call of a port each time.

    That is before each write to the journal, and before about `most` other calls spread evenly.
    """

    def play(moment: int | None) -> tuple[Rig, Outcome, list[str]]:
        rig, calls = Rig(folder, **ports), []
        arrange(rig)
        rig.wait(0.3)
        rig.ports.on_call = calls.append
        rig.when(lambda: len(calls) == moment, lambda: happen(rig))
        return rig, rig.run(job), calls

    rig, _, calls = play(None)
    rig.close()
    while calls[-1] != "journal":  # These come after the job's last step.
        calls.pop()
    stride = max(1, len(calls) // most) | 1
    for moment in (n for n, name in enumerate(calls, 1) if n % stride == 0 or name == "journal"):
        rig, outcome, _ = play(moment)
        print(f"before call {moment} of {len(calls)}, a {calls[moment - 1]}: {outcome.message}")
        with closing(rig):
            yield rig, outcome


def _yaml(text: str):
    return parse_yaml(textwrap.dedent(text), "test") if text else None
