"""What MCP, HTTP and the Python API have in common: one lasting client, and ad-hoc steps as runs."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from truehand.config import Configuration, load
from truehand.daemon.addresses import Addresses
from truehand.engine.spec.step import STEPS
from truehand.interfaces.client import Client, connect, unanswered
from truehand.journal.history import History
from truehand.journal.journal import Journal
from truehand.model.errors import BadInput, TruehandError
from truehand.model.events import Event, timestamp
from truehand.model.outcome import Outcome, Status
from truehand.model.records import RunRequest


@contextlib.asynccontextmanager
async def open_session(configuration: Configuration, trigger: str) -> AsyncIterator[Session]:
    async with connect(configuration, lasting=True) as client:
        yield Session(configuration, client, trigger)


class Session:
    def __init__(self, configuration: Configuration, client: Client, trigger: str) -> None:
        self.configuration, self.client = configuration, client
        self._trigger = trigger
        self._last_input: str | None = None
        self.last: Outcome | None = None

    async def act(
        self,
        steps: Sequence[Mapping[str, Any]],
        defaults: Mapping[str, Any],
        *,
        key: str | None = None,
        dry_run: bool = False,
    ) -> Outcome:
        """`defaults` are a job's other keys, such as `window` and `timeout`."""
        request = RunRequest(job=_name(steps, key), key=key, dry_run=dry_run)
        return await self._run(request, {**defaults, "steps": steps})

    async def verify(self, step: Mapping[str, Any], run_id: str | None) -> Outcome:
        """With no run named, it is this session's last one that sent input."""
        request = RunRequest(job="adhoc-verify", parent=run_id or self._last_input)
        return await self._run(request, {"steps": [step]})

    async def run_job(
        self,
        job: str,
        variables: Mapping[str, str],
        *,
        key: str | None = None,
        dry_run: bool = False,
        resume: str | None = None,
        first: int | None = None,
        last: int | None = None,
    ) -> Outcome:
        request = RunRequest(job=job, variables=dict(variables), key=key, dry_run=dry_run, resume=resume)
        return await self._run(replace(request, first=first, last=last), None)

    async def current(self) -> Configuration:
        """The file as it is now, or as it last made sense."""
        if self.configuration.path:
            with contextlib.suppress(TruehandError):
                self.configuration = await asyncio.to_thread(load, self.configuration.path)
        return self.configuration

    async def runs(self, job: str | None, status: Status | None, limit: int) -> list[Outcome]:
        async with self._history() as history:
            return await history.outcomes(job=job, status=status, limit=limit)

    async def outcome(self, reference: str) -> Outcome:
        async with self._history() as history:
            return await history.find(reference)

    async def events(self) -> AsyncGenerator[Event, None]:
        """A `state` event, then everything that happens. It wakes the desktop, so that screen events come."""
        if not (await self.client.status()).display:
            with contextlib.suppress(TruehandError):
                await self.client.see()
        async with contextlib.aclosing(self.client.events()) as events:
            async for event in events:
                yield event

    @contextlib.asynccontextmanager
    async def _history(self) -> AsyncIterator[History]:
        async with Journal(self.configuration.state_dir, Addresses.of(self.configuration).origin) as journal:
            yield journal.history

    async def _run(self, request: RunRequest, job: Mapping[str, Any] | None) -> Outcome:
        if request.key == "":
            raise BadInput("The idempotency key is empty.", "Give it a value, or leave it out.")
        request = replace(request, trigger=self._trigger)
        await self.client.status()  # Whatever fails here has certainly sent nothing.
        try:
            outcome = await self.client.run(request, job)
        except BadInput:
            raise
        except TruehandError as error:
            outcome = unanswered(request, timestamp(), error)
        if outcome.run_id != request.run_id:
            repeat = "This key was used before, so nothing was sent now. The first time:"
            outcome = replace(outcome, message=f"{repeat} {outcome.message}")
        self.last = outcome
        self._last_input = outcome.run_id if outcome.input_sent else self._last_input
        return outcome


def _name(steps: Sequence[Mapping[str, Any]], key: str | None) -> str:
    """A key belongs to one job's name, so other steps under the same key are an error and not a success."""
    verbs = [word for step in steps[:1] for word in step if word in STEPS.kinds]
    name = f"adhoc-{verbs[0] if verbs and len(steps) == 1 else 'steps'}"
    if key is None:
        return name
    essence = [{word: value for word, value in step.items() if word != "timeout"} for step in steps]
    digest = hashlib.sha256(json.dumps(essence, sort_keys=True, default=str).encode()).hexdigest()
    return f"{name}-{digest[:8]}"
