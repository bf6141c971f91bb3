"""Keeping the engine attached to the desktop, as the only process that drives it."""

from __future__ import annotations

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator

import structlog

from truehand.config import Configuration
from truehand.daemon.addresses import display_lock
from truehand.daemon.reloading import LiveConfiguration
from truehand.daemon.tasks import race
from truehand.engine.core import Engine
from truehand.engine.spec.settings import Ocr
from truehand.model.errors import DisplayUnavailable, TruehandError
from truehand.model.events import Event, Publish
from truehand.model.outcome import Json
from truehand.model.payloads import StateData
from truehand.model.ports import TextReader
from truehand.model.serial import to_json
from truehand.platforms.hosts.locks import Lock

log = structlog.get_logger()

PATIENCE = 45.0
"""How long to wait for a stand-alone run to give up the display."""


class DisplayTaken(DisplayUnavailable):
    def __init__(self, owner: Json) -> None:
        who = "daemon" if owner.get("daemon") else "run"
        file = owner.get("configuration")
        which = f" (process {owner['pid']}, {file or 'no configuration file'})" if owner else ""
        super().__init__(
            f"Another Truehand {who}{which} is already running and owns this display's input.",
            "Put the job in its configuration, or end it first." if owner.get("daemon") else "Let it finish.",
        )


@contextlib.asynccontextmanager
async def _reader(ocr: Ocr) -> AsyncIterator[TextReader]:
    """Imported late and off the loop: it is slow to import, and file-only jobs do without it."""
    text = await asyncio.to_thread(importlib.import_module, "truehand.observers.text")
    async with text.open_reader(ocr.languages, ocr.engine) as reader:
        yield reader


class DisplayConnection:
    """A daemon's is always attached, or trying to be. Any other attaches when a job first needs it."""

    def __init__(
        self, engine: Engine, live: LiveConfiguration, publish: Publish, socket: str, *, daemon: bool
    ) -> None:
        self.attached = False
        self.problem: TruehandError | None = None
        self._engine = engine
        self._live = live
        self._publish = publish
        self._daemon = daemon
        path = live.value.path
        self._note = {
            "daemon": daemon,
            "configuration": path and str(path),
            "socket": socket,
        }
        self._announced = False
        self._lock: Lock | None = None
        self._wanted = asyncio.Event()
        self._tried = asyncio.Event()

    def state(self) -> Event:
        stopped, problem = self._engine.stopped, self.problem
        message = "Stopped until `truehand resume`." if stopped else problem.message if problem else "Ready."
        return Event("state", to_json(StateData(stopped, self.attached, message)))

    async def ready(self) -> None:
        """Return once the engine has the desktop, or knows why it has not."""
        if not self.attached:
            self._tried.clear()
            self._wanted.set()
            await self._tried.wait()

    async def usable(self) -> None:
        """Return once there is an unlocked screen. Only a daemon would look for a lost display unasked."""

        async def keep_asking() -> None:
            while True:
                await asyncio.sleep(1)
                if isinstance(self.problem, DisplayUnavailable):
                    await self.ready()

        await race(self._engine.usable(), keep_asking())

    async def claim(self, patience: float) -> bool:
        """Take the display. False if another stand-alone run keeps it; an error if a daemon does."""
        self._lock = self._lock or display_lock(self._live.value.desktop)
        clock = asyncio.get_running_loop().time
        began = clock()
        while self._lock and not self._lock.try_acquire(self._note):
            # A new holder needs a moment to replace the note that a killed one left.
            waited, owner = clock() - began, self._lock.note()
            if waited > 0.2 and owner.get("daemon"):
                raise DisplayTaken(owner)
            if waited > patience:
                return False
            await asyncio.sleep(0.05)
        return True

    def release(self) -> None:
        if self._lock:
            self._lock.release()
        self._lock = None

    async def keep(self) -> None:
        if not self._daemon:
            await self._wanted.wait()
        while True:
            current = self._live.value
            try:
                await race(self._attend(current), self._outdated(current))
                continue
            except Exception as error:
                self._lost(error)
            # Anything but a missing display, such as a broken OCR model, is slow to find out again.
            pause = 1.0 if isinstance(self.problem, DisplayUnavailable) else 60.0
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause if self._daemon else None):
                    await self._wanted.wait()

    async def _attend(self, configuration: Configuration) -> None:
        async with (
            self._owned(),
            configuration.open_desktop() as desktop,
            _reader(configuration.ocr) as reader,
        ):
            log.info("desktop attached", desktop=desktop.name)
            self.attached, self.problem = True, None
            self._settle()
            try:
                await self._engine.attend(desktop, reader)
            finally:
                self.attached = False

    @contextlib.asynccontextmanager
    async def _owned(self) -> AsyncIterator[None]:
        try:
            if not await self.claim(PATIENCE):
                raise DisplayTaken(self._lock.note() if self._lock else {})
            yield
        finally:
            self.release()

    async def _outdated(self, configuration: Configuration) -> None:
        await self._live.replaced(configuration, lambda each: (each.desktop, each.vnc, each.ocr))
        while self._engine.running:
            await asyncio.sleep(0.1)

    def _lost(self, error: BaseException) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if not isinstance(error, TruehandError):
            log.error("unexpected error", part="desktop", exc_info=error)
            error = DisplayUnavailable(f"The desktop could not be attended to: {error!r}.")
        if self._daemon and error.message != (self.problem and self.problem.message):
            log.warning("no desktop; file-only jobs still run", why=error.message, hint=error.suggestion)
        self.problem = error.with_traceback(None)
        self._engine.no_desktop(error)
        self._settle()

    def _settle(self) -> None:
        if self._daemon and self.attached != self._announced:
            self._announced = self.attached
            self._publish(self.state())
        self._wanted.clear()
        self._tried.set()
