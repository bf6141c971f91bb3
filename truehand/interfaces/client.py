"""The way in for every interface: to the daemon if one is up with this configuration, else embedded."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truehand.config import Configuration
from truehand.daemon.addresses import Addresses, OnDemand, StopFile, display_owner
from truehand.daemon.status import ServiceStatus
from truehand.interfaces.keep_alive import KeepAlive
from truehand.interfaces.remote import ConnectionLost, NotListening, call
from truehand.model.errors import TruehandError
from truehand.model.events import Event, timestamp
from truehand.model.outcome import Json, Outcome, Status
from truehand.model.payloads import ApprovalData
from truehand.model.serial import from_json, to_json

if TYPE_CHECKING:
    from truehand.daemon.service import Service
    from truehand.engine.screen.inspect import Survey
    from truehand.model.records import RunRequest


@contextlib.asynccontextmanager
async def connect(configuration: Configuration, *, lasting: bool = False) -> AsyncIterator[Client]:
    """With no daemon up, `lasting` clients share the on-demand service; any other embeds its own."""
    async with contextlib.AsyncExitStack() as stack:
        keep_alive = KeepAlive(configuration) if lasting else None
        if keep_alive:
            stack.push_async_callback(keep_alive.release)
        yield Client(configuration, stack, keep_alive)


class Client:
    """It has the methods of `daemon.service.Service`.

    `run`, `see`, `clear` and `status` go to the daemon, or start a service in this process. The others
    start nothing, and reach every process that shares the state folder or owns the display.
    """

    def __init__(
        self, configuration: Configuration, stack: contextlib.AsyncExitStack, keep_alive: KeepAlive | None
    ) -> None:
        self._keep_alive = keep_alive
        self._configuration = configuration
        self._addresses = Addresses.of(configuration)
        self._stack = stack
        self._service: Service | None = None
        self._starting = asyncio.Lock()

    async def run(self, request: RunRequest, job: Mapping[str, Any] | None = None) -> Outcome:
        """Cancelling the caller cancels the run."""
        started_at = timestamp()
        try:
            return from_json(Outcome, await self._served("run", request=to_json(request), job=job))
        except ConnectionLost as error:
            return unanswered(request, started_at, error)
        except NotListening:
            pass
        return await (await self._embedded()).run(request, job)

    async def see(self, window: str | None = None) -> Survey:
        from truehand.daemon.surveys import unpack_survey

        with contextlib.suppress(NotListening):
            return await asyncio.to_thread(unpack_survey, await self._served("see", window=window))
        for socket in display_owner(self._configuration.desktop):
            with contextlib.suppress(NotListening):
                return await asyncio.to_thread(unpack_survey, await call(socket, "see", window=window))
        return await (await self._embedded()).see(window)

    async def glance(self, question: str, **arguments: object) -> Json:
        with contextlib.suppress(NotListening):
            answer: Json = await self._served("glance", question=question, **arguments)
            return answer
        return await (await self._embedded()).glance(question, **arguments)

    async def clear(self, job: str) -> str | None:
        with contextlib.suppress(NotListening):
            run_id: str | None = await self._served("clear", job=job)
            return run_id
        return await (await self._embedded()).clear(job)

    async def status(self) -> ServiceStatus:
        with contextlib.suppress(NotListening):
            return from_json(ServiceStatus, await self._served("status"))
        return await (await self._embedded()).status()

    async def daemon_status(self) -> ServiceStatus | None:
        """None if no daemon is up with this configuration."""
        with contextlib.suppress(NotListening):
            return from_json(ServiceStatus, await self._daemon("status"))
        return None

    async def statuses(self) -> list[ServiceStatus]:
        return [from_json(ServiceStatus, each) for each in await self._ask_all("status")]

    def events(self) -> AsyncGenerator[Event, None]:
        """Endless. Each process's events begin with a `state` event."""
        from truehand.interfaces.events import follow

        return follow(self._addresses, self._everyone)

    async def cancel(self, run_id_or_job: str) -> list[str]:
        return [each for ids in await self._ask_all("cancel", run_id_or_job=run_id_or_job) for each in ids]

    async def stop(self, source: str = "the command line") -> None:
        StopFile(self._configuration.state_dir).set(source)
        await self._ask_all("stop", source=source)

    async def resume(self) -> None:
        StopFile(self._configuration.state_dir).clear()
        await self._ask_all("resume")

    async def approvals(self) -> list[ApprovalData]:
        return [from_json(ApprovalData, each) for some in await self._ask_all("approvals") for each in some]

    async def answer(self, approval_id: str, approved: bool) -> bool:
        return any(await self._ask_all("answer", approval_id=approval_id, approved=approved))

    async def _daemon(self, method: str, **arguments: object) -> Any:
        if self._service:  # It may hold the display, which a daemon started since could not then use.
            raise NotListening
        return await call(self._addresses.daemon, method, **arguments)

    async def _served(self, method: str, **arguments: object) -> Any:
        """By the daemon, or else by the on-demand service."""
        while True:
            try:
                with contextlib.suppress(NotListening):
                    return await self._daemon(method, **arguments)
                if self._service:
                    raise NotListening
                if self._keep_alive:
                    await self._keep_alive.take()
                return await call(OnDemand.of(self._configuration).socket, method, **arguments)
            except NotListening:
                if self._keep_alive is None:
                    raise
                await self._keep_alive.release()

    async def _embedded(self) -> Service:
        from truehand.app.wiring import open_service

        async with self._starting:
            if self._service is None:
                self._service = await self._stack.enter_async_context(open_service(self._configuration))
            return self._service

    def _everyone(self) -> list[Path]:
        return list(dict.fromkeys((*display_owner(self._configuration.desktop), *self._addresses.services())))

    async def _ask_all(self, method: str, **arguments: object) -> list[Any]:
        """All at once, so that a process that hangs does not hold up another's stop."""
        calls = {socket: call(socket, method, **arguments) for socket in self._everyone()}
        results = []
        for socket, answer in zip(
            calls, await asyncio.gather(*calls.values(), return_exceptions=True), strict=True
        ):
            if not isinstance(answer, BaseException):
                results.append(answer)
            elif not isinstance(answer, NotListening) and socket.exists():  # Else it has just ended.
                raise answer
        return results


def unanswered(request: RunRequest, started_at: str, error: TruehandError) -> Outcome:
    return Outcome(
        run_id=request.run_id,
        job=request.job,
        status=Status.UNVERIFIED,
        reason=ConnectionLost.reason,
        message=f"{error.message} The job may have been done, wholly or in part.",
        suggestion=f"Look before running it again. After a restart: truehand show {request.run_id}",
        input_sent=True,
        safe_to_retry=False,
        trigger=request.trigger,
        parent=request.parent,
        dry_run=request.dry_run,
        started_at=started_at,
        finished_at=timestamp(),
    )
