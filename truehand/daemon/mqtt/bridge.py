"""Sending the bus's events to the broker, through any number of reconnections."""

from __future__ import annotations

import asyncio
import contextlib
import random
import socket
import time
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from pathlib import Path

import aiomqtt
import structlog

from truehand.config.service import MqttSettings
from truehand.daemon.cloudevents import encode
from truehand.daemon.mqtt.connection import BrokerConnection, NotAllowed, open_link
from truehand.daemon.mqtt.discovery import last_outcome
from truehand.daemon.mqtt.messages import event_topic
from truehand.daemon.mqtt.presence import NameTaken, Presence
from truehand.daemon.status import BrokerStatus
from truehand.daemon.tasks import race
from truehand.journal.outbox import Outbox
from truehand.model.errors import TruehandError
from truehand.model.events import Event
from truehand.platforms.hosts.folders import fingerprint

log = structlog.get_logger()

Hear = Callable[[aiomqtt.Message], Awaitable[bool]]
"""True if the message needs nothing more."""
Resident = Callable[[BrokerConnection, MqttSettings, Callable[[], Awaitable[Hear]]], Awaitable[None]]
"""What a daemon does with each connection. It calls the third argument once it is ready to be `online`."""

_BATCH = 20  # as many as a broker lets be unacknowledged
_STALE_SECONDS = 60.0
_LONGEST_PAUSE = 3.0
_REFUSED_PAUSE = 10.0
_SLOW_MACHINE_SECONDS = 30.0


class Bridge:
    """Outcomes and messages go through the outbox. Other events wait in memory, briefly."""

    def __init__(self, outbox: Outbox, state_dir: Path) -> None:
        self._outbox = outbox
        self._state_dir = state_dir
        self._settings: MqttSettings | None = None
        self._jobs: Collection[str] = ()
        self._link: BrokerConnection | None = None
        self._name_taken: NameTaken | None = None
        self._problem: TruehandError | None = None
        self._fleeting = deque[tuple[float, Event]](maxlen=1000)
        self._work = asyncio.Event()
        self._hurry = asyncio.Event()
        self._rested = asyncio.Event()
        """Set when all is sent, or an attempt has failed."""

    @property
    def status(self) -> BrokerStatus | None:
        if not self._settings:
            return None
        url = self._link.url if self._link else self._settings.shown_url
        problem = next((error.message for error in (self._problem, self._name_taken) if error), None)
        return BrokerStatus(url, self._settings.node, self._link is not None, problem)

    def configure(self, settings: MqttSettings | None, jobs: Collection[str]) -> None:
        self._settings, self._jobs = settings, jobs

    def take(self, event: Event) -> None:
        if not self._settings:
            return
        if event.kind == "message":
            self._outbox.add(event)
        elif event.kind != "outcome":  # The journal has put that in the outbox already.
            self._fleeting.append((time.monotonic(), event))
        self._work.set()

    async def flush(self, patience: float = 5.0, *, to_the_end: bool = False) -> None:
        """Give the broker a last chance at what is waiting. The rest stays in the outbox.

        `to_the_end` goes on for as long as each spell of `patience` gets something delivered.
        """
        if not self._settings or not (waiting := await self._waiting()):
            return
        self._rested.clear()
        self._hurry.set()
        self._work.set()
        spell = patience
        while not await race(self._rested.wait(), asyncio.sleep(spell, False)) and to_the_end:
            before, waiting = waiting, await self._waiting()
            if waiting >= before and (spell != patience or not self._link):
                break
            # With a link, whose own deadline tells of a mute broker, a pause is this machine's.
            spell = patience if waiting < before else _SLOW_MACHINE_SECONDS
        if left := await self._outbox.size():
            why = self._problem.message if self._problem else "The broker did not answer in time."
            log.warning("kept in the outbox for the next start", events=left, why=why)

    async def _waiting(self) -> int:
        return len(self._fleeting) + await self._outbox.size()

    async def run(self, settings: MqttSettings, resident: Resident | None = None) -> None:
        """Only a daemon is resident: a stand-alone run must not say that the node went offline."""
        pause, presence, self._name_taken = 0.1, Presence(settings.node), None
        while True:
            began = time.monotonic()
            try:
                if resident and not self._name_taken:
                    await self._reside(settings, resident, presence)
                else:
                    await self._visit(settings)
            except NameTaken as taken:
                # For good: taking over while the other restarts would send its commands to this desktop.
                self._name_taken = taken
                log.error(taken.message, hint=taken.suggestion)
            except TruehandError as error:
                self._report(error, aloud=resident is not None)
            pause = 0.1 if time.monotonic() - began > 30 else min(pause * 2, _LONGEST_PAUSE)
            # Jittered, so that a fleet does not come back all at once.
            await self._pause(pause * random.uniform(0.5, 1))

    async def _pause(self, seconds: float) -> None:
        self._hurry.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._hurry.wait()

    async def _visit(self, settings: MqttSettings) -> None:
        async with open_link(settings, self._state_dir) as link:
            await race(self._send(link, settings), link.receive())

    async def _reside(self, settings: MqttSettings, resident: Resident, presence: Presence) -> None:
        if not presence.holds_name:
            async with open_link(settings, self._state_dir) as link:
                await presence.take_name(link)
        # The same id each time, so that the broker ends a dead connection before this one says `online`.
        place = f"{socket.gethostname()} {self._state_dir} {self._outbox.origin} {settings.node}"
        client_id = f"truehand-{fingerprint(place)}"
        will = aiomqtt.Will(presence.status, "offline", qos=1, retain=True)
        online = asyncio.Event()

        async def go_online() -> Hear:
            await presence.go_online(link)
            log.info("broker connected", url=link.url, node=settings.node)
            online.set()
            return partial(presence.hear, link)

        async def send() -> None:
            await online.wait()
            await self._send(link, settings)

        async with open_link(settings, self._state_dir, client_id, will) as link:
            try:
                await race(resident(link, settings, go_online), send())
            except BaseException as error:  # A clean goodbye sends no will.
                if not isinstance(error, NameTaken):
                    with contextlib.suppress(TruehandError, TimeoutError):
                        async with asyncio.timeout(2):
                            await presence.go_offline(link)
                raise

    async def _send(self, link: BrokerConnection, settings: MqttSettings) -> None:
        self._link, self._problem = link, None
        batch = _BATCH
        try:
            while True:
                self._work.clear()
                await self._send_fleeting(link, settings)
                try:
                    sent = await self._send_durable(link, settings, batch)
                except NotAllowed as error:
                    # One at a time from here, to hold back only from the refused event on.
                    if batch == 1:
                        self._report(error, aloud=True)
                        await self._pause(_REFUSED_PAUSE)
                    batch = 1
                    continue
                self._problem = None
                if not sent and not self._work.is_set():
                    batch = _BATCH
                    self._rested.set()
                    await self._work.wait()
        finally:
            self._link = None

    async def _send_fleeting(self, link: BrokerConnection, settings: MqttSettings) -> None:
        for _ in range(len(self._fleeting)):
            taken, event = self._fleeting.popleft()
            if time.monotonic() - taken > _STALE_SECONDS:
                continue
            qos = 0 if event.kind in ("screen", "progress") else 1
            retain = event.kind == "state" and bool(settings.home_assistant)
            try:
                await link.publish(_message(event, settings.node), qos=qos, retain=retain)
            except NotAllowed as error:
                log.debug(error.message)

    async def _send_durable(self, link: BrokerConnection, settings: MqttSettings, batch: int) -> bool:
        async with self._outbox.oldest(batch) as events:
            if not events:
                return False
            await self._send_fleeting(link, settings)  # A run's actions go before its outcome.
            messages = await asyncio.to_thread(lambda: [_message(event, settings.node) for event in events])
            try:
                await link.publish(*messages)
            except NotAllowed as error:
                if [event.kind for event in events] != ["message"]:
                    raise
                log.error("a message was dropped, so that outcomes can pass", why=error.message)
            ended = [
                event.data for event in events if event.kind == "outcome" and event.subject in self._jobs
            ]
            if settings.home_assistant and (real := [each for each in ended if not each["dry_run"]]):
                with contextlib.suppress(NotAllowed):
                    await link.publish(*(last_outcome(settings, each) for each in real), retain=True)
            return True

    def _report(self, error: TruehandError, *, aloud: bool) -> None:
        if aloud and error.message != (self._problem and self._problem.message):
            log.warning(error.message, hint=error.suggestion)
        self._problem = TruehandError(error.message, error.suggestion)
        self._rested.set()


def _message(event: Event, node: str) -> tuple[str, bytes]:
    return event_topic(node, event), encode(event, node)
