"""The desk for asyncio."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Coroutine, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path, PurePath
from typing import Any, Self, Unpack, get_args

from truehand.daemon.tasks import cancel_and_wait
from truehand.engine.spec.base import did_you_mean
from truehand.interfaces.api.actions import Actions, Condition, Duration, Options, Target
from truehand.interfaces.api.screen import Element, Screen
from truehand.interfaces.session import Session
from truehand.model.errors import BadInput, TruehandError
from truehand.model.events import Event, EventKind
from truehand.model.outcome import Outcome, Status


class BadOutcome(TruehandError):
    """A run was neither verified nor skipped. Look at `outcome.input_sent` before you try again."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.message, outcome.suggestion)
        self.outcome = outcome

    def __str__(self) -> str:
        outcome = self.outcome
        sent = "input was sent" if outcome.input_sent else "nothing was sent"
        lines = [
            f"{outcome.status}, {sent}: {self.message}",
            self.suggestion,
            f"truehand show {outcome.run_id}",
        ]
        return "\n  ".join(line for line in lines if line)

    def __reduce__(self) -> tuple[type[Self], tuple[Outcome]]:
        return type(self), (self.outcome,)


@dataclass(frozen=True)
class AsyncDesk(Actions[Coroutine[Any, Any, Outcome]]):
    """`async with truehand.connect()` gives one."""

    _session: Session = field(repr=False)
    _closing: contextlib.AsyncExitStack = field(repr=False)
    _window: str | None
    _timeout: Duration | None
    _check: bool
    _subscribing: set[asyncio.Future[Event]] = field(default_factory=set, repr=False)

    def window(self, name: str) -> Self:
        """The same desk, confined to that window and its dialogs."""
        return replace(self, _window=name)

    async def do(
        self,
        *steps: Mapping[str, Any],
        window: str | None = None,
        timeout: Duration | None = None,
        strict: bool = False,
        key: str | None = None,
        dry_run: bool = False,
        check: bool | None = None,
    ) -> Outcome:
        defaults = {
            "strict": strict,
            "window": window or self._window,
            "timeout": self._timeout if timeout is None else timeout,
        }
        written, defaults = _written(steps), _written(defaults)
        return await self._judged(self._session.act(written, defaults, key=key, dry_run=dry_run), check)

    async def verify(
        self,
        expect: Condition,
        outcome: Outcome | None = None,
        *,
        timeout: Duration | None = None,
        check: bool | None = None,
    ) -> Outcome:
        """Settle an unverified action, by default the last, against the screen from before it."""
        step = _written({"verify": expect, "timeout": self._timeout if timeout is None else timeout})
        return await self._judged(self._session.verify(step, outcome.run_id if outcome else None), check)

    async def read(self, target: Target, **options: Unpack[Options]) -> str:
        """The value beside a label, or any other target's own text. It raises unless there is one."""
        outcome = await self._step({"read": target, "as": "value"}, options)
        if "value" not in outcome.variables:
            raise BadOutcome(outcome)
        return outcome.variables["value"]

    async def see(self, window: str | None = None) -> Screen:
        return Screen.of(await self._session.client.see(window or self._window))

    async def run(
        self,
        job: str,
        variables: Mapping[str, object] | None = None,
        *,
        key: str | None = None,
        dry_run: bool = False,
        resume: str | None = None,
        from_: int | None = None,
        until: int | None = None,
        check: bool | None = None,
    ) -> Outcome:
        """A job of the configuration. `from_` and `until` are its first and last steps to run, from 1."""
        texts = {name: str(_written(value)) for name, value in (variables or {}).items()}
        running = self._session.run_job(
            job, texts, key=key, dry_run=dry_run, resume=resume, first=from_, last=until
        )
        return await self._judged(running, check)

    async def runs(
        self, job: str | None = None, status: Status | None = None, limit: int = 20
    ) -> list[Outcome]:
        """Newest first."""
        return await self._session.runs(job, status and Status(status), limit)

    def events(self, *kinds: EventKind) -> AsyncIterator[Event]:
        """Endless. It misses nothing that this desk does after the call, however late it is read."""
        for unknown in set(kinds) - set(get_args(EventKind)):
            raise BadInput(f'There are no "{unknown}" events; {did_you_mean(unknown, get_args(EventKind))}')
        stream = self._session.events()
        first = asyncio.ensure_future(anext(stream))
        self._subscribing.add(first)
        first.add_done_callback(self._subscribing.discard)
        self._closing.push_async_callback(_end, first, stream)

        async def chosen() -> AsyncIterator[Event]:
            event: Event | None = await first
            while event:
                if not kinds or event.kind in kinds:
                    yield event
                event = await anext(stream, None)

        return chosen()

    async def _judged(self, running: Awaitable[Outcome], check: bool | None) -> Outcome:
        if self._subscribing:
            await asyncio.wait(self._subscribing)
        outcome = await running
        if (self._check if check is None else check) and not outcome.status.good:
            raise BadOutcome(outcome)
        return outcome


async def _end(first: asyncio.Future[Event], stream: AsyncGenerator[Event, None]) -> None:
    await cancel_and_wait(first)
    with contextlib.suppress(RuntimeError):  # A task that is still reading it ends it when it is cancelled.
        await stream.aclose()


def _written(value: Any) -> Any:
    """Python's values as a configuration would have them. A `Path` counts from the current folder."""
    match value:
        case Element():
            return {"id": value.id}
        case timedelta():
            return value.total_seconds()
        case PurePath():
            return str(Path(value).expanduser().absolute())
        case Mapping():
            return {str(name): _written(each) for name, each in value.items()}
        case list() | tuple():
            return [_written(each) for each in value]
    return value
